//! Robots and machines from URDF and MJCF files.
//!
//! `files` has the file read into a description. `links`, `joints` and `actuators` plan the ordinary things that it
//! stands for, with every joint at its reference position. `assembly` makes them, and `pose` moves them from there.

mod actuators;
mod assembly;
mod files;
mod joints;
mod links;
mod pose;
mod shapes;

use self::assembly::{Assembly, Plan, Twist};
use self::files::{ModelFiles, Remarks};
use self::pose::StartingPose;
use super::body_options::{color, group_name};
use crate::model::{Format, Model, Place, Transform};
use crate::physics::{Appearance, BodySettings, RapierWorld};
use crate::scene;
use crate::words::prelude::*;

/// A quarter turn about x, which takes a file's z to the world's y.
const Z_UP_TO_Y_UP: DQuat =
    DQuat::from_xyzw(-std::f64::consts::FRAC_1_SQRT_2, 0.0, 0.0, std::f64::consts::FRAC_1_SQRT_2);
/// In m/s². Files round the Earth's gravity in several ways.
const SAME_GRAVITY: f64 = 0.02;

words! { model, model_joints, joint_limits }

#[derive(Options)]
struct ModelOptions<'a> {
    /// Where the file's origin is: a vector or a named point. By default the world's.
    at: Option<WorldPoint<'a>>,
    /// How it is turned, once its z points up. By default it is not.
    #[arg(or = DQuat::IDENTITY)]
    rotation: DQuat,
    /// Whether a base that the file leaves free is fixed in place. By default it is not.
    fixed: Option<Located<'a, bool>>,
    /// A map from the names of joints to their angles and travels, or the name of one of the file's keyframes.
    pose: Option<Arg<'a>>,
    /// A map from the names of ROS packages to their folders. Any other is looked for above the file.
    packages: Option<Arg<'a>>,
    /// Whether its links collide with each other. By default those of MJCF do, and those of URDF do not.
    self_collide: Option<bool>,
    /// Of the whole, at the file's origin. By default at rest.
    velocity: Option<WorldVelocity<'a>>,
    /// Of the whole. By default at rest.
    #[arg(ANGULAR_SPEED, in_world)]
    angular_velocity: Option<Arg<'a>>,
    /// Whether to warn of what is left out of the file. By default `true`.
    #[arg(or = true)]
    warn: bool,
    parts: PartOptions,
}

/// The options of a body that hold for every link alike.
#[derive(Options)]
struct PartOptions {
    /// Of every part, in place of the file's.
    friction: Option<Ratio>,
    /// Of every part, in place of the file's.
    restitution: Option<Ratio>,
    /// Of every part, in place of the file's.
    rolling_friction: Option<Length>,
    /// Of every part's velocity, in 1/s. By default 0.
    #[arg(or = 0.0)]
    damping: Frequency,
    /// The same for its angular velocity.
    #[arg(or = 0.0)]
    angular_damping: Frequency,
    /// How much of gravity it feels. By default 1.
    #[arg(or = 1.0)]
    gravity_scale: Ratio,
    /// Its drag coefficient in a medium or the air. By default each shape's usual one.
    drag: Option<Ratio>,
    /// Whether it looks ahead so as not to pass through things. By default, whenever it is fast for its size.
    ccd: Option<bool>,
    /// A keyword. By default `:default`.
    #[arg(or = "default".into())]
    layer: Label,
    /// The layers that it hits; by default all.
    hits: Option<Labels>,
    /// A keyword or a string. Bodies of one group pass through each other.
    #[arg(group_name(heap, arg))]
    group: Option<Option<String>>,
    /// Of every part, beside the model's name.
    #[arg(or = Vec::new())]
    tags: Labels,
    /// For display, in place of the file's colours.
    color: Option<Color>,
    /// For display: from 0 to 1, the default.
    #[arg(or = 1.0)]
    opacity: Ratio,
}

impl PartOptions {
    fn settings(&self, name: &str) -> BodySettings {
        let plain = BodySettings::default();
        BodySettings {
            friction: self.friction.unwrap_or(plain.friction),
            restitution: self.restitution.unwrap_or(plain.restitution),
            rolling_friction: self.rolling_friction.unwrap_or(plain.rolling_friction),
            appearance: Appearance { color: self.color, opacity: self.opacity, ..plain.appearance },
            damping: self.damping,
            angular_damping: self.angular_damping,
            gravity_scale: self.gravity_scale,
            drag: self.drag,
            ccd: self.ccd,
            layer: self.layer.clone(),
            hits: self.hits.clone(),
            group: self.group.clone().flatten(),
            tags: self.tags.iter().filter(|tag| *tag != name).cloned().chain([name.into()]).collect(),
            ..plain
        }
    }
}

/// A description, and how a call wants it built.
struct Blueprint<'a> {
    name: &'a str,
    model: &'a Model,
    options: &'a ModelOptions<'a>,
    /// Each link's frame in the world.
    frames: Vec<Transform>,
}

impl Blueprint<'_> {
    fn collides_with_itself(&self) -> bool {
        self.options.self_collide.unwrap_or(self.model.format == Format::Mjcf)
    }

    /// The name in the scene of a part of the file.
    fn name_of(&self, part: &str) -> String {
        format!("{}/{part}", self.name)
    }
}

/// Builds the robot or machine of a URDF or MJCF file, turned so that its z is up, and gives the model's handle. Its
/// links, joints, sites and actuators are ordinary ones, named "name/part". Its bodies have its name as a tag, and
/// `remove` takes it all away. Without a name, it has the file's.
/// > (model "Arm" "two-links.urdf" :fixed true :pose {"elbow" 90deg})
/// > (round (in-unit (angle "Arm/elbow") :deg)) ;=> 90
#[word(Instant, own_world)]
fn model(cx: &mut Cx, call: &Args, name: NewName, file: Arg, options: ModelOptions) -> Result<Value> {
    let text = name.text.clone().map_or_else(|| name_after(cx, file), Ok)?;
    let name = NewName { text: Some(text.clone()), ..name };
    options.parts.settings(&text).check().map_err(|invalid| invalid_field(call, invalid))?;
    let at = options.at.try_map(|at| frames::place(cx, at, None, Frame::World))?.unwrap_or_default();
    let origin = Transform { at, rotation: options.rotation * Z_UP_TO_Y_UP };

    let mut remarks = Remarks::new(call);
    let mut files = ModelFiles::new(cx, call, file, options.packages)?;
    let description = files.describe(&mut remarks)?;
    let pose = StartingPose::read(files.cx.heap, &description, options.pose)?;
    let frames = links::frames(&description, origin, pose.keyframe());
    let blueprint = Blueprint { name: &text, model: &description, options: &options, frames };
    let mut plan = Plan::default();
    links::plan(&blueprint, &mut files, &mut remarks, &mut plan)?;
    joints::plan(&blueprint, &mut remarks, &mut plan);
    actuators::plan(&blueprint, pose.keyframe(), &mut remarks, &mut plan);

    let gravity = description.gravity.as_ref().map(|(gravity, place)| {
        let gravity = Z_UP_TO_Y_UP * *gravity;
        check_gravity(cx, gravity, place, &mut remarks);
        gravity
    });
    let record = scene::models::Model { pose: pose.digest(cx.heap)?, gravity, ..Default::default() };
    let twist = Twist::read(cx, &blueprint)?;
    let mut assembly = Assembly { call, blueprint: &blueprint, pose: &pose, twist, remarks: &mut remarks };
    let handle = assembly.run(cx, &name, plan, record)?;
    if options.warn {
        remarks.report(cx, call);
    }
    Ok(handle)
}

/// The file's own name without its extension, and with a number if a model has that already.
fn name_after(cx: &Cx, file: Arg) -> Result<String> {
    let stem = file_stem(file.text(cx.heap)?);
    let mut names = std::iter::once(stem.to_owned()).chain((2u64..).map(|number| format!("{stem}-{number}")));
    Ok(names.find(|name| cx.scene.models().find(name).is_none()).unwrap_or_default())
}

pub fn file_stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.split('.').find(|part| !part.is_empty()).unwrap_or("model")
}

/// A scene has one gravity, which no model changes. A script that has set it is taken to mean it.
fn check_gravity(cx: &Cx, gravity: DVec3, place: &Place, remarks: &mut Remarks) {
    if cx.world.own.gravity() == RapierWorld::GRAVITY && gravity.distance(RapierWorld::GRAVITY) > SAME_GRAVITY
    {
        let rounded = (gravity * 1e6).round() / 1e6 + 0.0;
        let hint =
            format!("to use it, write `(scene :gravity {})` first", super::shapes::show_vector(rounded));
        remarks.warn(place, "this gravity is not the scene's, which holds for the model too", hint);
    }
}

/// The hinges and sliders of a model, in the order of its file.
/// > (model "Arm" "two-links.urdf" :fixed true)
/// > (map name-of (joints "Arm")) ;=> ["Arm/shoulder" "Arm/elbow"]
#[word("joints", Sensor, check = Steady)]
fn model_joints(cx: &mut Cx, model: Arg) -> Result<Vec<Value>> {
    let key = cx.id_of(model, HandleKind::Model)?;
    let mut joints = cx.scene.models().get(key).map(|entry| entry.item.joints.clone()).unwrap_or_default();
    let world = &cx.world.own;
    joints.retain(|&joint| world.contains_joint(joint) && world.joint_settings(joint).kind.dof().is_some());
    cx.heap.afford(joints.len())?;
    Ok(joints.into_iter().map(|joint| cx.handle(Thing::Joint(joint))).collect())
}

/// The `[lo hi]` of a hinge or a slider, or `nil` if it has none.
/// > (joint-limits (slider (body (ball 1)) :axis [1 0 0] :limits [0 40cm])) ;=> [0 0.4]
#[word(Sensor, check = Steady)]
fn joint_limits(cx: &mut Cx, joint: JointId) -> Option<Vec<Value>> {
    let limits = cx.world.own.joint_settings(joint).kind.dof()?.limits?;
    Some(limits.map(Value::from).to_vec())
}
