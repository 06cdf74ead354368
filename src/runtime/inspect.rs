//! Reading a whole scene between steps: its hash, and whether it has come to rest.

use std::hash::Hasher;

use super::prelude::*;
use crate::scene::Effect;
use crate::schedule::Scope;

/// FNV-1a, which gives the same on every platform and in every release.
struct StableHasher(u64);

impl Hasher for StableHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0 =
            bytes.iter().fold(self.0, |hash, byte| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3));
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

impl MotionRuntime {
    /// A hash of the clock, the motion of bodies and vertices, the global variables, bodies' data and the random
    /// streams. Two runs that agree on it have almost surely agreed bit for bit. Another release may give another
    /// hash.
    pub fn state_hash(&self) -> u64 {
        let (mut hasher, schedule) = (StableHasher(0xcbf2_9ce4_8422_2325), self.scene.schedule());
        hasher.write(&schedule.clock.start.to_le_bytes());
        hasher.write(&self.scene.seed().to_le_bytes());
        self.physics.hash_state(&mut hasher);
        self.physics.hash_softs(&mut hasher);
        self.physics.hash_characters(&mut hasher);
        self.physics.hash_media(&mut hasher);
        self.physics.hash_zones(&mut hasher);
        self.scene.actuators().hash_state(&mut hasher, &schedule.clock);
        self.scene.movers().hash_state(&mut hasher);
        self.scene.flow_states().hash_state(&mut hasher, schedule.clock.start);
        self.physics.flows.hash_state(&mut hasher);
        self.scene.emitters().hash_state(&mut hasher);
        self.scene.inputs().hash_state(&mut hasher);
        self.scene.bindings().hash_state(&mut hasher);
        for (id, global) in
            self.loaded.user_globals().filter(|(_, global)| global.kind == GlobalKind::Variable)
        {
            hasher.write(global.name.as_bytes());
            self.heap.meter.refill();
            // A value that is too deep or too large counts for as much of it as was read.
            let value = self.scene.variables().global(id);
            let _ = self.heap.hash_value(value.unwrap_or_default(), &mut hasher);
        }
        for (name, data) in self.heap.attachments() {
            hasher.write(name.as_bytes());
            self.heap.meter.refill();
            let _ = self.heap.hash_value(data, &mut hasher);
        }
        // Programs that have drawn nothing are left out, so that recording a run does not change its hash.
        for program in schedule.programs_in_order() {
            let stream = schedule.programs[program.id].stream;
            if stream.draws > 0 {
                hasher.write(&stream.identity.to_le_bytes());
                hasher.write(&stream.draws.to_le_bytes());
            }
        }
        hasher.finish()
    }

    /// Whether every program has ended and nothing moves. Programs that only record or check do not
    /// count, nor do springs and followers that have settled.
    pub fn is_idle(&self) -> bool {
        let schedule = self.scene.schedule();
        let (actions, movers) = (self.scene.actions(), self.scene.movers());
        let only_moves = |scope: &Scope| {
            actions
                .of(scope)
                .all(|action| matches!(action.effect, Effect::MoveVariable(_) | Effect::MoveBody(_)))
        };
        let is_held_still = || movers.hold_a_body() && self.physics.is_calm();
        let mut roots = schedule.programs.values().map(|program| program.root);
        roots.all(|root| root.is_some_and(|root| schedule.is_passive(root, &only_moves)))
            && self.scene.inputs().is_quiet(&schedule.clock)
            && (schedule.events.queue.is_empty() || !self.scene.bindings().are_listening())
            && movers.are_settled()
            && actions.clock_read_in.is_none_or(|step| movers.is_empty() || step + 1 < schedule.clock.step)
            && !self.physics.flows.is_field_felt()
            && !self.scene.emitters().has_particles(&self.physics)
            && self.scene.actuators().is_idle(&schedule.clock)
            && (self.physics.is_still() || is_held_still())
    }
}

/// For `output/`, which films more of a scene, and more often, than the public API would allow cheaply.
#[cfg(feature = "export")]
impl MotionRuntime {
    pub(crate) fn own_world(&self) -> &crate::physics::RapierWorld {
        &self.physics
    }

    /// The loads of actions and actuators in the last step.
    pub(crate) fn each_applied_load(&self, take: impl FnMut(crate::scene::Influence)) {
        self.scene.ledgers().each_applied(self.scene.actions(), &self.physics, take);
    }

    /// The latest text of each loaded file, with those that others use last.
    pub(crate) fn scripts(&self) -> Vec<std::sync::Arc<crate::lang::source::Source>> {
        let mut scripts: Vec<_> = self.sources.loaded.values().map(|file| file.source.clone()).collect();
        scripts.sort_by_key(|script| self.loaded.is_used(&script.name));
        scripts
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::MotionRuntime;

    #[test]
    fn every_applied_load_comes_with_its_point() {
        let scene = r#"(scene :gravity [0 0 0])
        (body "A" (ball 1) :at [5 0 0] :mass 1e6)
        (body "B" (ball 1) :mass 1e6)
        (force "A" [0 2 0] :at [1 1 0])
        (torque "B" [0 0 3])
        (actuator "Jet" :node "B" :kind :force :dir [1 0 0] :at [0 0 -1] :magnitude 4N)"#;
        let mut runtime = MotionRuntime::new();
        runtime.set_source("scene", scene).unwrap();
        assert!(runtime.step().errors().is_empty());
        let mut loads = Vec::new();
        runtime.scene.ledgers().each_applied(runtime.scene.actions(), &runtime.physics, |load| {
            loads.push((load.force, load.point.map(|point| (point * 1e3).round() / 1e3)));
        });
        let (pushed, jet) = (Some(DVec3::new(6.0, 1.0, 0.0)), Some(DVec3::NEG_Z));
        assert_eq!(loads, [(DVec3::Y * 2.0, pushed), (DVec3::ZERO, None), (DVec3::X * 4.0, jet)]);
    }
}
