//! The things that scripts make in the world: what a name or a handle stands for, and their lives.

use super::lookup::{key_bits, key_from_bits};
use super::prelude::*;
use super::refusals::{refusal, unsupported};
use crate::actuators::bindings::BindingId;
use crate::lang::diagnostic::nearest;
use crate::lang::value::{Handle, HandleKind};
use crate::physics::{
    ActiveWorld, BodyId, InvalidField, JointId, Key, PointId, RapierWorld, SoftId, Violation, ZoneId,
};
use crate::scene::StateOwner;
use crate::schedule::ProgramRef;

const ALL_KINDS: &[HandleKind] = &[
    HandleKind::Body,
    HandleKind::Joint,
    HandleKind::Soft,
    HandleKind::Point,
    HandleKind::Zone,
    HandleKind::Medium,
    HandleKind::Actuator,
    HandleKind::Flow,
    HandleKind::Binding,
    HandleKind::Sensor,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Thing {
    Body(BodyId),
    Joint(JointId),
    Soft(SoftId),
    Point(PointId),
    Zone(ZoneId),
    Medium(Key),
    Actuator(Key),
    Flow(Key),
    Sensor(Key),
    Binding(BindingId),
}

impl Thing {
    /// As a handle holds it.
    pub fn key(self) -> (HandleKind, u64) {
        match self {
            Self::Body(body) => (HandleKind::Body, key_bits(body.key())),
            Self::Soft(soft) => (HandleKind::Soft, key_bits(soft.key())),
            Self::Joint(joint) => (HandleKind::Joint, key_bits(joint.key())),
            Self::Point(point) => (HandleKind::Point, key_bits(point.key())),
            Self::Zone(zone) => (HandleKind::Zone, key_bits(zone.key())),
            Self::Medium(key) => (HandleKind::Medium, key_bits(key)),
            Self::Actuator(key) => (HandleKind::Actuator, key_bits(key)),
            Self::Flow(key) => (HandleKind::Flow, key_bits(key)),
            Self::Binding(id) => (HandleKind::Binding, id),
            Self::Sensor(key) => (HandleKind::Sensor, key_bits(key)),
        }
    }

    pub fn from_key(kind: HandleKind, id: u64) -> Option<Self> {
        let key = key_from_bits(id);
        match kind {
            HandleKind::Body => Some(Self::Body(BodyId::from_key(key))),
            HandleKind::Soft => Some(Self::Soft(SoftId::from_key(key))),
            HandleKind::Joint => Some(Self::Joint(JointId::from_key(key))),
            HandleKind::Point => Some(Self::Point(PointId::from_key(key))),
            HandleKind::Zone => Some(Self::Zone(ZoneId::from_key(key))),
            HandleKind::Medium => Some(Self::Medium(key)),
            HandleKind::Actuator => Some(Self::Actuator(key)),
            HandleKind::Flow => Some(Self::Flow(key)),
            HandleKind::Binding => Some(Self::Binding(id)),
            HandleKind::Sensor => Some(Self::Sensor(key)),
            HandleKind::Program => None,
        }
    }

    pub fn handle(self, heap: &mut Heap, name: &str) -> Value {
        let (kind, id) = self.key();
        Value::Handle(Handle { kind, id, name: heap.new_string(name) })
    }
}

/// "body, joint or point"
fn listed(kinds: &[HandleKind]) -> String {
    let nouns: Vec<&str> = kinds.iter().map(|kind| kind.noun()).collect();
    match nouns.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} or {last}", rest.join(", ")),
        _ => nouns.concat(),
    }
}

/// "a body", "an actuator"
fn one(noun: &str) -> String {
    format!("{} {noun}", if noun.starts_with('a') { "an" } else { "a" })
}

impl Cx<'_> {
    /// Jounce's own world, for a word that a host's cannot serve.
    pub(super) fn rapier(&mut self, args: &Args) -> Result<&mut RapierWorld> {
        self.world.rapier_mut().ok_or_else(|| unsupported(args))
    }

    fn find(&self, kind: HandleKind, name: &str) -> Option<Thing> {
        match kind {
            HandleKind::Body => self.world.find(name).map(Thing::Body),
            HandleKind::Soft => self.world.rapier()?.find_soft(name).map(Thing::Soft),
            HandleKind::Joint => self.world.rapier()?.find_joint(name).map(Thing::Joint),
            HandleKind::Point => self.world.rapier()?.find_point(name).map(Thing::Point),
            HandleKind::Zone => self.world.find_zone(name).map(Thing::Zone),
            HandleKind::Medium => self.world.rapier()?.find_medium(name).map(Thing::Medium),
            HandleKind::Actuator => self.scene.actuators.find(name).map(Thing::Actuator),
            HandleKind::Flow => self.world.rapier()?.flows.find(name).map(Thing::Flow),
            HandleKind::Binding => self.scene.bindings.find(name).map(Thing::Binding),
            HandleKind::Sensor => self.scene.actuators.sensors.find(name).map(Thing::Sensor),
            HandleKind::Program => None,
        }
    }

    /// Whether what a handle stands for is in the scene.
    pub fn is_in_scene(&self, Handle { kind, id, .. }: Handle) -> bool {
        match Thing::from_key(kind, id) {
            Some(thing) => self.name(thing).is_some(),
            None => self.scene.schedule.program(ProgramRef::from_bits(id)).is_some(),
        }
    }

    /// `None` once it is gone.
    fn name(&self, thing: Thing) -> Option<&str> {
        match thing {
            Thing::Body(body) => self.world.contains(body).then(|| self.world.name(body)),
            Thing::Soft(soft) => self.world.rapier()?.soft_name(soft),
            Thing::Joint(joint) => self
                .world
                .rapier()
                .filter(|world| world.contains_joint(joint))
                .map(|world| world.joint_name(joint)),
            Thing::Point(point) => self.world.rapier()?.point_name(point),
            Thing::Zone(zone) => self.world.zone_name(zone),
            Thing::Medium(key) => self.world.rapier()?.medium_name(key),
            Thing::Actuator(key) => self.scene.actuators.name(key),
            Thing::Flow(key) => self.world.rapier()?.flows.name(key),
            Thing::Binding(id) => self.scene.bindings.get(id).map(|binding| &*binding.name),
            Thing::Sensor(key) => self.scene.actuators.sensors.get(key).map(|entry| &*entry.name),
        }
    }

    fn all(&self, kind: HandleKind) -> Vec<Thing> {
        match (kind, self.world.rapier()) {
            (HandleKind::Body, _) => self.world.bodies().into_iter().map(Thing::Body).collect(),
            (HandleKind::Soft, Some(world)) => world.softs().iter().copied().map(Thing::Soft).collect(),
            (HandleKind::Joint, Some(world)) => world.joints().into_iter().map(Thing::Joint).collect(),
            (HandleKind::Point, Some(world)) => world.points().into_iter().map(Thing::Point).collect(),
            (HandleKind::Zone, _) => self.world.zones().iter().copied().map(Thing::Zone).collect(),
            (HandleKind::Medium, Some(world)) => world.media().into_iter().map(Thing::Medium).collect(),
            (HandleKind::Actuator, _) => {
                self.scene.actuators.keys().into_iter().map(Thing::Actuator).collect()
            }
            (HandleKind::Flow, Some(world)) => world.flows.iter().map(|(key, _)| Thing::Flow(key)).collect(),
            (HandleKind::Binding, _) => {
                self.scene.bindings.iter().map(|(id, _)| Thing::Binding(id)).collect()
            }
            (HandleKind::Sensor, _) => {
                self.scene.actuators.sensors.keys().into_iter().map(Thing::Sensor).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The thing, of one of these kinds, that an argument names.
    pub(super) fn thing(&self, arg: Arg, kinds: &[HandleKind]) -> Result<Thing> {
        match arg.value {
            Value::Handle(Handle { kind, id, name }) if kinds.contains(&kind) => {
                Thing::from_key(kind, id).filter(|&thing| self.name(thing).is_some()).ok_or_else(|| {
                    let message = format!("the {} {:?} has been removed", kind.noun(), self.heap.str(name));
                    arg.error(message).hint("ask `(exists …)` first")
                })
            }
            Value::Str(name) => {
                let name = self.heap.str(name);
                let mut found = kinds.iter().filter_map(|&kind| Some((kind.noun(), self.find(kind, name)?)));
                match (found.next(), found.next()) {
                    (None, _) => Err(self.unknown(arg, kinds, name)),
                    (Some((_, thing)), None) => Ok(thing),
                    (Some((first, _)), Some((second, _))) => Err(arg
                        .error(format!("{name:?} names both {} and {}", one(first), one(second)))
                        .hint("use the handle that was given when it was made, or rename one of them")),
                }
            }
            _ => Err(arg.mismatch(&one(&listed(kinds)))),
        }
    }

    pub(super) fn nearest_name(&self, kinds: &[HandleKind], name: &str) -> Option<&str> {
        nearest(name, kinds.iter().flat_map(|&kind| self.all(kind)).filter_map(|thing| self.name(thing)))
    }

    #[cold]
    pub(super) fn unknown(&self, arg: Arg, kinds: &[HandleKind], name: &str) -> Fault {
        let hint = match self.nearest_name(kinds, name) {
            Some(near) => format!("did you mean {near:?}?"),
            None => "it must be made before it is used, or it has been removed".into(),
        };
        arg.error(format!("there is no {} named {name:?}", listed(kinds))).hint(hint)
    }

    pub(super) fn exists(&self, arg: Arg) -> Result<bool> {
        match arg.value {
            Value::Handle(Handle { kind, id, .. }) => match Thing::from_key(kind, id) {
                Some(thing) => Ok(self.name(thing).is_some()),
                None => Ok(self.find_program(arg)?.is_some()),
            },
            Value::Nil => Ok(false),
            _ => {
                arg.text(self.heap).map(|name| ALL_KINDS.iter().any(|&kind| self.find(kind, name).is_some()))
            }
        }
    }

    pub(super) fn joint(&self, arg: Arg) -> Result<JointId> {
        match self.thing(arg, &[HandleKind::Joint])? {
            Thing::Joint(joint) => Ok(joint),
            _ => Err(arg.mismatch("a joint")),
        }
    }

    /// Where the point that an argument names is in the world.
    pub(super) fn named_point(&self, arg: Arg) -> Result<DVec3> {
        let names_body = || self.heap.text(arg.value).is_some_and(|name| self.world.find(name).is_some());
        match (self.thing(arg, &[HandleKind::Point]), self.world.rapier()) {
            (Ok(Thing::Point(point)), Some(world)) => Ok(world.point(point)),
            (Err(fault), _) if names_body() => Err(fault.hint("for the place of a body, use `position`")),
            (found, _) => Err(found.err().unwrap_or_else(|| arg.mismatch("a point"))),
        }
    }

    /// Makes a thing with `add`, remembers the form that made it, and gives its handle. A name comes with the
    /// argument that gave it, if one did.
    pub(super) fn make(
        &mut self,
        args: &Args,
        kind: HandleKind,
        name: Option<(&str, Option<Arg>)>,
        add: impl Fn(&mut RapierWorld) -> Result<Thing, InvalidField>,
    ) -> Result<Value> {
        self.rapier(args)?;
        self.make_anywhere(args, kind, name, |world| add(world.own))
    }

    /// The same, for a thing that a host's world can hold too.
    pub(super) fn make_anywhere(
        &mut self,
        args: &Args,
        kind: HandleKind,
        name: Option<(&str, Option<Arg>)>,
        add: impl Fn(&mut ActiveWorld) -> Result<Thing, InvalidField>,
    ) -> Result<Value> {
        let birth = self.birth(args);
        let mut made = add(&mut self.world);
        // The name is checked last, so what is replaced is not lost to a mistake in its successor.
        if let (Err(InvalidField { problem: Violation::NameTaken, .. }), Some((name, arg))) = (&made, name)
            && let Some((kind, id)) = self.find(kind, name).map(Thing::key)
        {
            if !birth.replaces {
                let mut fault = Fault::new(format!("there is already a {} named {name:?}", kind.noun()))
                    .hint("choose another name, or `remove` the first");
                if let Some(first) = self.scene.provenance.birth(kind, id) {
                    fault = fault.related(first.span, "first made here");
                }
                return Err(match arg {
                    Some(arg) => arg.blame(fault),
                    None => fault,
                });
            }
            remove_thing(self, kind, id);
            made = add(&mut self.world);
        }
        let thing = made.map_err(|invalid| refusal(args, invalid))?;
        self.scene.provenance.record(kind, thing.key().1, birth);
        if let Thing::Joint(joint) = thing {
            self.inherit_seat(joint);
        }
        Ok(match thing {
            Thing::Body(body) => self.body_handle(body),
            _ => {
                let name = self.name(thing).unwrap_or_default().to_owned();
                thing.handle(self.heap, &name)
            }
        })
    }
}

/// The word `remove`.
pub(super) fn remove(cx: &mut Cx, args: &Args) -> Result<Request> {
    let arg = args.at(0);
    let (kind, id) = match arg.value {
        Value::Handle(Handle { kind: HandleKind::Program, .. }) => {
            return Ok(cx.find_program(arg)?.map_or(Request::Continue(Value::Nil), Request::Stop));
        }
        Value::Handle(Handle { kind, id, .. }) => (kind, id),
        _ => cx.thing(arg, ALL_KINDS)?.key(),
    };
    remove_thing(cx, kind, id);
    match Thing::from_key(kind, id).and_then(|thing| cx.name(thing)) {
        Some(_) => Err(unsupported(args)),
        None => Ok(Request::Continue(Value::Nil)),
    }
}

/// Takes a thing away, if it is still there.
pub fn remove_thing(cx: &mut Cx, kind: HandleKind, id: u64) {
    cx.scene.provenance.forget(kind, id);
    match (Thing::from_key(kind, id), cx.world.rapier_mut()) {
        (Some(Thing::Soft(soft)), Some(world)) => world.remove_soft(soft),
        (Some(Thing::Joint(joint)), Some(world)) => world.remove_joint(joint),
        (Some(Thing::Point(point)), Some(world)) => world.remove_point(point),
        (Some(Thing::Zone(zone)), _) => cx.world.remove_zone(zone),
        (Some(Thing::Medium(key)), Some(world)) => world.remove_medium(key),
        (Some(Thing::Body(body)), _) => remove_body(cx, body),
        (Some(Thing::Actuator(key)), _) => cx.scene.actuators.remove(key, &cx.scene.schedule.clock),
        (Some(Thing::Flow(key)), Some(world)) => {
            world.flows.remove(key);
            cx.scene.flow_states.sources.remove(&key);
        }
        (Some(Thing::Binding(id)), _) => cx.scene.bindings.remove(id),
        (Some(Thing::Sensor(key)), _) => {
            cx.scene.actuators.sensors.remove(key);
            cx.scene.memories.forget(StateOwner::Sensor(key));
        }
        _ => {}
    }
}

fn remove_body(cx: &mut Cx, body: BodyId) {
    if !cx.world.contains(body) {
        return;
    }
    if let Some(world) = cx.world.rapier() {
        let held = world
            .joints_of(body)
            .iter()
            .copied()
            .map(Thing::Joint)
            .chain(world.zones_on(body).map(Thing::Zone));
        for (kind, id) in held.chain(world.points_of(body).iter().copied().map(Thing::Point)).map(Thing::key)
        {
            cx.scene.provenance.forget(kind, id);
        }
    }
    // Events that are still to be delivered need its name, which a handle keeps.
    cx.body_handle(body);
    if cx.world.remove(body).is_ok() {
        cx.body_removed(body);
    }
}
