//! Stopping forms, taking away what they made, and moving unchanged programs' motors to joints that are made again.

use crate::physics::RapierWorld;
use crate::runtime::prelude::*;
use crate::scene::form_effects::{SceneSetup, UnnamedBodies};
use crate::scene::{StateOwner, Subject};

impl MotionRuntime {
    /// Stops forms and removes what they made, but carries over the bodies that they made as they
    /// started. Gives the unnamed ones of those, by form.
    pub(in crate::runtime) fn retire(&mut self, owners: &BTreeSet<Owner>) -> BTreeMap<Owner, UnnamedBodies> {
        let mut unnamed: BTreeMap<Owner, UnnamedBodies> = BTreeMap::new();
        self.scene.inputs_mut().controls.retain(|_, (_, owner)| !owners.contains(owner));
        for owner in owners {
            let bodies = self.scene.form_effects_mut().forms.remove(owner).unwrap_or_default().bodies;
            // A form that has yet to start hands on the bodies that it was to take over.
            unnamed.extend(self.scene.form_effects_mut().carryover.unnamed_of_waiting.remove_entry(owner));
            for (body, blueprint) in bodies {
                let Some(is_named) = self.is_named(body) else { continue };
                if !is_named {
                    let origin = self.scene.provenance().origin(Thing::Body(body).key());
                    let call = origin.map_or("", |origin| self.loaded.text(origin.span));
                    unnamed.entry(*owner).or_default().add(body, blueprint.placement.at, call);
                }
                self.scene.form_effects_mut().carryover.bodies.insert(body, blueprint);
            }
        }
        if self.is_hosted {
            self.hosted.unloaded.extend(owners);
        } else if !owners.is_empty() {
            self.execute_edit(|executor| {
                executor.stop_owned(|owner| owners.contains(&owner));
                let cx = &mut executor.cx;
                let things = cx.things_owned_by(|owner| owners.contains(&owner));
                // Joints come first, while their bodies are sure to be there.
                let joint_frames = &mut cx.scene.form_effects_mut().carryover.joint_frames;
                for &thing in &things {
                    if let Thing::Joint(joint) = thing
                        && cx.world.own.contains_joint(joint)
                    {
                        joint_frames.push(cx.world.own.frames_of(joint));
                    }
                }
                for &thing in &things {
                    cx.keep_coupling(thing);
                    cx.invalidate_couplings(thing);
                }
                for thing in things {
                    match thing {
                        Thing::Body(body) if cx.scene.form_effects().carryover.bodies.contains_key(&body) => {
                        }
                        _ => cx.remove(thing),
                    }
                }
                executor.notice_removals();
            });
        }
        unnamed
    }

    /// Whether a body's name was given. `None` if it has gone.
    fn is_named(&self, body: BodyId) -> Option<bool> {
        match self.is_hosted {
            true => self.hosted.registry.is_named(body),
            false => self.physics.contains(body).then(|| self.physics.is_named(body)),
        }
    }

    /// Removes the bodies that no form has made again. Gives the forms that have lost something with them.
    pub(in crate::runtime) fn remove_unclaimed_bodies(&mut self) -> BTreeSet<Owner> {
        // There the forms have yet to start, so this is done when the world is next lent.
        if self.is_hosted {
            return BTreeSet::new();
        }
        let mut carryover = std::mem::take(&mut self.scene.form_effects_mut().carryover);
        if !carryover.bodies.is_empty() {
            let before = self.owned_things();
            self.execute_edit(|executor| {
                carryover.bodies.keys().for_each(|&body| executor.cx.remove(Thing::Body(body)));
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
        let things = self.scene.provenance().iter().map(|((kind, id), origin)| (origin.owner, kind, id));
        things.chain(programs).collect()
    }

    /// What the loaded forms have given to `scene`, a later form overriding an earlier.
    pub(in crate::runtime) fn scene_setup(&self) -> SceneSetup {
        let form_effects =
            self.sources.forms().filter_map(|form| self.scene.form_effects().forms.get(&form.owner));
        form_effects.fold(SceneSetup::default(), |setup, form| setup.then(form.setup))
    }

    /// Applies each option of `scene` whose value differs from that `before` a reload, or that `was_set` during it.
    pub(in crate::runtime) fn settle_scene(&mut self, before: SceneSetup, was_set: SceneSetup) {
        let (now, settings) = (self.scene_setup(), self.scene.settings_mut());
        if now.seed != before.seed || was_set.seed.is_some() {
            settings.seed = now.seed;
        }
        if now.length != before.length || was_set.length.is_some() {
            settings.length = now.length;
        }
        if now.plane != before.plane || was_set.plane.is_some() {
            self.physics.set_plane(now.plane);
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

/// The joints that actions name, each with its name if it was given one.
pub type Driven = BTreeMap<JointId, Option<String>>;

impl MotionRuntime {
    pub(super) fn driven_joints(&self) -> Driven {
        let world = &self.physics;
        let joints = self.scene.actions().pool.values().filter_map(|action| action.subject?.joint);
        let name = |joint| world.joint_is_named(joint).then(|| world.joint_name(joint).to_owned());
        joints.filter(|joint| world.contains_joint(*joint)).map(|joint| (joint, name(joint))).collect()
    }

    /// Hands each action on a joint that has gone to the joint that has taken its place.
    pub(super) fn follow_joints(&mut self, driven: &Driven) {
        let (world, reading) = (&self.physics, self.scene.clock().step + 1);
        for id in self.scene.actions().ids().collect::<Vec<_>>() {
            let action = &self.scene.actions().pool[id];
            let Some(Subject { body, joint }) = action.subject else { continue };
            if action.scope.is_none() || !world.contains(body) {
                continue;
            }
            if let Some(name) =
                joint.filter(|joint| !world.contains_joint(*joint)).and_then(|joint| driven.get(&joint))
                && let Some(joint) =
                    name.as_ref().map_or_else(|| world.own_joint(body), |name| world.find_joint(name))
            {
                self.scene.memories_mut().rewind(StateOwner::Action(id), reading);
                let action = self.scene.actions_mut().invalidate(id);
                action.subject = Some(Subject { body: world.joint_settings(joint).body, joint: Some(joint) });
                action.is_on_target = action.body() == action.target;
            }
        }
    }
}
