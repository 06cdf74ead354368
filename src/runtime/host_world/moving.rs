//! Moving a host's bodies to poses. A kinematic one is told where to be, and a dynamic one is pulled by a load.

use std::mem::take;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::adapter::Adapter;
use super::derived_sensors::HingeState;
use super::{HostWorld, Setting};
use crate::physics::{AngularState, InvalidField, LinearState, PosePart, StillPin, Unsupported, Violation};
use crate::runtime::BodyKind;
use crate::runtime::prelude::*;

/// The position or the rotation of a kinematic body that a script moves.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct KinematicMove<T> {
    /// The velocity at the end of the last step. A host may know only the mean over that step, or none at all.
    velocity: DVec3,
    /// Where the coming step is to end, and the velocity then.
    target: Option<(T, DVec3)>,
}

type Moves<T> = IndexMap<BodyId, KinematicMove<T>, FxBuildHasher>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct KinematicMoves {
    positions: Moves<DVec3>,
    rotations: Moves<DQuat>,
}

impl KinematicMoves {
    #[inline]
    pub fn velocity(&self, body: BodyId) -> Option<DVec3> {
        self.positions.get(&body).map(|moved| moved.velocity)
    }

    pub fn spin(&self, body: BodyId) -> Option<DVec3> {
        self.rotations.get(&body).map(|moved| moved.velocity)
    }

    pub fn aim_position(&mut self, body: BodyId, position: DVec3, velocity: DVec3) {
        entry(&mut self.positions, body, velocity).target = Some((position, velocity));
    }

    pub fn aim_rotation(&mut self, body: BodyId, rotation: DQuat, spin: DVec3) {
        entry(&mut self.rotations, body, spin).target = Some((rotation.normalize(), spin));
    }

    fn set_velocity(&mut self, body: BodyId, part: PosePart, velocity: DVec3) {
        match part {
            PosePart::Position => entry(&mut self.positions, body, velocity).velocity = velocity,
            PosePart::Rotation => entry(&mut self.rotations, body, velocity).velocity = velocity,
        }
    }

    /// The host knows the velocities again once a script has set them, or has changed the body's kind.
    pub fn note_setting(&mut self, body: BodyId, setting: &Setting) {
        match setting {
            Setting::Velocity(_) => _ = self.positions.swap_remove(&body),
            Setting::AngularVelocity(_) => _ = self.rotations.swap_remove(&body),
            Setting::Kind(kind) if *kind != BodyKind::Kinematic => self.forget(body),
            _ => {}
        }
    }

    pub fn forget(&mut self, body: BodyId) {
        self.positions.swap_remove(&body);
        self.rotations.swap_remove(&body);
    }
}

fn entry<T>(moves: &mut Moves<T>, body: BodyId, velocity: DVec3) -> &mut KinematicMove<T> {
    moves.entry(body).or_insert(KinematicMove { velocity, target: None })
}

/// Sends each target, and forgets the moves that have none.
fn send<T>(moves: &mut Moves<T>, mut tell: impl FnMut(BodyId, T, DVec3) -> Result<(), Unsupported>) {
    moves.retain(|&body, moved| {
        take(&mut moved.target).is_some_and(|(target, velocity)| {
            moved.velocity = velocity;
            tell(body, target, velocity).is_ok()
        })
    });
}

/// Names the method that a host has declined.
pub(super) fn needs<T>(method: &'static str, answer: Result<T, Unsupported>) -> Result<T, InvalidField> {
    answer.map_err(|Unsupported| Violation::NeedsMethod(method).of("body"))
}

impl<W: HostWorld + ?Sized> Adapter<'_, W> {
    /// Tries each method that the move will need, to no effect. The move itself comes when a refusal would have no place.
    pub(super) fn try_moving(&mut self, body: BodyId, part: PosePart) -> Result<bool, InvalidField> {
        let key = needs("contains", self.key(body))?;
        if self.world.is_fixed(key) {
            return Ok(false);
        }
        let (world, moves) = (&mut *self.world, &mut self.state.moves);
        match (needs("kind", world.kind(key))?, part) {
            (BodyKind::Fixed, _) => return Ok(false),
            (BodyKind::Kinematic, PosePart::Position) if moves.velocity(body).is_none() => {
                let velocity = world.velocity(key);
                needs("move_kinematic", world.move_kinematic(key, world.position(key), velocity))?;
                moves.set_velocity(body, part, velocity.into());
            }
            (BodyKind::Kinematic, PosePart::Rotation) if moves.spin(body).is_none() => {
                let spin = world.angular_velocity(key);
                needs("turn_kinematic", world.turn_kinematic(key, world.rotation(key), spin))?;
                moves.set_velocity(body, part, spin.into());
            }
            (BodyKind::Kinematic, _) => {}
            (BodyKind::Dynamic, _) => {
                needs("mass", world.mass(key))?;
                needs("gravity", world.gravity(key))?;
                if part == PosePart::Rotation {
                    needs("inertia", world.inertia(key))?;
                }
                needs("apply_impulse", world.apply_impulse(key, [0.0; 3], [0.0; 3]))?;
            }
        }
        Ok(true)
    }

    /// Tells the host where its kinematic bodies are to be after its coming step.
    pub(super) fn send_moves(&mut self) {
        let (world, registry) = (&mut *self.world, &self.state.registry);
        let key = |body, is_finite: bool| registry.key(body).filter(|_| is_finite).ok_or(Unsupported);
        send(&mut self.state.moves.positions, |body, to, velocity| {
            world.move_kinematic(key(body, (to + velocity).is_finite())?, to.into(), velocity.into())
        });
        send(&mut self.state.moves.rotations, |body, to, spin| {
            world.turn_kinematic(key(body, to.is_finite() && spin.is_finite())?, to.into(), spin.into())
        });
    }

    pub(super) fn stop(&mut self, body: BodyId, part: PosePart) -> Result<(), Unsupported> {
        if self.world.kind(self.key(body)?)? == BodyKind::Kinematic {
            // The host learns of it with the move's last target.
            self.state.moves.set_velocity(body, part, DVec3::ZERO);
            return Ok(());
        }
        match part {
            PosePart::Position => self.impulse(body, -self.velocity(body) * self.mass(body)?, DVec3::ZERO),
            PosePart::Rotation => {
                let AngularState { inertia, rotation, spin, pin, .. } = self.angular_state(body)?;
                // On a hinge its centre goes round the pin, and would set it turning again.
                let linear = pin.map_or(DVec3::ZERO, |pin| -spin.cross(pin.arm) * pin.mass);
                self.impulse(body, linear, rotation * (inertia * (rotation.conjugate() * -spin)))
            }
        }
    }

    pub(super) fn linear_state(&self, body: BodyId) -> Result<LinearState, Unsupported> {
        let (key, mass, velocity) = (self.key(body)?, self.mass(body)?, self.velocity(body));
        let arm = self.position(body) - self.center_of_mass(body);
        Ok(LinearState {
            mass,
            weight: DVec3::from(self.world.gravity(key)?) * mass,
            damping: self.world.damping(key)[0],
            velocity,
            origin_velocity: velocity + self.angular_velocity(body).cross(arm),
            free: DVec3::ONE,
        })
    }

    pub(super) fn angular_state(&self, body: BodyId) -> Result<AngularState, Unsupported> {
        let (key, inertia, rotation) = (self.key(body)?, self.tensor(body)?, self.rotation(body));
        let is_still = |hinge: &HingeState| {
            hinge.carrier.is_none_or(|carrier| self.world.kind(carrier) != Ok(BodyKind::Dynamic))
        };
        let pin =
            HingeState::of(self.world, key).filter(is_still).map(|HingeState { axis, anchor, .. }| {
                let (LinearState { mass, weight, .. }, local) =
                    (self.linear_state(body)?, rotation.conjugate() * axis);
                let arm = |anchor| self.center_of_mass(body) - self.position(body) - rotation * anchor;
                Ok(StillPin {
                    axis,
                    arm: anchor.map_or(DVec3::ZERO, arm),
                    moment: local.dot(inertia * local),
                    mass,
                    weight,
                })
            });
        let (damping, spin) = (self.world.damping(key)[1], self.angular_velocity(body));
        Ok(AngularState { inertia, rotation, damping, spin, free: DVec3::ONE, pin: pin.transpose()? })
    }
}
