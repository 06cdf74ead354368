use std::io;
use std::sync::mpsc::{Receiver, Sender, channel};

use crate::runtime::replay::take::Take;
use crate::runtime::{MotionRuntime, Transport};

const SCENE: &str = r#"
(body "Puck" (ball 0.1))
(actuator "Jet" :node "Puck" :kind :force :dir [1 0 0] :magnitude 4N)
(binding "Jet" :action "throttle")
(body "Sails" (ball 1m) :at [0 9 0])
(hinge "Sails")
(actuator "Mill" :node "Sails" :kind :spin :mode :switchable :speed 2 :ramp-down 0.3)"#;

struct Pipe(u64, Sender<Vec<u8>>, Receiver<Vec<u8>>);

impl Transport for Pipe {
    fn id(&self) -> u64 {
        self.0
    }

    fn send(&mut self, packet: &[u8]) -> io::Result<()> {
        self.1.send(packet.to_vec()).map_err(io::Error::other)
    }

    fn receive(&mut self) -> io::Result<Option<Vec<u8>>> {
        Ok(self.2.try_recv().ok())
    }
}

#[test]
fn a_linked_run_replays_from_its_journal_without_the_network() {
    let ((to_here, at_here), (to_there, at_there)) = (channel(), channel());
    let [mut here, mut there] = [(Pipe(u64::MAX, to_there, at_here), 7.0), (Pipe(2, to_here, at_there), 6.7)]
        .map(|(pipe, time)| {
            let mut peer = MotionRuntime::new();
            peer.set_source("scene", SCENE).unwrap();
            peer.attach_link(pipe, time).unwrap();
            peer
        });
    for step in 0..90 {
        match step {
            5 => here.set_input("throttle", true).unwrap(),
            10 => there.link().unwrap().command("Mill", 0.3).unwrap(),
            20 => here.link().unwrap().set_delay(0.01).unwrap(),
            30 => here.link().unwrap().actuator_off("Mill").unwrap(),
            40 => here.link().unwrap().set_owned("Puck", false),
            50 => here.link().unwrap().set_time(7.5).unwrap(),
            80 => here.link().unwrap().detach(),
            _ => {}
        }
        here.step();
        there.step();
    }
    assert_eq!(here.actuator_state("Mill").unwrap().command, 0.3);

    let take = here.take().unwrap().to_json();
    let dense: String = take.split_whitespace().collect();
    for promised in [r#""time":7.0"#, r#"{"delay":0.01}"#, r#"["Mill",{"switch":false}]"#] {
        assert!(dense.contains(promised), "{take}");
    }
    let journal = Take::from_json("take", &take).unwrap().journal;
    let mut again = MotionRuntime::new();
    (0..90).for_each(|_| assert!(again.replay_step(&journal).errors().is_empty()));
    assert_eq!(again.state_hash(), here.state_hash());
}
