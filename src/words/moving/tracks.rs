//! The hidden half of the moves that take a set time; stdlib/moving.jnc has the other.
//!
//! An easing may be a script's own function, which no word can call. So one word plans a track, and in each
//! step another says where the easings are to be read, and an action takes what they gave.

use serde::{Deserialize, Serialize};

use super::{place, prepare_to_move, variable_and_goal};
use crate::physics::{BodyKind, BodyRequest, Look, Placement, PosePart};
use crate::scene::movers::{Animatable, Channel, ChannelGoal, Property};
use crate::words::motion::easings::easing;
use crate::words::prelude::*;
use crate::words::world::body_options::color;
use crate::words::world::cameras;

/// `None` is the easing.
const FIELDS: &[(&str, Option<Property>)] = &[
    ("at", Some(Property::Position)),
    ("rotation", Some(Property::Rotation)),
    ("scale", Some(Property::Scale)),
    ("color", Some(Property::Color)),
    ("opacity", Some(Property::Opacity)),
    ("fov", Some(Property::Fov)),
    ("look-at", Some(Property::LookAt)),
    ("ease", None),
];
const KEY: &str = "a key is a time and a map, such as [1s {:at [0 1 0]}]";
/// A body nearer than this to a key at time zero, in metres or radians, is there already.
const ARRIVAL_TOLERANCE: f64 = 1e-6;

words! { tween, move_to, rotate_to, keyframes, track_phases, play_body, play_variable }

/// A time from the start, and what is to be reached by then.
struct Keyframe {
    time: f64,
    goals: Vec<(Option<Property>, Animatable)>,
    /// A function, or `nil` to go evenly.
    ease: Value,
}

impl Keyframe {
    fn only(
        heap: &mut Heap,
        property: Option<Property>,
        goal: Animatable,
        t: Arg,
        ease: Option<Arg>,
    ) -> Result<Vec<Self>> {
        let ease = ease.try_map(|ease| easing(heap, ease))?.unwrap_or_default();
        Ok(vec![Self { time: t.non_negative()?, goals: vec![(property, goal)], ease }])
    }
}

#[word("tween*", Waits, hidden, usage("(tween variable to t :ease e?)"))]
fn tween(
    cx: &mut Cx,
    call: &Args,
    #[arg(Variable)] variable: Arg,
    to: Arg,
    #[arg(TIME)] t: Arg,
    #[option] ease: Option<Arg>,
) -> Result<Request> {
    let (_, goal) = variable_and_goal(cx, variable, to)?;
    let frames = Keyframe::only(cx.heap, None, goal, t, ease)?;
    plan(cx, call, variable.value, frames)
}

#[word("move-to*", Waits, hidden, usage("(move-to b? p t :ease e?)"))]
fn move_to(
    cx: &mut Cx,
    call: &Args,
    b: TargetBody,
    p: WorldPoint,
    #[arg(TIME)] t: Arg,
    #[option] ease: Option<Arg>,
) -> Result<Request> {
    let goal = place(cx, call, p, b)?;
    let frames = Keyframe::only(cx.heap, Some(Property::Position), goal, t, ease)?;
    plan_body(cx, call, b, frames)
}

#[word("rotate-to*", Waits, hidden, usage("(rotate-to b? r t :ease e?)"))]
fn rotate_to(
    cx: &mut Cx,
    call: &Args,
    b: TargetBody,
    r: DQuat,
    #[arg(TIME)] t: Arg,
    #[option] ease: Option<Arg>,
) -> Result<Request> {
    let frames = Keyframe::only(cx.heap, Some(Property::Rotation), Animatable::Rotation(r), t, ease)?;
    plan_body(cx, call, b, frames)
}

#[word("keyframes*", Waits, hidden, usage("(keyframes b? [[t {:at p :rotation r :ease e}] …])"))]
fn keyframes(cx: &mut Cx, call: &Args, b: TargetBody, keys: Arg) -> Result<Request> {
    let frames = read_frames(cx, call, b, keys)?;
    plan_body(cx, call, b, frames)
}

fn read_frames(cx: &mut Cx, call: &Args, body: BodyId, all: Arg) -> Result<Vec<Keyframe>> {
    let mut frames = Vec::<Keyframe>::new();
    for (index, key) in each(cx.heap, all, "a vector of keys", |key| Ok(key.value))?.into_iter().enumerate() {
        let at_key = |mut fault: Fault| {
            fault.message = format!("in key {}, {}", index + 1, fault.message);
            fault
        };
        let frame = read_frame(cx, call, body, all.part(key)).map_err(at_key)?;
        if frames.last().is_some_and(|last| ticks(frame.time) <= ticks(last.time)) {
            let message = format!("key {} is no later than the one before it", index + 1);
            return Err(all.error(message).hint("a key's time counts from the start of `keyframes`"));
        }
        frames.push(frame);
    }
    if frames.is_empty() { Err(all.error("`keyframes` has no keys").hint(KEY)) } else { Ok(frames) }
}

fn read_frame(cx: &mut Cx, call: &Args, body: BodyId, key: Arg) -> Result<Keyframe> {
    let part = |index| cx.heap.nth(key.value, index).filter(|_| cx.heap.length(key.value) == Some(2));
    let (Some(time), Some(fields)) = (part(0), part(1).and_then(|map| cx.heap.entries(map))) else {
        return Err(key.error(format!("`{}` is not a time and a map", cx.heap.brief(key.value))).hint(KEY));
    };
    let fields: Vec<_> = fields.filter(|(_, value)| !value.is_nil()).collect();
    let mut frame = Keyframe { time: key.part(time).non_negative()?, goals: Vec::new(), ease: Value::Nil };
    for (name, value) in fields {
        let Some(property) = key.part(name).choice(cx.heap, FIELDS)? else {
            frame.ease = easing(cx.heap, key.part(value))?;
            continue;
        };
        let arg = key.part(value);
        let (goal, most, range) = match property {
            Property::Position | Property::LookAt => (place(cx, call, arg, body)?, None, ""),
            Property::Rotation => (Animatable::Rotation(DQuat::from_arg(cx.heap, arg)?), None, ""),
            Property::Fov => (Animatable::Number(cameras::field_of_view(arg)?), None, ""),
            Property::Scale => {
                (Animatable::Three(factors(arg)?), Some(f64::MAX), "a `:scale` of zero or more")
            }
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

fn plan_body(cx: &mut Cx, call: &Args, body: BodyId, frames: Vec<Keyframe>) -> Result<Request> {
    // The pose comes last, since a host that has been prepared for a move expects it.
    for property in Property::ALL.into_iter().rev() {
        if frames.iter().flat_map(|frame| &frame.goals).any(|(named, _)| *named == Some(property)) {
            prepare(cx, call, body, property)?;
        }
    }
    let handle = cx.body_handle(body);
    plan(cx, call, handle, frames)
}

/// Fails unless the world can animate a property. To learn that of the appearance, it is set to what it is.
fn prepare(cx: &mut Cx, call: &Args, body: BodyId, property: Property) -> Result<()> {
    let now = || cx.world.appearance(body);
    let look = match property {
        Property::Position => return prepare_to_move(cx, call, body, PosePart::Position),
        Property::Rotation => return prepare_to_move(cx, call, body, PosePart::Rotation),
        Property::Fov | Property::LookAt => return cameras::settings_of(cx, call, body).map(drop),
        Property::Scale => now().map(|now| Look::Scale(now.scale)),
        Property::Color => now().map(|now| Look::Color(now.color)),
        Property::Opacity => now().map(|now| Look::Opacity(now.opacity)),
    };
    look.and_then(|look| cx.world.set_look(body, look)).map_err(|invalid| invalid_field(call, invalid))
}

/// Gives `[moved track easings t]`. `moved` is a variable or a body's handle.
fn plan(cx: &mut Cx, call: &Args, moved: Value, frames: Vec<Keyframe>) -> Result<Request> {
    let (start, time) = (cx.here.time, frames.last().map_or(0.0, |frame| frame.time));
    let body = cx.find_body(moved);
    let easings: Vec<Value> = frames.iter().map(|frame| frame.ease).collect();
    let (mut lanes, last) = (Vec::<Lane>::new(), frames.len() - 1);
    for (ease, frame) in frames.into_iter().enumerate() {
        for (property, value) in frame.goals {
            let mut key = TrackKey { at: start.saturating_add(ticks(frame.time)), value, ease };
            // A dynamic body can be stopped only between steps, so it has to arrive by the last one that ends in time.
            if ease == last
                && body.zip(property).is_some_and(|(body, property)| is_pulled(cx, body, property))
            {
                let earlier =
                    lanes.iter().filter(|lane| lane.property == property).flat_map(|lane| &lane.keys);
                let boundary = cx.scene.clock().boundary_before(key.at);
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
            lanes.push(Lane { property, keys: first_keys(cx, call, channel, key)? });
        }
    }
    let track = cx.heap.object(Track { lanes, end: start.saturating_add(ticks(time)) });
    let easings = cx.heap.vector(&easings);
    Ok(Request::Continue(cx.heap.vector(&[moved, track, easings, time.into()])))
}

/// Whether a property is moved by force.
fn is_pulled(cx: &Cx, body: BodyId, property: Property) -> bool {
    Channel::Body(body, property).posed().is_some() && cx.world.present_kind(body) == Some(BodyKind::Dynamic)
}

/// A lane starts from what its channel holds now. A key that leaves no time to get there is taken at once,
/// and so is the first colour of a body that has none.
fn first_keys(cx: &mut Cx, call: &Args, channel: Channel, key: TrackKey) -> Result<Vec<TrackKey>> {
    let now = cx.here.time;
    let (movers, mut context) = cx.movers();
    match (movers.value(&mut context, channel, now), channel.posed()) {
        (Some(value), _) if key.at > now => {
            return Ok(vec![TrackKey { at: now, value, ease: key.ease }, key]);
        }
        (_, None) => context.set(channel, &key.value),
        (Some(value), _) if value.distance(&key.value) < ARRIVAL_TOLERANCE => {}
        (_, Some(body)) => {
            let placement = match key.value {
                Animatable::Rotation(rotation) => {
                    Placement { rotation: Some(rotation), ..Placement::default() }
                }
                _ => Placement { at: Some(key.value.vector()), ..Placement::default() },
            };
            let settings = &cx.world.known_settings(body);
            let request =
                BodyRequest { shapes: None, settings, placement, climb: None, is_given: &|_| false };
            cx.world.change_body(body, request).map_err(|invalid| invalid_field(call, invalid))?;
        }
    }
    Ok(vec![TrackKey { at: now, ..key }])
}

/// The time that a track gets to in this step.
fn reach(cx: &Cx, track: &Track) -> Tick {
    track.end.min(cx.scene.clock().end)
}

/// For each lane, `[index u]`: which easing to read, and where.
#[word("track-phases*", Sensor, hidden)]
fn track_phases(cx: &mut Cx, track: Arg) -> Result<Vec<Value>> {
    let track: &Track = track.object(cx.heap, "a track")?;
    let around = track.lanes.iter().map(|lane| lane.around(reach(cx, track)));
    let phases: Vec<[Value; 2]> =
        around.map(|(_, to, part)| [(to.ease as f64).into(), part.into()]).collect();
    Ok(phases.iter().map(|phase| cx.heap.vector(phase)).collect())
}

#[word("play-body*", Action, hidden)]
fn play_body(cx: &mut Cx, action: ActionId, b: TargetBody, track: Arg, eased: Value) -> Result<Effect> {
    play(cx, action, track, eased, |property| property.map(|property| Channel::Body(b, property)))?;
    Ok(Effect::MoveBody(b))
}

#[word("play-variable*", Action, hidden)]
fn play_variable(cx: &mut Cx, action: ActionId, variable: Arg, track: Arg, eased: Value) -> Result<Effect> {
    let Value::Variable(variable) = variable.value else { return Err(variable.mismatch("a variable")) };
    play(cx, action, track, eased, |_| Some(Channel::Variable(variable)))?;
    Ok(Effect::MoveVariable(variable))
}

/// Sets each lane's goal for this step. `eased` holds what each lane's easing gave.
fn play(
    cx: &mut Cx,
    action: ActionId,
    track: Arg,
    eased: Value,
    channel: impl Fn(Option<Property>) -> Option<Channel>,
) -> Result<()> {
    let track: &Track = track.object(cx.heap, "a track")?;
    let (by, mut aims) = (reach(cx, track), Vec::new());
    for (lane, eased) in track.lanes.iter().zip(cx.heap.items(eased).into_iter().flatten()) {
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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrackKey {
    pub at: Tick,
    pub value: Animatable,
    /// The index of the easing that leads to it.
    pub ease: usize,
}

/// The keys of one channel, in order of time. The first is at the track's start.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lane {
    /// `None` for a variable.
    pub property: Option<Property>,
    pub keys: Vec<TrackKey>,
}

impl Lane {
    /// The keys before and after a time, and how far it is between them. Past the end, both are the last.
    pub fn around(&self, time: Tick) -> (&TrackKey, &TrackKey, f64) {
        let next = self.keys.partition_point(|key| key.at <= time);
        let from = &self.keys[next.saturating_sub(1)];
        match self.keys.get(next) {
            Some(to) => (from, to, time.saturating_sub(from.at) as f64 / (to.at - from.at) as f64),
            None => (from, from, 0.0),
        }
    }
}

/// The keys that a `tween`, a `move-to` or `keyframes` passes through.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Track {
    pub lanes: Vec<Lane>,
    pub end: Tick,
}

impl Opaque for Track {
    fn noun(&self) -> &'static str {
        "a track"
    }

    fn show(&self) -> String {
        "(track)".into()
    }

    fn size(&self) -> usize {
        let keys = self.lanes.iter().flat_map(|lane| &lane.keys);
        keys.map(|key| size_of::<TrackKey>() + size_of_val(key.value.parts())).sum()
    }
}
