//! Reading, placing and holding all the joints of a model or a mechanism at once.

use super::frames::physical;
use super::loads::{LimitOptions, ServoOptions};
use crate::physics::{Axis, JointValue, Key, MAX_DISTANCE, PoseError};
use crate::scene::JointGoals;
use crate::words::prelude::*;

/// The instructions that each joint counts for, in reading it and in placing it.
const WORK_TO_READ: usize = 20;
const WORK_TO_PLACE: usize = 200;
const MAX_LISTED: usize = 8;

words! { pose, set_pose, hold_pose }

/// The joints that a pose may name.
struct Posable {
    /// Of the model or the body.
    name: String,
    /// What the names of a model's parts begin with.
    prefix: String,
    joints: Vec<JointId>,
}

impl Posable {
    fn of_model(cx: &Cx, name: &str, joints: &[JointId]) -> Self {
        let world = &*cx.world.own;
        let has_value = |&joint: &JointId| world.contains_joint(joint) && world.joint_value(joint).is_some();
        Self {
            name: name.into(),
            prefix: format!("{name}/"),
            joints: joints.iter().copied().filter(has_value).collect(),
        }
    }

    /// A model, a body, or else the target.
    fn read(cx: &mut Cx, arg: Option<Arg>) -> Result<Self> {
        let thing = arg.try_map(|arg| cx.thing(arg, &[HandleKind::Model, HandleKind::Body]))?;
        let posable = match thing {
            Some(Thing::Model(key)) => Self::of_key(cx, key),
            _ => {
                let body = cx.body(arg)?;
                let joints = cx.world.own.posed_joints(body);
                Self { name: cx.world.name(body).into(), prefix: String::new(), joints }
            }
        };
        cx.heap.meter.charge(WORK_TO_READ * posable.joints.len())?;
        Ok(posable)
    }

    fn of_key(cx: &Cx, key: Key) -> Self {
        let entry = cx.scene.models().get(key).expect("the model has just been found");
        Self::of_model(cx, &entry.name, &entry.item.joints)
    }

    fn key_of<'a>(&self, cx: &'a Cx, joint: JointId) -> &'a str {
        let name = cx.world.own.joint_name(joint);
        name.strip_prefix(&self.prefix).unwrap_or(name)
    }

    /// The joint and the value of each entry of a map. A key is the name of a joint, or of a body for its own joint.
    fn entries(&self, cx: &Cx, pose: Arg) -> Result<Vec<(JointId, JointValue)>> {
        let (heap, world) = (&*cx.heap, &*cx.world.own);
        let entries = heap.entries(pose.value).ok_or_else(|| {
            pose.mismatch("a map of joints").hint("write one such as {\"elbow\" 90deg \"wrist\" 0}")
        })?;
        let mut known: Vec<(JointId, bool)> = self.joints.iter().map(|&joint| (joint, false)).collect();
        known.sort_unstable();
        let mut values = Vec::new();
        for (key, value) in entries.filter(|(_, value)| !value.is_nil()) {
            let name = label(heap, pose.part(key))?;
            let names = [format!("{}{name}", self.prefix), name.clone()];
            let by_joint = names.iter().filter_map(|name| world.find_joint(name));
            let by_body = names.iter().filter_map(|name| world.own_joint(world.find(name)?));
            let place = by_joint
                .chain(by_body)
                .find_map(|joint| known.binary_search_by_key(&joint, |each| each.0).ok());
            let (joint, is_named) = &mut known[place.ok_or_else(|| pose.blame(self.unknown(cx, &name)))?];
            if std::mem::replace(is_named, true) {
                let message = format!("this pose has the joint {:?} twice", self.key_of(cx, *joint));
                return Err(pose
                    .error(message)
                    .hint("use the same kind of key throughout: `pose` gives strings"));
            }
            let value = match world.joint_settings(*joint).kind.dof() {
                Some(_) => physical(pose.part(value)).map(JointValue::Number),
                None => DQuat::from_arg(heap, pose.part(value)).map(JointValue::Rotation),
            };
            let at_joint = |mut fault: Fault| {
                fault.message = format!("for the joint {name:?}, {}", fault.message);
                fault
            };
            values.push((*joint, value.map_err(at_joint)?));
        }
        Ok(values)
    }

    #[cold]
    fn unknown(&self, cx: &Cx, name: &str) -> Fault {
        let keys = || self.joints.iter().map(|&joint| self.key_of(cx, joint));
        let hint = match nearest(name, keys()) {
            Some(near) => format!("did you mean {near:?}?"),
            None if self.joints.is_empty() => "it has no hinges, sliders or ball joints".into(),
            None => format!("its joints are {}", listed(keys())),
        };
        Fault::new(format!("{:?} has no moving joint named {name:?}", self.name)).hint(hint)
    }

    fn place(&self, cx: &mut Cx, pose: Arg) -> Result<()> {
        let values = self.entries(cx, pose)?;
        let visited = cx.world.own.set_pose(&values).map_err(|error| pose.blame(self.explain(cx, error)))?;
        cx.heap.meter.charge(WORK_TO_PLACE * visited)
    }

    #[cold]
    fn explain(&self, cx: &Cx, error: PoseError) -> Fault {
        match error {
            PoseError::OutsideLimits { joint, value, limits } => {
                let (name, kind) = (self.key_of(cx, joint), cx.world.own.joint_settings(joint).kind);
                let [value, low, high] =
                    [value, limits[0], limits[1]].map(|x| show_number((x * 1e4).round() / 1e4));
                if kind.dof().is_none() {
                    return Fault::new(format!("this rotation is outside the limits of {name:?}"))
                        .hint(format!("it swings or twists by {value} rad, and may by at most {high}"));
                }
                let (unit, hint) = match kind.is_hinge() {
                    true => ("rad", "a plain number is in radians: write degrees as in `45deg`"),
                    false => ("m", "a plain number is in metres"),
                };
                Fault::new(format!("{name:?} goes from {low} to {high} {unit}, but this pose has {value}"))
                    .hint(hint)
            }
            PoseError::Coupled(joints) => {
                let names = listed(joints.iter().map(|&joint| self.key_of(cx, joint)));
                Fault::new(format!("this pose breaks the coupling of {names}"))
                    .hint("leave out a joint that follows from the others, and keep it within its limits")
            }
            PoseError::OpenLoop(joint) => {
                Fault::new(format!("this pose opens the loop that {:?} closes", self.key_of(cx, joint)))
                    .hint("give only the joints that drive the loop, and values that it can reach")
            }
            PoseError::TooFar => {
                Fault::new("this pose puts a body too far away for the physics to be accurate")
                    .hint(format!("keep the scene within {} km of the origin", MAX_DISTANCE / 1000.0))
            }
            PoseError::TooManyConstraints { max } => too_many_constraints(max),
        }
    }
}

pub fn too_many_constraints(max: usize) -> Fault {
    Fault::new(format!("these joints are tied by over {max} couplings and loops"))
        .hint("drive them with `servo` instead")
}

fn listed<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    let shown =
        names.by_ref().take(MAX_LISTED).map(|name| format!("{name:?}")).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// Does what `set-pose` does, for a model that is being made.
pub fn place_model(cx: &mut Cx, name: &str, joints: &[JointId], pose: Arg) -> Result<()> {
    Posable::of_model(cx, name, joints).place(cx, pose)
}

/// A map of the joints of a model, by the names in its file, or of the mechanism that a body is part of. It has each
/// hinge's angle, each slider's travel and each ball joint's rotation.
/// > (hinge (body "Door" (box [1 2 0.05])) :name "swing" :angle 0.5)
/// > (pose "Door") ;=> {"swing" 0.5}
#[word(Sensor, own_world)]
fn pose(cx: &mut Cx, b: SubjectArg) -> Result<Value> {
    let (posable, mut entries) = (Posable::read(cx, b)?, Vec::new());
    for &joint in &posable.joints {
        let key = posable.key_of(cx, joint).to_owned();
        entries.push(cx.heap.string(&key));
        entries.push(match cx.world.own.joint_value(joint) {
            Some(JointValue::Number(number)) => Value::Num(number),
            Some(JointValue::Rotation(rotation)) => cx.heap.rotation(rotation),
            None => Value::Nil,
        });
    }
    cx.heap.map(&entries)
}

/// Teleports a model or a mechanism to a pose, and leaves it at rest. The base stays where it is. Joints that the map
/// leaves out keep their values, unless a coupling or a closed loop moves them. A value outside its limits is an error.
/// > (hinge (body "Arm" (ball 0.1) :at [1 0 0]) :at [0 0 0] :name "shoulder")
/// > (set-pose "Arm" {"shoulder" 90deg})
/// > (round (height "Arm")) ;=> 1
#[word(Instant, own_world)]
fn set_pose(cx: &mut Cx, b: SubjectArg, joints: Arg) -> Result<()> {
    Posable::read(cx, b)?.place(cx, joints)
}

/// Holds each joint in a map at its value, with a `servo` that has these options.
/// > (hinge (body "Arm" (ball 0.1) :at [1 0 0]) :at [0 0 0] :name "shoulder")
/// > (during 1s (hold-pose "Arm" {"shoulder" 90deg}))
/// > (round (height "Arm")) ;=> 1
#[word(
    Action,
    own_world,
    usage("(hold-pose b? joints :max-torque :max-force :max-speed :spring :stiffness :damping)")
)]
fn hold_pose(
    cx: &mut Cx,
    action: ActionId,
    b: Arg,
    joints: Option<Arg>,
    limits: LimitOptions,
    options: ServoOptions,
) -> Result<Effect> {
    let (posable, pose) = (Posable::read(cx, joints.and(Some(b)))?, joints.unwrap_or(b));
    let mut servos = Vec::new();
    for (joint, value) in posable.entries(cx, pose)? {
        let JointValue::Number(goal) = value else {
            let message =
                format!("{:?} is a ball joint, which no servo can drive", posable.key_of(cx, joint));
            return Err(pose.error(message).hint("leave it out, or turn its body with `turn-to`"));
        };
        let axis = Axis::Joint(joint);
        servos.push((joint, options.load(axis, goal, limits.on(cx, axis)?)?));
    }
    let Some(&(first, _)) = servos.first() else { return Ok(Effect::Nothing) };
    let body = cx.world.own.joint_settings(first).body;
    Ok(cx.drive_joints(action, body, JointGoals::Pose(servos)))
}

impl Cx<'_> {
    /// The effect of an action that drives several joints. Its word takes no subject, since it accepts more than a body
    /// there. So it gets one now, and ends when that is removed.
    pub fn drive_joints(&mut self, action: ActionId, body: BodyId, goals: JointGoals) -> Effect {
        let action = &mut self.scene.actions_mut().pool[action];
        (action.subject, action.joint_goals) = (Some(Subject { body, joint: None }), Some(Box::new(goals)));
        Effect::DriveJoints
    }
}
