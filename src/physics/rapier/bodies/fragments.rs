//! The bodies that take the place of a shattered one.

use glam::DVec3;

use crate::physics::fracture::{convex, divide};
use crate::physics::mass::MassProperties;
use crate::physics::rapier::RapierWorld;
use crate::physics::{
    BodyId, BodyKind, BodySettings, InvalidField, MassSpec, Placement, Role, Violation, World,
};

impl RapierWorld {
    /// Makes the fragments of a body, which the caller then removes. If anything is refused, none is made.
    pub fn add_fragments(
        &mut self,
        body: BodyId,
        pieces: usize,
        random: &mut dyn FnMut() -> f64,
    ) -> Result<Vec<BodyId>, InvalidField> {
        let too_fine = || Violation::TooFine { pieces }.of("pieces");
        // In two dimensions, no piece may lie behind another.
        let through = self.plane.map(|plane| self.rotation(body).conjugate() * plane.normal());
        let fragments =
            divide(convex("b", self.shapes(body))?, pieces, through, random).ok_or_else(too_fine)?;
        let mass = self.mass(body).unwrap_or_default();
        let volume: f64 = fragments.iter().map(|fragment| fragment.volume).sum();

        let mut appearance = self.settings(body).appearance;
        if let Some(drawn) = self.all_shapes(body).find(|shape| shape.role() != Role::Collision) {
            // A piece has the material of the shape that collides, but neither a mesh's nor another shape's.
            let apart = drawn.material().color.filter(|_| !drawn.collides());
            appearance.color = apart.or(appearance.color).or_else(|| drawn.base_color());
        }

        let (mut masses, mut parts) = (Vec::with_capacity(pieces), Vec::with_capacity(pieces));
        for fragment in fragments {
            let share = mass * fragment.volume / volume;
            let settings = BodySettings {
                kind: BodyKind::Dynamic,
                mass: MassSpec::Mass(share),
                inertia: None,
                center_of_mass: Some(DVec3::ZERO),
                fragile: None,
                surface_velocity: DVec3::ZERO,
                one_way: None,
                appearance,
                ..self.settings(body).clone()
            };
            let shapes = vec![fragment.shape];
            let own = settings.checked_mass(&shapes).map_err(|_| too_fine())?;
            masses.push(MassProperties { center: fragment.center, ..own });
            parts.push((fragment.center, shapes, settings));
        }

        // They move as one rigid body, at the spin that gives their inertia the body's angular momentum.
        let MassProperties { center, inertia, .. } = MassProperties::sum(masses.into_iter());
        let (origin, rotation) = (self.position(body), self.rotation(body));
        let momentum = self.local_inertia(body) * (rotation.conjugate() * self.angular_velocity(body));
        let spin = rotation * (inertia.inverse() * momentum);
        let velocity = self.velocity(body);
        let placement = |at: DVec3| Placement {
            at: Some(origin + rotation * at),
            rotation: Some(rotation),
            velocity: Some(velocity + spin.cross(rotation * (at - center))),
            angular_velocity: Some(spin),
        };
        parts.iter().try_for_each(|(at, ..)| placement(*at).check())?;
        self.close_zones_on(body);
        parts
            .into_iter()
            .map(|(at, shapes, settings)| self.add_body(None, shapes, settings, placement(at)))
            .collect()
    }
}
