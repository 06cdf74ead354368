//! A host's world, presented to the words that make, move and steer bodies as a `BodyControl`.

use super::adapter::Adapter;
use super::moving::needs;
use super::{HostWorld, Setting};
use crate::physics::{
    Appearance, BodyControl, BodyKind, BodyRequest, BodySettings, InvalidField, Load, Look, PosePart,
    PoseSpring, Shape,
};
use crate::runtime::prelude::*;

impl<W: HostWorld + ?Sized> BodyControl for Adapter<'_, W> {
    fn create_body(&mut self, name: Option<&str>, request: BodyRequest) -> Result<BodyId, InvalidField> {
        self.create(name, request)
    }

    fn change_body(&mut self, body: BodyId, request: BodyRequest) -> Result<(), InvalidField> {
        self.change(body, request)
    }

    fn known_settings(&self, body: BodyId) -> BodySettings {
        let made = self.state.made.described.get(&body);
        let settings = made.map(|made| made.settings.clone()).unwrap_or_default();
        let kind = self.is_fixed(body).then_some(BodyKind::Fixed).or_else(|| self.present_kind(body));
        BodySettings { kind: kind.unwrap_or(settings.kind), ..settings }
    }

    fn known_shapes(&self, body: BodyId) -> &[Shape] {
        self.state.made.described.get(&body).map_or(&[], |made| &made.shapes)
    }

    fn is_known_character(&self, body: BodyId) -> bool {
        self.state.made.described.get(&body).is_some_and(|made| made.is_character)
    }

    fn present_kind(&self, body: BodyId) -> Option<BodyKind> {
        Some(self.world.kind(self.key(body).ok()?).ok()?.inner())
    }

    fn prepare_to_move(&mut self, body: BodyId, part: PosePart) -> Result<bool, InvalidField> {
        self.try_moving(body, part)
    }

    fn aim_position(&mut self, body: BodyId, position: DVec3, velocity: DVec3) {
        self.state.moves.aim_position(body, position, velocity);
    }

    fn aim_rotation(&mut self, body: BodyId, rotation: DQuat, spin: DVec3) {
        self.state.moves.aim_rotation(body, rotation, spin);
    }

    fn spring_load(&self, body: BodyId, part: PosePart, spring: &PoseSpring, dt: f64) -> Load {
        let load = match part {
            PosePart::Position => self.linear_state(body).map(|state| spring.force(&state, dt)),
            PosePart::Rotation => self.angular_state(body).map(|state| spring.torque(&state, dt)),
        };
        load.unwrap_or(Load::force(DVec3::ZERO))
    }

    fn stop_moving(&mut self, body: BodyId, part: PosePart) {
        _ = self.stop(body, part);
    }

    fn appearance(&self, body: BodyId) -> Result<Appearance, InvalidField> {
        let now = needs("appearance", self.key(body).and_then(|key| self.world.appearance(key)))?;
        Ok(Appearance { color: now.color.map(Into::into), opacity: now.opacity, scale: now.scale.into() })
    }

    fn set_look(&mut self, body: BodyId, look: Look) -> Result<(), InvalidField> {
        let setting = match look {
            Look::Color(color) => Setting::Color(color.map(Into::into)),
            Look::Opacity(opacity) => Setting::Opacity(opacity),
            Look::Scale(scale) => Setting::Scale(scale.into()),
        };
        self.set(body, &setting)?;
        self.state.made.described.entry(body).and_modify(|made| made.settings.appearance.set(look));
        Ok(())
    }

    fn add_walk(&mut self, body: BodyId, velocity: DVec3) -> Result<(), InvalidField> {
        needs("walk", self.key(body).and_then(|key| self.world.walk(key, velocity.into())))
    }

    fn start_jump(&mut self, body: BodyId, speed: f64) -> Result<(), InvalidField> {
        needs("jump", self.key(body).and_then(|key| self.world.jump(key, speed)))
    }

    fn is_on_ground(&self, body: BodyId) -> Result<bool, InvalidField> {
        needs("is_grounded", self.key(body).and_then(|key| self.world.is_grounded(key)))
    }
}
