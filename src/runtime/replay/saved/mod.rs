//! Snapshots in memory, and saved bytes that outlive the process and the release.
//!
//! Saved bytes hold a scene three ways, inside one `envelope`. The `image` is exact and quick, but only the release
//! that wrote it can read it. Any other release replays the take, and then corrects bodies and variables from the
//! `portable` state if the replay ends otherwise.

mod body_data;
pub(in crate::runtime) mod envelope;
mod image;
mod portable;
#[cfg(test)]
mod tests;

pub(in crate::runtime) use body_data::SavedData;
use envelope::{Parts, damaged, refusal};
use portable::PortableState;
pub(in crate::runtime) use portable::{SavedBody, SavedVariable};

use crate::actuators::ActuatorType;
use crate::actuators::run::{Addition, Host};
use crate::runtime::prelude::*;
use crate::schedule::Clock;

/// A runtime as it was at one moment, programs included. It holds nothing of a host's world or targets.
#[derive(Clone, Debug)]
pub struct Snapshot(MotionRuntime);

/// How [`MotionRuntime::restore_saved`] brought a scene back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Restored {
    /// From its snapshot.
    Directly,
    /// By replaying its take, which ended just as the saved run did.
    Replayed,
    /// By replaying its take, which ended otherwise. Bodies and variables were then put at their saved values.
    Corrected,
    /// By starting its programs again, with the saved variables and actuators.
    Restarted,
}

impl MotionRuntime {
    /// The runtime as it is now, for [`restore`](Self::restore).
    pub fn snapshot(&self) -> Snapshot {
        Snapshot(self.without_history())
    }

    /// Goes back to a snapshot, from which the same steps give the same bits. It may be of another runtime.
    ///
    /// The host's words, loader, kinds, targets, sinks, sensors and transport stay as they are. All else is the
    /// snapshot's: the limits too, and whether the world is a host's.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        let mut past = snapshot.0.clone();
        past.learn_words_of(self);
        self.switch_to(past);
    }

    /// The scene as bytes, which this release and every later one can [restore](Self::restore_saved). They
    /// hold nothing of a host's world or targets.
    ///
    /// ```
    /// # use jounce::MotionRuntime;
    /// let mut rt = MotionRuntime::new();
    /// rt.set_source("game", "(var score 0) (every 1s (set! score (inc score)))")?;
    /// rt.seek(2.5)?;
    /// let bytes = rt.save();
    ///
    /// let mut next_day = MotionRuntime::new();
    /// next_day.restore_saved(&bytes)?;
    /// assert_eq!(next_day.eval("score")?, rt.eval("score")?);
    /// # Ok::<(), jounce::Error>(())
    /// ```
    pub fn save(&self) -> Vec<u8> {
        self.save_with(&self.portable())
    }

    fn save_with(&self, portable: &PortableState) -> Vec<u8> {
        let portable = serde_json::to_vec(portable).expect("every key of the portable state is a string");
        let take = self.take().unwrap_or_else(|_| self.setup_take()).to_json();
        let is_wanted = self.physics.is_stored_exactly() || !self.is_journalled();
        let image = is_wanted.then(|| image::write(self)).flatten().unwrap_or_default();
        Parts { portable: &portable, take: take.as_bytes(), image: &image }.seal()
    }

    /// Replaces the scene with one that [`save`](Self::save) gave. Register the host's words, kinds, targets,
    /// sinks and sensors first: they stay, as the loader does. Unless the scene comes back
    /// [directly](Restored::Directly), a warning in the next report says how it did.
    ///
    /// A checksum finds damage, but not forgery: restore only bytes that you trust.
    ///
    /// # Errors
    /// If the bytes are damaged or of a newer format, if only one of the two runtimes is for a host's world, or
    /// if the saved scripts need a word or a kind that is not registered, or do not load here. Nothing has
    /// changed then.
    pub fn restore_saved(&mut self, bytes: &[u8]) -> Result<Restored, Error> {
        let parts = Parts::open(bytes)?;
        let saved: PortableState = serde_json::from_slice(parts.portable).map_err(damaged)?;
        match (saved.host_world, self.is_hosted) {
            (true, false) => Err(refusal("are of a host's world", "make the runtime with `for_host_world`")),
            (false, true) => Err(refusal("are of a world of Jounce's own", "make the runtime with `new`")),
            _ => Ok(()),
        }?;
        let dictionary = image::dictionary(self, &saved.words)?;
        let is_ours = saved.release == image::release();
        let image = is_ours.then(|| image::read(parts.image, &self.loaded, dictionary)).flatten();
        let (runtime, restored) = match image.filter(|image| image.written_hash() == saved.hash) {
            Some(image) => (image, Restored::Directly),
            None => self.rebuild(&saved, str::from_utf8(parts.take).map_err(damaged)?)?,
        };
        self.check_kinds_of(&runtime)?;
        self.switch_to(runtime);
        Ok(restored)
    }

    fn check_kinds_of(&self, restored: &Self) -> Result<(), Error> {
        restored.scene.actuators().definitions().try_for_each(|definition| match &definition.kind {
            ActuatorType::Host(kind) if !self.additions.has(Addition::Kind, &kind.name) => {
                let cause = format!("need the host's kind of actuator `:{}`", kind.name);
                Err(refusal(cause, "register it before restoring them"))
            }
            _ => Ok(()),
        })
    }

    fn rebuild(&self, saved: &PortableState, take: &str) -> Result<(Self, Restored), Error> {
        let take = Take::from_json("the saved take", take)?;
        let mut runtime = if saved.replays { self.replay_take(&take) } else { self.restart(saved, &take)? };
        // A restart does not load the files that only a query, or a program that has ended, used.
        let is_set = |name: &String| {
            let mut edits = take.journal.entries().map(|entry| &*entry.edit);
            saved.replays
                || edits.any(|edit| matches!(edit, Edit::SetSource { name: set, .. } if set == name))
        };
        let is_lost = |name: &&String| !runtime.sources().any(|source| source == *name) && is_set(name);
        if let Some(lost) = saved.sources.iter().find(is_lost) {
            let hint = "register the actuator kinds and the words that it was saved with";
            return Err(refusal(format!("need the script `{lost}`, which does not load here"), hint));
        }
        let (restored, how) = match saved.replays {
            true if runtime.written_hash() == saved.hash => (Restored::Replayed, "its run was replayed"),
            true => (
                Restored::Corrected,
                "its run was replayed, ended otherwise, and had its bodies and variables put at their saved values",
            ),
            false => (
                Restored::Restarted,
                "its programs were started again, with the saved variables and actuators",
            ),
        };
        let missed = match restored {
            Restored::Corrected => runtime.correct(&saved.bodies, &saved.variables, &saved.data),
            Restored::Restarted => runtime.correct(&saved.bodies, &[], &saved.data),
            _ => Vec::new(),
        };
        let cause = match take.other_release.filter(|_| restored == Restored::Corrected) {
            Some(release) => format!("is from Jounce {release}, and this release moves things differently"),
            None => "has no snapshot that this release can use".into(),
        };
        let message = format!("the saved scene {cause}, so {how}");
        let hint = (!missed.is_empty()).then(|| format!("it now has no `{}`", missed.join("`, `")));
        runtime.pending.warnings.push(Problem { is_warning: true, ..Problem::plain(message, hint) });
        Ok((runtime, restored))
    }

    /// A new runtime at the saved time, set up as the saved one was.
    fn restart(&self, saved: &PortableState, setup: &Take) -> Result<Self, Error> {
        let clock = Clock::at(saved.rate, saved.step);
        let mut runtime = self.blank();
        runtime.scene.schedule_mut().clock = clock.ok_or_else(|| damaged("their clock is impossible"))?;
        runtime.scene.overrides_mut().rate = Some(saved.rate);
        runtime.scene.actuators_mut().unclaimed.clone_from(&saved.actuators);
        saved.variables.iter().try_for_each(|variable| runtime.restore_variable(variable))?;
        for (name, key) in &saved.host_bodies {
            runtime.add_body(name, *key)?;
        }
        let made = saved.made_bodies.iter().filter_map(|name| runtime.hosted.registry.find(name));
        runtime.hosted.made.unclaimed = made.collect();
        runtime.replay_setup(&setup.journal);
        runtime.journal.turn_off();
        Ok(runtime)
    }
}
