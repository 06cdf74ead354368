//! The kinds, targets, spin sinks and sensors that a host adds. Clones of a runtime share them.

use std::any::Any;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::kinds::{self, ActuatorKind, KindStep};
use crate::actuators::run::{Addition, Host, KindCall, Kinematics, TargetLoad};
use crate::actuators::{ActuatorType, Definition};
use crate::physics::fits;
use crate::runtime::api::LentState;
use crate::runtime::prelude::*;

const BUILT_IN_KINDS: [&str; 6] = ["force", "impulse", "torque", "motor", "spin", "blade"];

/// Something with dynamics of the host's own, such as a vessel, that an actuator can name as its `:node`.
///
/// Units are SI, and vectors are in the world's frame. Forces and torques are finite, add up, and are for the
/// coming step only: the host moves the target by [`dt`](MotionRuntime::dt) after each step.
///
/// Methods that are added to this trait will have defaults.
pub trait ForceTarget: Send + 'static {
    /// Where its centre of mass is, and how it is turned.
    fn pose(&self) -> Pose;
    /// That of its centre of mass.
    fn velocity(&self) -> [f64; 3];
    /// In radians a second.
    fn angular_velocity(&self) -> [f64; 3];
    /// Adds a force at a point in the world.
    fn apply_force(&mut self, force: [f64; 3], at: [f64; 3]);
    /// Adds a torque.
    fn apply_torque(&mut self, torque: [f64; 3]);
    /// Changes its momentum at once, by an impulse at a point in the world.
    fn apply_impulse(&mut self, impulse: [f64; 3], at: [f64; 3]);
}

/// Something that the host turns itself, such as a drawn propeller, and that a spin can name as its `:node`.
/// A closure of the two numbers is one.
///
/// Methods that are added to this trait will have defaults.
pub trait SpinSink: Send + 'static {
    /// Asks for a speed in rad/s, to be reached evenly in `ramp` seconds. It is called when the speed changes.
    fn set_speed(&mut self, speed: f64, ramp: f64);
}

impl<F: FnMut(f64, f64) + Send + 'static> SpinSink for F {
    fn set_speed(&mut self, speed: f64, ramp: f64) {
        self(speed, ramp);
    }
}

/// Two pointers to one target: a trait object for actuators, and an `Any` for the host to downcast.
#[derive(Clone)]
struct SharedTarget {
    shared: Arc<Mutex<dyn ForceTarget>>,
    typed: Arc<dyn Any + Send + Sync>,
}

#[derive(Clone, Default)]
pub struct Additions {
    kinds: BTreeMap<String, Arc<dyn ActuatorKind>>,
    targets: BTreeMap<String, SharedTarget>,
    sinks: BTreeMap<String, Arc<Mutex<dyn SpinSink>>>,
    sensors: BTreeMap<String, Arc<dyn Fn() -> f64 + Send + Sync>>,
    /// The state that is lent to the host's words.
    pub(in crate::runtime) loans: Vec<LentState>,
    /// Whether the scripts run by themselves, with no host to send them events.
    pub(in crate::runtime) is_standalone: bool,
}

fn lock<T: ?Sized>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Host for Additions {
    fn has(&self, addition: Addition, name: &str) -> bool {
        match addition {
            Addition::Kind => self.kinds.contains_key(name),
            Addition::Target => self.targets.contains_key(name),
            Addition::SpinSink => self.sinks.contains_key(name),
        }
    }

    fn names(&self, addition: Addition) -> Vec<&str> {
        match addition {
            Addition::Kind => self.kinds.keys().map(String::as_str).collect(),
            Addition::Target => self.targets.keys().map(String::as_str).collect(),
            Addition::SpinSink => self.sinks.keys().map(String::as_str).collect(),
        }
    }

    fn validate(&self, definition: &Definition) -> Vec<(String, String)> {
        let ActuatorType::Host(kind) = &definition.kind else { return Vec::new() };
        self.kinds.get(&kind.name).map(|law| law.validate(&kinds::map(&kind.fields))).unwrap_or_default()
    }

    fn run_kind(&self, call: &KindCall) -> Option<(DVec3, DVec3)> {
        Some(self.kinds.get(&call.kind.name)?.force(&KindStep(call))?.placed(call.point))
    }

    fn target(&self, name: &str) -> Option<Kinematics> {
        let target = lock(&self.targets.get(name)?.shared);
        let Pose { position, rotation } = target.pose();
        Some(Kinematics {
            position: position.into(),
            rotation: DQuat::from_array(rotation),
            center: position.into(),
            velocity: target.velocity().into(),
            spin: target.angular_velocity().into(),
        })
    }

    fn load_target(&self, name: &str, load: TargetLoad) {
        let Some(mut target) = self.targets.get(name).map(|target| lock(&target.shared)) else { return };
        match load {
            TargetLoad::Force { force, at } => target.apply_force(force.into(), at.into()),
            TargetLoad::Impulse { impulse, at } => target.apply_impulse(impulse.into(), at.into()),
            TargetLoad::Torque(torque) => target.apply_torque(torque.into()),
        }
    }

    fn set_sink_speed(&self, name: &str, speed: f64, ramp: f64) {
        if let Some(sink) = self.sinks.get(name) {
            lock(sink).set_speed(speed, ramp);
        }
    }

    fn sense(&self, name: &str) -> Option<f64> {
        self.sensors.get(name).map(|read| read())
    }
}

impl MotionRuntime {
    /// Adds a kind that actuators can name in `:kind`, in place of any that the host gave this name before.
    ///
    /// # Errors
    /// If the name is not a keyword's, or is that of a built-in kind.
    pub fn register_actuator_kind(&mut self, name: &str, kind: impl ActuatorKind) -> Result<(), Error> {
        crate::runtime::api::script::check_keyword(name)?;
        if BUILT_IN_KINDS.contains(&name) {
            return Err(Error::new(
                format!("`:{name}` is a built-in kind of actuator"),
                "choose another name",
            ));
        }
        self.additions.kinds.insert(name.into(), Arc::new(kind));
        Ok(())
    }

    /// Adds a target, in place of any of this name. A body of the name comes first. A target is the host's
    /// state, so clones of the runtime share it and do not copy it.
    ///
    /// A run with a target cannot be replayed, so this [stops the journal](Self::stop_journal).
    pub fn add_target(&mut self, name: &str, target: impl ForceTarget) {
        let shared = Arc::new(Mutex::new(target));
        self.additions.targets.insert(name.into(), SharedTarget { shared: shared.clone(), typed: shared });
        self.stop_journal();
    }

    /// Takes a target away, and gives whether there was one. Its actuators wait for the name to return.
    pub fn remove_target(&mut self, name: &str) -> bool {
        self.additions.targets.remove(name).is_some()
    }

    /// The target of this name, if it is a `T`, to be read or moved between steps. While it is held, a clone of
    /// the runtime that needs it waits.
    pub fn target<T: ForceTarget>(
        &mut self,
        name: &str,
    ) -> Option<impl std::ops::DerefMut<Target = T> + use<'_, T>> {
        self.additions.targets.get(name)?.typed.downcast_ref::<Mutex<T>>().map(lock)
    }

    /// Adds a spin sink, in place of any of this name. A body of the name comes first.
    pub fn add_spin_sink(&mut self, name: &str, sink: impl SpinSink) {
        self.additions.sinks.insert(name.into(), Arc::new(Mutex::new(sink)));
        self.scene.actuators_mut().sink_changed(name);
    }

    /// Adds a number for `:over {:sensor name}`, which is read once in each step that needs it. It takes the
    /// place of any that the host gave this name before, and a script's sensor of the name comes first.
    pub fn add_sensor(&mut self, name: &str, read: impl Fn() -> f64 + Send + Sync + 'static) {
        self.additions.sensors.insert(name.into(), Arc::new(read));
    }

    /// Names the point `at` of a body or a target, given in its frame, for an actuator's `:point`. It takes
    /// the place of any point of this name. In Jounce's own world a body's point is as one from `add-point`.
    ///
    /// # Errors
    /// If there is no such body or target, or the point is not finite or is too far away.
    pub fn add_point(&mut self, name: &str, node: &str, at: [f64; 3]) -> Result<(), Error> {
        let (at, body) = (DVec3::from(at), self.physics.find(node));
        let is_hosts =
            self.hosted.registry.find(node).is_some() || self.additions.has(Addition::Target, node);
        if body.is_none() && !is_hosts {
            return Err(Error::new(
                format!("there is no body or target named {node:?}"),
                "add it before its points",
            ));
        }
        let refusal = || {
            Error::new(format!("the point {name:?} cannot be at {at}"), "keep it within 100 km of its body")
        };
        if !fits(at) || at.abs().max_element() > crate::physics::MAX_DISTANCE {
            return Err(refusal());
        }
        if let Some(former) = self.physics.find_point(name) {
            self.physics.remove_point(former);
        }
        match body {
            Some(body) => drop(self.physics.add_point(name, body, at).map_err(|_| refusal())?),
            None => self.scene.actuators_mut().add_point(name, node, at),
        }
        self.note(|_| Edit::AddPoint { name: name.into(), node: node.into(), at: at.into() });
        Ok(())
    }
}
