//! From a model's actuators to their definitions.

use super::assembly::Plan;
use super::{Blueprint, Z_UP_TO_Y_UP};
use crate::actuators::{Activation, ActuatorType, Definition, General, Over, Transmission};
use crate::model::{self, Dynamics, Keyframe, Site, Transform, WORLD};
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

pub fn plan(blueprint: &Blueprint, keyframe: Option<&Keyframe>, plan: &mut Plan) {
    let model = blueprint.model;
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
                    (link, Transmission::Coupling(plan.couple(name.clone(), &actuator.place, &terms, law)))
                } else {
                    let named = |(joint, weight): (usize, f64)| {
                        (blueprint.name_of(&model.joints[joint].name), weight)
                    };
                    (link, Transmission::Joints(terms.into_iter().map(named).collect()))
                }
            }
            &model::Transmission::Site { site, force, torque } => {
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
                Dynamics::Filter(lag) if lag > 0.0 => Activation::Filter(lag),
                Dynamics::Filter(_) | Dynamics::Direct => Activation::Direct,
            },
            control_range: actuator.control_range.unwrap_or(UNBOUNDED),
            force_range: actuator.force_range.unwrap_or(UNBOUNDED),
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
