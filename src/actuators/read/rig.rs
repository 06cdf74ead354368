//! Actuators and bindings together, and the names by which they refer to each other.

use std::collections::{BTreeMap, BTreeSet};

use super::tree::{RawValue, shortened};
use super::validator::{FieldRef, Validator, all};
use super::{Catalog, Notation};
use crate::actuators::{ActuatorType, BindingDefinition, Definition, Over, Response};
use crate::lang::diagnostic::nearest;

#[derive(Debug, Default)]
pub struct Rig {
    pub actuators: Vec<Definition>,
    pub bindings: Vec<BindingDefinition>,
}

/// The names that the parts of a rig have and use. They are noted even for a part that has errors, so that
/// one error neither hides nor causes another.
#[derive(Default)]
pub struct RigNames<'n> {
    /// Each actuator, with the `:phase` that it follows.
    pub actuators: BTreeMap<String, Option<FieldRef<'n>>>,
    pub bindings: BTreeSet<String>,
    /// The fields that name an actuator.
    pub uses: Vec<FieldRef<'n>>,
}

impl Validator {
    pub fn rig(&mut self, root: &FieldRef, scene: &dyn Catalog) -> Option<Rig> {
        let shapes = self.such_as(
            "[…] or {:actuators […] :bindings […]}",
            r#"[…] or {"actuators": […], "bindings": […]}"#,
        );
        let (actuators, bindings) = match root.content {
            RawValue::List(_) => (FieldRef { path: "actuators".into(), ..root.clone() }.items()?, Vec::new()),
            RawValue::Map(entries) if entries.iter().any(|entry| entry.key == "kind") => {
                let message = "this is one actuator, but a rig is a list of them";
                self.note(root.place, message, "put it in `[` and `]`");
                return None;
            }
            RawValue::Map(_) => {
                let record = self.record(root, &["actuators", "bindings"])?;
                let mut list = |name| {
                    let item = record.get(name)?;
                    item.items().or_else(|| self.mismatch(&item, "a list", "put its items in `[` and `]`"))
                };
                (list("actuators").unwrap_or_default(), list("bindings").unwrap_or_default())
            }
            other => {
                let found = other.describe(self.style == Notation::Json);
                self.note(root.place, format!("a rig is a list of actuators, but this is {found}"), shapes);
                return None;
            }
        };
        self.parts(&actuators, &bindings, scene)
    }

    pub fn parts<'n>(
        &mut self,
        actuators: &[FieldRef<'n>],
        bindings: &[FieldRef<'n>],
        scene: &dyn Catalog,
    ) -> Option<Rig> {
        let mut links = RigNames::default();
        let made: Vec<_> = actuators.iter().map(|item| self.actuator(item, scene, &mut links)).collect();
        let by_name: BTreeMap<&str, &Definition> =
            made.iter().flatten().map(|made| (&*made.name, made)).collect();
        let bound = all(bindings.iter().map(|item| {
            let binding = self.binding(item, &mut links)?;
            let driven = match links.actuators.contains_key(&binding.actuator) {
                true => by_name.get(&*binding.actuator).copied(),
                false => scene.actuator(&binding.actuator),
            };
            if driven.is_some_and(|driven| cannot_drive(&binding, driven)) {
                let does = format!("commands the spin {:?}, which is not switchable", binding.actuator);
                return self.refuse(item, &does, self.switchable_hint());
            }
            Some(binding)
        }));
        self.check_uses(&links, scene);
        self.check_loops(&links, scene);
        Some(Rig { actuators: made.into_iter().collect::<Option<_>>()?, bindings: bound? })
    }

    fn check_uses(&mut self, links: &RigNames, scene: &dyn Catalog) {
        for item in &links.uses {
            let name = item.content.word().unwrap_or_default();
            if !links.actuators.contains_key(name) && scene.actuator(name).is_none() {
                let names = || links.actuators.keys().cloned().chain(scene.actuator_names()).collect();
                self.unknown_name::<()>(item, "actuator", names);
            }
        }
    }

    pub fn unknown_name<T>(
        &mut self,
        item: &FieldRef,
        noun: &str,
        names: impl FnOnce() -> Vec<String>,
    ) -> Option<T> {
        let name = item.content.word().unwrap_or_default();
        let names = if self.is_full() { Vec::new() } else { names() };
        let hint = match nearest(name, names.iter().map(String::as_str)) {
            Some(near) => format!("did you mean {near:?}?"),
            None => "it must be made before it is used".into(),
        };
        self.refuse(item, &format!("is {:?}, but there is no {noun} of that name", shortened(name)), hint)
    }

    /// Cycle detection. Each actuator follows at most one other, so a walk from each that stops at a visited one
    /// finds every cycle once. The scene has none, so a cycle passes through the rig.
    fn check_loops(&mut self, links: &RigNames, scene: &dyn Catalog) {
        let followed = |name: &str| match (links.actuators.get(name), scene.actuator(name)) {
            (Some(phase), _) => phase.as_ref()?.content.word(),
            (None, Some(Definition { over: Over::Phase(other), .. })) => Some(other.as_str()),
            _ => None,
        };
        let mut visited = BTreeSet::new();
        for start in links.actuators.keys() {
            let (mut walk, mut next) = (Vec::new(), Some(start.as_str()));
            while let Some(name) = next.filter(|name| visited.insert(*name)) {
                walk.push(name);
                next = followed(name);
            }
            let Some(entry) = walk.iter().position(|name| Some(*name) == next) else { continue };
            let ring = &mut walk[entry..];
            let own = ring
                .iter()
                .enumerate()
                .find_map(|(at, name)| Some((at, links.actuators.get(*name)?.as_ref()?)));
            if let Some((at, item)) = own {
                ring.rotate_left(at);
                let mut names: Vec<String> = ring.iter().take(6).map(|name| format!("{name:?}")).collect();
                names.extend(ring.get(6).map(|_| "…".into()));
                let does = format!("makes a loop: {} → {:?}", names.join(" → "), ring[0]);
                self.refuse::<()>(item, &does, "one of them must run over time, an angle or a sensor");
            }
        }
    }
}

fn cannot_drive(binding: &BindingDefinition, actuator: &Definition) -> bool {
    let commands = binding.source.as_ref().is_some_and(|source| source.response() != Response::Press);
    commands && matches!(&actuator.kind, ActuatorType::Spin(spin) if !spin.is_switchable)
}
