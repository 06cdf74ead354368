//! The things that scripts make and name: bodies, joints, zones and the rest.
//!
//! A script holds a thing by its name or by a handle, which is a kind and an id. The table in this file says, for
//! each kind, how to find, name, list and remove one. `exists`, `remove`, reloading and the hints for a misspelt
//! name all work from it.

use super::prelude::*;
use crate::actuators::bindings::BindingId;
use crate::lang::value::HandleNouns;
use crate::physics::{ActiveWorld, CouplingId, Key, PointId, SoftId, Violation, ZoneId};
use crate::scene::StateOwner;
use crate::schedule::Owner;

/// What the scene can do with the things of one kind.
struct Operations<Id> {
    find: fn(&Cx, &str) -> Option<Id>,
    /// `None` once it is gone.
    name: for<'c> fn(&'c Cx, Id) -> Option<&'c str>,
    all: fn(&Cx) -> Vec<Id>,
    /// Does nothing if it is gone.
    remove: fn(&mut Cx, Id),
}

/// Defines [`Thing`] and each kind's [`HandleKind`], and dispatches to its [`Operations`].
macro_rules! kinds {
    ($($kind:ident($id:ty) = $tag:literal, $noun:literal $operations:tt)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Thing {
            $($kind($id)),*
        }

        const ALL_KINDS: &[HandleKind] = &[$(HandleKind::$kind),*];

        #[allow(non_upper_case_globals, reason = "they are used as the variants of an enum are")]
        impl HandleKind {
            $(pub const $kind: Self = Self($tag);)*
            /// A program has a handle too, but it is the scheduler's, and no [`Thing`].
            pub const Program: Self = Self(6);
        }

        impl HandleNouns for HandleKind {
            fn noun_of(kind: Self) -> &'static str {
                match kind {
                    Self::Program => "program",
                    $(Self::$kind => $noun,)*
                    _ => "thing",
                }
            }
        }

        #[allow(non_upper_case_globals)]
        impl Operations<()> {
            $(const $kind: Operations<$id> = Operations $operations;)*
        }

        impl Thing {
            /// As a handle holds it.
            pub fn key(self) -> (HandleKind, u64) {
                match self {
                    $(Self::$kind(id) => (HandleKind::$kind, id.to_bits()),)*
                }
            }

            pub fn from_key(kind: HandleKind, bits: u64) -> Option<Self> {
                match kind {
                    $(HandleKind::$kind => Some(Self::$kind(HandleId::from_bits(bits))),)*
                    _ => None,
                }
            }
        }

        impl Cx<'_> {
            fn find(&self, kind: HandleKind, name: &str) -> Option<Thing> {
                match kind {
                    $(HandleKind::$kind => (Operations::$kind.find)(self, name).map(Thing::$kind),)*
                    _ => None,
                }
            }

            fn all(&self, kind: HandleKind) -> Vec<Thing> {
                match kind {
                    $(HandleKind::$kind => (Operations::$kind.all)(self).into_iter().map(Thing::$kind).collect(),)*
                    _ => Vec::new(),
                }
            }

            /// `None` once it is gone.
            fn name(&self, thing: Thing) -> Option<&str> {
                match thing {
                    $(Thing::$kind(id) => (Operations::$kind.name)(self, id),)*
                }
            }

            /// Takes a thing away, if it is still there.
            pub fn remove(&mut self, thing: Thing) {
                self.scene.provenance_mut().forget(thing.key());
                match thing {
                    $(Thing::$kind(id) => (Operations::$kind.remove)(self, id),)*
                }
            }
        }
    };
}

// The numbers are stored in saved scenes. A name is looked for among the kinds in this order.
kinds! {
    Body(BodyId) = 0, "body" {
        find: |cx, name| cx.world.find(name),
        name: |cx, id| cx.world.contains(id).then(|| cx.world.name(id)),
        all: |cx| cx.world.bodies(),
        remove: remove_body,
    }
    Joint(JointId) = 1, "joint" {
        find: |cx, name| cx.world.own.find_joint(name),
        name: |cx, id| cx.world.own.contains_joint(id).then(|| cx.world.own.joint_name(id)),
        all: |cx| cx.world.own.joints(),
        remove: |cx, id| {
            cx.world.own.remove_joint(id);
            cx.forget_vanished_couplings();
        },
    }
    Coupling(CouplingId) = 15, "coupling" {
        find: |cx, name| cx.world.own.find_coupling(name),
        name: |cx, id| cx.world.own.coupling_name(id),
        all: |cx| cx.world.own.couplings(),
        remove: |cx, id| cx.world.own.remove_coupling(id),
    }
    Soft(SoftId) = 2, "soft body" {
        find: |cx, name| cx.world.own.find_soft(name),
        name: |cx, id| cx.world.own.soft_name(id),
        all: |cx| cx.world.own.softs().to_vec(),
        remove: |cx, id| cx.world.own.remove_soft(id),
    }
    Point(PointId) = 3, "point" {
        find: |cx, name| cx.world.own.find_point(name),
        name: |cx, id| cx.world.own.point_name(id),
        all: |cx| cx.world.own.points(),
        remove: |cx, id| cx.world.own.remove_point(id),
    }
    Zone(ZoneId) = 4, "zone" {
        find: |cx, name| cx.world.find_zone(name),
        name: |cx, id| cx.world.zone_name(id),
        all: |cx| cx.world.zones().to_vec(),
        remove: |cx, id| cx.world.remove_zone(id),
    }
    Medium(Key) = 5, "medium" {
        find: |cx, name| cx.world.own.find_medium(name),
        name: |cx, id| cx.world.own.medium_name(id),
        all: |cx| cx.world.own.media(),
        remove: |cx, id| cx.world.own.remove_medium(id),
    }
    Actuator(Key) = 7, "actuator" {
        find: |cx, name| cx.scene.actuators().find(name),
        name: |cx, id| cx.scene.actuators().name(id),
        all: |cx| cx.scene.actuators().keys(),
        remove: |cx, id| cx.scene.with_actuators(|all, clock| all.remove(id, clock)),
    }
    Flow(Key) = 8, "flow" {
        find: |cx, name| cx.world.own.flows.find(name),
        name: |cx, id| cx.world.own.flows.name(id),
        all: |cx| cx.world.own.flows.iter().map(|(id, _)| id).collect(),
        remove: |cx, id| {
            cx.world.own.flows.remove(id);
            cx.scene.flow_states_mut().sources.remove(&id);
        },
    }
    Model(Key) = 13, "model" {
        find: |cx, name| cx.scene.models().find(name),
        name: |cx, id| cx.scene.models().get(id).map(|entry| &*entry.name),
        all: |cx| cx.scene.models().keys(),
        remove: remove_model,
    }
    Binding(BindingId) = 10, "binding" {
        find: |cx, name| cx.scene.bindings().find(name),
        name: |cx, id| cx.scene.bindings().get(id).map(|binding| &*binding.name),
        all: |cx| cx.scene.bindings().iter().map(|(id, _)| id).collect(),
        remove: |cx, id| cx.scene.bindings_mut().remove(id),
    }
    Sensor(Key) = 9, "sensor" {
        find: |cx, name| cx.scene.actuators().sensors.find(name),
        name: |cx, id| cx.scene.actuators().sensors.get(id).map(|entry| &*entry.name),
        all: |cx| cx.scene.actuators().sensors.keys(),
        remove: |cx, id| {
            cx.scene.actuators_mut().sensors.remove(id);
            cx.scene.memories_mut().forget(StateOwner::Sensor(id));
        },
    }
}

/// Which part of a model a shared name means, to a word that takes more than one of them.
const PRECEDENCE: [HandleKind; 5] =
    [HandleKind::Actuator, HandleKind::Joint, HandleKind::Coupling, HandleKind::Body, HandleKind::Point];

/// An id that fits in a handle.
pub trait HandleId {
    fn to_bits(self) -> u64;
    fn from_bits(bits: u64) -> Self;
}

macro_rules! handle_ids {
    ($($($id:ty),+: $to_bits:expr, $from_bits:expr;)*) => {$($(
        impl HandleId for $id {
            #[inline]
            fn to_bits(self) -> u64 {
                ($to_bits as fn(Self) -> u64)(self)
            }

            #[inline]
            fn from_bits(bits: u64) -> Self {
                ($from_bits as fn(u64) -> Self)(bits)
            }
        }
    )+)*};
}

handle_ids! {
    u64: |id| id, |bits| bits;
    Key: |(index, generation)| u64::from(generation) << 32 | u64::from(index), |bits| (bits as u32, (bits >> 32) as u32);
    BodyId, JointId, CouplingId, SoftId, PointId, ZoneId: |id| id.key().to_bits(), |bits| Self::from_key(Key::from_bits(bits));
}

impl Thing {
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
    /// Whether what a handle stands for is in the scene.
    pub fn is_in_scene(&self, Handle { kind, id, .. }: Handle) -> bool {
        match Thing::from_key(kind, id) {
            Some(thing) => self.name(thing).is_some(),
            None => self.scene.schedule().program(ProgramRef::from_bits(id)).is_some(),
        }
    }

    /// The thing, of one of these kinds, that an argument names.
    pub fn thing(&self, arg: Arg, kinds: &[HandleKind]) -> Result<Thing> {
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
                    (Some((first, _)), Some((second, _))) => self.choose(arg, kinds, name, [first, second]),
                }
            }
            _ => Err(arg.mismatch(&one(&listed(kinds)))),
        }
    }

    /// For a name that things of several kinds have. A model's file may give its parts one name, and its user cannot
    /// rename them, so those have an order of precedence. But `remove`, which takes all kinds, never guesses.
    #[cold]
    fn choose(
        &self,
        arg: Arg,
        kinds: &[HandleKind],
        name: &str,
        [first, second]: [&str; 2],
    ) -> Result<Thing> {
        let fault = arg.error(format!("{name:?} names both {} and {}", one(first), one(second)));
        if !name.match_indices('/').any(|(end, _)| self.scene.models().find(&name[..end]).is_some()) {
            return Err(fault.hint("use the handle that was given when it was made, or rename one of them"));
        }
        let mut allowed = PRECEDENCE.iter().filter(|kind| kinds != ALL_KINDS && kinds.contains(kind));
        allowed.find_map(|&kind| self.find(kind, name)).ok_or_else(|| {
            fault.hint("use a handle from `bodies` or `joints`, or for an actuator, `remove-actuator`")
        })
    }

    /// The same for one kind, whose ids are of the type `Id`.
    pub fn id_of<Id: HandleId>(&self, arg: Arg, kind: HandleKind) -> Result<Id> {
        Ok(Id::from_bits(self.thing(arg, &[kind])?.key().1))
    }

    /// The named point that an argument stands for, or else the `fault` of its being no body.
    #[cold]
    pub fn point_instead(&self, arg: Option<Arg>, fault: Fault) -> Result<PointId> {
        let point = arg.and_then(|arg| match arg.value {
            Value::Str(name) => self.world.own.find_point(self.heap.str(name)),
            Value::Handle(Handle { kind: HandleKind::Point, .. }) => self.id_of(arg, HandleKind::Point).ok(),
            _ => None,
        });
        point.ok_or(fault)
    }

    pub fn nearest_name(&self, kinds: &[HandleKind], name: &str) -> Option<&str> {
        nearest(name, kinds.iter().flat_map(|&kind| self.all(kind)).filter_map(|thing| self.name(thing)))
    }

    #[cold]
    pub fn unknown(&self, arg: Arg, kinds: &[HandleKind], name: &str) -> Fault {
        let hint = match self.nearest_name(kinds, name) {
            Some(near) => format!("did you mean {near:?}?"),
            None => "it must be made before it is used, or it has been removed".into(),
        };
        arg.error(format!("there is no {} named {name:?}", listed(kinds))).hint(hint)
    }

    pub fn exists(&self, arg: Arg) -> Result<bool> {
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

    /// The handle of each thing of a kind, in the order made.
    pub fn handles(&mut self, kind: HandleKind) -> Result<Vec<Value>> {
        let things = self.all(kind);
        self.heap.afford(things.len())?;
        Ok(things.into_iter().map(|thing| self.handle(thing)).collect())
    }

    pub fn handle(&mut self, thing: Thing) -> Value {
        if let Thing::Body(body) = thing {
            return self.body_handle(body);
        }
        let name = self.name(thing).unwrap_or_default().to_owned();
        thing.handle(self.heap, &name)
    }

    /// Makes a thing with `add`, records the form that made it, and gives its handle.
    pub fn make(
        &mut self,
        call: &Args,
        kind: HandleKind,
        name: &NewName,
        add: impl Fn(&mut ActiveWorld) -> Result<Thing, InvalidField>,
    ) -> Result<Value> {
        let origin = self.origin(call);
        let mut made = add(&mut self.world);
        // The name is checked last, so what is replaced is not lost to a mistake in its successor.
        if let (Err(InvalidField { problem: Violation::NameTaken, .. }), Some(text)) = (&made, name.as_str())
            && let Some(former) = self.find(kind, text)
        {
            if !origin.replaces {
                return Err(self.name_taken(former, name));
            }
            self.remove(former);
            made = add(&mut self.world);
        }
        let thing = made.map_err(|invalid| invalid_field(call, invalid))?;
        self.set_origin(thing, origin);
        if let Thing::Joint(joint) = thing {
            self.inherit_joint_frames(joint);
        } else if let Thing::Coupling(coupling) = thing {
            self.inherit_rope_frames(coupling);
        }
        Ok(self.handle(thing))
    }

    /// The error for a new thing whose name `former` has.
    pub fn name_taken(&self, former: Thing, name: &NewName) -> Fault {
        let (noun, text) = (former.key().0.noun(), name.as_str().unwrap_or_default());
        let mut fault = Fault::new(format!("there is already a {noun} named {text:?}"))
            .hint("choose another name, or `remove` the first");
        if let Some(first) = self.origin_of(former) {
            fault = fault.related(first.span, "first made here");
        }
        fault.blame = name.arg.map(Arg::slot);
        fault
    }

    /// Removes what a handle or a name of any kind stands for. Gives whether it is gone, which a host may prevent.
    pub fn remove_named(&mut self, arg: Arg) -> Result<bool> {
        let thing = match arg.value {
            Value::Handle(Handle { kind, id, .. }) if let Some(thing) = Thing::from_key(kind, id) => thing,
            _ => self.thing(arg, ALL_KINDS)?,
        };
        self.remove(thing);
        Ok(self.name(thing).is_none())
    }

    /// What the forms of the chosen owners have made.
    pub fn things_owned_by(&self, is_chosen: impl Fn(Owner) -> bool) -> Vec<Thing> {
        let owned = self.scene.provenance().iter().filter(|(_, origin)| is_chosen(origin.owner));
        owned.filter_map(|((kind, id), _)| Thing::from_key(kind, id)).collect()
    }
}

fn remove_body(cx: &mut Cx, body: BodyId) {
    if !cx.world.contains(body) {
        return;
    }
    if cx.world.is_own() {
        let world = &*cx.world.own;
        let joints = world.joints_of(body).iter().copied().map(Thing::Joint);
        let points = world.points_of(body).iter().copied().map(Thing::Point);
        for thing in joints.chain(world.zones_on(body).map(Thing::Zone)).chain(points) {
            cx.scene.provenance_mut().forget(thing.key());
        }
    }
    // Events that are still to be delivered need its name, which a handle keeps.
    let (handle, tags) = (cx.body_handle(body), cx.world.tags(body).unwrap_or_default());
    if let (Ok(()), Value::Handle(Handle { name, .. })) = (cx.world.remove(body), handle) {
        cx.scene.removed_bodies_mut().keep_tags(cx.heap, body, name, tags);
        cx.body_removed(body);
        cx.forget_vanished_couplings();
    }
}

fn remove_model(cx: &mut Cx, model: Key) {
    let Some(entry) = cx.scene.models_mut().remove(model) else { return };
    // A body takes all its joints at once, which splits a mechanism in far fewer searches than one by one.
    for body in entry.item.bodies {
        // During a reload, the model's next version may yet take a body over.
        let carryover = &mut cx.scene.form_effects_mut().carryover;
        if carryover.bodies.contains_key(&body) {
            carryover.model_poses.insert(entry.name.to_string(), entry.item.pose);
        } else {
            cx.remove(Thing::Body(body));
        }
    }
    for part in entry.item.parts.into_iter().filter_map(|(kind, id)| Thing::from_key(kind, id)) {
        cx.remove(part);
    }
}
