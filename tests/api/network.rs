//! Commands, spins and ownership among peers.

use std::sync::Arc;

use jounce::{ForceTarget, Pose};

use super::peers::*;
use super::support::{PUCK, assert_near, assert_no_leak, refusal, shown, steps};

/// Peer 7's first command, 0.5 to `Mill` at 1.15 s, as Python's `struct` and `zlib` make it.
const SAMPLE: &str =
    "4a4e434c 01 00 80975d3000000000 0700000000000000 0000000000000000 000000000000e03f 4d696c6c 5e7b81ac";

#[test]
fn peers_switch_a_spin_in_the_same_step() {
    for seed in 0..4 {
        let mut game = Game::new(&mill(":ramp-up 0.3 :ramp-down 0.2"), seed, 0..17);
        for step in 0..240 {
            if step % 5 == 0 {
                game.give_any_order();
            }
            game.run(1);
            let [here, there] = game.peers.each_ref().map(|peer| peer.actuator_state("Mill").unwrap());
            assert_eq!((here.on, here.command, here.angle), (there.on, there.command, there.angle));
        }
    }
}

#[test]
fn a_command_takes_effect_at_its_time_even_inside_a_step() {
    let mut game = Game::new(&mill(""), 1, 0..5);
    game.link(0).set_delay(0.104).unwrap();
    game.link(0).actuator_on("Jet").unwrap();
    game.run(12);
    assert_eq!(([0, 1].map(|peer| game.link(peer).pending()), speed(&mut game.peers[1])), ([1, 1], 0.0));
    game.run(108);
    assert_eq!(game.link(1).pending(), 0);
    game.peers.iter_mut().for_each(|peer| assert_near(speed(peer), 4.0 * 0.896, 1e-4));
}

#[test]
fn ties_go_by_sender_and_then_by_sequence() {
    let mut game = Game::new(&mill(""), 2, 0..17);
    for (peer, value) in [(1, 0.1), (1, 0.2), (0, 0.3), (0, 0.4)] {
        game.link(peer).command("Jet", value).unwrap();
    }
    game.run(19);
    assert_eq!(game.settings("Jet"), [(false, 0.2); 2]);
}

#[test]
fn a_late_command_leaves_a_spin_where_it_would_have_been() {
    let mut game = Game::new(&mill(":ramp-up 0.5 :ramp-down 0.25"), 3, 100..140);
    game.run(102);
    game.link(0).actuator_off("Mill").unwrap();
    game.run(150);
    // Half a second at a mean of 1 rad/s, half a second at 2, and a quarter at a mean of 1.
    game.peers.iter_mut().for_each(|peer| assert_near(angle(peer), 1.75, 1e-9));
}

#[test]
fn commands_that_are_late_and_out_of_order_leave_all_peers_agreed() {
    let (ramps, profile) = (":ramp-up 0.7 :ramp-down 0.4", ":profile (periodic 0.37)");
    for (seed, options) in ["", ramps, profile, &format!("{ramps} {profile}")].into_iter().enumerate() {
        let mut game = Game::new(&mill(options), seed as u64, 0..150);
        for _ in 0..60 {
            game.give_any_order();
            game.run(11);
        }
        game.run(151);
        let (mut newcomer, air) = lone(&mill(options), game.link(0).time());
        deliver(&air, game.sent().into_iter().rev());
        game.run(2);
        steps(&mut newcomer, 2);

        let expected = angle(&mut game.peers[0]);
        assert_near(angle(&mut game.peers[1]), expected, 1e-9);
        assert_near(angle(&mut newcomer), expected, 1e-9);
        for [here, there] in ["Mill", "Jet"].map(|name| game.settings(name)) {
            assert_eq!(here, there);
        }
    }
}

#[test]
fn a_spin_follows_the_shared_time_and_not_the_scenes() {
    let (mut rt, _) = lone(&mill(":initial-angle 1 :ramp-up 1"), 1000.0);
    rt.link().unwrap().set_all_owned(false);
    steps(&mut rt, 60);
    assert_near(angle(&mut rt), 1.0 + 2.0 * 1000.0, 1e-9);
    rt.link().unwrap().set_time(10.0).unwrap();
    steps(&mut rt, 60);
    assert_near(angle(&mut rt), 1.0 + 2.0 * 10.0, 1e-9);
}

#[test]
fn what_follows_a_shaft_does_not_make_up_for_its_jump() {
    let piston = r#"(actuator "Piston" :node "Puck" :kind :impulse :dir [1 0 0] :magnitude 1
                       :profile (pulse 1) :over {:angle "Sails"})"#;
    let (mut rt, _) = lone(&(mill("") + piston), 0.0);
    steps(&mut rt, 10);
    rt.link().unwrap().set_time(101.0).unwrap();
    steps(&mut rt, 10);
    assert_eq!(rt.actuator_state("Piston").unwrap().fired, 1);
}

#[test]
fn only_the_owner_pushes_a_body() {
    for push in [
        r#"(actuator-on "Jet")"#,
        r#"(actuator "Gun" :node "Puck" :kind :impulse :dir [1 0 0] :magnitude 1) (fire "Gun")"#,
        r#"(actuator "Fan" :node "Puck" :kind :spin :mode :jammable :speed 9 :max-torque 1)"#,
        r#"(during 1s (force "Puck" [1 0 0]))"#,
        r#"(during 1s (spring-to "Puck" [1 0 0]))"#,
        r#"(impulse "Puck" [1 0 0])"#,
        r#"(angular-impulse "Puck" [0 0 1])"#,
    ] {
        let mut game = Game::new(&format!("{PUCK} {JET} (spawn (wait 10ms) {push} (wait 1s))"), 4, 0..9);
        game.link(0).set_all_owned(false);
        game.link(0).set_owned("Puck", true);
        game.link(1).set_owned("Puck", false);
        game.run(12);
        let moves = r#"(> (+ (speed "Puck") (* 1m (angular-speed "Puck"))) 0)"#;
        assert_eq!(game.peers.each_mut().map(|peer| shown(peer, moves)), ["true", "false"], "{push}");
    }
}

#[test]
fn a_repeated_shot_fires_once() {
    let gun = r#"(actuator "Gun" :node "Puck" :kind :impulse :dir [1 0 0] :magnitude 1)"#;
    let mut game = Game::new(&format!("{PUCK} {gun}"), 5, 0..90);
    (0..10).for_each(|_| game.link(0).fire("Gun").unwrap());
    game.run(91);
    game.peers.iter_mut().for_each(|peer| assert_near(speed(peer), 10.0, 1e-5));
}

#[test]
fn players_commands_travel_and_scripts_stay_local() {
    let bindings = r#"(binding "Jet" :action "throttle") (binding "Mill" :interactable "lever")"#;
    let mut game = Game::new(&(mill("") + bindings), 6, 0..9);
    game.peers[0].set_input("throttle", true).unwrap();
    game.peers[0].interact("lever", None).unwrap();
    game.run(18);
    assert_eq!((game.settings("Jet"), game.settings("Mill")), ([(false, 0.0); 2], [(true, 0.0); 2]));
    game.run(1);
    assert_eq!((game.settings("Jet"), game.settings("Mill")), ([(false, 1.0); 2], [(true, 1.0); 2]));

    game.peers[1].interact("lever", None).unwrap();
    game.run(19);
    assert_eq!(game.settings("Mill"), [(true, 0.0); 2]);

    shown(&mut game.peers[0], r#"(set-input "throttle" 0) (actuator-on "Jet") (interact "lever")"#);
    game.run(60);
    assert_eq!(game.settings("Jet"), [(true, 0.0), (false, 1.0)]);
    assert_eq!(game.sent().len(), 3);
    let [here, there] = game.peers.each_mut().map(angle);
    assert_near(here - there, 2.0 * 0.5, 1e-9);
}

#[test]
fn a_clone_neither_sends_nor_receives() {
    let (mut rt, air) = lone(&mill(""), 0.0);
    deliver(&air, [packet(1, 0, 0, 0.0, "Jet")]);
    let mut copy = rt.clone();
    copy.link().unwrap().actuator_off("Mill").unwrap();
    steps(&mut copy, 30);
    assert!(!copy.actuator_state("Mill").unwrap().on && !copy.actuator_state("Jet").unwrap().on);
    steps(&mut rt, 1);
    assert!(rt.actuator_state("Jet").unwrap().on && air.lock().unwrap().sent.is_empty());
}

#[test]
fn a_detached_peer_goes_on_alone() {
    let (mut rt, air) = lone(&mill(""), 50.0);
    let mut link = rt.link().unwrap();
    link.set_all_owned(false);
    link.actuator_off("Mill").unwrap();
    link.detach();
    rt.actuator_on("Jet").unwrap();
    steps(&mut rt, 120);
    assert!(rt.link().is_none() && Arc::strong_count(&air) == 1);
    assert_near(angle(&mut rt), 102.0, 1e-9);
    assert_near(speed(&mut rt), 4.0, 1e-4);
}

#[test]
fn the_sample_packet_is_written_and_read() {
    let hex = SAMPLE.replace(' ', "");
    let byte = |index| u8::from_str_radix(&hex[index..index + 2], 16).unwrap();
    let sample: Vec<u8> = (0..hex.len()).step_by(2).map(byte).collect();
    assert!(include_str!("../../docs/network.md").contains(SAMPLE));

    let (mut sender, air) = lone(&mill(""), 1.0);
    sender.link().unwrap().command("Mill", 0.5).unwrap();
    assert_eq!(air.lock().unwrap().sent[0], sample);

    let (mut receiver, air) = lone(&mill(""), 1.0);
    deliver(&air, [sample]);
    steps(&mut receiver, 120);
    assert_near(angle(&mut receiver), 2.0 * 1.15 + 0.85, 1e-9);
}

#[test]
fn bad_packets_are_dropped_and_reported() {
    let (mut rt, air) = lone(&mill(""), 0.0);
    let good = packet(0, 0, 0, 0.5, "Jet");
    for (bad, cause) in [
        (vec![], "it is not one of Jounce's"),
        (b"JNCL\x02".to_vec(), "it is of another version of the format"),
        (packet(1, 0, 0, 0.0, &"x".repeat(1 << 20)), "it is longer than any command"),
        (packet(4, 0, 0, 0.0, "Jet"), "it is damaged"),
        (packet(0, 0, 0, f64::NAN, "Jet"), "it is damaged"),
        (packet(1, u64::MAX, 0, 0.0, "Jet"), "its time is more than 60 s ahead"),
    ] {
        deliver(&air, [bad]);
        assert_eq!(warnings(&mut rt), [format!("the link dropped a packet: {cause}")]);
    }
    for index in 0..good.len() {
        let mut flipped = good.clone();
        flipped[index] ^= 0x10;
        for bad in [flipped, good[..index].to_vec()] {
            deliver(&air, [bad]);
            assert_eq!(warnings(&mut rt).len(), 1);
        }
    }
    assert_eq!(rt.actuator_state("Jet").unwrap().command, 1.0);

    deliver(&air, [good, packet(2, 0, 0, 0.0, "Jet"), packet(1, 0, 1, 0.0, "Jot")]);
    let clash = "the link dropped a packet: another command has the same time, sender and sequence";
    let unknown = "a command from the link has no effect: there is no actuator named \"Jot\"";
    assert_eq!(warnings(&mut rt), [clash, unknown]);
}

#[test]
fn duplicates_and_bad_packets_keep_no_memory() {
    let (mut rt, air) = lone(&mill(""), 0.0);
    assert_no_leak(|index| {
        let far = packet(1, u64::MAX, index as u64, 0.0, "Jet");
        deliver(&air, [packet(2, 0, 0, 0.0, "Mill"), far, index.to_le_bytes().into()]);
        assert_eq!(warnings(&mut rt).len(), 2);
    });
}

struct Anchor;

impl ForceTarget for Anchor {
    fn pose(&self) -> Pose {
        Pose { position: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0] }
    }
    fn velocity(&self) -> [f64; 3] {
        [0.0; 3]
    }
    fn angular_velocity(&self) -> [f64; 3] {
        [0.0; 3]
    }
    fn apply_force(&mut self, _: [f64; 3], _: [f64; 3]) {}
    fn apply_torque(&mut self, _: [f64; 3]) {}
    fn apply_impulse(&mut self, _: [f64; 3], _: [f64; 3]) {}
}

#[test]
fn apart_from_the_journal_a_flood_of_commands_takes_bounded_memory() {
    const STEP: u64 = 705_600_000 / 120;
    let (mut rt, air) = lone(&mill(""), 0.0);
    // With a host's target no journal is kept. One would hold every command that was accepted.
    rt.add_target("Anchor", Anchor);
    let mut steps_taken = 0;
    assert_no_leak(|_| {
        let command = |index| packet(0, steps_taken * STEP + index, 0, (index % 2) as f64, "Mill");
        deliver(&air, (0..3).map(command));
        assert!(warnings(&mut rt).is_empty());
        steps_taken += 1;
    });
    deliver(&air, [packet(0, 0, 0, 0.0, "Mill")]);
    assert!(warnings(&mut rt)[0].contains("older than the 4096 commands"));

    deliver(&air, (0..5000).map(|index| packet(1, (steps_taken + 999) * STEP, index, 0.0, "Jet")));
    let told: Vec<String> = (0..5).flat_map(|_| warnings(&mut rt)).collect();
    assert_eq!(told, ["the link dropped a packet: 4096 commands are pending already (and 903 more)"]);
    assert_eq!(rt.link().unwrap().pending(), 4096);
}

#[test]
fn what_is_refused_is_not_sent() {
    let (mut rt, air) = lone(&mill("").replace(":switchable", ":unstoppable"), 0.0);
    let mut link = rt.link().unwrap();
    assert_eq!(refusal(link.actuator_off("Mill"))[0], "the spin \"Mill\" cannot be switched");
    assert_eq!(refusal(link.fire("Jot"))[2], "did you mean \"Jet\"?");
    assert_eq!(refusal(link.command("Jet", f64::NAN))[0], "\"Jet\" cannot be given the command NaN");
    assert_eq!(refusal(link.set_delay(-1.0))[0], "the delay cannot be -1 s");
    assert_eq!(refusal(link.set_time(f64::NAN))[0], "the shared time cannot be NaN s");
    assert!(link.pending() == 0 && air.lock().unwrap().sent.is_empty());
}
