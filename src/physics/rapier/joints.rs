//! Making, reading and removing joints.

use glam::{DQuat, DVec3};
use rapier3d::prelude::{
    GenericJoint, ImpulseJointHandle, JointAxesMask, JointAxis, MotorModel, Pose, RigidBodyHandle,
};
use serde::{Deserialize, Serialize};

use super::RapierWorld;
use super::motion::{nearest_branch, rotation_by};
use crate::physics::invalid::Invalid;
use crate::physics::{BodyId, JointId, JointKind, JointSettings, JointSpring, Shaft, Socket, World};

/// A joint's frame: a hinge turns about its x, and a slider slides along it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Frame {
    pub origin: DVec3,
    pub rotation: DQuat,
}

impl Frame {
    pub fn axis(&self) -> DVec3 {
        self.rotation * DVec3::X
    }

    pub fn pose(&self) -> Pose {
        Pose::from_parts(self.origin.as_vec3(), self.rotation.as_quat())
    }
}

/// Rapier gives an axis one motor, so friction and a spring each take a joint of their own.
/// In each of these, the other body is Rapier's first, and the named body its second.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Joint {
    pub settings: JointSettings,
    pub handle: ImpulseJointHandle,
    pub friction: Option<ImpulseJointHandle>,
    pub spring: Option<(ImpulseJointHandle, JointSpring)>,
    /// Its frame in the other body, and in the named one.
    pub frames: [Frame; 2],
    /// The unwrapped angle or the travel.
    pub reading: f64,
    /// Its speed as the step began, or the speed that a motor gave it at once.
    pub speed: f64,
    /// The reading at which friction holds it.
    pub gripped_at: f64,
    /// The part of a hinge's spring torque that is applied from outside Rapier's joint.
    pub wound_torque: f64,
    /// The length of the substeps in which Rapier last solved it.
    pub substep: f64,
    /// The step for which a motor or servo last drove it.
    pub driven_at: u64,
    /// Rises with each step in which it is apart, and falls with each in which it is not.
    pub strain: u32,
}

impl Joint {
    /// The body at the end away from `body`.
    pub fn across(&self, body: BodyId) -> Option<BodyId> {
        if body == self.settings.body { self.settings.other } else { Some(self.settings.body) }
    }

    pub fn bodies(&self) -> impl Iterator<Item = BodyId> + use<> {
        std::iter::once(self.settings.body).chain(self.settings.other)
    }

    pub fn handles(&self) -> impl Iterator<Item = ImpulseJointHandle> + use<> {
        std::iter::once(self.handle).chain(self.friction).chain(self.spring.map(|(handle, _)| handle))
    }

    /// The axis of Rapier's on which its motors act.
    pub fn free_axis(&self) -> JointAxis {
        free_axis(&self.settings.kind)
    }
}

fn free_axis(kind: &JointKind) -> JointAxis {
    if kind.is_hinge() { JointAxis::AngX } else { JointAxis::LinX }
}

impl RapierWorld {
    /// Makes a joint. Without a name, it gets one such as `hinge-3`.
    pub fn add_joint(&mut self, name: Option<&str>, settings: JointSettings) -> Result<JointId, Invalid> {
        settings.check()?;
        self.joints.check_free(name)?;
        let JointSettings { kind, body, other, at, .. } = settings;
        let freedom = kind.freedom();
        let rotation = freedom.map_or(DQuat::IDENTITY, |freedom| turn_x_to(freedom.axis.normalize()));
        let (base, rotation) = match kind {
            JointKind::Socket(socket) => socket_frames(socket),
            _ => (rotation, rotation),
        };
        let frames = [
            self.frame_within(other, Frame { origin: kind.anchor().unwrap_or(at), rotation: base }),
            self.frame_within(Some(body), Frame { origin: at, rotation }),
        ];

        let mut bare = GenericJoint::default();
        bare.set_local_frame1(frames[0].pose()).set_local_frame2(frames[1].pose());
        bare.set_motor_model(free_axis(&kind), MotorModel::ForceBased);
        if kind.anchor().is_some() {
            bare.coupled_axes = JointAxesMask::LIN_AXES;
        }
        let mut main = bare;
        main.set_contacts_enabled(settings.collide);
        match kind {
            JointKind::Hinge(_) => main.lock_axes(JointAxesMask::LOCKED_REVOLUTE_AXES),
            JointKind::Slider(_) => main.lock_axes(JointAxesMask::LOCKED_PRISMATIC_AXES),
            JointKind::Weld => main.lock_axes(JointAxesMask::LOCKED_FIXED_AXES),
            JointKind::Ball => main.lock_axes(JointAxesMask::LOCKED_SPHERICAL_AXES),
            JointKind::Socket(socket) => limit_socket(&mut main, socket),
            JointKind::Tether { length, .. } => main.set_limits(JointAxis::LinX, [0.0, length as f32]),
            JointKind::Spring { .. } => &mut main,
        };
        if matches!(kind, JointKind::Hinge(_) | JointKind::Slider(_) | JointKind::Weld) {
            keep_row_order(&mut main);
        }
        let ends = [self.handle_of(other), self.handle_of(Some(body))];
        let mut insert = |data| self.engine.world.insert_impulse_joint(ends[0], ends[1], data);
        let handle = insert(main);
        let friction = freedom.filter(|freedom| freedom.friction > 0.0).map(|_| insert(bare));
        let spring = match kind {
            JointKind::Spring { spring, .. } => Some(spring),
            _ => freedom.map(|freedom| freedom.spring),
        };
        let spring = spring.filter(JointSpring::acts).map(|spring| (insert(bare), spring));

        self.pass_through_overlaps(&settings);
        let joint = Joint {
            settings,
            handle,
            friction,
            spring,
            frames,
            reading: freedom.map_or(0.0, |freedom| freedom.start),
            speed: 0.0,
            gripped_at: freedom.map_or(0.0, |freedom| freedom.start),
            wound_torque: 0.0,
            substep: 0.0,
            driven_at: 0,
            strain: 0,
        };
        let bodies = joint.bodies();
        let id = JointId::from_key(self.joints.insert(name, kind.name(), joint));
        for body in bodies {
            self.body_mut(body).joints.push(id);
            self.motion_mut(body).jointed = true;
            self.renew_locks(body);
            self.update_hooks(body);
        }

        self.refresh_contacts(body);
        self.wake_joint(id);
        self.mechanisms_changed = true;
        Ok(id)
    }

    /// Takes a joint away, if it is still there.
    pub fn remove_joint(&mut self, id: JointId) {
        if let Some(joint) = self.detach(id) {
            joint.bodies().for_each(|body| self.collide_with_unlinked(body));
        }
    }

    pub(super) fn remove_joints_of(&mut self, body: BodyId) {
        let mut neighbours = Vec::new();
        while let Some(&joint) = self.body(body).joints.last() {
            neighbours.extend(self.detach(joint).and_then(|joint| joint.across(body)));
        }
        neighbours.into_iter().chain([body]).for_each(|body| self.collide_with_unlinked(body));
    }

    fn detach(&mut self, id: JointId) -> Option<Joint> {
        let joint = self.joints.remove(id.key())?.item;
        for handle in joint.handles() {
            self.engine.world.remove_impulse_joint(handle);
        }
        for body in joint.bodies() {
            let joints = &mut self.body_mut(body).joints;
            if let Some(place) = joints.iter().rposition(|&held| held == id) {
                joints.remove(place);
            }
            self.motion_mut(body).jointed = !self.body(body).joints.is_empty();
            self.motion_mut(body).substeps.for_masses = 0.0;
            self.motion_mut(body).let_go_at = Some(self.steps);
            self.renew_locks(body);
            self.update_hooks(body);
            self.wake(body);
        }
        self.mechanisms_changed = true;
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

    /// Every joint that holds a body.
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
            settings.body == body && settings.kind.freedom().is_some()
        })
    }

    /// The direction of a hinge's or slider's axis in the world, now.
    pub fn joint_axis(&self, joint: JointId) -> DVec3 {
        self.frames(self.joint(joint))[0].axis()
    }

    pub(super) fn wake_joint(&mut self, joint: JointId) {
        self.joint(joint).bodies().for_each(|body| self.wake(body));
    }

    pub(super) fn rapier_joint(&mut self, handle: ImpulseJointHandle) -> &mut GenericJoint {
        &mut self.engine.world.impulse_joints.get_mut(handle, false).expect("it goes with its bodies").data
    }

    /// A joint's two frames in the world: that in the other body, and that in the named one.
    pub(super) fn frames(&self, joint: &Joint) -> [Frame; 2] {
        let place = |body: Option<BodyId>, frame: Frame| match body {
            Some(body) => {
                let rotation = self.rotation(body);
                Frame {
                    origin: self.position(body) + rotation * frame.origin,
                    rotation: rotation * frame.rotation,
                }
            }
            None => frame,
        };
        [place(joint.settings.other, joint.frames[0]), place(Some(joint.settings.body), joint.frames[1])]
    }

    /// The travel of a slider, or the angle of a hinge with the whole turns that bring it nearest to `near`.
    pub(super) fn measure(&self, joint: &Joint, near: f64) -> f64 {
        let [base, moving] = self.frames(joint);
        match joint.settings.kind {
            JointKind::Hinge(freedom) => {
                let turn = base.rotation.conjugate() * moving.rotation;
                nearest_branch(freedom.start + 2.0 * libm::atan2(turn.x, turn.w), near)
            }
            JointKind::Slider(freedom) => freedom.start + (moving.origin - base.origin).dot(base.axis()),
            _ => 0.0,
        }
    }

    pub(super) fn joint_shaft(&self, joint: &Joint) -> Shaft {
        let [base, moving] = self.frames(joint);
        let rate = |body: BodyId| match joint.settings.kind {
            JointKind::Hinge(_) => self.angular_velocity(body),
            _ => self.motion(body).velocity_at(moving.origin),
        };
        let relative = rate(joint.settings.body) - joint.settings.other.map_or(DVec3::ZERO, rate);
        Shaft { angle: joint.reading, speed: relative.dot(base.axis()) }
    }

    fn handle_of(&self, body: Option<BodyId>) -> RigidBodyHandle {
        body.map_or(self.engine.anchor, |body| self.motion(body).handle)
    }

    fn frame_within(&self, body: Option<BodyId>, frame: Frame) -> Frame {
        let Some(body) = body else { return frame };
        let inverse = self.rotation(body).conjugate();
        Frame { origin: inverse * (frame.origin - self.position(body)), rotation: inverse * frame.rotation }
    }
}

/// From 64 joints on, Rapier solves them four at a time, with their directions in another order, and does not tell.
/// The load on a joint can be read only if the order is known. One with a coupled limit is always solved alone, and
/// on a locked axis such a limit does nothing else.
fn keep_row_order(joint: &mut GenericJoint) {
    joint.coupled_axes |= JointAxesMask::LIN_Y;
    joint.limit_axes |= JointAxesMask::LIN_Y;
}

/// The frames in the other body and in the named one. They differ by a swing, with no twist.
fn socket_frames(Socket { axis, toward, .. }: Socket) -> (DQuat, DQuat) {
    let own = turn_x_to(axis);
    let normal = axis.cross(toward);
    let angle = libm::atan2(normal.length(), axis.dot(toward));
    (rotation_by(normal.normalize_or(own * DVec3::Y) * angle) * own, own)
}

fn limit_socket(joint: &mut GenericJoint, socket: Socket) -> &mut GenericJoint {
    if let Some(cone) = socket.cone {
        // Two coupled turns are limited as one angle, between the x axes of the frames.
        joint.coupled_axes = JointAxesMask::ANG_Y | JointAxesMask::ANG_Z;
        joint.set_limits(JointAxis::AngY, [-cone as f32, cone as f32]);
    }
    if let Some(twist) = socket.twist {
        joint.set_limits(JointAxis::AngX, twist.map(|angle| angle as f32));
    }
    joint.lock_axes(JointAxesMask::LOCKED_SPHERICAL_AXES)
}

/// A rotation that takes x to the unit vector `axis`.
pub(super) fn turn_x_to(axis: DVec3) -> DQuat {
    let side = axis.any_orthonormal_vector();
    DQuat::from_mat3(&glam::DMat3::from_cols(axis, side, axis.cross(side))).normalize()
}
