//! Live bytes, while entities come and go.

use std::alloc::System;
use std::sync::PoisonError;

use bevy::prelude::*;
use bevy_jounce::prelude::*;
use bevy_rapier3d::prelude::*;
use cap::Cap;

use crate::support::*;

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

const WAVE: usize = 100;
const ENEMY: &str = r#"
    (param serial 0)
    (set-data :label (str "enemy " serial))
    (spawn (every 1s (emit :alive)))
    (on :alarm (remove (self)))
    (emit :spawned {:body (self)})
    (when (zero? (mod serial 25)) (zone (ball 1) :at (position)))
    (spring-to (+ (position) [0 1 0]))"#;

/// Half are Rapier's bodies and half are bare transforms. The game despawns one wave, and scripts the next.
fn wave(game: &mut Game, script: &Handle<ScriptAsset>, number: usize) {
    let spawn = |index| {
        let serial = number * WAVE + index;
        let script = Script::new(script.clone()).param("serial", serial as f64);
        let pose = Transform::from_xyz(3.0 * index as f32, 0.0, 0.0);
        let mut enemy = game.world_mut().spawn((Name::new(format!("Enemy {serial}")), script, pose));
        if index % 2 == 0 {
            enemy.insert((RigidBody::Dynamic, Collider::ball(0.5)));
        }
        enemy.id()
    };
    let enemies: Vec<Entity> = (0..WAVE).map(spawn).collect();
    game.run(DT);
    assert!(enemies.iter().all(|enemy| game.position(*enemy).y > 0.0));
    if number.is_multiple_of(2) {
        enemies.iter().for_each(|enemy| assert!(game.world_mut().despawn(*enemy)));
    } else {
        game.jounce().emit("alarm", ()).unwrap();
    }
    game.run(2.0 * DT);
    assert!(game.jounce().programs().is_empty() && game.world().get_entity(enemies[0]).is_err());
}

#[test]
fn ten_thousand_entities_come_and_go_in_flat_memory() {
    let _alone = RUNNING.write().unwrap_or_else(PoisonError::into_inner);
    let mut game = Game::unguarded(add_rapier);
    let script = game.asset(ENEMY);
    let mut waves = (0..).map(|number| {
        wave(&mut game, &script, number);
        ALLOCATOR.allocated()
    });
    // Garbage comes and goes with Jounce's collector, so this compares the least that is held in each stretch.
    let mut least_in = |entities: usize| waves.by_ref().take(entities / WAVE).min().unwrap();
    let [_warming, early, _, late] = [2500; 4].map(&mut least_in);
    println!("live bytes: {early} after 5,000 entities, {late} after 10,000");
    assert!(late < early + 5000, "{} bytes leak for each entity", (late - early) / 5000);
}
