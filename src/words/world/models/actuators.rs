//! From a model's actuators to their definitions.

use super::assembly::Plan;
use super::files::Remarks;
use super::{Blueprint, Z_UP_TO_Y_UP};
use crate::actuators::{Activation, ActuatorType, Definition, General, Over, Transmission};
use crate::model::{self, Dynamics, Keyframe, Model, Site, Transform, WORLD};
use crate::motion::Profile;
use crate::physics::{CouplingLaw, JointSpring};
use crate::words::prelude::*;

const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// A site's frame in that of its body.
pub fn site_frame(site: &Site) -> Transform {
    match site.link {
        WORLD => Transform { at: DVec3::ZERO, rotation: Z_UP_TO_Y_UP } * site.origin,
        _ => site.origin,
    }
}

pub fn plan(blueprint: &Blueprint, keyframe: Option<&Keyframe>, remarks: &mut Remarks, plan: &mut Plan) {
    let model = blueprint.model;
    check_shared_limits(model, remarks);
    for (index, actuator) in model.actuators.iter().enumerate() {
        let name = blueprint.name_of(&actuator.name);
        let (link, transmission) = match &actuator.transmission {
            model::Transmission::Joints(terms) => {
                let link = terms.first().map_or(WORLD, |&(joint, _)| model.joints[joint].link);
                let terms: model::Terms =
                    terms.iter().copied().filter(|(_, weight)| *weight != 0.0).collect();
                let has_gains = actuator.bias[1] < 0.0 || actuator.bias[2] < 0.0;
                if has_gains && terms.len() > 1 {
                    let law =
                        CouplingLaw::Free { limits: None, friction: 0.0, spring: JointSpring::default() };
                    let own = format!("{name}{}", Transmission::SUFFIX);
                    (link, Transmission::Coupling(plan.couple(own, &actuator.place, &terms, law)))
                } else {
                    let named = |(joint, weight): (usize, f64)| {
                        (blueprint.name_of(&model.joints[joint].name), weight)
                    };
                    (link, Transmission::Joints(terms.into_iter().map(named).collect()))
                }
            }
            &model::Transmission::Site { site, force, torque } => {
                if actuator.bias[2] < 0.0 {
                    let message =
                        "an actuator on a site reads its speed once in a step, so a high gain is unstable";
                    remarks.warn(&actuator.place, message, "if it shakes, raise the scene's `:rate`");
                }
                let Transform { at, rotation } = site_frame(&model.sites[site]);
                (
                    model.sites[site].link,
                    Transmission::Site { at, force: rotation * force, torque: rotation * torque },
                )
            }
        };
        let general = General {
            transmission,
            gain: actuator.gain,
            bias: actuator.bias,
            activation: match actuator.dynamics {
                Dynamics::Integrator(range) => Activation::Integrator(range.unwrap_or(UNBOUNDED)),
                Dynamics::Filter(lag, range) => Activation::Filter(lag, range.unwrap_or(UNBOUNDED)),
                Dynamics::Direct => Activation::Direct,
            },
            control_range: actuator.control_range.unwrap_or(UNBOUNDED),
            force_range: force_range(model, actuator),
        };
        plan.actuators.push(Definition {
            name,
            node: blueprint.name_of(&model.links[link].name),
            kind: ActuatorType::General(Box::new(general)),
            profile: Profile::default(),
            has_profile: false,
            over: Over::Time,
            offsets: vec![0.0],
            command: keyframe.and_then(|keyframe| keyframe.controls.get(index).copied()).unwrap_or(0.0),
            on: true,
        });
    }
}

/// Its own range, within what its joint allows if it acts on just one.
fn force_range(model: &Model, actuator: &model::Actuator) -> [f64; 2] {
    let own = actuator.force_range.unwrap_or(UNBOUNDED);
    match &actuator.transmission {
        model::Transmission::Joints(terms)
            if let [(joint, weight)] = terms[..]
                && let Some(most) = model.joints[joint].max_effort
                && weight != 0.0 =>
        {
            let most = most / weight.abs();
            own.map(|end| end.max(-most).min(most))
        }
        _ => own,
    }
}

/// A joint's limit is on the sum of its actuators' efforts, but each actuator is bounded by itself.
fn check_shared_limits(model: &Model, remarks: &mut Remarks) {
    let mut greatest = vec![0.0; model.joints.len()];
    let mut carries_site = vec![false; model.links.len()];
    for actuator in &model.actuators {
        let terms = match &actuator.transmission {
            model::Transmission::Joints(terms) => terms,
            model::Transmission::Site { site, .. } => {
                carries_site[model.sites[*site].link] = true;
                continue;
            }
        };
        let [low, high] = force_range(model, actuator);
        for &(joint, weight) in terms.iter().filter(|(_, weight)| *weight != 0.0) {
            greatest[joint] += weight.abs() * high.max(-low);
        }
    }
    for (index, link) in model.links.iter().enumerate().skip(1).rev() {
        carries_site[link.parent] |= carries_site[index];
    }
    for (joint, greatest) in model.joints.iter().zip(greatest) {
        // The margin is for rounding.
        if joint.max_effort.is_some_and(|most| carries_site[joint.link] || greatest > most * (1.0 + 1e-9)) {
            let message = "this joint's `actuatorfrcrange` bounds only an actuator on the joint itself, and each by itself";
            remarks.warn(&joint.place, message, "give each of its actuators a `forcerange`");
        }
    }
}
