//! Cameras. Each is a kinematic body with no shape, so whatever moves or senses a body works on it, and nothing can
//! touch it. Its rig follows and aims once the step has moved everything else, so it never lags by a step.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::{RapierWorld, turn_of};
use crate::motion::{Spring, SpringState};
use crate::physics::camera::{MAX_PAN, first_heading, level_aim, panned_aim};
use crate::physics::{BodyId, CameraSettings, MAX_SPEED, Placement, PosePart, TrackedPoint, World};

/// A spring within this of its goal, in metres and in m/s, has arrived, so that the camera can sleep.
const SETTLED: f64 = 1e-6;
/// A smaller turn, in radians, is a rounding error.
const MIN_TURN: f64 = 1e-10;
/// Cameras are numbered from here, so that adding one changes no body's name or colour. JavaScript can count this far.
const FIRST_SERIAL: u64 = 1 << 52;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Cameras {
    rigs: BTreeMap<BodyId, Rig>,
    /// The one that was last cut to. It may have been removed.
    chosen: Option<BodyId>,
    made: u64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Rig {
    settings: CameraSettings,
    declared: DeclaredCamera,
    eye: Follower,
    focus: Follower,
    /// As it was last aimed. In a step the body coasts on from this.
    rotation: DQuat,
}

/// A camera as its form described it, for a reload to tell what an edit has changed.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct DeclaredCamera {
    pub settings: CameraSettings,
    /// Where the body that it follows then was.
    pub origin: DVec3,
}

/// A point that springs after a moving goal.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Follower {
    at: DVec3,
    velocity: DVec3,
    goal: DVec3,
}

impl Follower {
    fn resting(at: DVec3) -> Self {
        Self { at, velocity: DVec3::ZERO, goal: at }
    }

    /// The goal is taken to move evenly through the step, so the lag is the same at any rate.
    fn advance(&mut self, goal: DVec3, goal_velocity: DVec3, spring: Option<Spring>, dt: f64) {
        let from = std::mem::replace(&mut self.goal, goal);
        let Some(spring) = spring else {
            (self.at, self.velocity) = (goal, goal_velocity);
            return;
        };
        if dt > 0.0 {
            let state = SpringState { position: self.at.to_array(), velocity: self.velocity.to_array() };
            let state = spring.step_moving(state, from.to_array(), ((goal - from) / dt).to_array(), dt);
            (self.at, self.velocity) = (state.position.into(), state.velocity.into());
        }
        if self.at.distance(goal) < SETTLED && self.velocity.length() < SETTLED {
            *self = Self::resting(goal);
        }
    }
}

impl Cameras {
    pub fn remove(&mut self, body: BodyId) {
        self.rigs.remove(&body);
    }
}

impl RapierWorld {
    /// Makes a camera of a kinematic body that has just been made, with a name and no shape.
    pub fn make_camera(&mut self, body: BodyId, declared: DeclaredCamera) {
        self.cameras.made += 1;
        self.bodies.renumber(body.key(), FIRST_SERIAL + self.cameras.made);
        let (settings, at) = (declared.settings, self.position(body));
        let mut rig = Rig {
            settings,
            declared,
            eye: Follower::resting(at),
            focus: Follower::default(),
            rotation: self.rotation(body),
        };
        if let Some((goal, _)) = settings.follow.and_then(|point| self.locate(point)) {
            rig.eye.goal = goal;
        }
        if let Some((focus, _)) = settings.look_at.and_then(|point| self.locate(point)) {
            let forward = (focus - at).try_normalize().unwrap_or(DVec3::NEG_Z);
            rig.focus = Follower::resting(focus);
            rig.rotation = level_aim(first_heading(), forward, settings.up);
        }
        self.cameras.rigs.insert(body, rig);
        // The scene's plane no longer locks it.
        self.apply_settings(body);
        self.update_camera(body, 0.0);
    }

    #[inline]
    pub fn is_camera(&self, body: BodyId) -> bool {
        self.cameras.rigs.contains_key(&body)
    }

    /// In the order made.
    pub fn cameras(&self) -> Vec<BodyId> {
        let mut cameras: Vec<BodyId> = self.cameras.rigs.keys().copied().collect();
        cameras.sort_by_key(|&camera| self.serial(camera));
        cameras
    }

    pub fn camera_settings(&self, body: BodyId) -> Option<CameraSettings> {
        self.cameras.rigs.get(&body).map(|rig| rig.settings)
    }

    pub fn declared_camera(&self, body: BodyId) -> Option<DeclaredCamera> {
        self.cameras.rigs.get(&body).map(|rig| rig.declared)
    }

    pub fn redeclare_camera(&mut self, body: BodyId, declared: DeclaredCamera) {
        self.cameras.rigs.entry(body).and_modify(|rig| rig.declared = declared);
    }

    /// The one that was last cut to, or else the oldest.
    pub fn active_camera(&self) -> Option<BodyId> {
        let oldest = || self.cameras.rigs.keys().copied().min_by_key(|&camera| self.serial(camera));
        self.cameras.chosen.filter(|&camera| self.is_camera(camera)).or_else(oldest)
    }

    pub fn cut_to(&mut self, camera: BodyId) {
        self.cameras.chosen = Some(camera);
    }

    /// How far a camera is from what it looks at, if there is such a thing.
    #[cfg(feature = "export")]
    pub fn focus_distance(&self, body: BodyId) -> Option<f64> {
        let rig = self.cameras.rigs.get(&body)?;
        rig.settings.look_at.map(|_| rig.focus.at.distance(self.position(body)))
    }

    /// What a camera looks at, or else a point straight ahead that is about as far off as the world's origin.
    pub fn camera_focus(&self, body: BodyId) -> Option<DVec3> {
        let rig = self.cameras.rigs.get(&body)?;
        let ahead = || self.point_ahead(body, self.position(body).length().max(1.0));
        Some(rig.settings.look_at.map_or_else(ahead, |_| rig.focus.goal))
    }

    /// Has a camera look at a point by the end of the coming step.
    pub fn set_camera_focus(&mut self, body: BodyId, point: DVec3) {
        let Some(focus) = self.camera_focus(body) else { return };
        let rotation = self.rotation(body);
        self.cameras.rigs.entry(body).and_modify(|rig| {
            if rig.settings.look_at.replace(TrackedPoint::Fixed(point)).is_none() {
                (rig.focus, rig.rotation) = (Follower::resting(focus), rotation);
            }
        });
    }

    /// An easing may overshoot, so the angle is clamped.
    pub fn set_fov(&mut self, body: BodyId, fov: f64) {
        let fov = fov.clamp(CameraSettings::MIN_FOV, CameraSettings::MAX_FOV);
        self.cameras.rigs.entry(body).and_modify(|rig| rig.settings.fov = fov);
    }

    /// Changes a camera at once. A spring sets out from where the camera is, and from where it looks.
    pub fn set_camera(&mut self, body: BodyId, settings: CameraSettings) {
        let Some(mut rig) = self.cameras.rigs.get(&body).copied() else { return };
        let (former, at) = (std::mem::replace(&mut rig.settings, settings), self.position(body));
        let (mut velocity, mut spin) = (self.velocity(body), self.angular_velocity(body));
        match settings.follow.and_then(|point| self.locate(point)) {
            Some((goal, _)) => rig.eye = Follower { at, velocity, goal },
            None if former.follow.is_some() => velocity = DVec3::ZERO,
            None => {}
        }
        match settings.look_at.and_then(|point| self.locate(point)) {
            Some((goal, _)) if former.look_at.is_some() => rig.focus.goal = goal,
            Some((goal, _)) => {
                rig.focus = Follower { goal, ..Follower::resting(self.point_ahead(body, goal.distance(at))) };
                rig.rotation = self.rotation(body);
            }
            None if former.look_at.is_some() => spin = DVec3::ZERO,
            None => {}
        }
        if settings.up != former.up {
            rig.rotation = level_aim(rig.rotation, rig.rotation * DVec3::Z, settings.up);
        }
        self.cameras.rigs.insert(body, rig);
        self.set_camera_velocities(body, velocity, spin);
        self.update_camera(body, 0.0);
    }

    /// A script is about to move or turn a body. If that is a camera, it stops following or looking.
    pub(super) fn release_camera(&mut self, body: BodyId, part: PosePart) {
        self.cameras.rigs.entry(body).and_modify(|rig| match part {
            PosePart::Position => rig.settings.follow = None,
            PosePart::Rotation => rig.settings.look_at = None,
        });
    }

    /// A script has placed a body, which may be a camera, or what one follows or looks at.
    pub(super) fn review_cameras(&mut self, body: BodyId, placement: Placement) {
        if let Some(former) = self.camera_settings(body) {
            let Placement { at, rotation, velocity, angular_velocity } = placement;
            let follow = former.follow.filter(|_| at.is_none() && velocity.is_none());
            let look_at = former.look_at.filter(|_| rotation.is_none() && angular_velocity.is_none());
            self.set_camera(body, CameraSettings { follow, look_at, ..former });
            let (velocity, spin) = (
                velocity.unwrap_or(self.velocity(body)),
                angular_velocity.unwrap_or(self.angular_velocity(body)),
            );
            self.set_camera_velocities(body, velocity, spin);
        } else if self.steps == 0 {
            // The first frame is seen before any step has aimed them.
            self.update_cameras(0.0);
        }
    }

    pub(super) fn update_cameras(&mut self, dt: f64) {
        if !self.cameras.rigs.is_empty() {
            self.cameras().into_iter().for_each(|camera| self.update_camera(camera, dt));
        }
    }

    fn update_camera(&mut self, body: BodyId, dt: f64) {
        let mut rig = self.cameras.rigs[&body];
        let (mut at, mut rotation) = (self.position(body), self.rotation(body));
        let (mut velocity, mut spin) = (self.velocity(body), self.angular_velocity(body));
        let CameraSettings { follow, look_at, spring, up, .. } = &mut rig.settings;
        if let Some(point) = follow {
            self.track(point, &mut rig.eye, *spring, dt);
            (at, velocity) = (rig.eye.at, rig.eye.velocity);
        }
        if let Some(point) = look_at {
            self.track(point, &mut rig.focus, *spring, dt);
            let forward = Some(rig.focus.at - at).filter(|way| way.length() > SETTLED).map(DVec3::normalize);
            let aimed = forward.map_or(rig.rotation, |forward| panned_aim(rig.rotation, forward, *up, dt));
            let mut turn = turn_of(aimed * rig.rotation.conjugate(), DVec3::ZERO);
            if turn.length() > MIN_TURN {
                rig.rotation = aimed;
            }
            // A cut is a jump, which has no speed.
            if !(MIN_TURN..MAX_PAN).contains(&turn.length()) {
                turn = DVec3::ZERO;
            }
            (rotation, spin) = (rig.rotation, if dt > 0.0 { turn / dt } else { spin });
        }
        self.cameras.rigs.insert(body, rig);
        if (at, rotation) != (self.position(body), self.rotation(body)) {
            self.put_at(body, at, rotation, DVec3::ZERO);
        }
        self.set_camera_velocities(body, velocity, spin);
    }

    /// Moves a follower on after a point. The point of a body that has gone stays where it last was.
    fn track(&self, point: &mut TrackedPoint, follower: &mut Follower, spring: Option<Spring>, dt: f64) {
        let (goal, velocity) = self.locate(*point).unwrap_or_else(|| {
            *point = TrackedPoint::Fixed(follower.goal);
            (follower.goal, DVec3::ZERO)
        });
        // What is moved while the scene is set up has always been there.
        if self.steps == 0 {
            follower.at += goal - follower.goal;
        }
        follower.advance(goal, velocity, spring, dt);
    }

    /// Where a point is, and its velocity. `None` if its body has gone.
    pub fn locate(&self, point: TrackedPoint) -> Option<(DVec3, DVec3)> {
        let state = |body| self.contains(body).then(|| self.state(body));
        Some(match point {
            TrackedPoint::Fixed(at) => (at, DVec3::ZERO),
            TrackedPoint::Beside(body, offset) => {
                let state = state(body)?;
                (state.position + offset, state.motion.velocity_at(state.position))
            }
            TrackedPoint::Within(body, offset) => {
                let state = state(body)?;
                let at = state.position + state.motion.rotation * offset;
                (at, state.motion.velocity_at(at))
            }
        })
    }

    fn point_ahead(&self, body: BodyId, distance: f64) -> DVec3 {
        self.position(body) + self.rotation(body) * DVec3::Z * distance
    }

    /// Leaves a camera that stays as it is asleep, and never makes a runaway of one.
    fn set_camera_velocities(&mut self, body: BodyId, velocity: DVec3, spin: DVec3) {
        if (velocity, spin) != (self.velocity(body), self.angular_velocity(body)) {
            let [velocity, spin] = [velocity, spin].map(|speed| speed.clamp_length_max(MAX_SPEED / 2.0));
            self.set_velocities(body, velocity, spin);
        }
    }
}
