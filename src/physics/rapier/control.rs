//! Making, moving and steering bodies: [`RapierWorld`] as a [`BodyControl`].

use glam::{DQuat, DVec3};

use super::RapierWorld;
use crate::physics::{
    Appearance, BodyControl, BodyId, BodyKind, BodyRequest, BodySettings, InvalidField, Load, Look, PosePart,
    PoseSpring, Shape, World,
};

impl BodyControl for RapierWorld {
    fn create_body(&mut self, name: Option<&str>, request: BodyRequest) -> Result<BodyId, InvalidField> {
        let shapes = request.shapes.unwrap_or_default().to_vec();
        let body = self.add_body(name, shapes, request.settings.clone(), request.placement)?;
        request.climb.into_iter().for_each(|limits| self.make_character(body, limits));
        Ok(body)
    }

    fn change_body(&mut self, body: BodyId, request: BodyRequest) -> Result<(), InvalidField> {
        let settings = request.settings.clone();
        match request.shapes {
            Some(shapes) => self.remake_body(body, shapes.to_vec(), settings, request.placement),
            None => self.set_body(body, settings, request.placement),
        }?;
        request.climb.into_iter().for_each(|limits| self.make_character(body, limits));
        self.review_cameras(body, request.placement);
        Ok(())
    }

    fn known_settings(&self, body: BodyId) -> BodySettings {
        self.settings(body).clone()
    }

    fn known_shapes(&self, body: BodyId) -> &[Shape] {
        self.shapes(body)
    }

    fn is_known_character(&self, body: BodyId) -> bool {
        self.is_character(body)
    }

    fn present_kind(&self, body: BodyId) -> Option<BodyKind> {
        self.contains(body).then(|| self.kind(body))
    }

    fn prepare_to_move(&mut self, body: BodyId, part: PosePart) -> Result<bool, InvalidField> {
        self.release_camera(body, part);
        Ok(self.settings(body).kind != BodyKind::Fixed)
    }

    fn aim_position(&mut self, body: BodyId, position: DVec3, velocity: DVec3) {
        self.set_target_position(body, position, velocity);
    }

    fn aim_rotation(&mut self, body: BodyId, rotation: DQuat, spin: DVec3) {
        self.set_target_rotation(body, rotation, spin);
    }

    fn spring_load(&self, body: BodyId, part: PosePart, spring: &PoseSpring, dt: f64) -> Load {
        match part {
            PosePart::Position => spring.force(&self.linear_state(body), dt),
            PosePart::Rotation => spring.torque(&self.angular_state(body), dt),
        }
    }

    fn stop_moving(&mut self, body: BodyId, part: PosePart) {
        match part {
            PosePart::Position => self.set_velocities(body, DVec3::ZERO, self.angular_velocity(body)),
            PosePart::Rotation => self.set_velocities(body, self.velocity(body), DVec3::ZERO),
        }
    }

    fn appearance(&self, body: BodyId) -> Result<Appearance, InvalidField> {
        Ok(self.settings(body).appearance)
    }

    fn set_look(&mut self, body: BodyId, look: Look) -> Result<(), InvalidField> {
        self.body_mut(body).settings.appearance.set(look);
        Ok(())
    }

    fn add_walk(&mut self, body: BodyId, velocity: DVec3) -> Result<(), InvalidField> {
        self.walk(body, velocity);
        Ok(())
    }

    fn start_jump(&mut self, body: BodyId, speed: f64) -> Result<(), InvalidField> {
        self.jump(body, speed);
        Ok(())
    }

    fn is_on_ground(&self, body: BodyId) -> Result<bool, InvalidField> {
        Ok(self.is_grounded(body))
    }
}
