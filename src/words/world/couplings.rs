//! Gears, pulleys and other couplings, which tie the motion of joints and bodies together.

use super::joints::afford_joint;
use crate::physics::{CoupledSum, CouplingId, CouplingLaw, CouplingSettings, JointSpring, RopePoint};
use crate::words::prelude::*;

/// The instructions that each joint or point of a coupling counts for.
const WORK_PER_TERM: usize = 200;

words! { gear, couple, pulley }

/// Ties two hinges or sliders together, so that `b` moves `:ratio` times as far as `a`, and load passes both ways. A
/// body stands for its own joint. Gives the coupling's handle.
/// > (hinge (body "Pinion" (ball 5cm)))
/// > (hinge (body "Wheel" (ball 15cm) :at [25cm 0 0]))
/// > (gear "Pinion" "Wheel" :ratio (/ -1 3))
/// > (during 1s (motor "Pinion" 90rpm))
/// > (round (rpm "Wheel")) ;=> -30
#[word(Instant, own_world)]
fn gear(cx: &mut Cx, call: &Args, a: Arg, b: Arg, options: GearOptions) -> Result<Value> {
    let GearOptions { ratio, offset, backlash, name } = options;
    let (first, second) = (cx.coupled_joint(a)?, cx.coupled_joint(b)?);
    if first == second {
        return Err(b.error("a joint cannot be geared to itself").hint("name another hinge or slider"));
    }
    let sum = CoupledSum::Joints(vec![(first, -ratio), (second, 1.0)]);
    let law = match backlash {
        0.0 => CouplingLaw::Held(offset),
        play => {
            let middle = offset.unwrap_or_else(|| cx.neutral_sum(&sum));
            CouplingLaw::within([middle - play / 2.0, middle + play / 2.0])
        }
    };
    make(cx, call, name, CouplingSettings { sum, law })
}

#[derive(Options)]
struct GearOptions<'a> {
    /// Negative for wheels that mesh, and positive for a belt. For a rack or a screw it is the travel for each
    /// radian. By default 1.
    #[arg(gear_ratio(arg), or = 1.0)]
    ratio: f64,
    /// What `b` reads where `a` reads 0. By default they mesh as they stand.
    #[arg(ANGLE, LENGTH, finite)]
    offset: Option<f64>,
    /// How far `b` can move while `a` is held. By default 0.
    #[arg(ANGLE, LENGTH, non_negative, or = 0.0)]
    backlash: f64,
    /// By default its kind and a number, such as "gear-3".
    name: Option<Arg<'a>>,
}

pub fn gear_ratio(arg: Arg) -> Result<f64> {
    match arg.finite()? {
        ratio if (1e-9..=1e9).contains(&ratio.abs()) => Ok(ratio),
        ratio => Err(arg
            .out_of_range("a number from 1e-9 to 1e9, of either sign", show_number(ratio))
            .hint("to hold a joint still use `(motor 0)`, and to free it `remove` the gear")),
    }
}

#[derive(Options)]
struct CoupleOptions<'a> {
    /// What the sum is held at. By default what it is now.
    value: Option<Located<'a, Finite>>,
    /// `[lo hi]`, between which the sum is free.
    #[arg(pair(heap, arg, "two numbers, `[lo hi]`"))]
    limits: Option<[f64; 2]>,
    /// The effort that resists any change of the sum. Each joint feels it times its weight.
    friction: Option<Finite>,
    /// A spring's effort for each unit of the sum from `:rest`.
    stiffness: Option<Finite>,
    /// The effort for each unit of the sum's rate.
    damping: Option<Finite>,
    /// The sum at which the spring is slack. By default what it is now.
    rest: Option<Located<'a, Finite>>,
    /// By default its kind and a number, such as "couple-3".
    name: Option<Arg<'a>>,
}

/// Keeps a weighted sum of joints' angles and travels constant. `weights` is a map from hinges and sliders, or their
/// bodies, to numbers. With `:limits`, `:friction`, `:stiffness` or `:damping`, the sum is not held, but moves against
/// those as a joint does. Gives the coupling's handle.
/// > (doseq [[name x] [["Left" -1] ["Ring" 0] ["Right" 1]]]
/// >   (hinge (body name (ball 10cm) :at [x 0 0])))
/// > (couple {"Left" 1 "Right" 1 "Ring" -2})
/// > (during 1s (motor "Ring" 30rpm) (motor "Left" 0))
/// > (round (rpm "Right")) ;=> 60
#[word(Instant, own_world)]
fn couple(cx: &mut Cx, call: &Args, weights: Arg, options: CoupleOptions) -> Result<Value> {
    let CoupleOptions { value, limits, friction, stiffness, damping, rest, name } = options;
    let sum = read_weights(cx, weights)?;
    if let (Some(rest), None) = (rest, stiffness) {
        return Err(rest.arg.error("`:rest` needs a spring").hint("add a `:stiffness`, or use `:value`"));
    }
    let law = match (limits.is_some() || friction.or(stiffness).or(damping).is_some(), value) {
        (false, _) => CouplingLaw::Held(value.map(|value| *value)),
        (true, Some(value)) => {
            let message = "a sum that is held at a `:value` cannot also have limits, friction or a spring";
            return Err(value.arg.error(message).hint("leave out `:value`; a spring pulls towards `:rest`"));
        }
        (true, None) => {
            let rest = rest.map_or_else(|| cx.neutral_sum(&sum), |rest| *rest);
            let (stiffness, damping) = (stiffness.unwrap_or(0.0), damping.unwrap_or(0.0));
            let spring = JointSpring { stiffness, damping, rest };
            CouplingLaw::Free { limits, friction: friction.unwrap_or(0.0), spring }
        }
    };
    make(cx, call, name, CouplingSettings { sum, law })
}

fn read_weights(cx: &mut Cx, weights: Arg) -> Result<CoupledSum> {
    let example = "give one such as {\"Left\" 1 \"Right\" 1 \"Ring\" -2}";
    let entries = cx.heap.entries(weights.value);
    let entries: Vec<_> = entries.ok_or_else(|| weights.mismatch("a map").hint(example))?.collect();
    cx.heap.meter.charge(entries.len())?;
    let mut terms = Vec::new();
    for (joint, weight) in entries {
        if weight.number().is_none() {
            return Err(weights.error("each weight of `couple` must be a number").hint(example));
        }
        terms.push((cx.coupled_joint(weights.part(joint))?, weights.part(weight).finite()?));
    }
    let mut sum = CoupledSum::Joints(terms);
    sum.simplify();
    if sum.joints().is_empty() {
        return Err(weights.error("`couple` needs a joint with a weight other than zero").hint(example));
    }
    Ok(sum)
}

#[derive(Options)]
struct PulleyOptions<'a> {
    /// The points that it runs over, in order from `a` to `b`. A named point moves with its body. It must be given.
    over: Option<Arg<'a>>,
    /// Where it holds `a`: a vector or a named point. By default `a`'s position.
    at: Option<WorldPoint<'a>>,
    /// The same for `b`.
    anchor: Option<WorldPoint<'a>>,
    /// How many strands hold `b`, as in a block and tackle. `b` feels that many times the tension, and moves that many
    /// times less far. By default 1.
    #[arg(or = 1.0)]
    ratio: Ratio,
    /// With all its strands. By default it is just taut.
    length: Option<Length>,
    /// By default its kind and a number, such as "pulley-3".
    name: Option<Arg<'a>>,
}

/// A weightless rope from `a` to `b` over frictionless sheaves. It only pulls, and a sheave stops what is hauled up to
/// it. Gives the coupling's handle.
/// > (body "Bucket" (ball 10cm) :at [-1 0 0] :mass 2kg)
/// > (body "Weight" (ball 10cm) :at [1 0 0] :mass 3kg)
/// > (pulley "Bucket" "Weight" :over [[-1 5 0] [1 5 0]])
/// > (wait 1s)
/// > (round (height "Bucket")) ;=> 1
#[word(Instant, own_world)]
fn pulley(cx: &mut Cx, call: &Args, a: BodyId, b: BodyId, options: PulleyOptions) -> Result<Value> {
    let PulleyOptions { over, at, anchor, ratio, length, name } = options;
    let example = "give them as in `:over [[-1 5 0] [1 5 0]]`; for a straight rope, use `tether`";
    let missing = || Fault::new("`pulley` needs the points that its rope runs `:over`").hint(example);
    let over = over.ok_or_else(missing)?;
    let sheaves = match over.value {
        Value::Vec3(_) => vec![over.value],
        _ => one_or_many(cx.heap, over, |point| Ok(point.value))?,
    };
    if sheaves.is_empty() {
        return Err(over.blame(missing()));
    }
    let mut path = vec![rope_end(cx, a, at)?];
    for sheave in sheaves.into_iter().map(|sheave| over.part(sheave)) {
        if cx
            .heap
            .text(sheave.value)
            .is_some_and(|name| cx.world.find(name).is_some() && cx.world.own.find_point(name).is_none())
        {
            let hint = "name a point of it with `add-point`, and run the rope over that";
            return Err(over.error("a rope runs over points, but this names a body").hint(hint));
        }
        let at = frames::place(cx, sheave, None, Frame::World)?;
        let point = sheave.value.is_name().then(|| cx.id_of(sheave, HandleKind::Point)).transpose()?;
        path.push(RopePoint { body: point.map(|point| cx.world.own.point_on_body(point).0), at });
    }
    path.push(rope_end(cx, b, anchor)?);
    let sum = CoupledSum::Rope { path, ratio };
    let law = CouplingLaw::at_most(length.unwrap_or_else(|| sum.given_length()));
    make(cx, call, name, CouplingSettings { sum, law })
}

fn rope_end(cx: &mut Cx, body: BodyId, at: Option<Arg>) -> Result<RopePoint> {
    let at = at.try_map(|at| frames::place(cx, at, Some(body), Frame::World))?;
    Ok(RopePoint { body: Some(body), at: at.unwrap_or_else(|| cx.world.position(body)) })
}

fn make(cx: &mut Cx, call: &Args, name: Option<Arg>, settings: CouplingSettings) -> Result<Value> {
    let name = NewName::read(cx.heap, name)?;
    afford_joint(cx, WORK_PER_TERM * (settings.sum.joints().len() + settings.sum.path().len()))?;
    cx.make(call, HandleKind::Coupling, &name, |world| {
        world.own.add_coupling(name.as_str(), settings.clone()).map(Thing::Coupling)
    })
}

impl Cx<'_> {
    /// A hinge or a slider, or a body that stands for its own.
    fn coupled_joint(&mut self, arg: Arg) -> Result<JointId> {
        if let Ok(Thing::Joint(joint)) = self.thing(arg, &[HandleKind::Joint]) {
            let (name, kind) = (self.world.own.joint_name(joint), self.world.own.joint_settings(joint).kind);
            return kind.dof().map(|_| joint).ok_or_else(|| {
                arg.error(format!("{name:?} is a {}, which has no single angle or travel", kind.name()))
                    .hint("only hinges and sliders can be coupled")
            });
        }
        let subject = self.body_or_joint(Some(arg)).map_err(|fault| arg.blame(fault))?;
        self.joint_of(subject).ok_or_else(|| {
            arg.error(format!("{:?} is on no hinge or slider", self.world.name(subject.body)))
                .hint("give it a `hinge` or a `slider` first; to join free bodies by a rope, use `pulley`")
        })
    }

    /// The coupling that an argument names, if it names one.
    pub fn coupling_named(&self, arg: Arg) -> Result<Option<CouplingId>> {
        let names_one = match arg.value {
            Value::Handle(handle) => handle.kind == HandleKind::Coupling,
            Value::Str(name) => self.world.own.find_coupling(self.heap.str(name)).is_some(),
            _ => false,
        };
        match names_one.then(|| self.thing(arg, &[HandleKind::Joint, HandleKind::Coupling])).transpose()? {
            Some(Thing::Coupling(id)) => Ok(Some(id)),
            _ => Ok(None),
        }
    }

    /// Forgets which forms made the couplings that have gone with a joint or a body.
    pub fn forget_vanished_couplings(&mut self) {
        for id in self.world.own.take_vanished_couplings() {
            self.scene.provenance_mut().forget(Thing::Coupling(id).key());
        }
    }
}
