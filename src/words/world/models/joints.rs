//! From a model's joints, equalities and tendons to joints and couplings.

use std::collections::BTreeSet;
use std::f64::consts::PI;

use super::Blueprint;
use super::assembly::{Plan, PlannedBody, PlannedCoupling, PlannedJoint};
use super::files::Remarks;
use crate::model::{self, EqualityKind, Passive, Place, Transform};
use crate::physics::{
    BallLimits, BodyKind, BodySettings, CouplingLaw, JointDof, JointKind, JointSpring, MassSpec,
};
use crate::words::prelude::*;

pub fn plan(blueprint: &Blueprint, remarks: &mut Remarks, plan: &mut Plan) {
    let model = blueprint.model;
    let mut names: BTreeSet<String> = plan.bodies.iter().map(|body| body.name.clone()).collect();
    for index in 1..model.links.len() {
        join_to_parent(blueprint, index, &mut names, remarks, plan);
    }
    for tendon in &model.tendons {
        let law = CouplingLaw::Free {
            limits: tendon.limits,
            friction: tendon.passive.friction,
            spring: spring(tendon.passive),
        };
        plan.couple(blueprint.name_of(&tendon.name), &tendon.place, &tendon.terms, law);
    }
    for model::Equality { name, place, kind } in &model.equalities {
        let (kind, links, frames) = match *kind {
            EqualityKind::Linear { ref terms, value } => {
                plan.couple(blueprint.name_of(name), place, terms, CouplingLaw::Held(Some(value)));
                continue;
            }
            EqualityKind::Connect { links, anchors } => {
                (JointKind::Ball, links, anchors.map(|at| Transform { at, ..Transform::IDENTITY }))
            }
            EqualityKind::Weld { links, frames } => (JointKind::Weld, links, frames),
        };
        let mut ends =
            [0, 1].map(|end| (plan.mover_of(links[end]), blueprint.frames[links[end]] * frames[end]));
        // The first is the one that is moved to meet the other.
        ends.sort_by_key(|(body, _)| {
            body.is_none_or(|body| plan.bodies[body].spec.settings.kind != BodyKind::Dynamic)
        });
        let [(Some(body), own), (other, mut goal)] = ends else { continue };
        if kind == JointKind::Ball {
            goal.rotation = own.rotation;
        }
        let (place, shift) = (place.clone(), Some(goal * own.inverse()));
        plan.joints.push(PlannedJoint {
            name: None,
            place,
            index: None,
            kind,
            body,
            other,
            at: goal.at,
            shift,
        });
    }
}

/// Several joints of one link are a chain, with a massless body between each and the next.
fn join_to_parent(
    blueprint: &Blueprint,
    index: usize,
    names: &mut BTreeSet<String>,
    remarks: &mut Remarks,
    plan: &mut Plan,
) {
    let (link, frame) = (&blueprint.model.links[index], blueprint.frames[index]);
    let Some(own) = plan.body_of_link[index] else { return };
    let mut other = plan.mover_of(link.parent);
    if link.joints.is_empty() && other.is_some() && !link.is_mocap {
        let (place, kind, at) = (link.place.clone(), JointKind::Weld, frame.at);
        plan.joints.push(PlannedJoint {
            name: None,
            place,
            index: None,
            kind,
            body: own,
            other,
            at,
            shift: None,
        });
    }
    for number in link.joints.clone() {
        let joint = &blueprint.model.joints[number];
        let Some(kind) = kind_of(joint, frame.rotation * joint.axis, remarks) else { continue };
        let mut body = own;
        if number + 1 < link.joints.end {
            let settings = BodySettings {
                mass: MassSpec::Massless,
                inertia: None,
                center_of_mass: Some(joint.anchor),
                ..plan.bodies[own].spec.settings.clone()
            };
            let name = unused_name(format!("{}/{}", plan.bodies[own].name, joint.name), names);
            body = plan.bodies.len();
            plan.bodies.push(PlannedBody::new(name, &joint.place, Vec::new(), settings, frame));
        }
        let (name, place, at) =
            (Some(blueprint.name_of(&joint.name)), joint.place.clone(), frame.point(joint.anchor));
        plan.joints.push(PlannedJoint {
            name,
            place,
            index: Some(number),
            kind,
            body,
            other,
            at,
            shift: None,
        });
        other = Some(body);
    }
}

/// `axis` is in the world's frame. A free joint is no joint at all.
fn kind_of(joint: &model::Joint, axis: DVec3, remarks: &mut Remarks) -> Option<JointKind> {
    let model::Joint { passive, armature, limits, ref place, .. } = *joint;
    // URDF needs these attributes, so files write zero for a value that they do not know.
    let bound = |given: Option<f64>| given.filter(|bound| *bound > 0.0).unwrap_or(f64::INFINITY);
    let dof = JointDof {
        start: joint.reference,
        limits,
        friction: passive.friction,
        spring: spring(passive),
        armature,
        max_effort: bound(joint.max_effort),
        max_speed: bound(joint.max_speed),
        ..JointDof::new(axis)
    };
    let is_bare = armature == 0.0 && passive.stiffness == 0.0 && passive.damping == 0.0;
    Some(match joint.kind {
        model::JointKind::Hinge => JointKind::Hinge(dof),
        model::JointKind::Slide => JointKind::Slider(dof),
        model::JointKind::Fixed => JointKind::Weld,
        model::JointKind::Ball => {
            if passive.friction > 0.0 {
                remarks.warn(
                    place,
                    "the dry friction of a ball joint is left out",
                    "give it damping instead",
                );
            }
            let cone = limits.map(|[_, most]| most).filter(|most| *most > 0.0 && *most < PI);
            if cone.is_some() {
                let message =
                    "the range of a ball joint limits its swing and its twist, but not the two together";
                remarks.warn(place, message, "it can turn a little further when it does both");
            }
            let (twist, spring) = (cone.map(|most| [-most, most]), spring(passive));
            match is_bare && cone.is_none() {
                true => JointKind::Ball,
                false => {
                    JointKind::BallLimits(BallLimits { axis, toward: axis, cone, twist, armature, spring })
                }
            }
        }
        model::JointKind::Free => {
            if !is_bare || passive.friction > 0.0 {
                let message = "the armature, spring, damping and friction of a free joint are left out";
                remarks.warn(place, message, "`model` takes `:damping` and `:angular-damping`");
            }
            return None;
        }
    })
}

fn spring(Passive { stiffness, damping, rest, .. }: Passive) -> JointSpring {
    JointSpring { stiffness, damping, rest }
}

/// Takes the name, or if that has been taken, the same with a number.
fn unused_name(wanted: String, taken: &mut BTreeSet<String>) -> String {
    let numbered = (2u64..).map(|number| format!("{wanted}-{number}"));
    std::iter::once(wanted.clone())
        .chain(numbered)
        .find(|name| taken.insert(name.clone()))
        .unwrap_or_default()
}

impl Plan {
    /// The body that a joint to this link holds: none for the world.
    fn mover_of(&self, link: usize) -> Option<usize> {
        self.body_of_link[link].filter(|_| link != model::WORLD)
    }

    /// Gives the coupling's name. A file may use one for both a tendon and an equality.
    pub fn couple(&mut self, name: String, place: &Place, terms: &model::Terms, law: CouplingLaw) -> String {
        let name = unused_name(name, &mut self.coupling_names);
        self.couplings.push(PlannedCoupling {
            name: name.clone(),
            place: place.clone(),
            terms: terms.clone(),
            law,
        });
        name
    }
}
