//! A host that has transforms and no physics.

use std::any::Any;
use std::collections::BTreeMap;

use jounce::{Appearance, BodyKind, Geometry, HostWorld, MotionRuntime, NewBody, Setting, Unsupported};

use super::support::{Hosted, SteppedWorld};

#[derive(Clone)]
pub struct Transform {
    pub position: [f64; 3],
    pub rotation: [f64; 4],
    pub look: Appearance,
    pub shapes: Vec<Geometry>,
}

/// It knows no velocities, and panics if it is asked of a body that has gone.
#[derive(Clone, Default)]
pub struct Transforms {
    pub all: BTreeMap<u64, Transform>,
    walks: Vec<(u64, [f64; 3])>,
    made: u64,
}

impl Transforms {
    fn add(&mut self, position: [f64; 3], rotation: [f64; 4], shapes: Vec<Geometry>) -> u64 {
        let look = Appearance::new(None, 1.0, [1.0; 3]);
        self.all.insert(self.made, Transform { position, rotation, look, shapes });
        self.made += 1;
        self.made - 1
    }

    pub fn at(&mut self, key: u64) -> &mut Transform {
        self.all.get_mut(&key).unwrap()
    }
}

impl HostWorld for Transforms {
    fn contains(&self, key: u64) -> bool {
        self.all.contains_key(&key)
    }

    fn position(&self, key: u64) -> [f64; 3] {
        self.all[&key].position
    }

    fn rotation(&self, key: u64) -> [f64; 4] {
        self.all[&key].rotation
    }

    fn velocity(&self, _: u64) -> [f64; 3] {
        [0.0; 3]
    }

    fn angular_velocity(&self, _: u64) -> [f64; 3] {
        [0.0; 3]
    }

    fn add_load(&mut self, _: u64, _: [f64; 3], _: [f64; 3]) {}

    fn kind(&self, _: u64) -> Result<BodyKind, Unsupported> {
        Ok(BodyKind::Kinematic)
    }

    fn move_kinematic(&mut self, key: u64, position: [f64; 3], _: [f64; 3]) -> Result<(), Unsupported> {
        self.set(key, &Setting::Position(position))
    }

    fn turn_kinematic(&mut self, key: u64, rotation: [f64; 4], _: [f64; 3]) -> Result<(), Unsupported> {
        self.set(key, &Setting::Rotation(rotation))
    }

    fn appearance(&self, key: u64) -> Result<Appearance, Unsupported> {
        Ok(self.all[&key].look)
    }

    fn set(&mut self, key: u64, setting: &Setting) -> Result<(), Unsupported> {
        let body = self.at(key);
        match setting {
            Setting::Position(at) => body.position = *at,
            Setting::Rotation(rotation) => body.rotation = *rotation,
            Setting::Scale(scale) => body.look.scale = *scale,
            Setting::Color(color) => body.look.color = *color,
            Setting::Shapes(shapes) => {
                body.shapes = shapes.iter().map(|shape| shape.geometry.clone()).collect()
            }
            _ => return Err(Unsupported),
        }
        Ok(())
    }

    fn create(&mut self, body: &NewBody) -> Result<u64, Unsupported> {
        let shapes = body.shapes.iter().map(|shape| shape.geometry.clone()).collect();
        (body.kind == BodyKind::Kinematic)
            .then(|| self.add(body.pose.position, body.pose.rotation, shapes))
            .ok_or(Unsupported)
    }

    fn remove(&mut self, key: u64) -> Result<(), Unsupported> {
        self.all.remove(&key).unwrap();
        Ok(())
    }

    fn walk(&mut self, key: u64, velocity: [f64; 3]) -> Result<(), Unsupported> {
        self.walks.push((key, velocity));
        Ok(())
    }

    fn state(&mut self) -> Option<&mut dyn Any> {
        Some(self)
    }
}

impl SteppedWorld for Transforms {
    fn step(&mut self, dt: f64) {
        for (key, velocity) in std::mem::take(&mut self.walks) {
            (0..3).for_each(|axis| self.at(key).position[axis] += velocity[axis] * dt);
        }
    }
}

/// It starts with the host's own "Door" at the origin, whose key is 0.
pub type Stage = Hosted<Transforms>;

impl Stage {
    pub fn new() -> Self {
        let (mut rt, mut world) = (MotionRuntime::for_host_world(), Transforms::default());
        rt.add_body("Door", world.add([0.0; 3], [0.0, 0.0, 0.0, 1.0], Vec::new())).unwrap();
        Self { rt, world }
    }

    pub fn keys(&self) -> Vec<u64> {
        self.world.all.keys().copied().collect()
    }
}
