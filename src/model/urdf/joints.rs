//! URDF's joints. A joint's frame is that of its child, so every anchor is at a link's origin.

use glam::DVec3;

use super::{Reader, name_of};
use crate::model::description::*;
use crate::model::names::Names;
use crate::model::problem::{Result, Topic, quoted};
use crate::model::xml::{Attribute, Element};

/// Exporters write such numbers as 1e16 for a limit that is not there.
const UNLIMITED: f64 = 1e9;

const INVERTED: Topic = Topic(
    "these joints have `lower` above `upper`, so they have no limits",
    "swap the two, or make the joint `continuous`",
);
const NO_LEADER: Topic = Topic(
    "these joints mimic no joint that turns or slides, so they move freely",
    "correct `joint` in each `<mimic>`",
);

impl Reader<'_> {
    /// Adds the joint of the link that comes next.
    pub(super) fn joint(&mut self, element: &Element, names: &mut Names) -> Result<()> {
        let kinds = "revolute continuous prismatic fixed floating planar spherical";
        let written = element.needed("type")?.keyword(kinds)?;
        let kind = match written {
            "prismatic" => JointKind::Slide,
            "fixed" => JointKind::Fixed,
            "floating" => JointKind::Free,
            "spherical" => JointKind::Ball,
            _ => JointKind::Hinge,
        };
        let mut joint = Joint::new(name_of(element)?.into(), kind, self.model.links.len(), &element.place);
        if joint.is_scalar() {
            joint.axis = DVec3::X;
            if let Some(axis) = element.child("axis") {
                axis.update("xyz", &mut joint.axis, Attribute::direction)?;
            }
            if let Some(limit) = element.child("limit") {
                self.limit(limit, &mut joint, matches!(written, "revolute" | "prismatic"))?;
            }
        } else if kind == JointKind::Fixed {
            // Exporters write these for every joint.
            let idle = ["axis", "limit", "dynamics", "mimic"];
            idle.into_iter().flat_map(|tag| element.all(tag)).for_each(Element::accept_all);
        }
        if kind != JointKind::Fixed
            && let Some(dynamics) = element.child("dynamics")
        {
            dynamics.update("damping", &mut joint.passive.damping, Attribute::amount)?;
            dynamics.update("friction", &mut joint.passive.friction, Attribute::amount)?;
        }
        let mut parts = Vec::new();
        if written == "planar" {
            // For a normal along an axis, the slides are along the next two axes in turn.
            let normal = joint.axis;
            let next = DVec3::AXES[(normal.abs().max_position() + 1) % 3];
            let first = next.reject_from_normalized(normal).normalize();
            for (suffix, axis) in [("x", first), ("y", normal.cross(first))] {
                parts.push(Joint {
                    name: format!("{}_{suffix}", joint.name),
                    kind: JointKind::Slide,
                    axis,
                    ..joint.clone()
                });
            }
        }
        for part in parts.into_iter().chain([joint]) {
            names.add(&part.name, self.model.joints.len(), &element.place)?;
            self.model.joints.push(part);
        }
        Ok(())
    }

    fn limit(&mut self, limit: &Element, joint: &mut Joint, has_range: bool) -> Result<()> {
        let number = |key| limit.value(key, Attribute::number);
        // Exporters write 0 where nothing was filled in.
        let bound = |key| Ok(number(key)?.filter(|bound| *bound > 0.0 && *bound < UNLIMITED));
        (joint.max_effort, joint.max_speed) = (bound("effort")?, bound("velocity")?);
        let ends = [number("lower")?, number("upper")?];
        let [lower, upper] = ends.map(|end| end.unwrap_or(0.0).clamp(-UNLIMITED, UNLIMITED));
        if !has_range || ends == [None; 2] || [lower, upper] == [-UNLIMITED, UNLIMITED] {
            return Ok(());
        }
        if lower > upper {
            self.warnings.add(INVERTED, quoted(&joint.name), &limit.place);
        } else {
            joint.limits = Some([lower, upper]);
        }
        Ok(())
    }

    pub(super) fn mimic(&mut self, element: &Element, follower: usize, names: &Names) -> Result<()> {
        let joints = &self.model.joints;
        let Some(mimic) = joints[follower].is_scalar().then(|| element.child("mimic")).flatten() else {
            return Ok(());
        };
        let name = &joints[follower].name;
        let multiplier = mimic.value("multiplier", Attribute::number)?.unwrap_or(1.0);
        let value = mimic.value("offset", Attribute::number)?.unwrap_or(0.0);
        match names.get(mimic.needed("joint")?.name()?) {
            Some(leader) if leader != follower && joints[leader].is_scalar() => {
                let mut terms = vec![(follower, 1.0), (leader, -multiplier)];
                terms.retain(|(_, weight)| *weight != 0.0);
                let kind = EqualityKind::Linear { terms, value };
                self.model.equalities.push(Equality {
                    name: format!("{name}_mimic"),
                    place: mimic.place.clone(),
                    kind,
                });
            }
            _ => self.warnings.add(NO_LEADER, quoted(name), &mimic.place),
        }
        Ok(())
    }
}
