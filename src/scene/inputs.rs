//! Input actions: named numbers that a player, a host or a file sets between steps.
//!
//! Presses are counted as well as sampled, so that one which begins and ends between two steps is not missed.

use std::collections::BTreeMap;
use std::hash::Hasher;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::Scene;
use crate::lang::heap::Heap;
use crate::lang::value::{Name, Value};
use crate::schedule::{Clock, Owner, QueuedEvent, Tick};

/// An input is pressed above this.
const HALF: f64 = 0.5;

/// What a name and its place in a map cost, beside the name's text.
const ENTRY_BYTES: usize = 128;

/// A new value for an input. Its numbers are finite.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum InputChange {
    Number(f64),
    /// A part that is left out stays as it was.
    Pair([Option<f64>; 2]),
}

/// What a host or a file gives a scene between two steps.
#[derive(Clone, Copy, Debug)]
pub enum HostInput<'a> {
    Input(&'a str, InputChange),
    /// Its type, and its map.
    Event(Name, Value),
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Input {
    /// A number is the first part, and the second is then 0.
    pub parts: [f64; 2],
    pub is_pair: bool,
    /// How often each part has risen above a half, so that a reader who counts misses none.
    pub presses: [u64; 2],
    /// The step before which it was last pressed from outside.
    pressed_before: Option<u64>,
    /// The last even step and the last odd one in which a press is new. A press may be due in the next step while
    /// another is new in this one.
    new_in: [Option<u64>; 2],
    /// The step before which it was last fed, and `presses` as they were before that.
    fed_before: Option<(u64, [u64; 2])>,
}

impl Input {
    pub fn is_part_down(&self, part: usize) -> bool {
        self.parts[part] > HALF
    }

    fn is_down(&self) -> bool {
        let [x, y] = self.parts;
        if self.is_pair { x * x + y * y > HALF * HALF } else { x > HALF }
    }

    /// A press that came and went before a step lasts for that step.
    pub fn is_pressed_in(&self, step: u64) -> bool {
        self.is_down() || self.pressed_before == Some(step)
    }

    pub fn is_just_pressed_in(&self, step: u64) -> bool {
        self.new_in.contains(&Some(step))
    }

    fn note_press(&mut self, step: u64) {
        self.new_in[(step % 2) as usize] = Some(step);
    }

    /// Gives whether this presses it.
    fn change(&mut self, change: InputChange) -> bool {
        let before = *self;
        (self.parts, self.is_pair) = match change {
            InputChange::Number(number) => ([number, 0.0], false),
            InputChange::Pair([x, y]) => ([x.unwrap_or(self.parts[0]), y.unwrap_or(self.parts[1])], true),
        };
        for part in 0..2 {
            self.presses[part] += u64::from(self.is_part_down(part) && !before.is_part_down(part));
        }
        self.is_down() && !before.is_down()
    }
}

/// Changes that are known ahead, as a file gives them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct InputTrack {
    /// The inputs, each spelled as by [`loosely`].
    pub names: Vec<Arc<str>>,
    /// In the order of time, each with its index in `names`.
    pub changes: Vec<(Tick, usize, InputChange)>,
    /// The time of its last row, which need not change anything.
    pub end: Tick,
}

/// Normalises a name, so that `Left Flap` and `left-flap` are one.
pub fn normalize_name(name: &str) -> String {
    let words = name.split(|c: char| c.is_whitespace() || c == '_').filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}

/// The keys for one input.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Keys {
    Button(String),
    /// For -1 and for 1.
    Axis([String; 2]),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Inputs {
    values: BTreeMap<Arc<str>, Input>,
    track: Option<Arc<InputTrack>>,
    /// How many of the track's changes have been made.
    played: usize,
    /// While there is a track: each name that has been used, with the name under which its value is kept.
    spellings: BTreeMap<Arc<str>, Arc<str>>,
    /// The step that will see the latest input from outside.
    fed_before: Option<u64>,
    /// How many steps have begun.
    steps_begun: u64,
    /// By input, each with the form that gave it.
    pub controls: IndexMap<String, (Keys, Owner), FxBuildHasher>,
    bytes: usize,
}

impl Inputs {
    /// An input that was never set is 0.
    pub fn get(&mut self, name: &str) -> Input {
        let spelling = self.spelling(name);
        self.values.get(spelling.as_deref().unwrap_or(name)).copied().unwrap_or_default()
    }

    /// As `get`, but without counting as a use of the name.
    pub fn peek(&self, name: &str) -> Input {
        let spelling = self.spellings.get(name).map_or(name, |spelling| spelling);
        self.values.get(spelling).copied().unwrap_or_default()
    }

    /// Sets an input for a script. Replay repeats that by itself, so it needs no entry in the journal.
    pub fn set(&mut self, name: &str, change: InputChange, step: u64) {
        let spelling = self.spelling(name);
        let input = self.entry(spelling.as_deref().unwrap_or(name));
        if input.change(change) {
            input.note_press(step + 1);
        }
        input.pressed_before = None;
    }

    /// Whether feeding this in would change nothing.
    pub fn holds(&self, name: &str, change: InputChange) -> bool {
        self.values.get(name).is_some_and(|input| {
            let mut changed = *input;
            changed.change(change);
            changed.is_pair == input.is_pair
                && changed.parts.map(f64::to_bits) == input.parts.map(f64::to_bits)
        })
    }

    pub fn begin_step(&mut self, step: u64) {
        self.steps_begun = step + 1;
    }

    /// How many of a part's presses were fed in for a step that has yet to begin.
    pub fn unread_presses(&self, input: &Input, part: usize) -> u64 {
        let unread = input.fed_before.filter(|(step, _)| *step >= self.steps_begun);
        unread.map_or(0, |(_, presses)| input.presses[part] - presses[part])
    }

    fn entry(&mut self, name: &str) -> &mut Input {
        if !self.values.contains_key(name) {
            self.bytes += ENTRY_BYTES + name.len();
            self.values.insert(name.into(), Input::default());
        }
        self.values.get_mut(name).expect("it has just been made")
    }

    /// Names are matched as they are used, since a script may compute one, or load it from a file.
    fn spelling(&mut self, name: &str) -> Option<Arc<str>> {
        let track = self.track.as_ref()?;
        if let Some(known) = self.spellings.get(name) {
            return Some(known.clone());
        }
        let (name, loose): (Arc<str>, _) = (name.into(), normalize_name(name));
        let spelling = track.names.iter().find(|known| ***known == loose).unwrap_or(&name).clone();
        self.bytes += ENTRY_BYTES + name.len();
        self.spellings.insert(name, spelling.clone());
        Some(spelling)
    }

    /// While there is a track: the names that scripts and bindings have used.
    #[cfg(feature = "cli")]
    pub fn names_used(&self) -> impl Iterator<Item = &str> {
        self.spellings.keys().map(|name| &**name)
    }

    /// When the track ends; 0 if there is none.
    pub fn end(&self) -> Tick {
        self.track.as_ref().map_or(0, |track| track.end)
    }

    /// Whether nothing from outside is due in this step or a later one.
    pub fn is_quiet(&self, clock: &Clock) -> bool {
        self.fed_before != Some(clock.step) && self.end() <= clock.start
    }

    pub fn hash_state(&self, hasher: &mut dyn Hasher) {
        for (name, input) in &self.values {
            hasher.write(name.as_bytes());
            hasher.write(&[0xff, u8::from(input.is_pair)]);
            input.parts.iter().for_each(|part| hasher.write(&(part + 0.0).to_le_bytes()));
            input.presses.iter().for_each(|count| hasher.write(&count.to_le_bytes()));
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes + self.controls.len() * 2 * ENTRY_BYTES
    }
}

impl Scene {
    /// All that comes from outside passes through here, and belongs to the step that is next.
    pub fn feed(&mut self, fed: HostInput) {
        let step = self.schedule.clock.step;
        self.inputs.fed_before = Some(step);
        match fed {
            HostInput::Input(name, change) => {
                let input = self.inputs.entry(name);
                input.fed_before =
                    input.fed_before.filter(|(before, _)| *before == step).or(Some((step, input.presses)));
                if input.change(change) {
                    input.pressed_before = Some(step);
                    input.note_press(step);
                }
            }
            HostInput::Event(kind, map) => {
                if let Some(peer) = &mut self.actuators.peer {
                    peer.fed_events.resize(self.schedule.events.queue.len(), false);
                    peer.fed_events.push_back(true);
                }
                self.schedule.events.queue.push_back(QueuedEvent::Map(kind, map));
            }
        }
    }

    /// Call before any script has run.
    pub fn play(&mut self, track: InputTrack) {
        (self.inputs.track, self.inputs.played) = (Some(Arc::new(track)), 0);
        self.feed_from_track();
    }

    /// Makes the changes whose time has come.
    pub fn feed_from_track(&mut self) {
        let Some(track) = self.inputs.track.clone() else { return };
        while let Some(&(time, input, change)) = track.changes.get(self.inputs.played)
            && time <= self.schedule.clock.start
        {
            self.inputs.played += 1;
            self.feed(HostInput::Input(&track.names[input], change));
        }
    }
}

/// The type and the map of the event that says that something has been used.
pub fn use_event(heap: &mut Heap, name: Value, actor: Value) -> (Name, Value) {
    let kind = heap.intern("use");
    (kind, heap.record(&[("type", Value::Keyword(kind)), ("name", name), ("actor", actor)]))
}
