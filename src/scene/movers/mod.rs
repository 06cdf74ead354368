//! Animation of variables and bodies, by springs, tweens and keyframes.
//!
//! A channel is one variable, or one property of a body, and a mover is its running animation. A mover has a clock of
//! its own within the step, which advances whenever an action takes or releases it. So one move starts exactly where
//! and when the last ended, and a spring that takes over keeps the velocity.

mod channel;
mod mover;
mod quantity;

use std::hash::Hasher;

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

pub use channel::{Channel, MoverContext, Property};
pub use mover::ChannelGoal;
pub use quantity::Animatable;

use self::mover::Mover;
use super::ActionId;
use crate::lang::value::Value;
use crate::schedule::Tick;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Movers(IndexMap<Channel, Mover, FxBuildHasher>);

impl Movers {
    fn of(&mut self, context: &MoverContext, channel: Channel) -> Option<&mut Mover> {
        Some(match self.0.entry(channel) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Mover::new(context, channel)?),
        })
    }

    /// What a channel holds at `now`, a time in this step.
    pub fn value(&mut self, context: &mut MoverContext, channel: Channel, now: Tick) -> Option<Animatable> {
        let mover = self.of(context, channel)?;
        mover.advance(context, now)?;
        Some(mover.value().clone())
    }

    /// Has an action drive a channel. Of several the newest wins, and an older one resumes when it ends.
    pub fn hold(
        &mut self,
        context: &mut MoverContext,
        channel: Channel,
        action: ActionId,
        aim: ChannelGoal,
        now: Tick,
    ) {
        if let Some(mover) = self.of(context, channel) {
            mover.hold(context, action, aim, now);
        }
    }

    pub fn release(&mut self, context: &mut MoverContext, channel: Channel, action: ActionId, now: Tick) {
        if let Some(mover) = self.0.get_mut(&channel) {
            mover.release(context, action, now);
        }
    }

    /// Moves everything to the step's end, and forgets what nothing holds.
    pub fn finish_step(&mut self, context: &mut MoverContext) {
        self.0.retain(|_, mover| {
            mover.finish_step(context);
            mover.is_held()
        });
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn are_settled(&self) -> bool {
        self.0.values().all(|mover| mover.is_settled() || !mover.is_held())
    }

    /// Whether they keep some body awake.
    pub fn hold_a_body(&self) -> bool {
        self.0.keys().any(|channel| channel.posed().is_some())
    }

    pub fn hash_state(&self, hasher: &mut dyn Hasher) {
        for part in self.0.values().flat_map(|mover| mover.velocity.parts()) {
            hasher.write(&(part + 0.0).to_le_bytes());
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.len() * 2 * size_of::<Mover>()
    }

    pub(super) fn trace(&self, keep: &mut dyn FnMut(Value)) {
        for channel in self.0.keys() {
            if let Channel::Variable(variable) = channel {
                keep(Value::Variable(*variable));
            }
        }
    }
}
