//! Making the things that a model has been planned as: all of them, or none.
//!
//! A reload revises the bodies in place, as it does any others. If the links and joints are laid out as before, the
//! model moves on. Otherwise it starts again as a whole, since a joint is only right for its links as they were made.

use std::collections::BTreeSet;

use super::Blueprint;
use super::actuators::site_frame;
use super::files::Remarks;
use super::pose::StartingPose;
use crate::actuators::Definition;
use crate::model::{self, Place, Transform, WORLD};
use crate::physics::{
    ActiveWorld, BodyKind, CoupledSum, CouplingLaw, CouplingSettings, JointKind, JointSettings, Key,
    Placement,
};
use crate::scene::form_effects::BodySpec;
use crate::scene::models::Model;
use crate::words::prelude::*;
use crate::words::things::HandleId;
use crate::words::world::bodies::make_body;
use crate::words::world::joints::afford_joint;
use crate::words::world::poses::place_model;

/// The instructions that a site or an actuator counts for.
const WORK_PER_PART: usize = 500;
/// The same for two shapes that may overlap.
const WORK_PER_PAIR: usize = 50;

/// Bodies are given by their indices in it.
#[derive(Default)]
pub struct Plan {
    pub bodies: Vec<PlannedBody>,
    /// The world has none, unless there is something on it.
    pub body_of_link: Vec<Option<usize>>,
    pub joints: Vec<PlannedJoint>,
    pub couplings: Vec<PlannedCoupling>,
    pub coupling_names: BTreeSet<String>,
    pub actuators: Vec<Definition>,
}

pub struct PlannedBody {
    pub name: String,
    pub place: Place,
    pub shapes: Vec<Shape>,
    pub spec: BodySpec,
}

pub struct PlannedJoint {
    pub name: Option<String>,
    pub place: Place,
    /// Which of the file's joints it is, if any.
    pub index: Option<usize>,
    pub kind: JointKind,
    pub body: usize,
    pub other: Option<usize>,
    pub at: DVec3,
    /// Of a joint that closes a loop: the move of its body that would bring its two ends together.
    pub shift: Option<Transform>,
}

pub struct PlannedCoupling {
    pub name: String,
    pub place: Place,
    pub terms: model::Terms,
    pub law: CouplingLaw,
}

impl PlannedJoint {
    /// Whether its links collide is left to their filters.
    fn settings(&self, bodies: &[BodyId]) -> JointSettings {
        let (body, other) = (bodies[self.body], self.other.map(|other| bodies[other]));
        JointSettings { kind: self.kind, body, other, at: self.at, strength: None, collide: true }
    }
}

/// The velocities of a model as one rigid whole.
#[derive(Clone, Copy)]
pub struct Twist {
    origin: DVec3,
    velocity: DVec3,
    spin: DVec3,
}

impl Twist {
    /// `None` if the call gives neither velocity.
    pub fn read(cx: &mut Cx, Blueprint { options, frames, .. }: &Blueprint) -> Result<Option<Self>> {
        let given = [options.velocity, options.angular_velocity];
        let mut vector =
            |arg: Arg| match frames::vector(cx, arg, Basis::Turned(options.rotation), Frame::World)? {
                vector if vector != DVec3::ZERO && options.fixed.is_some_and(|fixed| *fixed) => {
                    Err(arg.error("a fixed model cannot move").hint("leave out `:fixed`"))
                }
                vector => Ok(vector),
            };
        let (velocity, spin) = (given[0].try_map(&mut vector)?, given[1].try_map(vector)?);
        Ok(velocity.or(spin).map(|_| Self {
            origin: frames[WORLD].at,
            velocity: velocity.unwrap_or_default(),
            spin: spin.unwrap_or_default(),
        }))
    }

    fn velocity_at(self, point: DVec3) -> DVec3 {
        self.velocity + self.spin.cross(point - self.origin)
    }
}

pub struct Assembly<'m, 'a> {
    pub call: &'m Args<'a>,
    pub blueprint: &'m Blueprint<'m>,
    pub pose: &'m StartingPose<'m>,
    pub twist: Option<Twist>,
    pub remarks: &'m mut Remarks,
}

impl Assembly<'_, '_> {
    /// `record` is what the scene keeps of the model, so far without its parts.
    pub fn run(&mut self, cx: &mut Cx, name: &NewName, plan: Plan, mut record: Model) -> Result<Value> {
        // A model that is replaced at the prompt must not be lost to a mistake in its successor.
        let replaces = cx.origin(self.call).replaces && cx.scene.models().find(self.blueprint.name).is_some();
        let before = replaces.then(|| (cx.world.own.clone(), cx.scene.clone()));
        let key = self.claim(cx, name)?;
        let outcome = self.build(cx, plan, &mut record);
        if let Some(entry) = cx.scene.models_mut().get_mut(key) {
            entry.item = record;
        }
        outcome.inspect_err(|_| {
            cx.remove(Thing::Model(key));
            if let Some(before) = before {
                (*cx.world.own, *cx.scene) = before;
            }
        })?;
        Ok(cx.handle(Thing::Model(key)))
    }

    /// Takes the model's name, at the prompt from any that has it.
    fn claim(&self, cx: &mut Cx, name: &NewName) -> Result<Key> {
        let (origin, text) = (cx.origin(self.call), self.blueprint.name);
        if let Some(former) = cx.scene.models().find(text).map(Thing::Model) {
            if !origin.replaces {
                return Err(cx.name_taken(former, name));
            }
            cx.remove(former);
        }
        let key = cx.scene.models_mut().insert(Some(text), "model", Model::default());
        cx.set_origin(Thing::Model(key), origin);
        Ok(key)
    }

    fn build(&mut self, cx: &mut Cx, mut plan: Plan, record: &mut Model) -> Result<()> {
        let model = self.blueprint.model;
        cx.heap.meter.charge(WORK_PER_PART * (model.sites.len() + plan.actuators.len()))?;
        self.twist.into_iter().for_each(|twist| plan.set_moving(twist));
        let moves_on = self.is_laid_out_as_before(cx, &plan, record.pose);
        for body in &plan.bodies {
            let made = self.make_body(cx, body, moves_on, &mut record.bodies);
            made.map_err(|fault| self.remarks.locate(fault, &body.place))?;
        }

        let mut joints = vec![None; model.joints.len()];
        for joint in &plan.joints {
            let made = self.make_joint(cx, joint, &record.bodies, moves_on);
            let id = made.map_err(|fault| self.remarks.locate(fault, &joint.place))?;
            record.parts.push(Thing::Joint(id).key());
            record.joints.extend(joint.index.filter(|_| joint.kind != JointKind::Weld).map(|_| id));
            joint.index.into_iter().for_each(|index| joints[index] = Some(id));
        }
        for PlannedCoupling { name, place, terms, law } in &plan.couplings {
            afford_joint(cx, terms.len())?;
            let terms = terms.iter().filter_map(|&(joint, weight)| Some((joints[joint]?, weight)));
            let settings = CouplingSettings { sum: CoupledSum::Joints(terms.collect()), law: *law };
            record.parts.push(self.make_part(cx, HandleKind::Coupling, name, place, |world| {
                world.own.add_coupling(Some(name), settings.clone()).map(Thing::Coupling)
            })?);
        }
        for site in &model.sites {
            let Some(body) = plan.body_of_link[site.link].map(|body| record.bodies[body]) else { continue };
            let name = self.blueprint.name_of(&site.name);
            record.parts.push(self.make_part(cx, HandleKind::Point, &name, &site.place, |world| {
                world.own.add_point(&name, body, site_frame(site).at).map(Thing::Point)
            })?);
        }

        if !moves_on {
            self.pose.strike(cx, self.blueprint, &joints, self.remarks);
            if let StartingPose::Map(pose) = *self.pose {
                place_model(cx, self.blueprint.name, &record.joints, pose)?;
            }
            for (twist, &body) in
                self.twist.iter().flat_map(|twist| record.bodies.iter().map(move |body| (twist, body)))
            {
                let velocity = twist.velocity_at(cx.world.center_of_mass(body));
                cx.world.own.set_velocities(body, velocity, twist.spin);
            }
        }
        if self.blueprint.collides_with_itself() {
            let meter = &cx.heap.meter;
            cx.world.own.allow_overlaps_among(&record.bodies, || meter.charge(WORK_PER_PAIR))?;
        }
        let origin = cx.origin(self.call);
        for definition in plan.actuators {
            record.parts.push(key_of(cx.add_actuator(definition, origin)));
        }
        Ok(())
    }

    /// Whether this succeeds a model whose links, joints and pose were placed in the same way.
    fn is_laid_out_as_before(&self, cx: &mut Cx, plan: &Plan, pose: u64) -> bool {
        if cx.scene.form_effects_mut().carryover.model_poses.remove(self.blueprint.name) != Some(pose) {
            return false;
        }
        let carryover = &cx.scene.form_effects().carryover;
        let predecessor = |PlannedBody { name, spec, .. }: &PlannedBody| {
            let body = cx.world.find(name)?;
            let placing = |spec: &BodySpec| (spec.placement.at, spec.placement.rotation, spec.settings.kind);
            (placing(carryover.bodies.get(&body)?) == placing(spec)).then_some(body)
        };
        plan.bodies.iter().map(predecessor).collect::<Option<Vec<_>>>().is_some_and(|bodies| {
            let mut joints = plan.joints.iter().map(|joint| joint.settings(&bodies));
            joints.all(|joint| carryover.joint_frames.iter().any(|frames| frames.fits(&joint)))
        })
    }

    fn make_body(
        &self,
        cx: &mut Cx,
        planned: &PlannedBody,
        moves_on: bool,
        made: &mut Vec<BodyId>,
    ) -> Result<()> {
        let (name, former) =
            (NewName { text: Some(planned.name.clone()), arg: None }, cx.world.find(&planned.name));
        let handle = make_body(cx, self.call, &name, &planned.shapes, planned.spec.clone(), None)?;
        let body = BodyId::from_bits(key_of(handle).1);
        made.push(body);
        if former == Some(body) && !moves_on {
            cx.scene.form_effects_mut().carryover.joint_frames.retain(|frames| !frames.holds(body));
            let at_rest = Some(DVec3::ZERO);
            self.put(
                cx,
                body,
                Placement { velocity: at_rest, angular_velocity: at_rest, ..planned.spec.placement },
            )?;
        }
        Ok(())
    }

    fn make_joint(
        &self,
        cx: &mut Cx,
        planned: &PlannedJoint,
        bodies: &[BodyId],
        moves_on: bool,
    ) -> Result<JointId> {
        let (settings, name) = (planned.settings(bodies), NewName { text: planned.name.clone(), arg: None });
        let (body, shift) = (settings.body, planned.shift.filter(|_| !moves_on));
        let frame = Transform { at: cx.world.position(body), rotation: cx.world.rotation(body) };
        let placed = |Transform { at, rotation }| Placement {
            at: Some(at),
            rotation: Some(rotation),
            ..Placement::default()
        };
        // A joint takes its frames from its bodies as they lie, so its two ends must meet while it is made.
        shift.try_map(|shift| self.put(cx, body, placed(shift * frame)))?;
        afford_joint(cx, cx.world.own.join_cost(&settings))?;
        let handle = cx.make(self.call, HandleKind::Joint, &name, |world| {
            world.own.add_joint(name.as_str(), settings).map(Thing::Joint)
        })?;
        shift.try_map(|_| self.put(cx, body, placed(frame)))?;
        Ok(JointId::from_bits(key_of(handle).1))
    }

    fn make_part(
        &mut self,
        cx: &mut Cx,
        kind: HandleKind,
        name: &str,
        place: &Place,
        add: impl Fn(&mut ActiveWorld) -> Result<Thing, InvalidField>,
    ) -> Result<(HandleKind, u64)> {
        let made = cx.make(self.call, kind, &NewName { text: Some(name.into()), arg: None }, add);
        made.map(key_of).map_err(|fault| self.remarks.locate(fault, place))
    }

    fn put(&self, cx: &mut Cx, body: BodyId, placement: Placement) -> Result<()> {
        let settings = cx.world.own.settings(body).clone();
        cx.world.own.set_body(body, settings, placement).map_err(|invalid| invalid_field(self.call, invalid))
    }
}

impl Plan {
    fn set_moving(&mut self, twist: Twist) {
        for BodySpec { settings, placement } in self.bodies.iter_mut().map(|body| &mut body.spec) {
            let arm = placement.rotation.unwrap_or_default() * settings.center_of_mass.unwrap_or_default();
            if settings.kind != BodyKind::Fixed {
                placement.velocity = Some(twist.velocity_at(placement.at.unwrap_or_default() + arm));
                placement.angular_velocity = Some(twist.spin);
            }
        }
    }
}

fn key_of(handle: Value) -> (HandleKind, u64) {
    let Value::Handle(Handle { kind, id, .. }) = handle else {
        unreachable!("making a thing gives its handle")
    };
    (kind, id)
}
