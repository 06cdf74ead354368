//! Making, changing, moving and steering bodies: what scripts do to them other than by loads.

use glam::{DQuat, DVec3};

use super::{
    Appearance, BodyId, BodyKind, BodySettings, ClimbLimits, InvalidField, Load, Placement, PoseSpring, Shape,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PosePart {
    Position,
    Rotation,
}

/// One field of an [`Appearance`], within its range.
#[derive(Clone, Copy, Debug)]
pub enum Look {
    Color(Option<DVec3>),
    Opacity(f64),
    Scale(DVec3),
}

impl Appearance {
    pub fn set(&mut self, look: Look) {
        match look {
            Look::Color(color) => self.color = color,
            Look::Opacity(opacity) => self.opacity = opacity,
            Look::Scale(scale) => self.scale = scale,
        }
    }
}

/// A body as a script wants it.
#[derive(Clone, Copy)]
pub struct BodyRequest<'a> {
    /// `None` leaves them as they are.
    pub shapes: Option<&'a [Shape]>,
    pub settings: &'a BodySettings,
    pub placement: Placement,
    /// Makes it a character.
    pub climb: Option<ClimbLimits>,
    /// Whether the script wrote the option of this name. A host's settings cannot be read, so only this tells
    /// that one is to be set to its default.
    pub is_given: &'a dyn Fn(&str) -> bool,
}

/// The part of a [`World`](super::World) that makes and moves bodies. Where a host's world lacks a method, the error
/// names it.
pub trait BodyControl {
    /// Without a name, the body gets one such as `body-3`.
    fn create_body(&mut self, name: Option<&str>, request: BodyRequest) -> Result<BodyId, InvalidField>;
    fn change_body(&mut self, body: BodyId, request: BodyRequest) -> Result<(), InvalidField>;
    /// Of a body that a host has made, only the kind is known, and the rest are the defaults.
    fn known_settings(&self, body: BodyId) -> BodySettings;
    /// Empty for a body that a host has made.
    fn known_shapes(&self, body: BodyId) -> &[Shape];
    fn is_known_character(&self, body: BodyId) -> bool;

    /// What moves the body now, if the world tells.
    fn present_kind(&self, body: BodyId) -> Option<BodyKind>;
    /// Call before the next four. Gives false for a fixed body.
    fn prepare_to_move(&mut self, body: BodyId, part: PosePart) -> Result<bool, InvalidField>;
    /// Takes a kinematic body's origin to `position` in the coming step, and leaves it with `velocity`.
    fn aim_position(&mut self, body: BodyId, position: DVec3, velocity: DVec3);
    /// Turns a kinematic body about its origin to `rotation` in the coming step, and leaves it with `spin`.
    fn aim_rotation(&mut self, body: BodyId, rotation: DQuat, spin: DVec3);
    /// The load with which a spring pulls a dynamic body over a step of `dt`.
    fn spring_load(&self, body: BodyId, part: PosePart, spring: &PoseSpring, dt: f64) -> Load;
    /// Zeroes a body's linear or angular velocity.
    fn stop_moving(&mut self, body: BodyId, part: PosePart);

    fn appearance(&self, body: BodyId) -> Result<Appearance, InvalidField>;
    fn set_look(&mut self, body: BodyId, look: Look) -> Result<(), InvalidField>;

    /// Adds a horizontal velocity to a character's walk in the coming step.
    fn add_walk(&mut self, body: BodyId, velocity: DVec3) -> Result<(), InvalidField>;
    fn start_jump(&mut self, body: BodyId, speed: f64) -> Result<(), InvalidField>;
    fn is_on_ground(&self, body: BodyId) -> Result<bool, InvalidField>;
}
