//! Hot reloading of bodies and joints.
//!
//! A reload stops the forms that were edited, and starts their new text. A body that such a form makes again is not
//! replaced but revised: it keeps its id and its motion, and takes only the options that changed. It is matched to
//! its predecessor by name, or without one by its place and its call.

use crate::physics::{BodyRequest, ClimbLimits, CoupledSum, CouplingId, CouplingLaw};
use crate::scene::form_effects::{BodySpec, ReloadCarryover};
use crate::words::prelude::*;

impl Cx<'_> {
    /// Changes the body that this one succeeds, if there is one, and gives its handle.
    pub fn remake_body(
        &mut self,
        call: &Args,
        name: Option<&str>,
        shapes: &[Shape],
        spec: &BodySpec,
        climb: Option<ClimbLimits>,
    ) -> Result<Option<Value>> {
        let Some((body, former)) = self.inherit_body(call, name, shapes, spec) else { return Ok(None) };
        let world = &mut self.world;
        let BodySpec { settings, placement } = former.revise(spec, &world.known_settings(body));
        // A joint was made for its bodies as they stood, so its form must make it again.
        let is_moved = placement.at.is_some() || placement.rotation.is_some();
        let joints = if is_moved && world.is_own() { world.own.joints_of(body).to_vec() } else { Vec::new() };
        let request =
            BodyRequest { shapes: Some(shapes), settings: &settings, placement, climb, is_given: &|_| false };
        let outcome = world.change_body(body, request);
        let origin = self.origin(call);
        self.set_origin(Thing::Body(body), origin);
        if let Err(invalid) = outcome {
            // Unless the reload is undone, the body stays with this form, for its next version to take over.
            if let Some(form) = self.scene.form_effects_mut().of_starting() {
                form.bodies.push((body, former));
            }
            return Err(invalid_field(call, invalid));
        }
        let ropes =
            if is_moved && self.world.is_own() { self.world.own.ropes_on(body).to_vec() } else { Vec::new() };
        for link in joints.into_iter().map(Thing::Joint).chain(ropes.into_iter().map(Thing::Coupling)) {
            if self.invalidate_maker(link) {
                self.invalidate_couplings(link);
                self.remove(link);
            }
        }
        if is_moved {
            self.scene.form_effects_mut().carryover.rope_frames.retain(|frames| !frames.holds(body));
            self.scene.form_effects_mut().carryover.joint_frames.retain(|frames| !frames.holds(body));
        }
        Ok(Some(self.body_handle(body)))
    }

    /// Makes the form that made a thing run again. Returns whether there is one.
    fn invalidate_maker(&mut self, thing: Thing) -> bool {
        let owner = self.origin_of(thing).map(|origin| origin.owner);
        let owner = owner.filter(|owner| self.scene.form_effects().forms.contains_key(owner));
        self.scene.form_effects_mut().carryover.invalidated.extend(owner);
        owner.is_some()
    }

    /// A coupling goes with its joint, so its form must make it again for the joint's successor.
    pub fn invalidate_couplings(&mut self, thing: Thing) {
        let Thing::Joint(joint) = thing else { return };
        for coupling in self.world.own.couplings_of(joint).to_vec() {
            self.keep_coupling(Thing::Coupling(coupling));
            self.invalidate_maker(Thing::Coupling(coupling));
        }
    }

    /// Keeps for a coupling's successor what was measured as the bodies stood when it was made.
    pub fn keep_coupling(&mut self, thing: Thing) {
        let Thing::Coupling(id) = thing else { return };
        if self.world.own.coupling_name(id).is_none() {
            return;
        }
        let settings = self.world.own.coupling_settings(id);
        let neutral = match settings.law {
            CouplingLaw::Free { spring, .. } if spring.stiffness > 0.0 => Some(spring.rest),
            CouplingLaw::Free { limits, .. } => limits.map(|[low, high]| low.midpoint(high)),
            CouplingLaw::Held(value) => value,
        };
        let neutral =
            neutral.filter(|sum| sum.is_finite()).map(|sum| (self.terms_by_body(&settings.sum), sum));
        let carryover = &mut self.scene.form_effects_mut().carryover;
        carryover.neutral_sums.extend(neutral);
        carryover.rope_frames.extend(self.world.own.rope_frames(id));
    }

    fn terms_by_body(&self, sum: &CoupledSum) -> Vec<(BodyId, f64)> {
        sum.joints()
            .iter()
            .map(|&(joint, weight)| (self.world.own.joint_settings(joint).body, weight))
            .collect()
    }

    /// The value of a sum now, or on reload that about which its predecessor moved.
    pub fn neutral_sum(&self, sum: &CoupledSum) -> f64 {
        let (terms, kept) = (self.terms_by_body(sum), &self.scene.form_effects().carryover.neutral_sums);
        kept.iter().find(|(former, _)| *former == terms).map_or_else(
            || sum.joints().iter().map(|&(joint, weight)| weight * self.world.own.joint_reading(joint)).sum(),
            |(_, neutral)| *neutral,
        )
    }

    pub fn inherit_rope_frames(&mut self, coupling: CouplingId) {
        let ropes = &mut self.scene.form_effects_mut().carryover.rope_frames;
        if let Some(index) = ropes.iter().position(|frames| self.world.own.inherit_rope(coupling, frames)) {
            ropes.remove(index);
        }
    }

    /// The unnamed body that was made at the same place, unless this is another sort of thing.
    fn unnamed_predecessor(&mut self, call: &Args, shapes: &[Shape], spec: &BodySpec) -> Option<BodyId> {
        let (span, world) = (self.origin(call).span, &*self.world);
        let (call, source) = (self.loaded.text(span), self.loaded.code.source(span.source));
        let forms = self.scene.form_effects_mut();
        let ReloadCarryover { unnamed, unnamed_of_waiting, bodies, .. } = &mut forms.carryover;
        let unnamed = forms.starting.and_then(|form| unnamed_of_waiting.get_mut(&form)).unwrap_or(unnamed);
        let is_single = unnamed.is_single();
        unnamed.take(spec.placement.at, |body, former_call| {
            // A call that still stands in the source has not been edited into this one.
            let is_other_call = former_call != call
                && !former_call.is_empty()
                && source.is_some_and(|source| source.text.contains(former_call));
            let sort = |shapes: &[Shape]| {
                shapes
                    .iter()
                    .find(|shape| shape.collides())
                    .map(|shape| std::mem::discriminant(shape.geometry()))
            };
            let is_same_sort = || {
                bodies.get(&body).is_some_and(|BodySpec { settings: old, .. }| {
                    let new = &spec.settings;
                    (old.kind, &old.tags, &old.layer) == (new.kind, &new.tags, &new.layer)
                }) && sort(world.known_shapes(body)) == sort(shapes)
            };
            world.contains(body) && !is_other_call && (is_single || former_call != call || is_same_sort())
        })
    }

    fn inherit_body(
        &mut self,
        call: &Args,
        name: Option<&str>,
        shapes: &[Shape],
        spec: &BodySpec,
    ) -> Option<(BodyId, BodySpec)> {
        let body = match name {
            Some(name) => self.world.find(name),
            None => self.unnamed_predecessor(call, shapes, spec),
        }?;
        let carryover = &mut self.scene.form_effects_mut().carryover;
        let former = carryover.bodies.remove(&body).filter(|_| self.world.contains(body))?;
        if self.world.is_known_character(body) && call.word.name != "character"
            || self.world.own.is_camera(body) != (call.word.name == "camera")
        {
            self.remove(Thing::Body(body));
            return None;
        }
        Some((body, former))
    }

    /// Gives a new joint its predecessor's local frames, since its bodies may have moved since those were set.
    pub fn inherit_joint_frames(&mut self, joint: JointId) {
        let joint_frames = &mut self.scene.form_effects_mut().carryover.joint_frames;
        if let Some(index) =
            joint_frames.iter().position(|frames| self.world.own.inherit_frames(joint, frames))
        {
            joint_frames.remove(index);
        }
    }
}
