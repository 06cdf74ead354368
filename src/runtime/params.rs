//! What a front end needs to know of a scene's `param`s.

use std::collections::{BTreeMap, BTreeSet};

use super::MotionRuntime;
use crate::lang::library::{Global, GlobalKind};

impl MotionRuntime {
    /// Those whose values are numbers, in the order declared.
    pub(crate) fn numeric_params(&self) -> impl Iterator<Item = (&Global, f64)> {
        let params = self.library.user_globals().filter(|(_, global)| global.kind == GlobalKind::Parameter);
        params.filter_map(|(id, global)| Some((global, (*self.scene.globals.get(id.0 as usize)?)?.number()?)))
    }

    /// Whether a form may have worked something out from a `param` once and for all, itself or through the
    /// functions that it calls. Setting the `param` would then leave that as it is.
    pub(crate) fn holds_on_to_param(&self, name: &str) -> bool {
        let (mut functions, mut unseen, mut seen) = (BTreeMap::new(), Vec::new(), BTreeSet::new());
        for form in self.sources.forms() {
            match form.defines[..] {
                [id] if self.library.global(id).kind == GlobalKind::Function => {
                    functions.insert(id, &form.outline);
                }
                _ => unseen.push(&form.outline),
            }
        }
        while let Some(form) = unseen.pop() {
            let used = form.uses.iter().filter(|id| seen.insert(**id));
            unseen.extend(used.filter_map(|id| functions.get(id).copied()));
        }
        seen.into_iter().any(|id| &*self.library.global(id).name == name)
    }
}
