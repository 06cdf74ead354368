//! A link in a scene that is imagined, reloaded, restored or in a host's world.

use jounce::{MotionRuntime, RunOptions};

use super::host_rapier::Host;
use super::peers::*;
use super::support::*;

#[test]
fn imagine_foresees_pending_commands_and_neither_sends_nor_uses_them_up() {
    let mut game = Game::new(&(mill("") + r#"(binding "Mill" :interactable "lever")"#), 1, 0..5);
    game.link(0).actuator_on("Jet").unwrap();
    game.peers[0].interact("lever", None).unwrap();
    let foreseen = shown(&mut game.peers[0], r#"(imagine (wait 1s) (speed "Puck"))"#);
    assert_eq!((game.sent().len(), game.link(0).pending()), (1, 1));
    game.run(120);
    assert_near(foreseen.parse().unwrap(), 4.0 * 0.85, 1e-4);
    assert_eq!((speed(&mut game.peers[1]).to_string(), game.sent().len()), (foreseen, 2));
}

#[test]
fn a_reload_that_fails_keeps_the_transport() {
    let mut game = Game::new(&mill(""), 2, 0..5);
    game.peers[0].set_source("scene", &(mill("") + r#"(throw "no")"#)).unwrap_err();
    game.link(0).command("Jet", 0.5).unwrap();
    game.link(1).actuator_on("Jet").unwrap();
    game.run(19);
    assert_eq!(game.settings("Jet"), [(true, 0.5); 2]);
}

#[test]
fn a_restored_peer_catches_up_from_the_time_and_the_packets_that_it_has_lost() {
    let (mut rt, air) = lone(&mill(""), 0.0);
    let snapshot = rt.snapshot();
    let off = packet(2, 705_600_000 / 4, 0, 0.0, "Mill");
    deliver(&air, [off.clone()]);
    steps(&mut rt, 120);
    rt.restore(&snapshot);
    rt.link().unwrap().set_time(1.0).unwrap();
    deliver(&air, [off]);
    rt.link().unwrap().actuator_on("Mill").unwrap();
    steps(&mut rt, 120);
    assert_near(angle(&mut rt), 2.0 * (0.25 + 0.85), 1e-9);
    assert_eq!(air.lock().unwrap().sent.len(), 1);
}

#[test]
fn a_peer_that_takes_anothers_scene_keeps_its_own_id() {
    let ways: [fn(&MotionRuntime, &mut MotionRuntime); 2] =
        [|from, to| to.restore(&from.snapshot()), |from, to| _ = to.restore_saved(&from.save()).unwrap()];
    for copy in ways {
        let mut game = Game::new(&mill(""), 3, 0..5);
        game.run(10);
        let [first, second] = &mut game.peers;
        copy(first, second);
        game.link(0).command("Jet", 0.25).unwrap();
        game.link(1).command("Jet", 0.5).unwrap();
        game.run(19);
        assert_eq!(game.settings("Jet"), [(false, 0.5); 2]);
    }
}

#[test]
fn seek_sends_nothing_twice_and_receives_beyond_the_latest_step() {
    let (mut rt, air) = lone(&mill(""), 0.0);
    steps(&mut rt, 12);
    rt.link().unwrap().actuator_off("Mill").unwrap();
    steps(&mut rt, 48);
    rt.seek(0.0).unwrap();
    steps(&mut rt, 30);
    deliver(&air, [packet(1, 705_600_000 / 2, 0, 0.0, "Jet")]);
    rt.seek(1.0).unwrap();
    assert_near(angle(&mut rt), 2.0 * 0.25, 1e-9);
    assert_near(speed(&mut rt), 4.0 * 0.5, 1e-4);
    assert_eq!(air.lock().unwrap().sent.len(), 1);
}

#[test]
fn in_hosts_worlds_the_owner_pushes_and_every_peer_turns_a_spin() {
    let (air, spin) =
        (Air::instant(), r#"(actuator "Mill" :node "Sails" :kind :spin :mode :switchable :speed 2)"#);
    let mut peers = [0, 1].map(|id| {
        let mut host = Host::new(0.0);
        host.ball("Puck", [0.0; 3]);
        host.ball("Sails", [0.0, 9.0, 0.0]);
        host.rt.set_source("rig", &format!("{JET} {spin}")).unwrap();
        host.rt.run("(during 1s (force [1 0 0]))", RunOptions::new().target("Puck")).unwrap();
        host.rt.attach_link(End(id, air.clone()), 0.0).unwrap().set_all_owned(id == 0);
        host.steps(60);
        host
    });
    let mut link = peers[1].rt.link().unwrap();
    link.actuator_on("Jet").and(link.actuator_off("Mill")).unwrap();
    for (host, speed) in peers.iter_mut().zip([1.0 + 4.0 * 0.35, 0.0]) {
        host.steps(60);
        assert_near(host.number(r#"(speed "Puck")"#), speed, 1e-4);
        assert_near(host.number(r#"(angle "Sails")"#), 2.0 * 0.65, 1e-3);
    }
}
