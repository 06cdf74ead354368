//! Reading and writing what can be animated: variables, and the properties of bodies.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Animatable;
use crate::actuators::network::Ownership;
use crate::lang::heap::Heap;
use crate::lang::source::Span;
use crate::lang::value::{Value, Variable};
use crate::physics::{ActiveWorld, BodyId, BodyKind, Ledger, Look, MAX_LOAD, PosePart};
use crate::scene::Actions;
use crate::schedule::Clock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Property {
    Position,
    Rotation,
    Scale,
    Color,
    Opacity,
    /// Of a camera.
    Fov,
    LookAt,
}

impl Property {
    pub const ALL: [Self; 7] =
        [Self::Position, Self::Rotation, Self::Scale, Self::Color, Self::Opacity, Self::Fov, Self::LookAt];

    /// This property at a value, if it is part of the appearance. An easing may overshoot, so the value is clamped.
    fn look(self, value: &Animatable) -> Option<Look> {
        match self {
            Self::Scale => Some(Look::Scale(value.vector().clamp(DVec3::ZERO, DVec3::splat(MAX_LOAD)))),
            Self::Color => Some(Look::Color(Some(value.vector().clamp(DVec3::ZERO, DVec3::ONE)))),
            Self::Opacity => Some(Look::Opacity(value.parts()[0].clamp(0.0, 1.0))),
            Self::Position | Self::Rotation | Self::Fov | Self::LookAt => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Channel {
    Variable(Variable),
    Body(BodyId, Property),
}

impl Channel {
    /// The body, if this is its position or rotation, which only a step of the world may change.
    pub fn posed(self) -> Option<BodyId> {
        match self {
            Self::Body(body, Property::Position | Property::Rotation) => Some(body),
            _ => None,
        }
    }

    /// Which part of its body's pose it is, given that it is one.
    pub(super) fn pose_part(self) -> PosePart {
        if matches!(self, Self::Body(_, Property::Rotation)) {
            PosePart::Rotation
        } else {
            PosePart::Position
        }
    }
}

/// What a mover needs of the scene.
pub struct MoverContext<'a> {
    pub actions: &'a Actions,
    pub ledger: &'a mut Ledger<Span>,
    pub heap: &'a mut Heap,
    pub globals: &'a mut [Option<Value>],
    pub world: ActiveWorld<'a>,
    pub ownership: &'a Ownership,
    pub clock: Clock,
}

impl MoverContext<'_> {
    /// `None` if it has gone, or holds nothing that can be moved.
    pub fn get(&self, channel: Channel) -> Option<Animatable> {
        let (body, property) = match channel {
            Channel::Variable(Variable::Cell(cell)) => {
                return Animatable::read(self.heap, *self.heap.cell(cell));
            }
            Channel::Variable(Variable::Global(id)) => {
                return Animatable::read(self.heap, (*self.globals.get(id.0 as usize)?)?);
            }
            Channel::Body(body, property) => (body, property),
        };
        let world = Some(&*self.world).filter(|world| world.contains(body))?;
        Some(match property {
            Property::Position => Animatable::Three(world.position(body)),
            Property::Rotation => Animatable::Rotation(world.rotation(body)),
            Property::Scale => Animatable::Three(world.appearance(body).ok()?.scale),
            Property::Color => Animatable::Three(world.appearance(body).ok()?.color?),
            Property::Opacity => Animatable::Number(world.appearance(body).ok()?.opacity),
            Property::Fov => Animatable::Number(self.world.own.camera_settings(body)?.fov),
            Property::LookAt => Animatable::Three(self.world.own.camera_focus(body)?),
        })
    }

    /// Sets a variable, an appearance, or a camera's field of view or focus.
    pub fn set(&mut self, channel: Channel, to: &Animatable) {
        match channel {
            Channel::Variable(Variable::Cell(cell)) => {
                let value = to.to_value(self.heap);
                self.heap.set_cell(cell, &value);
            }
            Channel::Variable(Variable::Global(id)) => {
                self.globals[id.0 as usize] = Some(to.to_value(self.heap))
            }
            Channel::Body(body, Property::Fov) => self.world.own.set_fov(body, to.parts()[0]),
            Channel::Body(body, Property::LookAt) => {
                let reach = DVec3::splat(MAX_LOAD);
                self.world.own.set_camera_focus(body, to.vector().clamp(-reach, reach));
            }
            Channel::Body(body, property) => {
                // The word has made sure that the world takes it.
                _ = property.look(to).map(|look| self.world.set_look(body, look));
            }
        }
    }

    /// The body whose pose this is, if it is of that kind.
    pub(super) fn posed(&self, channel: Channel, kind: BodyKind) -> Option<BodyId> {
        channel.posed().filter(|&body| self.world.present_kind(body) == Some(kind))
    }

    /// How fast a channel that holds `value` changes when nothing moves it.
    pub(super) fn drift(&self, channel: Channel, value: &Animatable) -> Animatable {
        match channel.posed() {
            Some(body) if channel.pose_part() == PosePart::Rotation => {
                Animatable::Three(self.world.angular_velocity(body))
            }
            Some(body) => Animatable::Three(self.world.velocity(body)),
            None => value.at_rest(),
        }
    }
}
