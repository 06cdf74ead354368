//! Stopping forms, and taking away what they made.

use std::collections::{BTreeMap, BTreeSet};

use crate::lang::value::HandleKind;
use crate::physics::{RapierWorld, World};
use crate::runtime::MotionRuntime;
use crate::scene::form_effects::SceneSetup;
use crate::scene::unnamed::UnnamedBodies;
use crate::schedule::Owner;
use crate::words::{Thing, remove_thing};

impl MotionRuntime {
    /// Stops forms and removes what they made, but carries over the bodies that they made as they
    /// started. Gives the unnamed ones of those, by form.
    pub(in crate::runtime) fn retire(&mut self, owners: &BTreeSet<Owner>) -> BTreeMap<Owner, UnnamedBodies> {
        let mut unnamed: BTreeMap<Owner, UnnamedBodies> = BTreeMap::new();
        self.scene.inputs_mut().controls.retain(|_, (_, owner)| !owners.contains(owner));
        for owner in owners {
            let bodies = self.scene.form_effects_mut().forms.remove(owner).unwrap_or_default().bodies;
            for (body, blueprint) in bodies.into_iter().filter(|(body, _)| self.physics.contains(*body)) {
                if !self.physics.is_named(body) {
                    let (kind, id) = Thing::Body(body).key();
                    let call = self
                        .scene
                        .provenance()
                        .birth(kind, id)
                        .map_or("", |birth| self.loaded.text(birth.span));
                    unnamed.entry(*owner).or_default().add(body, blueprint.placement.at, call);
                }
                self.scene.form_effects_mut().carryover.bodies.insert(body, blueprint);
            }
        }
        if self.is_hosted {
            self.hosted.unloaded.extend(owners.iter().map(|owner| owner.0..owner.0 + 1));
        } else if !owners.is_empty() {
            self.execute_edit(|executor| {
                executor.stop_owned(|owner| owners.contains(&owner));
                let cx = &mut executor.cx;
                let things = cx.scene.provenance().owned_by(|owner| owners.contains(&owner));
                // Joints come first, while their bodies are sure to be there.
                for &(kind, id) in &things {
                    if let Some(Thing::Joint(joint)) = Thing::from_key(kind, id)
                        && cx.world.own.contains_joint(joint)
                    {
                        cx.scene
                            .form_effects_mut()
                            .carryover
                            .joint_frames
                            .push(cx.world.own.frames_of(joint));
                    }
                }
                for (kind, id) in things {
                    match Thing::from_key(kind, id) {
                        Some(Thing::Body(body))
                            if cx.scene.form_effects().carryover.bodies.contains_key(&body) => {}
                        _ => remove_thing(cx, kind, id),
                    }
                }
                executor.notice_removals();
            });
        }
        unnamed
    }

    /// Removes the bodies that no form has made again. Gives the forms that have lost something with them.
    pub(in crate::runtime) fn remove_unclaimed_bodies(&mut self) -> BTreeSet<Owner> {
        let mut carryover = std::mem::take(&mut self.scene.form_effects_mut().carryover);
        if !carryover.bodies.is_empty() {
            let before = self.owned_things();
            self.execute_edit(|executor| {
                for (kind, id) in carryover.bodies.keys().map(|body| Thing::Body(*body).key()) {
                    remove_thing(&mut executor.cx, kind, id);
                }
                executor.notice_removals();
            });
            let after = self.owned_things();
            carryover.invalidated.extend(before.difference(&after).map(|(owner, ..)| *owner));
        }
        carryover.invalidated
    }

    /// Each thing and each program, with its owner.
    fn owned_things(&self) -> BTreeSet<(Owner, HandleKind, u64)> {
        let programs = self.scene.schedule().programs.values();
        let programs = programs.map(|program| (program.owner, HandleKind::Program, program.serial.into()));
        self.scene
            .provenance()
            .iter()
            .map(|((kind, id), birth)| (birth.owner, kind, id))
            .chain(programs)
            .collect()
    }

    /// What the loaded forms have given to `scene`, a later form overriding an earlier.
    pub(in crate::runtime) fn scene_setup(&self) -> SceneSetup {
        let form_effects =
            self.sources.forms().filter_map(|form| self.scene.form_effects().forms.get(&form.owner));
        form_effects.fold(SceneSetup::default(), |setup, form| setup.then(form.setup))
    }

    /// Settles each option of `scene` that differs from `before` a reload, or that `was_set` during it.
    pub(in crate::runtime) fn settle_scene(&mut self, before: SceneSetup, was_set: SceneSetup) {
        let (now, settings) = (self.scene_setup(), self.scene.settings_mut());
        if now.seed != before.seed || was_set.seed.is_some() {
            settings.seed = now.seed;
        }
        if now.length != before.length || was_set.length.is_some() {
            settings.length = now.length;
        }
        // These have all been accepted before.
        if now.gravity != before.gravity || was_set.gravity.is_some() {
            let _ = self.physics.set_gravity(now.gravity.unwrap_or(RapierWorld::GRAVITY));
        }
        if now.substeps != before.substeps || was_set.substeps.is_some() {
            let _ = self.physics.set_substeps(now.substeps.unwrap_or(RapierWorld::SUBSTEPS));
        }
    }
}
