//! The world against closed forms.

mod abuse;
mod bodies;
mod conservation;
mod contacts;
mod drives;
mod fragments;
mod joints;
mod mechanisms;
mod queries;
mod shapes;
mod sleep;

use std::hash::Hasher;

use glam::{DQuat, DVec3, dvec3};

use crate::physics::*;

const G: f64 = 9.81;

/// A world, with all that has happened in it.
#[derive(Clone)]
struct Lab {
    world: RapierWorld,
    dt: f64,
    seen: StepReport,
}

impl Lab {
    fn new() -> Self {
        Self { world: RapierWorld::default(), dt: 1.0 / 120.0, seen: StepReport::default() }
    }

    fn weightless() -> Self {
        let mut lab = Self::new();
        lab.world.set_gravity(DVec3::ZERO).unwrap();
        lab
    }

    fn with_ground() -> Self {
        let mut lab = Self::new();
        lab.ground();
        lab
    }

    fn add(&mut self, geometry: Geometry, at: DVec3, settings: BodySettings) -> BodyId {
        let placement = Placement { at: Some(at), ..Default::default() };
        self.world.add_body(None, vec![shape(geometry)], settings, placement).unwrap()
    }

    fn ball(&mut self, radius: f64, at: DVec3, mass: f64) -> BodyId {
        self.add(Geometry::Ball { radius }, at, weighing(mass))
    }

    fn block(&mut self, size: DVec3, at: DVec3, mass: f64) -> BodyId {
        self.add(Geometry::Box { size }, at, weighing(mass))
    }

    fn ground(&mut self) -> BodyId {
        self.add(Geometry::Plane, DVec3::ZERO, BodySettings { friction: 1.0, ..of_kind(BodyKind::Fixed) })
    }

    /// A wheel of 1 kg·m² on a hinge about z.
    fn wheel(&mut self, dof: JointDof) -> (BodyId, JointId) {
        let wheel = self.ball(0.5, DVec3::ZERO, 10.0);
        (wheel, self.join(JointKind::Hinge(dof), wheel, None, DVec3::ZERO))
    }

    fn join(&mut self, kind: JointKind, body: BodyId, other: Option<BodyId>, at: DVec3) -> JointId {
        self.world.add_joint(None, joint(kind, body, other, at)).unwrap()
    }

    fn change(&mut self, body: BodyId, change: impl FnOnce(&mut BodySettings, &mut Placement)) {
        let (mut settings, mut placement) = (self.world.settings(body).clone(), Placement::default());
        change(&mut settings, &mut placement);
        self.world.set_body(body, settings, placement).unwrap();
    }

    fn throw(&mut self, body: BodyId, velocity: DVec3) {
        self.change(body, |_, placement| placement.velocity = Some(velocity));
    }

    fn spin(&mut self, body: BodyId, spin: DVec3) {
        self.change(body, |_, placement| placement.angular_velocity = Some(spin));
    }

    /// Runs for some seconds, calling `each` before every step.
    fn run_with(&mut self, seconds: f64, mut each: impl FnMut(&mut RapierWorld)) {
        let mut report = StepReport::default();
        for _ in 0..(seconds / self.dt).round() as u32 {
            each(&mut self.world);
            self.world.step(self.dt, &mut report);
            self.seen.contacts.append(&mut report.contacts);
            self.seen.separations.append(&mut report.separations);
            self.seen.breaks.append(&mut report.breaks);
            self.seen.overloaded.append(&mut report.overloaded);
            self.seen.quarantined.append(&mut report.quarantined);
            assert!(self.seen.conflict.is_none() || report.conflict.is_none(), "conflict is reported once");
            self.seen.conflict = self.seen.conflict.or(report.conflict);
        }
    }

    fn run(&mut self, seconds: f64) {
        self.run_with(seconds, |_| {});
    }

    fn load(&mut self, seconds: f64, body: BodyId, load: Load) {
        self.run_with(seconds, |world| world.apply(body, &load, 1.0));
    }

    fn shaft(&self, body: BodyId) -> Shaft {
        own_shaft(&self.world, body)
    }

    fn hash(&self) -> u64 {
        let mut hasher = rustc_hash::FxHasher::default();
        self.world.hash_state(&mut hasher);
        hasher.finish()
    }
}

fn own_shaft(world: &RapierWorld, body: BodyId) -> Shaft {
    world.shaft(ShaftRef { body, axis: Axis::Own }).unwrap()
}

fn shape(geometry: Geometry) -> Shape {
    Shape::new(geometry, DVec3::ZERO, DQuat::IDENTITY).unwrap()
}

fn weighing(mass: f64) -> BodySettings {
    BodySettings { mass: MassSpec::Mass(mass), ..Default::default() }
}

fn of_kind(kind: BodyKind) -> BodySettings {
    BodySettings { kind, ..Default::default() }
}

fn joint(kind: JointKind, body: BodyId, other: Option<BodyId>, at: DVec3) -> JointSettings {
    JointSettings { kind, body, other, at, strength: None, collide: false }
}

fn about_z() -> JointDof {
    JointDof::new(DVec3::Z)
}

fn motor(speed: f64, max_effort: f64) -> Load {
    Load::Motor { axis: Axis::Own, speed, gain: f64::INFINITY, max_effort }
}

fn servo(goal: f64, max_effort: f64) -> Load {
    Load::Servo { axis: Axis::Own, goal, max_speed: f64::INFINITY, max_effort, approach: None }
}

#[track_caller]
fn near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

#[track_caller]
fn close(actual: DVec3, expected: DVec3, tolerance: f64) {
    assert!(actual.distance(expected) <= tolerance, "{actual} is not within {tolerance} of {expected}");
}
