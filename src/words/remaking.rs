//! How a form that a reload starts again takes over the bodies and joints of the forms that it stopped.

use super::prelude::*;
use super::refusals::refusal;
use super::things::{Thing, remove_thing};
use crate::physics::{BodyId, JointId, Shape};
use crate::scene::deeds::Blueprint;

impl Cx<'_> {
    /// Changes the body that this one succeeds, if there is one, and gives its handle.
    pub(super) fn remake_body(
        &mut self,
        args: &Args,
        name: Option<&str>,
        shapes: &[Shape],
        blueprint: &Blueprint,
    ) -> Result<Option<Value>> {
        let Some((body, former)) = self.inherit_body(args, name) else { return Ok(None) };
        let world = self.rapier(args)?;
        let Blueprint { settings, placement } = former.revise(blueprint, world.settings(body));
        // A joint was made for its bodies as they stood, so its form must make it again.
        let is_moved = placement.at.is_some() || placement.rotation.is_some();
        let joints = if is_moved { world.joints_of(body).to_vec() } else { Vec::new() };
        world
            .remake_body(body, shapes.to_vec(), settings, placement)
            .map_err(|invalid| refusal(args, invalid))?;
        for (kind, id) in joints.into_iter().map(|joint| Thing::Joint(joint).key()) {
            let owner = self.scene.made.birth(kind, id).map(|birth| birth.owner);
            if let Some(owner) = owner.filter(|owner| self.scene.deeds.forms.contains_key(owner)) {
                self.scene.deeds.estate.bereft.insert(owner);
                remove_thing(self, kind, id);
            }
        }
        if is_moved {
            self.scene.deeds.estate.seats.retain(|seat| !seat.holds(body));
        }
        let ((kind, id), birth) = (Thing::Body(body).key(), self.birth(args));
        self.scene.made.record(kind, id, birth);
        Ok(Some(self.body_handle(body)))
    }

    fn inherit_body(&mut self, args: &Args, name: Option<&str>) -> Option<(BodyId, Blueprint)> {
        let estate = &mut self.scene.deeds.estate;
        let body = name.map_or_else(|| estate.unnamed.pop_front(), |name| self.world.find(name))?;
        let former = estate.bodies.remove(&body).filter(|_| self.world.contains(body))?;
        if self.world.rapier()?.is_character(body) && args.word.name != "character" {
            let (kind, id) = Thing::Body(body).key();
            remove_thing(self, kind, id);
            return None;
        }
        Some((body, former))
    }

    pub(super) fn inherit_seat(&mut self, joint: JointId) {
        let seats = &mut self.scene.deeds.estate.seats;
        if let Some(world) = self.world.rapier_mut()
            && let Some(index) = seats.iter().position(|seat| world.reseat(joint, seat))
        {
            seats.remove(index);
        }
    }
}
