//! A host's link to its peers. The transport is kept here, outside the scene, and no copy has it.

use std::io;

use crate::actuators::network::{ControlOp, DropReason, Peer, StampedCommand, wire};
use crate::runtime::prelude::*;

/// The most packets that are read before one step, so that a flood cannot hold it up.
const MAX_PACKETS: usize = 1024;
/// In seconds. Later than this, a spin's angle would lose its precision.
const MAX_SHARED_TIME: f64 = 1e8;
/// In seconds.
const MAX_DELAY: f64 = 30.0;

/// How packets get to the other peers and back. They may be delayed, reordered and repeated, but one that is
/// lost is not sent again.
///
/// Methods that are added to this trait will have defaults.
pub trait Transport: Send + 'static {
    /// This peer's id, which no other has. It must not change.
    fn id(&self) -> u64;

    /// Sends a packet of under 300 bytes to every other peer.
    ///
    /// # Errors
    /// An error becomes a warning in the next report.
    fn send(&mut self, packet: &[u8]) -> io::Result<()>;

    /// The next packet that has come, if any. It must not wait.
    ///
    /// # Errors
    /// An error becomes a warning in the next report, unless it is [`io::ErrorKind::WouldBlock`].
    fn receive(&mut self) -> io::Result<Option<Vec<u8>>>;
}

/// A runtime's transport, which its clones do not get.
#[derive(Default)]
pub struct Port(Option<Box<dyn Transport>>);

impl Clone for Port {
    fn clone(&self) -> Self {
        Self(None)
    }
}

/// All that a link brings into a scene. Takes hold these, so their names are a promise.
///
/// Times are the seconds that the host gave. A command that arrives keeps its packet's stamp, which seconds
/// could not hold exactly.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum LinkChange {
    Attach { id: u64, time: f64 },
    Time(f64),
    Delay(f64),
    OwnAll(bool),
    Own(String, bool),
    Issue(String, ControlOp),
    Arrive(StampedCommand),
    Detach,
}

/// A runtime's link to its peers, from [`MotionRuntime::attach_link`] or [`MotionRuntime::link`].
///
/// Its orders take effect on every peer, this one included, at the shared time now plus the delay.
#[derive(Debug)]
pub struct Link<'a>(&'a mut MotionRuntime);

impl MotionRuntime {
    /// Joins other peers. `shared_time` is the time, in seconds, that all of them agree on, at the start of the
    /// next step. If there is a link already, it goes on with this transport.
    ///
    /// A clone has the link's state but not its transport, and so never sends or receives.
    ///
    /// # Errors
    /// If the time is not from 0 to 10⁸.
    pub fn attach_link(&mut self, transport: impl Transport, shared_time: f64) -> Result<Link<'_>, Error> {
        self.change_link(LinkChange::Attach { id: transport.id(), time: shared_time })?;
        self.port = Port(Some(Box::new(transport)));
        Ok(Link(self))
    }

    /// The link, if one is attached.
    pub fn link(&mut self) -> Option<Link<'_>> {
        self.scene.actuators().peer.is_some().then_some(Link(self))
    }

    pub(in crate::runtime) fn change_link(&mut self, change: LinkChange) -> Result<(), Error> {
        let (clock, actuators) = (&self.scene.clock(), self.scene.actuators_mut());
        match (change.clone(), &mut actuators.peer) {
            (LinkChange::Attach { id, time }, _) => actuators.attach(id, checked_time(time)?, clock),
            (_, None) => {}
            (LinkChange::Time(time), _) => actuators.set_shared_time(checked_time(time)?, clock),
            (LinkChange::Delay(delay), Some(peer)) => peer.delay = checked_delay(delay)?,
            (LinkChange::OwnAll(is_owned), _) => actuators.ownership.set_all(is_owned),
            (LinkChange::Own(name, is_owned), _) => actuators.ownership.set(&name, is_owned),
            (LinkChange::Issue(name, order), _) => {
                actuators.issue(&name, order, clock).map_err(Error::from_fault)?;
            }
            (LinkChange::Arrive(command), Some(peer)) => {
                let added = peer.queue.add(command, peer.offset.shared(clock.now));
                added.map_err(|refusal| Error::from_problems(vec![dropped(refusal, 1)]))?;
            }
            (LinkChange::Detach, _) => actuators.detach(),
        }
        self.note(|_| Edit::Link(change));
        self.send_commands();
        Ok(())
    }

    /// Call when the scene has been replaced, perhaps by another peer's.
    pub(in crate::runtime) fn reclaim_link(&mut self) {
        let (Some(transport), Some(peer)) = (&self.port.0, &self.scene.actuators().peer) else { return };
        let id = transport.id();
        if id != peer.id {
            let time = Link(self).time().min(MAX_SHARED_TIME);
            Link(self).change(LinkChange::Attach { id, time });
        }
    }

    /// Call before a step.
    pub(in crate::runtime) fn receive_commands(&mut self) {
        let mut refusals = BTreeMap::<DropReason, usize>::new();
        for _ in 0..MAX_PACKETS {
            let (Some(transport), Some(peer)) = (&mut self.port.0, &self.scene.actuators().peer) else {
                break;
            };
            let packet = match transport.receive() {
                Ok(Some(packet)) => packet,
                Err(error) if error.kind() != io::ErrorKind::WouldBlock => {
                    self.pending.add(failure("receive", &error));
                    break;
                }
                Ok(None) | Err(_) => break,
            };
            let now = peer.offset.shared(self.scene.clock().now);
            match wire::decode(&packet).and_then(|command| Ok((peer.queue.admits(&command, now)?, command))) {
                // Only what is new counts as a change of the scene.
                Ok((true, command)) => drop(self.change_link(LinkChange::Arrive(command))),
                Ok((false, _)) => {}
                Err(refusal) => *refusals.entry(refusal).or_default() += 1,
            }
        }
        refusals.into_iter().for_each(|(refusal, count)| self.pending.add(dropped(refusal, count)));
    }

    /// Without a transport, or in a replay, the commands go nowhere, now or later.
    pub(in crate::runtime) fn send_commands(&mut self) {
        let Some(peer) = &mut self.scene.actuators_mut().peer else { return };
        if self.journal.is_replaying() {
            peer.outgoing.clear();
        }
        for command in peer.outgoing.drain(..) {
            if let Some(Err(error)) = self.port.0.as_mut().map(|port| port.send(&wire::encode(&command))) {
                self.pending.add(failure("send", &error));
            }
        }
    }
}

impl Link<'_> {
    /// Scales an actuator's output on every peer.
    ///
    /// # Errors
    /// As for [`MotionRuntime::command`], or if too many commands are pending. Nothing is then sent.
    pub fn command(&mut self, name: &str, value: f64) -> Result<(), Error> {
        self.issue(name, ControlOp::Command(value))
    }

    /// Switches an actuator on, on every peer.
    ///
    /// # Errors
    /// As for [`MotionRuntime::actuator_on`], or if too many commands are pending. Nothing is then sent.
    pub fn actuator_on(&mut self, name: &str) -> Result<(), Error> {
        self.issue(name, ControlOp::Switch(true))
    }

    /// Switches an actuator off, on every peer.
    ///
    /// # Errors
    /// As for [`MotionRuntime::actuator_off`], or if too many commands are pending. Nothing is then sent.
    pub fn actuator_off(&mut self, name: &str) -> Result<(), Error> {
        self.issue(name, ControlOp::Switch(false))
    }

    /// Fires an actuator on every peer.
    ///
    /// # Errors
    /// As for [`MotionRuntime::fire`], or if too many commands are pending. Nothing is then sent.
    pub fn fire(&mut self, name: &str) -> Result<(), Error> {
        self.issue(name, ControlOp::Fire)
    }

    /// How many commands, given here or received, have yet to take effect.
    pub fn pending(&self) -> usize {
        self.peer().queue.pending().len()
    }

    /// The shared time in seconds, at the start of the next step. It moves on with the steps.
    pub fn time(&self) -> f64 {
        seconds(self.peer().offset.shared(self.0.scene.clock().start))
    }

    /// Corrects the shared time. Spins jump to their angles at that time.
    ///
    /// # Errors
    /// If the time is not from 0 to 10⁸ s.
    pub fn set_time(&mut self, shared_time: f64) -> Result<(), Error> {
        self.0.change_link(LinkChange::Time(shared_time))
    }

    /// Sets how long this peer's commands take to come into effect. At first it is 0.15 s.
    ///
    /// # Errors
    /// If the delay is not from 0 to 30 s.
    pub fn set_delay(&mut self, seconds: f64) -> Result<(), Error> {
        self.0.change_link(LinkChange::Delay(seconds))
    }

    /// Says whether this peer owns the body or target of this name, which need not exist yet. Scripts and
    /// actuators load only what it owns.
    pub fn set_owned(&mut self, name: &str, is_owned: bool) {
        self.change(LinkChange::Own(name.into(), is_owned));
    }

    /// Says the same of every name, in place of all that was said before. At first all are owned.
    pub fn set_all_owned(&mut self, is_owned: bool) {
        self.change(LinkChange::OwnAll(is_owned));
    }

    /// Drops the transport and the pending commands. The runtime owns every body again, and spins go on from
    /// where they are.
    pub fn detach(mut self) {
        self.change(LinkChange::Detach);
        self.0.port = Port(None);
    }

    fn issue(&mut self, name: &str, order: ControlOp) -> Result<(), Error> {
        self.0.change_link(LinkChange::Issue(name.into(), order))
    }

    fn change(&mut self, change: LinkChange) {
        self.0.change_link(change).expect("only commands and times out of range are refused");
    }

    fn peer(&self) -> &Peer {
        self.0.scene.actuators().peer.as_ref().expect("a `Link` is given out only while one is attached")
    }
}

fn checked_time(time: f64) -> Result<Tick, Error> {
    if !(0.0..=MAX_SHARED_TIME).contains(&time) {
        let hint = "count the seconds since the game began, from 0 to 100,000,000";
        return Err(Error::new(format!("the shared time cannot be {time} s"), hint));
    }
    Ok(ticks(time))
}

fn checked_delay(delay: f64) -> Result<Tick, Error> {
    if !(0.0..=MAX_DELAY).contains(&delay) {
        let hint = format!("use from 0 to {MAX_DELAY} s");
        return Err(Error::new(format!("the delay cannot be {delay} s"), hint));
    }
    Ok(ticks(delay))
}

fn dropped(refusal: DropReason, count: usize) -> Problem {
    let others = if count > 1 { format!(" (and {} more)", count - 1) } else { String::new() };
    warning(format!("the link dropped a packet: {refusal}{others}"), refusal.hint())
}

fn failure(verb: &str, error: &io::Error) -> Problem {
    warning(format!("the link cannot {verb}: {error}"), "a peer that misses a command no longer agrees")
}

fn warning(message: String, hint: &str) -> Problem {
    Problem { is_warning: true, ..Problem::plain(message, Some(hint.into())) }
}
