//! How a form that a reload starts again takes over the bodies and joints of the forms that it stopped.

use super::prelude::*;
use super::refusals::refusal;
use super::things::{Thing, remove_thing};
use crate::physics::{BodyId, JointId, Shape, World};
use crate::scene::form_effects::{BodySpec, ReloadCarryover};

impl Cx<'_> {
    /// Changes the body that this one succeeds, if there is one, and gives its handle.
    pub(super) fn remake_body(
        &mut self,
        args: &Args,
        name: Option<&str>,
        shapes: &[Shape],
        blueprint: &BodySpec,
    ) -> Result<Option<Value>> {
        let Some((body, former)) = self.inherit_body(args, name, shapes, blueprint) else { return Ok(None) };
        let world = self.rapier(args)?;
        let BodySpec { settings, placement } = former.revise(blueprint, world.settings(body));
        // A joint was made for its bodies as they stood, so its form must make it again.
        let is_moved = placement.at.is_some() || placement.rotation.is_some();
        let joints = if is_moved { world.joints_of(body).to_vec() } else { Vec::new() };
        world
            .remake_body(body, shapes.to_vec(), settings, placement)
            .map_err(|invalid| refusal(args, invalid))?;
        for (kind, id) in joints.into_iter().map(|joint| Thing::Joint(joint).key()) {
            let owner = self.scene.provenance.birth(kind, id).map(|birth| birth.owner);
            if let Some(owner) = owner.filter(|owner| self.scene.form_effects.forms.contains_key(owner)) {
                self.scene.form_effects.carryover.invalidated.insert(owner);
                remove_thing(self, kind, id);
            }
        }
        if is_moved {
            self.scene.form_effects.carryover.seats.retain(|seat| !seat.holds(body));
        }
        let ((kind, id), birth) = (Thing::Body(body).key(), self.birth(args));
        self.scene.provenance.record(kind, id, birth);
        Ok(Some(self.body_handle(body)))
    }

    /// The unnamed body that was made at the same place, unless this is another sort of thing.
    fn unnamed_predecessor(&mut self, args: &Args, shapes: &[Shape], blueprint: &BodySpec) -> Option<BodyId> {
        let (span, world) = (self.birth(args).span, self.world.rapier()?);
        let (call, source) = (self.library.text(span), self.library.code.source(span.source));
        let ReloadCarryover { unnamed, bodies, .. } = &mut self.scene.form_effects.carryover;
        let is_single = unnamed.is_single();
        unnamed.take(blueprint.placement.at, |body, former_call| {
            // A call that still stands in the source has not been edited into this one.
            let is_other_call = former_call != call
                && !former_call.is_empty()
                && source.is_some_and(|source| source.text.contains(former_call));
            let sort = |shape: &Shape| std::mem::discriminant(shape.geometry());
            let is_same_sort = || {
                bodies.get(&body).is_some_and(|BodySpec { settings: old, .. }| {
                    let new = &blueprint.settings;
                    (old.kind, &old.tags, &old.layer) == (new.kind, &new.tags, &new.layer)
                }) && world.shapes(body).first().map(sort) == shapes.first().map(sort)
            };
            world.contains(body) && !is_other_call && (is_single || former_call != call || is_same_sort())
        })
    }

    fn inherit_body(
        &mut self,
        args: &Args,
        name: Option<&str>,
        shapes: &[Shape],
        blueprint: &BodySpec,
    ) -> Option<(BodyId, BodySpec)> {
        let body = match name {
            Some(name) => self.world.find(name),
            None => self.unnamed_predecessor(args, shapes, blueprint),
        }?;
        let carryover = &mut self.scene.form_effects.carryover;
        let former = carryover.bodies.remove(&body).filter(|_| self.world.contains(body))?;
        if self.world.rapier()?.is_character(body) && args.word.name != "character" {
            let (kind, id) = Thing::Body(body).key();
            remove_thing(self, kind, id);
            return None;
        }
        Some((body, former))
    }

    pub(super) fn inherit_seat(&mut self, joint: JointId) {
        let seats = &mut self.scene.form_effects.carryover.seats;
        if let Some(world) = self.world.rapier_mut()
            && let Some(index) = seats.iter().position(|seat| world.reseat(joint, seat))
        {
            seats.remove(index);
        }
    }
}
