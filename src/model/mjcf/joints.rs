//! Joints, and what they have in common with tendons: a range, a spring, a damper and friction.

use glam::DVec3;

use super::bodies::Scope;
use super::{Kind, Reader};
use crate::model::description::*;
use crate::model::problem::Result;
use crate::model::xml::{Attribute, Element};

/// A range, and whether it is in force. If that is not said, a range that is given is.
#[derive(Clone, Copy, Default)]
pub struct Bounds {
    range: [f64; 2],
    is_limited: Option<bool>,
}

impl Bounds {
    /// The attributes are `range` and `limited`, after a prefix.
    pub fn update(&mut self, element: &Element, prefix: &str) -> Result<()> {
        element.update(&format!("{prefix}range"), &mut self.range, Attribute::numbers)?;
        if self.range[0] > self.range[1] {
            element.decline(&format!("{prefix}range"));
        }
        element.update(&format!("{prefix}limited"), &mut self.is_limited, |limited| {
            Ok(limited.keyword("true false auto")?.parse().ok())
        })
    }

    pub fn get(self, element: &Element, prefix: &str) -> Result<Option<[f64; 2]>> {
        let [low, high] = self.range;
        match self.is_limited {
            Some(true) if low > high => {
                let message = format!("`{prefix}range` runs backwards, from {low} to {high}");
                Err(element.place.problem(message, "put the lower end first"))
            }
            Some(true) if self.range == [0.0; 2] => {
                let hint = format!("give it one, or write `{prefix}limited=\"false\"`");
                Err(element
                    .place
                    .problem(format!("{} is limited, but has no `{prefix}range`", element.label()), &hint))
            }
            _ => Ok(self.is_limited.unwrap_or(low < high).then_some(self.range)),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct AxisSpec {
    pub bounds: Bounds,
    pub passive: Passive,
    /// A tendon's length when its spring is slack, if the file gives one.
    pub slack_length: Option<f64>,
}

impl AxisSpec {
    fn update(&mut self, element: &Element) -> Result<()> {
        self.bounds.update(element, "")?;
        element.update("frictionloss", &mut self.passive.friction, Attribute::amount)?;
        for (key, value) in
            [("stiffness", &mut self.passive.stiffness), ("damping", &mut self.passive.damping)]
        {
            // Further numbers are the coefficients of a polynomial.
            let mut terms = [*value, 0.0, 0.0];
            element.update_some(key, &mut terms)?;
            if terms[0] < 0.0 {
                return Err(element.needed(key)?.must_be("0 or more"));
            }
            *value = terms[0];
            if terms[1..] != [0.0; 2] {
                element.decline(key);
            }
        }
        Ok(())
    }

    pub fn update_tendon(&mut self, element: &Element) -> Result<()> {
        match element.value("springlength", Attribute::list)?.as_deref() {
            None => {}
            Some([-1.0] | [-1.0, -1.0]) => self.slack_length = None,
            Some(&[length]) => self.slack_length = Some(length),
            Some(&[low, high]) if low == high => self.slack_length = Some(low),
            Some(_) => element.decline("springlength"),
        }
        self.update(element)
    }
}

#[derive(Clone, Copy)]
pub struct JointSpec {
    kind: &'static str,
    anchor: DVec3,
    axis: DVec3,
    reference: f64,
    armature: f64,
    common: AxisSpec,
    effort: Bounds,
    /// A time constant and a damping ratio, which override the stiffness and the damping.
    timed_spring: [f64; 2],
}

impl Default for JointSpec {
    fn default() -> Self {
        Self {
            kind: "hinge",
            anchor: DVec3::ZERO,
            axis: DVec3::Z,
            reference: 0.0,
            armature: 0.0,
            common: AxisSpec::default(),
            effort: Bounds::default(),
            timed_spring: [0.0; 2],
        }
    }
}

impl JointSpec {
    pub fn update(&mut self, element: &Element) -> Result<()> {
        // Only PyBullet has `fixed`.
        element.update_keyword("type", &mut self.kind, "hinge slide ball free fixed")?;
        element.update("pos", &mut self.anchor, Attribute::vector)?;
        element.update("axis", &mut self.axis, Attribute::vector)?;
        element.update("ref", &mut self.reference, Attribute::number)?;
        element.update("springref", &mut self.common.passive.rest, Attribute::number)?;
        element.update("springdamper", &mut self.timed_spring, Attribute::numbers)?;
        element.update("armature", &mut self.armature, Attribute::amount)?;
        self.effort.update(element, "actuatorfrc")?;
        if self.effort.range[0] != -self.effort.range[1] {
            element.decline("actuatorfrcrange");
        }
        self.common.update(element)
    }
}

impl<'a> Reader<'a> {
    pub(super) fn joint(&mut self, element: &'a Element, scope: &Scope) -> Result<()> {
        // `<freejoint>` takes nothing from a class.
        let mut spec = JointSpec { kind: "free", ..JointSpec::default() };
        if element.tag() == "joint" {
            spec = self.defaults.of(element, scope.class)?.joint;
            spec.update(element)?;
        }
        if scope.link == WORLD {
            return Err(element
                .place
                .problem("the world cannot have a joint", "put the joint in a `<body>`"));
        }
        let (kind, unit) = match spec.kind {
            "hinge" => (JointKind::Hinge, self.settings.radians),
            "ball" => (JointKind::Ball, self.settings.radians),
            "slide" => (JointKind::Slide, 1.0),
            "free" => (JointKind::Free, 1.0),
            _ => {
                element.get("name");
                return Ok(());
            }
        };
        let index = self.model.joints.len();
        let mut joint = Joint::new(
            self.declare(Kind::Joint, element, index, &scope.suffix)?,
            kind,
            scope.link,
            &element.place,
        );
        (joint.armature, joint.passive) = (spec.armature, Passive { rest: 0.0, ..spec.common.passive });
        if kind != JointKind::Free {
            joint.anchor = scope.frame.point(spec.anchor);
            joint.limits = spec.common.bounds.get(element, "")?.map(|range| range.map(|end| end * unit));
        }
        if joint.is_scalar() {
            let no_axis = || {
                element.place.problem("this joint's `axis` is zero", "give it a direction, such as `0 0 1`")
            };
            joint.axis = scope.frame.rotation * spec.axis.try_normalize().ok_or_else(no_axis)?;
            (joint.reference, joint.passive.rest) = (spec.reference * unit, spec.common.passive.rest * unit);
            joint.max_effort = spec.effort.get(element, "actuatorfrc")?.map(|[low, high]| high.max(-low));
        }
        if spec.timed_spring.iter().all(|part| *part > 0.0) {
            self.timed_springs.push((index, spec.timed_spring));
        }
        self.model.joints.push(joint);
        Ok(())
    }
}
