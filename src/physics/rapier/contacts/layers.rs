//! Collision layers: names, each of which has a bit of a collision group while some body uses it.

use rapier3d::prelude::{Group, InteractionGroups, InteractionTestMode};
use serde::{Deserialize, Serialize};

use crate::physics::BodySettings;
use crate::physics::invalid::{InvalidField, Violation};

/// A collision group has this many bits.
const MAX_LAYERS: usize = 32;

/// By bit. Soft bodies rely on the first being `default`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Layers(Vec<String>);

impl Default for Layers {
    fn default() -> Self {
        Self(vec!["default".into()])
    }
}

impl Layers {
    /// `in_use` gives the groups of all bodies. It is called only when every bit has a name, to find one to reuse.
    pub fn groups_for<I: Iterator<Item = (Group, Option<Group>)>>(
        &mut self,
        settings: &BodySettings,
        in_use: impl Fn() -> I,
    ) -> Result<InteractionGroups, InvalidField> {
        let named = || std::iter::once(&settings.layer).chain(settings.hits.iter().flatten());
        let mut bit = |field, name: &String| {
            if !self.0.contains(name) {
                if self.0.len() < MAX_LAYERS {
                    self.0.push(name.clone());
                } else {
                    let used =
                        in_use().fold(Group::GROUP_1, |used, (own, hits)| used | own | hits.unwrap_or(own));
                    let is_free = |&index: &usize| {
                        used.bits() >> index & 1 == 0 && named().all(|name| *name != self.0[index])
                    };
                    let free = (0..MAX_LAYERS)
                        .find(is_free)
                        .ok_or(Violation::TooManyLayers { max: MAX_LAYERS }.of(field))?;
                    self.0[free].clone_from(name);
                }
            }
            Ok(Group::from_bits_retain(1 << self.0.iter().position(|layer| layer == name).unwrap_or(0)))
        };
        let layer = bit("layer", &settings.layer)?;
        let hits = match &settings.hits {
            Some(names) => names.iter().map(|name| bit("hits", name)).collect::<Result<_, InvalidField>>()?,
            None => Group::ALL,
        };
        Ok(InteractionGroups::new(layer, hits, InteractionTestMode::And))
    }
}
