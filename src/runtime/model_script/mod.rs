//! The script that shows a model's file by itself: on a floor, with a `param` and a servo for each joint.
//!
//! The model is first built in a scene of its own, to be measured. Its names reach the script only as string
//! literals, or reduced to letters and digits.

mod stance;

use std::f64::consts::{PI, TAU};

use self::stance::Stance;
use super::Value;
use super::prelude::*;
use crate::physics::{Axis, BodyKind, CoupledSum, CouplingLaw, Geometry, RapierWorld, ShaftRef, Shape};
use crate::scene::models::Model;
use crate::words::model_file_stem;

const EXTENSIONS: [&str; 4] = ["urdf", "xml", "mjcf", "xacro"];
/// A servo whose joint has no limit of its own may use this many times what it takes to hold the whole model out.
const STRENGTH: f64 = 10.0;
/// How far a slider without limits can be moved each way, in metres.
const TRAVEL: f64 = 1.0;

impl MotionRuntime {
    /// If `path` is named as a URDF or MJCF file is, a script that shows it as `jounce view` does: on a floor, with a
    /// `param` for each joint. The script is for a source of this `name`, to which `path` is relative. The file is
    /// read through the [loader](Self::set_loader), and if it is broken, loading the script gives the error.
    pub fn script_for_model(&self, name: &str, path: &str) -> Option<String> {
        is_model_path(path).then(|| {
            let stem = model_file_stem(path);
            let call = format!("(model {} {}", quoted(stem), quoted(path));
            let mut trial = Self { loader: self.loader.clone(), ..Self::new() };
            trial.set_limits(self.limits());
            let is_built = trial.set_source(name, &format!("{call})")).is_ok();
            let models = trial.scene.models();
            match models.find(stem).and_then(|key| models.get(key)).filter(|_| is_built) {
                Some(entry) => Exhibit { runtime: &trial, name: stem, model: &entry.item }.script(&call),
                None => format!("{call})\n"),
            }
        })
    }
}

pub fn is_model_path(path: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, own)| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

fn quoted(text: &str) -> String {
    Value::String(text.into()).to_string()
}

/// To four decimals, with no sign on a zero.
fn rounded(number: f64) -> f64 {
    (number * 1e4).round() / 1e4 + 0.0
}

struct Exhibit<'a> {
    runtime: &'a MotionRuntime,
    name: &'a str,
    model: &'a Model,
}

impl Exhibit<'_> {
    fn world(&self) -> &RapierWorld {
        &self.runtime.physics
    }

    /// `call` is that of `model`, without its options and its closing bracket.
    fn script(&self, call: &str) -> String {
        let (world, bodies) = (self.world(), &self.model.bodies);
        let (mut lines, mut call, mut taken) = (Vec::new(), call.to_owned(), BTreeSet::new());
        let gravity = self.model.gravity.map(|gravity| gravity.map(rounded));
        if let Some(DVec3 { x, y, z }) = gravity.filter(|gravity| *gravity != RapierWorld::GRAVITY) {
            lines.push(format!("(scene :gravity [{x} {y} {z}])"));
        }

        let stance = Stance::of(world, bodies);
        if let Some(stands) = stance.stands {
            lines.push(format!("(param fixed {} :doc \"Whether its base is held in place.\")", !stands));
            call += " :fixed fixed";
            taken.insert("fixed".into());
        }
        let is_plane = |shape: &Shape| *shape.geometry() == Geometry::Plane;
        if !bodies.iter().any(|&body| world.shapes(body).iter().any(is_plane)) {
            let lift = ((stance.clearance - stance.bottom) * 1e3).round() / 1e3;
            call.extend((lift != 0.0).then(|| format!(" :at [0 {lift} 0]")));
            lines.push("(ground)".into());
        }
        lines.push(format!("{call})"));
        if !self.runtime.scene.actuators().is_unused() {
            lines.push("(doseq [each (actuators)] (actuator-off each))".into());
        }

        let moving = bodies.iter().filter(|&&body| world.kind(body) == BodyKind::Dynamic);
        let mass: f64 = moving.map(|&body| world.mass(body).unwrap_or(0.0)).sum();
        let force = STRENGTH * mass * RapierWorld::GRAVITY.length();
        for &joint in self.model.joints.iter().filter(|&&joint| !self.follows(joint)) {
            lines.extend(self.slider(joint, [force, force * stance.size], &mut taken));
        }
        lines.join("\n") + "\n"
    }

    /// Whether a joint mimics others, or is held still.
    fn follows(&self, joint: JointId) -> bool {
        self.world().couplings_of(joint).iter().map(|&id| self.world().coupling_settings(id)).any(
            |coupling| {
                matches!((&coupling.sum, &coupling.law), (CoupledSum::Joints(terms), CouplingLaw::Held(_))
                if terms.first().is_some_and(|(first, _)| *first == joint))
            },
        )
    }

    /// A joint's `param` and servo. `strengths` are a force and a torque, for a joint that has no limit on its effort.
    fn slider(&self, joint: JointId, strengths: [f64; 2], taken: &mut BTreeSet<String>) -> Option<String> {
        let (world, settings) = (self.world(), self.world().joint_settings(joint));
        let (dof, name) = (settings.kind.dof()?, world.joint_name(joint));
        let now = world.shaft(ShaftRef { body: settings.body, axis: Axis::Joint(joint) }).ok()?.angle;
        let (unit, reach, vast, option, strength) = match settings.kind.is_hinge() {
            true => ("rad", PI, 2.0 * TAU, "max-torque", strengths[1]),
            false => ("m", TRAVEL, 100.0 * TRAVEL, "max-force", strengths[0]),
        };
        let [low, high] = match dof.limits.unwrap_or([f64::NEG_INFINITY, f64::INFINITY]) {
            [low, high] if high - low > vast => [low.max(now - reach), high.min(now + reach)],
            limits => limits,
        }
        .map(rounded);
        let (now, param) =
            (rounded(now).max(low).min(high), self.param_name(&name[self.name.len() + 1..], taken));
        let limit = if dof.max_effort.is_finite() {
            String::new()
        } else {
            format!(" :{option} {}", strength.ceil())
        };
        (low < high).then(|| {
            format!(
                "\n(param {param} {now}{unit} :range [{low}{unit} {high}{unit}])\n(servo {} {param}{limit})",
                quoted(name)
            )
        })
    }

    /// The joint's own name, as far as that is a plain one which means nothing yet.
    fn param_name(&self, joint: &str, taken: &mut BTreeSet<String>) -> String {
        let plain = |c: char| if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' };
        let mut name: String = joint.chars().map(plain).take(64).collect();
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            name.insert_str(0, "joint-");
        } else if self.runtime.loaded.provided(&name).is_some() || matches!(&*name, "nil" | "true" | "false")
        {
            name += "-joint";
        }
        let numbered = (2u64..).map(|number| format!("{name}-{number}"));
        std::iter::once(name.clone())
            .chain(numbered)
            .find(|name| taken.insert(name.clone()))
            .unwrap_or_default()
    }
}
