//! The hidden half of the moves that take a set time; stdlib/moving.jnc has the other.
//!
//! An easing may be a script's own function, which no word can call. So one word plans a track, and in each
//! step another says where the easings are to be read, and an action takes what they gave.

use super::track::{Key, Lane, Track};
use super::{check_movable, place, variable_and_goal};
use crate::physics::{BodyId, BodyKind, Placement};
use crate::scene::movers::{Animatable, Channel, ChannelGoal, Property};
use crate::scene::{ActionId, Effect};
use crate::schedule::{Tick, ticks};
use crate::words::body_options::color;
use crate::words::easings::easing;
use crate::words::prelude::*;
use crate::words::refusals::refusal;
use crate::words::shapes::{each, rotation, scale};

/// `None` is the easing.
const FIELDS: &[(&str, Option<Property>)] = &[
    ("at", Some(Property::Position)),
    ("rotation", Some(Property::Rotation)),
    ("scale", Some(Property::Scale)),
    ("color", Some(Property::Color)),
    ("opacity", Some(Property::Opacity)),
    ("ease", None),
];
const KEY: &str = "a key is a time and a map, such as [1s {:at [0 1 0]}]";
/// A body nearer than this to a key at time zero, in metres or radians, is there already.
const THERE: f64 = 1e-6;

/// A time from the start, and what is to be reached by then.
struct Frame {
    time: f64,
    goals: Vec<(Option<Property>, Animatable)>,
    /// A function, or `nil` to go evenly.
    ease: Value,
}

fn timed(word: Word, usage: &'static str) -> Word {
    word.param("t", ArgType::TIME).option("ease", ArgType::ANY, "").usage(usage).hidden()
}

pub(super) fn declare(words: &mut Chapter) {
    let waits = |name| Word::new(Kind::Waits, name);
    let tween = waits("tween*").passed("variable", Passing::Variable, ArgType::ANY).param("to", ArgType::ANY);
    words.request(timed(tween, "(tween variable to t :ease e?)"), |cx, args| {
        let (_, goal) = variable_and_goal(cx, args)?;
        let frame = only_frame(cx.heap, args, 2, None, goal)?;
        plan(cx, args, args.at(0).value, vec![frame])
    });
    let move_to = waits("move-to*").subject("b").param("p", ArgType::LENGTH.in_world());
    words.request(timed(move_to, "(move-to b? p t :ease e?)"), |cx, args| {
        let body = cx.body(args.subject())?;
        let goal = place(cx, args, args.at(0), body)?;
        let frame = only_frame(cx.heap, args, 1, Some(Property::Position), goal)?;
        plan_body(cx, args, body, vec![frame])
    });
    let rotate_to = waits("rotate-to*").subject("b").param("r", ArgType::ANY);
    words.request(timed(rotate_to, "(rotate-to b? r t :ease e?)"), |cx, args| {
        let (body, goal) = (cx.body(args.subject())?, Animatable::Rotation(rotation(cx.heap, args.at(0))?));
        let frame = only_frame(cx.heap, args, 1, Some(Property::Rotation), goal)?;
        plan_body(cx, args, body, vec![frame])
    });
    let keyframes = waits("keyframes*").subject("b").param("keys", ArgType::ANY);
    words.request(
        keyframes.usage("(keyframes b? [[t {:at p :rotation r :ease e}] …])").hidden(),
        |cx, args| {
            let body = cx.body(args.subject())?;
            let frames = read_frames(cx, args, body)?;
            plan_body(cx, args, body, frames)
        },
    );

    words.world(sensor("track-phases*").param("track", ArgType::ANY).hidden(), phases);
    let playing = |word: Word| word.param("track", ArgType::ANY).param("eased", ArgType::ANY).hidden();
    words.effect(playing(action("play-body*").subject("b")), |cx, args, action| {
        let body = cx.body_of(action)?;
        play(cx, args, action, |property| property.map(|property| Channel::Body(body, property)))?;
        Ok(Effect::MoveBody(body))
    });
    words.effect(playing(action("play-variable*").param("variable", ArgType::ANY)), |cx, args, action| {
        let Value::Variable(variable) = args.at(0).value else {
            return Err(args.at(0).mismatch("a variable"));
        };
        play(cx, args, action, |_| Some(Channel::Variable(variable)))?;
        Ok(Effect::MoveVariable(variable))
    });
}

/// `time` is the index of the argument that gives it.
fn only_frame(
    heap: &mut Heap,
    args: &Args,
    time: usize,
    property: Option<Property>,
    goal: Animatable,
) -> Result<Frame> {
    let ease = args.read("ease", |arg| easing(heap, arg))?.unwrap_or_default();
    Ok(Frame { time: args.at(time).non_negative()?, goals: vec![(property, goal)], ease })
}

fn read_frames(cx: &mut Cx, args: &Args, body: BodyId) -> Result<Vec<Frame>> {
    let (all, mut frames) = (args.at(0), Vec::<Frame>::new());
    for (index, key) in each(cx.heap, all, "a vector of keys", |key| Ok(key.value))?.into_iter().enumerate() {
        let at_key = |mut fault: Fault| {
            fault.message = format!("in key {}, {}", index + 1, fault.message);
            fault
        };
        let frame = read_frame(cx, args, body, all.part(key)).map_err(at_key)?;
        if frames.last().is_some_and(|last| ticks(frame.time) <= ticks(last.time)) {
            let message = format!("key {} is no later than the one before it", index + 1);
            return Err(all.error(message).hint("a key's time counts from the start of `keyframes`"));
        }
        frames.push(frame);
    }
    if frames.is_empty() { Err(all.error("`keyframes` has no keys").hint(KEY)) } else { Ok(frames) }
}

fn read_frame(cx: &mut Cx, args: &Args, body: BodyId, key: Arg) -> Result<Frame> {
    let part = |index| cx.heap.nth(key.value, index).filter(|_| cx.heap.length(key.value) == Some(2));
    let (Some(time), Some(fields)) = (part(0), part(1).and_then(|map| cx.heap.entries(map))) else {
        return Err(key.error(format!("`{}` is not a time and a map", cx.heap.brief(key.value))).hint(KEY));
    };
    let fields: Vec<_> = fields.filter(|(_, value)| !value.is_nil()).collect();
    let mut frame = Frame { time: key.part(time).non_negative()?, goals: Vec::new(), ease: Value::Nil };
    for (name, value) in fields {
        let Some(property) = key.part(name).choice(cx.heap, FIELDS)? else {
            frame.ease = easing(cx.heap, key.part(value))?;
            continue;
        };
        let arg = key.part(value);
        let (goal, most, range) = match property {
            Property::Position => (place(cx, args, arg, body)?, None, ""),
            Property::Rotation => (Animatable::Rotation(rotation(cx.heap, arg)?), None, ""),
            Property::Scale => (Animatable::Three(scale(arg)?), Some(f64::MAX), "a `:scale` of zero or more"),
            Property::Color => (Animatable::Three(color(cx.heap, arg)?), Some(1.0), "a `:color` from 0 to 1"),
            Property::Opacity => (Animatable::Number(arg.finite()?), Some(1.0), "an `:opacity` from 0 to 1"),
        };
        if most.is_some_and(|most| goal.parts().iter().any(|part| !(0.0..=most).contains(part))) {
            return Err(arg.out_of_range(range, cx.heap.brief(value)));
        }
        frame.goals.push((Some(property), goal));
    }
    Ok(frame)
}

fn plan_body(cx: &mut Cx, args: &Args, body: BodyId, frames: Vec<Frame>) -> Result<Request> {
    cx.rapier(args)?;
    let mut goals = frames.iter().flat_map(|frame| &frame.goals);
    if goals.any(|(property, _)| matches!(property, Some(Property::Position | Property::Rotation))) {
        check_movable(cx, args, body)?;
    }
    let handle = cx.body_handle(body);
    plan(cx, args, handle, frames)
}

/// Gives `[moved track easings t]`. `moved` is a variable or a body's handle.
fn plan(cx: &mut Cx, args: &Args, moved: Value, frames: Vec<Frame>) -> Result<Request> {
    let (start, time) = (cx.here.time, frames.last().map_or(0.0, |frame| frame.time));
    let body = cx.find_body(moved);
    let easings: Vec<Value> = frames.iter().map(|frame| frame.ease).collect();
    let (mut lanes, last) = (Vec::<Lane>::new(), frames.len() - 1);
    for (ease, frame) in frames.into_iter().enumerate() {
        for (property, value) in frame.goals {
            let mut key = Key { at: start.saturating_add(ticks(frame.time)), value, ease };
            // A dynamic body can be stopped only between steps, so it has to arrive by the last one that ends in time.
            if ease == last
                && body.zip(property).is_some_and(|(body, property)| is_pulled(cx, body, property))
            {
                let earlier =
                    lanes.iter().filter(|lane| lane.property == property).flat_map(|lane| &lane.keys);
                let boundary = cx.scene.schedule.clock.boundary_before(key.at);
                if earlier.last().is_none_or(|earlier| earlier.at < boundary) {
                    key.at = boundary;
                }
            }
            if let Some(lane) = lanes.iter_mut().find(|lane| lane.property == property) {
                lane.keys.push(key);
                continue;
            }
            let channel = match (moved, body.zip(property)) {
                (Value::Variable(variable), _) => Channel::Variable(variable),
                (_, Some((body, property))) => Channel::Body(body, property),
                _ => continue,
            };
            lanes.push(Lane { property, keys: first_keys(cx, args, channel, key)? });
        }
    }
    let track = cx.heap.object(Track { lanes, end: start.saturating_add(ticks(time)) });
    let easings = cx.heap.vector(&easings);
    Ok(Request::Continue(cx.heap.vector(&[moved, track, easings, time.into()])))
}

/// Whether a property is moved by force.
fn is_pulled(cx: &Cx, body: BodyId, property: Property) -> bool {
    Channel::Body(body, property).posed().is_some()
        && cx.world.rapier().is_some_and(|world| world.kind(body) == BodyKind::Dynamic)
}

/// A lane starts from what its channel holds now. A key that leaves no time to get there is taken at once,
/// and so is the first colour of a body that has none.
fn first_keys(cx: &mut Cx, args: &Args, channel: Channel, key: Key) -> Result<Vec<Key>> {
    let now = cx.here.time;
    let (movers, mut stage) = cx.movers();
    match (movers.value(&mut stage, channel, now), channel.posed()) {
        (Some(value), _) if key.at > now => return Ok(vec![Key { at: now, value, ease: key.ease }, key]),
        (_, None) => stage.set(channel, &key.value),
        (Some(value), _) if value.distance(&key.value) < THERE => {}
        (_, Some(body)) => {
            let placement = match key.value {
                Animatable::Rotation(rotation) => {
                    Placement { rotation: Some(rotation), ..Placement::default() }
                }
                _ => Placement { at: Some(key.value.vector()), ..Placement::default() },
            };
            let world = cx.rapier(args)?;
            let placed = world.set_body(body, world.settings(body).clone(), placement);
            placed.map_err(|invalid| refusal(args, invalid))?;
        }
    }
    Ok(vec![Key { at: now, ..key }])
}

/// The time that a track gets to in this step.
fn reach(cx: &Cx, track: &Track) -> Tick {
    track.end.min(cx.scene.schedule.clock.end)
}

/// For each lane, `[index u]`: which easing to read, and where.
fn phases(cx: &mut Cx, args: &Args) -> Result<Value> {
    let track: &Track = args.at(0).object(cx.heap, "a track")?;
    let around = track.lanes.iter().map(|lane| lane.around(reach(cx, track)));
    let phases: Vec<[Value; 2]> =
        around.map(|(_, to, part)| [(to.ease as f64).into(), part.into()]).collect();
    let phases: Vec<Value> = phases.iter().map(|phase| cx.heap.vector(phase)).collect();
    Ok(cx.heap.vector(&phases))
}

/// The last two arguments are the track, and what each lane's easing gave.
fn play(
    cx: &mut Cx,
    args: &Args,
    action: ActionId,
    channel: impl Fn(Option<Property>) -> Option<Channel>,
) -> Result<()> {
    let last = args.values().len() - 1;
    let track: &Track = args.at(last - 1).object(cx.heap, "a track")?;
    let (by, mut aims) = (reach(cx, track), Vec::new());
    for (lane, eased) in track.lanes.iter().zip(cx.heap.items(args.at(last).value).into_iter().flatten()) {
        let Some(eased) = eased.number().filter(|eased| eased.is_finite()) else {
            let message =
                format!("an easing must give a finite number, but this gave `{}`", cx.heap.brief(eased));
            return Err(Fault::new(message).hint("it is a function from 0 to 1, such as (fn [u] (* u u))"));
        };
        let (from, to, part) = lane.around(by);
        let goal = if part == 0.0 { from.value.clone() } else { from.value.towards(&to.value, eased) };
        cx.heap.meter.charge(goal.parts().len())?;
        let is_last = lane.keys.last().is_some_and(|last| last.at <= by);
        aims.extend(channel(lane.property).zip(Some(ChannelGoal::Glide { goal, by, is_last })));
    }
    for (channel, aim) in aims {
        if let (Channel::Variable(_), ChannelGoal::Glide { goal, .. }) = (channel, &aim)
            && cx.movers().1.get(channel).is_none_or(|held| !held.has_shape_of(goal))
        {
            return Err(Fault::new(format!("the variable of this `tween` no longer holds {}", goal.noun()))
                .hint("something else has set it meanwhile"));
        }
        cx.hold(channel, action, aim);
    }
    Ok(())
}
