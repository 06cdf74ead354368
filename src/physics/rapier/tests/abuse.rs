//! Random scenes with extreme numbers: the world may refuse or freeze things, but never panics.

use super::*;

struct Dice(u64);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % count
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn size(&mut self) -> f64 {
        match self.below(12) {
            0 => self.pick(&[0.0, 1e-9, 1e-5, 1e3, 1e5, 1e12, MAX_LOAD]),
            _ => self.pick(&[0.05, 0.3, 1.0, 2.0]),
        }
    }

    fn vector(&mut self) -> DVec3 {
        DVec3::from_array([(); 3].map(|()| self.size() * self.pick(&[-1.0, 0.0, 1.0])))
    }

    fn geometry(&mut self) -> Geometry {
        let (radius, height) = (self.size(), self.size());
        match self.below(9) {
            0 => Geometry::Ball { radius },
            1 => Geometry::Capsule { radius, height },
            2 => Geometry::Cylinder { radius, height },
            3 => Geometry::Cone { radius, height },
            4 => Geometry::Hull((0..6).map(|_| self.vector()).collect()),
            5 => Geometry::Heightfield {
                rows: [vec![0.0, radius], vec![height, 0.0]].into(),
                width: 4.0,
                depth: self.size(),
            },
            6 => {
                let mesh = Mesh::read("tent.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 3 4\n")
                    .unwrap();
                Geometry::Mesh { mesh: mesh.into(), scale: dvec3(radius, height, 1.0) }
            }
            _ => Geometry::Box { size: dvec3(radius, height, self.size()) },
        }
    }

    fn settings(&mut self) -> BodySettings {
        BodySettings {
            kind: self.pick(&[BodyKind::Dynamic, BodyKind::Dynamic, BodyKind::Kinematic, BodyKind::Fixed]),
            locks: [(); 6].map(|()| self.below(9) == 0),
            damping: self.size(),
            friction: self.size(),
            ..weighing(self.size())
        }
    }

    fn placement(&mut self) -> Placement {
        let (at, velocity, angular_velocity) =
            (Some(self.vector()), Some(self.vector()), Some(self.vector()));
        Placement { at, rotation: None, velocity, angular_velocity }
    }

    fn joint(&mut self) -> JointKind {
        let spring = JointSpring { stiffness: self.size(), damping: self.size(), rest: self.size() };
        let limits = (self.below(2) == 0).then(|| [-self.size(), self.size()]);
        let dof = {
            let axis = self.vector();
            JointDof { start: self.size(), limits, friction: self.size(), spring, ..JointDof::new(axis) }
        };
        let (anchor, length) = (self.vector(), self.size());
        let lines = [JointKind::Tether { anchor, length }, JointKind::Spring { anchor, spring }];
        self.pick(&[
            JointKind::Hinge(dof),
            JointKind::Slider(dof),
            JointKind::Weld,
            JointKind::Ball,
            lines[0],
            lines[1],
        ])
    }

    fn meddle(&mut self, world: &mut RapierWorld) {
        let bodies = world.bodies();
        if bodies.len() < 5 {
            let shapes = (0..2)
                .filter_map(|_| Shape::new(self.geometry(), self.vector(), DQuat::IDENTITY).ok())
                .collect();
            world.add_body(None, shapes, self.settings(), self.placement()).ok();
            return;
        }
        let (body, other) = (self.pick(&bodies), self.pick(&bodies));
        match self.below(10) {
            0 => world.remove(body).unwrap(),
            1 => drop(world.set_body(body, self.settings(), self.placement())),
            2 | 3 => {
                let (other, strength) = (self.pick(&[None, Some(other)]), self.pick(&[None, Some(50.0)]));
                let settings = JointSettings { strength, ..joint(self.joint(), body, other, self.vector()) };
                world.add_joint(None, settings).ok();
            }
            4 => world.impulse(body, self.vector(), self.vector()).unwrap(),
            5 => world.apply(body, &motor(self.size(), self.pick(&[1.0, f64::INFINITY])), 1.0),
            6 => world.apply(body, &servo(self.size(), self.size()), 0.5),
            7 => world.own_joint(body).into_iter().for_each(|joint| world.remove_joint(joint)),
            8 => drop(world.touching(body, None)),
            _ => world.apply(body, &Wrench::new(self.vector(), self.vector()).into(), 1.0),
        }
    }
}

#[test]
fn every_reading_stays_finite() {
    for seed in 0..40 {
        let (mut lab, mut dice) = (Lab::new(), Dice(seed));
        lab.ground();
        for _ in 0..40 {
            lab.run_with(lab.dt, |world| (0..2).for_each(|_| dice.meddle(world)));
            for body in lab.world.bodies() {
                let Shaft { angle, speed } = lab.shaft(body);
                let numbers = dvec3(angle, speed, lab.world.work(body).unwrap());
                assert!(
                    (lab.world.position(body) + lab.world.velocity(body) + numbers).is_finite(),
                    "seed {seed}"
                );
            }
        }
    }
}
