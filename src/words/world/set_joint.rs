//! Changing a joint or a coupling while it is in use.

use super::couplings::gear_ratio;
use super::joints::{half_angle, twist_limits};
use crate::physics::{CoupledSum, CouplingId, CouplingLaw, JointKind, JointSpring};
use crate::words::prelude::*;

words! { set_joint }

#[derive(Options)]
struct ChangeOptions {
    /// That of a tether, a spring or a pulley's rope, in metres.
    length: Option<Finite>,
    /// `[lo hi]`, or `false` for none.
    #[arg(ANGLE, LENGTH, unless_false(arg, |arg| pair(heap, arg, "two numbers, `[lo hi]`, or false")))]
    limits: Option<Option<[f64; 2]>>,
    /// The torque or force that resists any motion.
    #[arg(TORQUE, FORCE, finite)]
    friction: Option<f64>,
    /// That of its spring.
    stiffness: Option<Finite>,
    /// That of its damper.
    damping: Option<Finite>,
    /// Where its spring is slack.
    #[arg(ANGLE, LENGTH, finite)]
    rest: Option<f64>,
    /// The inertia, or on a slider the mass, that only this joint's motion has.
    #[arg(INERTIA, MASS, finite)]
    armature: Option<f64>,
    /// A hinge's default for its motors and servos.
    #[arg(TORQUE, limit(arg))]
    max_torque: Option<f64>,
    /// The same for a slider.
    #[arg(FORCE, limit(arg))]
    max_force: Option<f64>,
    /// The default for its servos.
    #[arg(ANGULAR_SPEED, SPEED, limit(arg))]
    max_speed: Option<f64>,
    /// A ball joint's, or `false` for none.
    #[arg(ANGLE, unless_false(arg, half_angle))]
    cone: Option<Option<f64>>,
    /// A ball joint's, or `false` for none.
    #[arg(ANGLE, unless_false(arg, |arg| twist_limits(heap, arg)))]
    twist: Option<Option<[f64; 2]>>,
    /// The force above which it breaks, or `false` for none.
    #[arg(FORCE, unless_false(arg, Arg::number))]
    r#break: Option<Option<f64>>,
    /// Whether its two bodies collide.
    collide: Option<bool>,
    /// A gear's, which then meshes as it stands.
    #[arg(gear_ratio(arg))]
    ratio: Option<f64>,
    /// What a coupling's sum is held at. For a gear, that is its `:offset`.
    value: Option<Finite>,
}

fn unless_false<'a, T>(arg: Arg<'a>, convert: impl FnOnce(Arg<'a>) -> Result<T>) -> Result<Option<T>> {
    match arg.value {
        Value::Bool(false) => Ok(None),
        _ => convert(arg).map(Some),
    }
}

/// Changes a joint or a coupling, with the options of the word that made it. A body stands for its own joint, or for
/// its only one. A length or a limit that changes in every step moves smoothly, as on a winch. A lone change is a jump,
/// which adds no speed.
/// > (bind (body (ball 10cm))
/// >   (let [line (tether :anchor [0 4 0])]
/// >     (during 2s (each-step (set-joint line :length (- 4m (* 0.5m/s (time))))))
/// >     (round (height)))) ;=> 1
#[word(Instant, own_world)]
fn set_joint(cx: &mut Cx, call: &Args, j: Arg, options: ChangeOptions) -> Result<()> {
    match cx.coupling_named(j)? {
        Some(coupling) => change_coupling(cx, call, coupling, &options),
        None => {
            let joint = find_joint(cx, j)?;
            change_joint(cx, call, joint, &options)
        }
    }
}

fn find_joint(cx: &Cx, arg: Arg) -> Result<JointId> {
    let world = &*cx.world.own;
    if let Some(joint) = cx
        .heap
        .text(arg.value)
        .filter(|_| matches!(arg.value, Value::Str(_)))
        .and_then(|name| world.find_joint(name))
    {
        return Ok(joint);
    }
    match cx.thing(arg, &[HandleKind::Joint, HandleKind::Coupling, HandleKind::Body])? {
        Thing::Body(body) => match (world.own_joint(body), world.joints_of(body)) {
            (Some(joint), _) | (None, &[joint]) => Ok(joint),
            (None, joints) => {
                let count = if joints.is_empty() { "no joint" } else { "several joints" };
                let message = format!("the body {:?} has {count}", world.name(body));
                Err(arg.error(message).hint("give the handle or the `:name` of a joint or a pulley"))
            }
        },
        _ => cx.id_of(arg, HandleKind::Joint),
    }
}

/// Refuses any option that is not among those that `what` has.
fn allow_only(call: &Args, name: &str, what: &str, options: &[&str]) -> Result<()> {
    let Some((option, arg)) = call.given_options().find(|(option, _)| !options.contains(option)) else {
        return Ok(());
    };
    let listed: Vec<String> = options.iter().map(|option| format!("`:{option}`")).collect();
    let message = format!("{name:?} is {what}, which has no `:{option}`");
    Err(arg.error(message).hint(format!("it takes {}", listed.join(", "))))
}

impl ChangeOptions {
    fn spring(&self, old: JointSpring) -> JointSpring {
        JointSpring {
            stiffness: self.stiffness.unwrap_or(old.stiffness),
            damping: self.damping.unwrap_or(old.damping),
            rest: self.rest.or(self.length).unwrap_or(old.rest),
        }
    }
}

fn change_joint(cx: &mut Cx, call: &Args, id: JointId, new: &ChangeOptions) -> Result<()> {
    let mut settings = *cx.world.own.joint_settings(id);
    let mut what = format!("a {}", settings.kind.name());
    let effort = if settings.kind.is_hinge() { "max-torque" } else { "max-force" };
    let own: &[&str] = match &mut settings.kind {
        JointKind::Hinge(dof) | JointKind::Slider(dof) => {
            dof.limits = new.limits.unwrap_or(dof.limits);
            dof.friction = new.friction.unwrap_or(dof.friction);
            dof.spring = new.spring(dof.spring);
            dof.max_effort = new.max_torque.or(new.max_force).unwrap_or(dof.max_effort);
            dof.armature = new.armature.unwrap_or(dof.armature);
            dof.max_speed = new.max_speed.unwrap_or(dof.max_speed);
            &["limits", "friction", "stiffness", "damping", "rest", "armature", effort, "max-speed"]
        }
        JointKind::BallLimits(ball) => {
            (ball.cone, ball.twist) = (new.cone.unwrap_or(ball.cone), new.twist.unwrap_or(ball.twist));
            (ball.armature, ball.spring) = (new.armature.unwrap_or(ball.armature), new.spring(ball.spring));
            &["cone", "twist", "stiffness", "damping", "armature"]
        }
        JointKind::Tether { length, .. } => {
            *length = new.length.unwrap_or(*length);
            &["length"]
        }
        JointKind::Spring { spring, .. } => {
            *spring = new.spring(*spring);
            &["length", "stiffness", "damping"]
        }
        JointKind::Ball => {
            what += " that was made without limits";
            &[]
        }
        JointKind::Weld | JointKind::Generic(_) => &[],
    };
    allow_only(call, cx.world.own.joint_name(id), &what, &[own, &["break", "collide"]].concat())?;
    settings.strength = new.r#break.unwrap_or(settings.strength);
    settings.collide = new.collide.unwrap_or(settings.collide);
    cx.world.own.set_joint(id, settings).map_err(|invalid| invalid_field(call, invalid))
}

fn change_coupling(cx: &mut Cx, call: &Args, id: CouplingId, new: &ChangeOptions) -> Result<()> {
    let mut settings = cx.world.own.coupling_settings(id).clone();
    cx.heap.meter.charge(settings.sum.joints().len() + settings.sum.path().len())?;
    let (what, options): (_, &[&str]) = match (&mut settings.sum, &mut settings.law) {
        (CoupledSum::Rope { .. }, CouplingLaw::Free { limits, .. }) => {
            *limits =
                new.length.map(|length| [limits.map_or(f64::NEG_INFINITY, |old| old[0]), length]).or(*limits);
            ("a pulley", &["length"])
        }
        (CoupledSum::Joints(terms), CouplingLaw::Held(value)) if terms.len() == 2 => {
            let weight = new.ratio.map_or(terms[0].1, |ratio| -ratio * terms[1].1);
            *value = new.value.or(value.filter(|_| weight == terms[0].1));
            terms[0].1 = weight;
            ("a gear", &["ratio", "value"])
        }
        (_, CouplingLaw::Held(value)) => {
            *value = new.value.or(*value);
            ("a coupling that is held", &["value"])
        }
        (_, CouplingLaw::Free { limits, friction, spring }) => {
            (*limits, *friction) = (new.limits.unwrap_or(*limits), new.friction.unwrap_or(*friction));
            *spring = new.spring(*spring);
            ("a coupling that is free to move", &["limits", "friction", "stiffness", "damping", "rest"])
        }
    };
    allow_only(call, cx.world.own.coupling_name(id).unwrap_or_default(), what, options)?;
    cx.world.own.set_coupling(id, settings).map_err(|invalid| invalid_field(call, invalid))
}
