//! Joints: adding, reading and removing them. A joint is a frame in each of its two bodies, and [`equations`] that
//! constrain those frames, in maximal coordinates. `step::joint_rows` turns the equations into rows for the solver,
//! and [`drives`] adds motors.

mod changes;
pub mod couplings;
pub mod drives;
pub mod equations;
mod failures;
pub mod gearing;
mod loads;
pub mod mechanism;
pub mod mobility;
pub mod ropes;
pub mod shaft_overrides;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use self::changes::Reel;
use self::equations::{Equations, JointFrame};
pub use self::loads::JointImpulses;
use self::loads::MeanLoad;
use super::RapierWorld;
use super::step::joint_rows::RowRole;
use crate::physics::invalid::InvalidField;
use crate::physics::{BodyId, JointId, JointSettings, Screw, Shaft, World};

#[derive(Clone, Serialize, Deserialize)]
pub struct JointRecord {
    pub settings: JointSettings,
    /// Its frame in the other body, and in the named one.
    pub frames: [JointFrame; 2],
    pub memory: JointMemory,
    pub load: MeanLoad,
    /// What it has passed on of impulses since the last step, which counts in the load of the next.
    pub impact: Screw,
    /// The last island search that visited it.
    pub visited_in: u64,
    /// The first and the last step of its latest conflict.
    conflict: (u64, u64),
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct JointMemory {
    /// Its first coordinate: the unwrapped angle, the travel or the length.
    pub reading: f64,
    /// The recent force of each of its rows, for warm starting.
    pub forces: [f64; RowRole::COUNT],
    /// The elastic deflection of each of its locks and limits when the last inner step ended.
    pub stretches: [f64; RowRole::COUNT],
    /// The steady force through it.
    pub tension: f64,
    pub reel: Reel,
}

impl JointRecord {
    /// The body at the end away from `body`.
    pub fn across(&self, body: BodyId) -> Option<BodyId> {
        if body == self.settings.body { self.settings.other } else { Some(self.settings.body) }
    }

    pub fn bodies(&self) -> impl Iterator<Item = BodyId> + use<> {
        std::iter::once(self.settings.body).chain(self.settings.other)
    }
}

impl RapierWorld {
    /// Makes a joint. Without a name, it gets one such as `hinge-3`.
    pub fn add_joint(
        &mut self,
        name: Option<&str>,
        settings: JointSettings,
    ) -> Result<JointId, InvalidField> {
        settings.check()?;
        if self.is_camera(settings.body) || settings.other.is_some_and(|other| self.is_camera(other)) {
            return Err(crate::physics::Violation::JoinedToCamera.of("body"));
        }
        self.joints.check_free(name)?;
        // What has been placed so far must not carry what is only joined to it now.
        self.carry_mechanisms();
        let JointSettings { kind, body, other, at, .. } = settings;
        let [base, rotation] = kind.frame_rotations();
        let frames = [
            self.frame_within(other, JointFrame { origin: kind.anchor().unwrap_or(at), rotation: base }),
            self.frame_within(Some(body), JointFrame { origin: at, rotation }),
        ];

        self.pass_through_overlaps(&settings);
        let reading = kind.dof().map_or(0.0, |dof| dof.start);
        let memory = JointMemory { reading, ..JointMemory::default() };
        let joint = JointRecord {
            settings,
            frames,
            memory,
            load: MeanLoad::default(),
            impact: Screw::default(),
            visited_in: 0,
            conflict: (0, 0),
        };
        let bodies = joint.bodies();
        let id = JointId::from_key(self.joints.insert(name, kind.name(), joint));
        for body in bodies {
            self.body_mut(body).joints.push(id);
            self.state_mut(body).jointed = true;
        }

        self.refilter(body);
        self.wake_joint(id);

        Ok(id)
    }

    /// Removes a joint, if it is still there.
    pub fn remove_joint(&mut self, id: JointId) {
        if let Some(joint) = self.detach(id) {
            joint.bodies().for_each(|body| self.collide_with_unlinked(body));
        }
    }

    pub(super) fn remove_joints_of(&mut self, body: BodyId) {
        self.drop_couplings(self.ropes_on(body).to_vec());
        let mut neighbours = Vec::new();
        while let Some(&joint) = self.body(body).joints.last() {
            neighbours.extend(self.detach(joint).and_then(|joint| joint.across(body)));
        }
        neighbours.into_iter().chain([body]).for_each(|body| self.collide_with_unlinked(body));
    }

    fn detach(&mut self, id: JointId) -> Option<JointRecord> {
        self.drop_couplings(self.couplings_of(id).to_vec());
        let joint = self.joints.remove(id.key())?.item;
        self.refilter(joint.settings.body);
        for body in joint.bodies() {
            let joints = &mut self.body_mut(body).joints;
            if let Some(place) = joints.iter().rposition(|&held| held == id) {
                joints.remove(place);
            }
            self.state_mut(body).jointed = self.is_jointed(body);

            self.wake(body);
        }

        Some(joint)
    }

    pub fn find_joint(&self, name: &str) -> Option<JointId> {
        self.joints.find(name).map(JointId::from_key)
    }

    pub fn contains_joint(&self, joint: JointId) -> bool {
        self.joints.get(joint.key()).is_some()
    }

    /// Empty once the joint is gone.
    pub fn joint_name(&self, joint: JointId) -> &str {
        self.joints.get(joint.key()).map_or("", |entry| &entry.name)
    }

    /// Whether the joint's name was given, and not made up for it.
    pub fn joint_is_named(&self, joint: JointId) -> bool {
        self.joints.get(joint.key()).is_some_and(|entry| entry.named)
    }

    /// Every joint, in the order made.
    pub fn joints(&self) -> Vec<JointId> {
        self.joints.keys().into_iter().map(JointId::from_key).collect()
    }

    pub fn joint_count(&self) -> usize {
        self.joints.len()
    }

    pub fn joints_of(&self, body: BodyId) -> &[JointId] {
        &self.body(body).joints
    }

    pub fn joint_settings(&self, joint: JointId) -> &JointSettings {
        &self.joint(joint).settings
    }

    /// The first hinge or slider that names the body first.
    pub fn own_joint(&self, body: BodyId) -> Option<JointId> {
        self.body(body).joints.iter().copied().find(|&joint| {
            let settings = self.joint_settings(joint);
            settings.body == body && settings.kind.dof().is_some()
        })
    }

    /// The direction of a hinge's or slider's axis in the world, now.
    pub fn joint_axis(&self, joint: JointId) -> DVec3 {
        self.frames(self.joint(joint))[0].axis()
    }

    pub(super) fn wake_joint(&mut self, joint: JointId) {
        self.joint(joint).bodies().for_each(|body| self.wake(body));
    }

    /// A joint's two frames in the world: that in the other body, and that in the named one.
    pub(super) fn frames(&self, joint: &JointRecord) -> [JointFrame; 2] {
        let place = |body: Option<BodyId>, frame: JointFrame| {
            let Some(body) = body else { return frame };
            let (at, rotation) = (self.position(body), self.rotation(body));
            JointFrame { origin: at + rotation * frame.origin, rotation: rotation * frame.rotation }
        };
        [place(joint.settings.other, joint.frames[0]), place(Some(joint.settings.body), joint.frames[1])]
    }

    /// The same, each from its body's centre of mass and in its body's frame.
    pub(super) fn frames_from_centers(&self, joint: &JointRecord) -> [JointFrame; 2] {
        let center = |body: Option<BodyId>| body.map_or(DVec3::ZERO, |body| self.state(body).local_center);
        let centers = [center(joint.settings.other), center(Some(joint.settings.body))];
        [0, 1].map(|side| JointFrame {
            origin: joint.frames[side].origin - centers[side],
            ..joint.frames[side]
        })
    }

    /// Its first coordinate, if it has one. A hinge's angle gets the whole turns that bring it nearest to `near`.
    pub(super) fn measure(&self, joint: &JointRecord, near: f64) -> f64 {
        self.equations_of(joint, near).coordinates().first().map_or(0.0, |free| free.value)
    }

    fn equations_of(&self, joint: &JointRecord, near: f64) -> Equations {
        let other = joint.settings.other.map(|other| self.state(other).motion).unwrap_or_default();
        let motions = [&other, &self.state(joint.settings.body).motion];
        Equations::new(&joint.settings.kind, &self.frames_from_centers(joint), motions, near)
    }

    /// The kinetic energy in the armature of the joints that name a body first.
    pub(super) fn rotor_energy(&self, body: BodyId) -> f64 {
        let of = |joint: &JointRecord| {
            let other = joint.settings.other.map(|other| self.state(other).motion).unwrap_or_default();
            let (equations, motions) = (self.equations_of(joint, 0.0), [&other, &self.state(body).motion]);
            let speeds = equations.axes().iter().map(|axis| axis.jacobian.speed(motions));
            joint.settings.kind.armature() * speeds.map(|speed| speed * speed).sum::<f64>() / 2.0
        };
        let joints = self.joints_of(body).iter().map(|&joint| self.joint(joint));
        joints
            .filter(|joint| joint.settings.body == body && joint.settings.kind.armature() > 0.0)
            .map(of)
            .sum()
    }

    pub(super) fn joint_shaft(&self, joint: &JointRecord) -> Shaft {
        let [base, moving] = self.frames(joint);
        let rate = |body: BodyId| match joint.settings.kind.is_hinge() {
            true => self.angular_velocity(body),
            false => self.state(body).motion.velocity_at(moving.origin),
        };
        let relative = rate(joint.settings.body) - joint.settings.other.map_or(DVec3::ZERO, rate);
        Shaft {
            angle: if joint.settings.kind.dof().is_some() { joint.memory.reading } else { 0.0 },
            speed: relative.dot(base.axis()),
        }
    }

    fn frame_within(&self, body: Option<BodyId>, frame: JointFrame) -> JointFrame {
        let Some(body) = body else { return frame };
        let inverse = self.rotation(body).conjugate();
        JointFrame {
            origin: inverse * (frame.origin - self.position(body)),
            rotation: inverse * frame.rotation,
        }
    }
}
