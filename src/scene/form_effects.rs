//! What each top-level form has made and read.
//!
//! A hot reload stops the forms that have changed, and starts their new versions. These records tell it what to remove,
//! and let a new form take over the bodies of the old one with their motion.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::lang::value::Value;
use crate::physics::{BodyId, BodySettings, JointFrames, Placement, RopeFrames, ScenePlane};
use crate::schedule::Owner;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FormEffects {
    /// The top-level form that is running up to its first wait.
    pub starting: Option<Owner>,
    pub forms: BTreeMap<Owner, FormRecord>,
    /// The `:data` with which forms made their bodies as they started.
    pub declared_data: BTreeMap<BodyId, Value>,
    /// Empty except during a reload, which in a host's world lasts until its forms have started.
    pub carryover: ReloadCarryover,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FormRecord {
    /// Whether it made or set up something as it started.
    pub has_made: bool,
    /// Whether an error has ended one of its programs, or kept it from starting.
    pub has_failed: bool,
    /// The files that it has asked for.
    pub files: BTreeSet<String>,
    /// The bodies that it made as it started, in order.
    pub bodies: Vec<(BodyId, BodySpec)>,
    pub setup: SceneSetup,
}

/// A body as its form described it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BodySpec {
    pub settings: BodySettings,
    pub placement: Placement,
}

/// What a form has given to `scene`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SceneSetup {
    pub gravity: Option<DVec3>,
    pub plane: Option<ScenePlane>,
    pub substeps: Option<u32>,
    pub seed: Option<u64>,
    pub length: Option<f64>,
}

/// The bodies and joints of the forms that a reload has stopped, which their new versions may take over.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ReloadCarryover {
    /// Those that no form makes again are removed at the end.
    pub bodies: BTreeMap<BodyId, BodySpec>,
    /// The unnamed bodies of the starting form's last version.
    pub unnamed: UnnamedBodies,
    /// The same for each form that waits for a host's world.
    pub unnamed_of_waiting: BTreeMap<Owner, UnnamedBodies>,
    pub joint_frames: Vec<JointFrames>,
    pub rope_frames: Vec<RopeFrames>,
    /// Where each coupling's spring was slack or its play centred, by its joints' bodies and their weights.
    pub neutral_sums: Vec<(Vec<(BodyId, f64)>, f64)>,
    /// The digest of the pose that each model was made in, by its name.
    pub model_poses: BTreeMap<String, u64>,
    /// The forms that must run again, since a change to another form removed something that they made.
    pub invalidated: BTreeSet<Owner>,
}

impl FormEffects {
    /// Gives `None` unless the owner is a form of a source.
    pub fn of(&mut self, owner: Owner) -> Option<&mut FormRecord> {
        self.forms.get_mut(&owner)
    }

    pub fn of_starting(&mut self) -> Option<&mut FormRecord> {
        self.of(self.starting?)
    }

    pub fn note_failure(&mut self, owner: Owner) {
        if let Some(form) = self.of(owner) {
            form.has_failed = true;
        }
    }

    pub fn note_making(&mut self) {
        if let Some(form) = self.of_starting() {
            form.has_made = true;
        }
    }
}

impl SceneSetup {
    pub fn then(self, later: Self) -> Self {
        Self {
            gravity: later.gravity.or(self.gravity),
            plane: later.plane.or(self.plane),
            substeps: later.substeps.or(self.substeps),
            seed: later.seed.or(self.seed),
            length: later.length.or(self.length),
        }
    }
}

impl BodySpec {
    /// A three-way merge for a reload. The body was made from `self`, has the settings `now`, and its form now says
    /// `new`. Only what the edit changed is applied.
    pub fn revise(&self, new: &Self, now: &BodySettings) -> Self {
        let mut settings = now.clone();
        macro_rules! take_changed {
            ($($($field:ident).+),*) => {$(
                if self.settings.$($field).+ != new.settings.$($field).+ {
                    settings.$($field).+.clone_from(&new.settings.$($field).+);
                }
            )*};
        }
        take_changed!(kind, mass, inertia, center_of_mass, friction, restitution, damping, angular_damping);
        take_changed!(gravity_scale, drag, locks, ccd, fragile, pieces, layer, hits, tags);
        take_changed!(surface_velocity, one_way, group, rolling_friction, link);
        take_changed!(appearance.color, appearance.opacity, appearance.scale);

        fn changed<T: Default + PartialEq>(old: Option<T>, new: Option<T>) -> Option<T> {
            Some(new.unwrap_or_default()).filter(|new| *new != old.unwrap_or_default())
        }
        let (old, new) = (self.placement, new.placement);
        let placement = Placement {
            at: changed(old.at, new.at),
            rotation: changed(old.rotation, new.rotation),
            velocity: changed(old.velocity, new.velocity),
            angular_velocity: changed(old.angular_velocity, new.angular_velocity),
        };
        Self { settings, placement }
    }
}

/// A form's unnamed bodies, which a reload matches by where they were made. Their order would shift with each edit.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct UnnamedBodies {
    /// Each with the text of the call that made it.
    by_place: BTreeMap<[u64; 3], VecDeque<(BodyId, String)>>,
    count: usize,
}

fn key(at: Option<DVec3>) -> [u64; 3] {
    (at.unwrap_or_default() + 0.0).to_array().map(f64::to_bits)
}

impl UnnamedBodies {
    pub fn add(&mut self, body: BodyId, at: Option<DVec3>, call: &str) {
        self.by_place.entry(key(at)).or_default().push_back((body, call.into()));
        self.count += 1;
    }

    /// Whether the form made just one, which is then succeeded wherever the new one is put.
    pub fn is_single(&self) -> bool {
        self.count == 1
    }

    /// Takes the first that was made at this place, and that `is_alike` accepts.
    pub fn take(&mut self, at: Option<DVec3>, is_alike: impl Fn(BodyId, &str) -> bool) -> Option<BodyId> {
        let place = if self.is_single() { *self.by_place.keys().next()? } else { key(at) };
        let there = self.by_place.get_mut(&place)?;
        let index = there.iter().position(|(body, call)| is_alike(*body, call))?;
        there.remove(index).map(|(body, _)| body)
    }
}
