//! Peers over a simulated link, which delays, reorders and repeats packets.

use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use jounce::{Link, MotionRuntime, Transport};

use super::support::{PUCK, assert_near, loaded, shown};

pub const JET: &str = r#"(actuator "Jet" :node "Puck" :kind :force :dir [1 0 0] :magnitude 4N :on false)"#;

pub fn mill(options: &str) -> String {
    let spin = r#"actuator "Mill" :node "Sails" :kind :spin :mode :switchable :speed 2"#;
    format!(r#"{PUCK} {JET} (body "Sails" (ball 1m) :at [0 9 0]) (hinge "Sails") ({spin} {options})"#)
}

#[derive(Default)]
pub struct Air {
    step: u64,
    random: u64,
    /// The steps that a packet may take.
    journey: Range<u64>,
    /// Each with its sender, and the step at which it arrives.
    flying: Vec<(u64, u64, Vec<u8>)>,
    pub sent: Vec<Vec<u8>>,
}

impl Air {
    /// One in which packets take no time.
    pub fn instant() -> Arc<Mutex<Self>> {
        Arc::new(Mutex::new(Self { journey: 0..1, ..Self::default() }))
    }

    fn pick(&mut self, range: Range<u64>) -> u64 {
        self.random = self.random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        range.start + (self.random >> 33) % (range.end - range.start)
    }
}

pub struct End(pub u64, pub Arc<Mutex<Air>>);

impl Transport for End {
    fn id(&self) -> u64 {
        self.0
    }

    fn send(&mut self, packet: &[u8]) -> io::Result<()> {
        let mut air = self.1.lock().unwrap();
        air.sent.push(packet.to_vec());
        for _ in 0..air.pick(1..4) {
            let journey = air.journey.clone();
            let arrival = air.step + air.pick(journey);
            air.flying.push((self.0, arrival, packet.to_vec()));
        }
        Ok(())
    }

    fn receive(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut air = self.1.lock().unwrap();
        let index = air.flying.iter().position(|(from, arrival, _)| *from != self.0 && *arrival <= air.step);
        Ok(index.map(|index| air.flying.remove(index).2))
    }
}

pub struct Game {
    air: Arc<Mutex<Air>>,
    pub peers: [MotionRuntime; 2],
}

impl Game {
    pub fn new(script: &str, seed: u64, journey: Range<u64>) -> Self {
        let air = Arc::new(Mutex::new(Air { random: seed, journey, ..Air::default() }));
        let peers = [0, 1].map(|id| joined(script, End(id, air.clone()), 0.0));
        Self { air, peers }
    }

    pub fn link(&mut self, peer: usize) -> Link<'_> {
        self.peers[peer].link().unwrap()
    }

    pub fn run(&mut self, count: usize) {
        for _ in 0..count {
            for peer in &mut self.peers {
                let report = peer.step();
                assert!(report.errors().is_empty() && report.warnings().is_empty(), "{report:?}");
            }
            self.air.lock().unwrap().step += 1;
        }
    }

    pub fn give_any_order(&mut self) {
        let [peer, order, value] = [2, 4, 9].map(|end| self.air.lock().unwrap().pick(0..end));
        let mut link = self.link(peer as usize);
        match order {
            0 => link.actuator_on("Mill").and(link.actuator_on("Jet")),
            1 => link.actuator_off("Mill").and(link.actuator_off("Jet")),
            2 => link.fire("Mill").and(link.fire("Jet")),
            _ => link.command("Mill", value as f64 / 4.0 - 1.0).and(link.command("Jet", value as f64)),
        }
        .unwrap();
    }

    pub fn settings(&self, name: &str) -> [(bool, f64); 2] {
        self.peers.each_ref().map(|peer| peer.actuator_state(name).map(|it| (it.on, it.command)).unwrap())
    }

    pub fn sent(&self) -> Vec<Vec<u8>> {
        self.air.lock().unwrap().sent.clone()
    }
}

pub fn joined(script: &str, end: End, time: f64) -> MotionRuntime {
    let mut rt = loaded(script);
    rt.attach_link(end, time).unwrap();
    rt
}

/// A peer to which nothing comes but what is given to [`deliver`].
pub fn lone(script: &str, time: f64) -> (MotionRuntime, Arc<Mutex<Air>>) {
    let air = Air::instant();
    (joined(script, End(7, air.clone()), time), air)
}

pub fn deliver(air: &Mutex<Air>, packets: impl IntoIterator<Item = Vec<u8>>) {
    air.lock().unwrap().flying.extend(packets.into_iter().map(|packet| (u64::MAX, 0, packet)));
}

pub fn packet(order: u8, time: u64, sequence: u64, value: f64, name: &str) -> Vec<u8> {
    let numbers = [time, 3, sequence, value.to_bits()].map(u64::to_le_bytes).concat();
    let checked = [b"JNCL", &[1, order][..], &numbers, name.as_bytes()].concat();
    [&checked[..], &crc32fast::hash(&checked).to_le_bytes()].concat()
}

/// The mill's angle, which its body must have too.
#[track_caller]
pub fn angle(rt: &mut MotionRuntime) -> f64 {
    let angle = rt.actuator_state("Mill").unwrap().angle.unwrap();
    assert_near(shown(rt, r#"(angle "Sails")"#).parse().unwrap(), angle, 1e-3);
    angle
}

pub fn speed(rt: &mut MotionRuntime) -> f64 {
    shown(rt, r#"(speed "Puck")"#).parse().unwrap()
}

pub fn warnings(rt: &mut MotionRuntime) -> Vec<String> {
    rt.step().warnings().iter().map(|warning| warning.message.clone()).collect()
}
