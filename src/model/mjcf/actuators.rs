//! Actuators. `<motor>`, `<position>` and the rest are shorthands, each of which sets some fields of `<general>`.

use glam::DVec3;

use super::constraints::{merged, title};
use super::defaults::MAIN;
use super::joints::Bounds;
use super::{Kind, Reader, entries};
use crate::model::description::*;
use crate::model::problem::{Result, Topic};
use crate::model::xml::{Attribute, Element};

pub const TAGS: [&str; 6] = ["general", "motor", "position", "velocity", "intvelocity", "cylinder"];

const UNSUPPORTED: Topic = Topic(
    "these actuators are not supported, and are left out",
    "an actuator needs a fixed gain, and a hinge, a slide, a fixed tendon or a site to act on",
);

#[derive(Clone, Copy)]
pub struct ActuatorSpec {
    gear: [f64; 6],
    gain: f64,
    bias: [f64; 3],
    gain_type: &'static str,
    bias_type: &'static str,
    dynamics_type: &'static str,
    time_constant: f64,
    damping_ratio: Option<f64>,
    /// The fraction of its joint's range that the control or the activation has.
    inherited_range: f64,
    control: Bounds,
    force: Bounds,
    activation: Bounds,
}

impl Default for ActuatorSpec {
    fn default() -> Self {
        Self {
            gear: [1.0, 0.0, 0.0, 0.0, 0.0, 0.0],
            gain: 1.0,
            bias: [0.0; 3],
            gain_type: "fixed",
            bias_type: "none",
            dynamics_type: "none",
            time_constant: 1.0,
            damping_ratio: None,
            inherited_range: 0.0,
            control: Bounds::default(),
            force: Bounds::default(),
            activation: Bounds::default(),
        }
    }
}

impl ActuatorSpec {
    pub fn update(&mut self, element: &Element) -> Result<()> {
        element.update_some("gear", &mut self.gear)?;
        element.update("inheritrange", &mut self.inherited_range, Attribute::amount)?;
        self.control.update(element, "ctrl")?;
        self.force.update(element, "force")?;
        self.activation.update(element, "act")?;
        if element.tag() == "general" {
            return self.update_general(element);
        }
        (self.gain_type, self.bias_type, self.dynamics_type) = ("fixed", "affine", "none");
        match element.tag() {
            "motor" => (self.gain, self.bias_type) = (1.0, "none"),
            "velocity" => {
                element.update("kv", &mut self.gain, Attribute::amount)?;
                (self.bias, self.damping_ratio) = ([0.0, 0.0, -self.gain], None);
            }
            "cylinder" => {
                self.dynamics_type = "filter";
                element.update("timeconst", &mut self.time_constant, Attribute::amount)?;
                element.update("area", &mut self.gain, Attribute::amount)?;
                element.update("diameter", &mut self.gain, |d| {
                    d.amount().map(|d| std::f64::consts::FRAC_PI_4 * d * d)
                })?;
                element.update_some("bias", &mut self.bias)?;
            }
            tag => {
                element.update("kp", &mut self.gain, Attribute::amount)?;
                self.bias[1] = -self.gain;
                if let Some(kv) = element.value("kv", Attribute::amount)? {
                    (self.bias[2], self.damping_ratio) = (-kv, None);
                }
                element.update("dampratio", &mut self.damping_ratio, |ratio| ratio.amount().map(Some))?;
                if tag == "intvelocity" {
                    self.dynamics_type = "integrator";
                } else if let Some(time) = element.value("timeconst", Attribute::amount)? {
                    (self.dynamics_type, self.time_constant) = ("filterexact", time);
                }
            }
        }
        Ok(())
    }

    fn update_general(&mut self, element: &Element) -> Result<()> {
        let types = "none fixed affine integrator filter filterexact muscle dcmotor pid user";
        element.update_keyword("gaintype", &mut self.gain_type, types)?;
        element.update_keyword("biastype", &mut self.bias_type, types)?;
        element.update_keyword("dyntype", &mut self.dynamics_type, types)?;
        // Only the types that are not supported use the later parameters.
        let (gain, time) =
            (std::slice::from_mut(&mut self.gain), std::slice::from_mut(&mut self.time_constant));
        for (key, values) in [("gainprm", gain), ("dynprm", time), ("biasprm", &mut self.bias[..])] {
            let given = element.value(key, Attribute::list)?.unwrap_or_default();
            values.iter_mut().zip(given).for_each(|(value, given)| *value = given);
        }
        if element.peek("biasprm").is_some() {
            // MuJoCo takes a servo's negative damping for a damping ratio.
            self.damping_ratio =
                Some(self.bias[2]).filter(|ratio| *ratio > 0.0 && self.bias[1] == -self.gain);
        }
        Ok(())
    }

    fn dynamics(&self, range: Option<[f64; 2]>) -> Option<Dynamics> {
        match self.dynamics_type {
            _ if self.gain_type != "fixed" || !matches!(self.bias_type, "none" | "affine") => None,
            "integrator" => Some(Dynamics::Integrator(range)),
            "filter" | "filterexact" if self.time_constant > 0.0 => {
                Some(Dynamics::Filter(self.time_constant, range))
            }
            "none" | "filter" | "filterexact" => Some(Dynamics::Direct),
            _ => None,
        }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn actuators(&mut self, root: &'a Element) -> Result<()> {
        for element in entries(root, "actuator") {
            let targets = [
                (Kind::Joint, "joint"),
                (Kind::Joint, "jointinparent"),
                (Kind::Tendon, "tendon"),
                (Kind::Site, "site"),
            ];
            let target = targets.into_iter().find_map(|(kind, key)| Some((kind, element.get(key)?)));
            let is_known = TAGS.contains(&element.accept().tag()) && element.peek("refsite").is_none();
            for suffix in self.suffixes(target.map(|(kind, name)| (kind, Some(name)))) {
                self.count(element)?;
                let actuator =
                    target.filter(|_| is_known).map(|target| self.actuator(element, target, &suffix));
                let actuator = actuator.transpose()?.flatten();
                self.kept_actuators.push(actuator.is_some());
                self.model.actuators.extend(actuator);
            }
            if self.kept_actuators.last() == Some(&false) {
                self.warnings.add(UNSUPPORTED, title(element), &element.place);
                element.accept_all();
            }
        }
        Ok(())
    }

    /// `None` if it is not supported.
    fn actuator(
        &mut self,
        element: &'a Element,
        (kind, target): (Kind, &Attribute),
        suffix: &str,
    ) -> Result<Option<Actuator>> {
        let mut spec = self.defaults.of(element, MAIN)?.actuator;
        spec.update(element)?;
        let index = self.find(kind, target, suffix)?;
        let (transmission, limits) = match kind {
            Kind::Site => {
                let [force, torque] = [0, 3].map(|start| DVec3::from_slice(&spec.gear[start..]));
                (Transmission::Site { site: index, force, torque }, None)
            }
            Kind::Joint if !self.model.joints[index].is_scalar() => return Ok(None),
            _ => {
                let Some(terms) = self.terms(kind, target, suffix)? else { return Ok(None) };
                let limits = if kind == Kind::Joint {
                    self.model.joints[index].limits
                } else {
                    self.model.tendons[index].limits
                };
                (
                    Transmission::Joints(merged(
                        terms.into_iter().map(|(joint, weight)| (joint, weight * spec.gear[0])),
                    )),
                    limits,
                )
            }
        };
        let (mut control_range, mut activation_range) = (None, None);
        if let Some([low, high]) = limits.filter(|_| spec.inherited_range > 0.0) {
            let range =
                if spec.dynamics_type == "integrator" { &mut activation_range } else { &mut control_range };
            *range =
                Some([-0.5, 0.5].map(|side| low.midpoint(high) + side * (high - low) * spec.inherited_range));
        }
        let control_range =
            control_range.map_or_else(|| spec.control.get(element, "ctrl"), |range| Ok(Some(range)))?;
        let activation_range =
            activation_range.map_or_else(|| spec.activation.get(element, "act"), |range| Ok(Some(range)))?;
        let Some(dynamics) = spec.dynamics(activation_range) else { return Ok(None) };
        let (own, has_bias) = (self.model.actuators.len(), spec.bias_type == "affine");
        self.damping_ratios.extend(spec.damping_ratio.filter(|_| has_bias).map(|ratio| (own, ratio)));
        Ok(Some(Actuator {
            name: self.declare(Kind::Actuator, element, own, suffix)?,
            place: element.place.clone(),
            transmission,
            gain: spec.gain,
            bias: if has_bias { spec.bias } else { [0.0; 3] },
            dynamics,
            control_range,
            force_range: spec.force.get(element, "force")?,
        }))
    }
}
