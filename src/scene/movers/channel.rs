//! Reading and writing what can be animated: variables, and the properties of bodies.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::Animatable;
use crate::actuators::network::Ownership;
use crate::lang::heap::Heap;
use crate::lang::source::Span;
use crate::lang::value::{Value, Variable};
use crate::physics::{ActiveWorld, BodyId, BodyKind, Ledger, MAX_LOAD, World};
use crate::scene::Actions;
use crate::schedule::Clock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Property {
    Position,
    Rotation,
    Scale,
    Color,
    Opacity,
}

impl Property {
    pub const ALL: [Self; 5] = [Self::Position, Self::Rotation, Self::Scale, Self::Color, Self::Opacity];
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

    pub(super) fn is_rotation(self) -> bool {
        matches!(self, Self::Body(_, Property::Rotation))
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
        let world = Some(&self.world.own).filter(|world| world.contains(body))?;
        Some(match property {
            Property::Position => Animatable::Three(world.position(body)),
            Property::Rotation => Animatable::Rotation(world.rotation(body)),
            Property::Scale => Animatable::Three(world.settings(body).appearance.scale),
            Property::Color => Animatable::Three(world.settings(body).appearance.color?),
            Property::Opacity => Animatable::Number(world.settings(body).appearance.opacity),
        })
    }

    /// Sets a variable or an appearance. An easing may overshoot, so the latter is clamped to its range.
    pub fn set(&mut self, channel: Channel, to: &Animatable) {
        match channel {
            Channel::Variable(Variable::Cell(cell)) => {
                let value = to.to_value(self.heap);
                self.heap.set_cell(cell, &value);
            }
            Channel::Variable(Variable::Global(id)) => {
                self.globals[id.0 as usize] = Some(to.to_value(self.heap))
            }
            Channel::Body(body, property) => {
                let world = &mut self.world.own;
                let mut appearance = world.settings(body).appearance;
                match property {
                    Property::Scale => {
                        appearance.scale = to.vector().clamp(DVec3::ZERO, DVec3::splat(MAX_LOAD))
                    }
                    Property::Color => appearance.color = Some(to.vector().clamp(DVec3::ZERO, DVec3::ONE)),
                    Property::Opacity => appearance.opacity = to.parts()[0].clamp(0.0, 1.0),
                    Property::Position | Property::Rotation => {}
                }
                world.set_appearance(body, appearance);
            }
        }
    }

    /// The body whose pose this is, if it is of that kind.
    pub(super) fn posed(&self, channel: Channel, kind: BodyKind) -> Option<BodyId> {
        let world = &self.world.own;
        channel.posed().filter(|&body| world.contains(body) && world.kind(body) == kind)
    }

    /// How fast a channel that holds `value` changes when nothing moves it.
    pub(super) fn drift(&self, channel: Channel, value: &Animatable) -> Animatable {
        match channel.posed() {
            Some(body) if channel.is_rotation() => Animatable::Three(self.world.angular_velocity(body)),
            Some(body) => Animatable::Three(self.world.velocity(body)),
            None => value.at_rest(),
        }
    }

    /// Zeroes a body's linear or angular velocity, whichever the channel is.
    pub(super) fn stop(&mut self, channel: Channel, body: BodyId) {
        let world = &mut self.world.own;
        match channel.is_rotation() {
            true => world.set_velocities(body, world.velocity(body), DVec3::ZERO),
            false => world.set_velocities(body, DVec3::ZERO, world.angular_velocity(body)),
        }
    }
}
