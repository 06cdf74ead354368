//! A host's view of bindings, and of the channels that they write.

use crate::actuators::bindings::BindingBlocker;
use crate::lang::value::HandleKind;
use crate::runtime::replay::journal::Edit;
use crate::runtime::{MotionRuntime, Place, Problem};

impl MotionRuntime {
    /// The names of the bindings, in the order made. One that was given no name has one such as `binding#1`.
    pub fn bindings(&self) -> impl Iterator<Item = &str> {
        self.scene.bindings().iter().map(|(_, binding)| &*binding.name)
    }

    /// Takes a binding away, and gives whether there was one. Its actuator keeps the command that it has.
    pub fn unbind(&mut self, name: &str) -> bool {
        let Some(id) = self.scene.bindings().find(name) else { return false };
        self.scene.bindings_mut().remove(id);
        self.scene.provenance_mut().forget(HandleKind::Binding, id);
        self.note(|_| Edit::Unbind(name.into()));
        true
    }

    /// Takes every binding away, as [`unbind`](Self::unbind) does.
    pub fn clear_bindings(&mut self) {
        for name in self.bindings().map(str::to_owned).collect::<Vec<_>>() {
            self.unbind(&name);
        }
    }

    /// The bindings that have no effect, each by its name: its actuator was missing when the last step began, or
    /// has refused its last order. Such a binding harms nothing, and its error goes once it works again.
    pub fn binding_errors(&self) -> impl Iterator<Item = (&str, Problem)> {
        self.scene.bindings().iter().filter_map(|(_, binding)| {
            let BindingBlocker { message, hint } = binding.blocker.clone()?;
            let place = Place::new(&self.loaded, binding.span, None);
            Some((&*binding.name, Problem { place, ..Problem::plain(message, hint) }))
        })
    }

    /// The number that a binding's `:animate` writes for this entity and parameter, if one does.
    pub fn channel(&self, entity: &str, param: &str) -> Option<f64> {
        self.scene.bindings().channels.get(entity, param)
    }

    /// Every channel's entity, parameter and number, in the order of those names.
    pub fn channels(&self) -> impl Iterator<Item = (&str, &str, f64)> {
        self.scene.bindings().channels.iter()
    }
}
