//! Which of a definition and a word of the same name a symbol means.
//!
//! Below the definition, it means the definition. In `(def height (height "Ball"))`, and above it, `height` is
//! still the word, unless it names a function or is only read by one.

use super::Resolver;
use crate::lang::form::SyntaxContext;
use crate::lang::loaded_code::{GlobalKind, NameRef};
use crate::lang::value::GlobalId;

/// The words that give way to a definition above it too. A script may be older than the word, and must not change its
/// meaning, so each new word is added here.
const YIELDING: &str = "center-of-mass effort hold-pose inertia-tensor pose quat quaternion reach set-pose \
    angle-between assert blank? breakpoint capitalize comment comp cond-> cond->> condp contacts \
    data defn- difference disj distinct ends-with? flatten frequencies group-by hash-set if-not includes? index-of \
    int interleave intersection join joint just-pressed juxt keep letfn lower-case move-toward parse-double parse-long \
    partial rand-int rand-nth read-data reduce-kv reflect repeatedly replace select-keys set set-data set? shuffle \
    smoothstep some-> some->> spawn-on split split-lines spy starts-with? subs subset? tagged? tags trim union \
    couple gear pulley set-joint \
    camera cut-to ellipsoid fov set-camera \
    joint-limits joints model \
    update-data upper-case when-not wrap-angle zipmap";

impl Resolver<'_, '_> {
    pub(super) fn meaning(&self, name: &str, origin: SyntaxContext, is_called: bool) -> Option<NameRef> {
        let (loaded, module) = (&*self.compiler.loaded, self.file.module);
        let meaning =
            origin.home.and_then(|home| loaded.find(home, name)).or_else(|| loaded.find(module, name))?;
        match meaning {
            NameRef::Global(id) if self.is_too_early_for(id, is_called) => {
                loaded.provided(name).or(Some(meaning))
            }
            _ => Some(meaning),
        }
    }

    fn is_too_early_for(&self, id: GlobalId, is_called: bool) -> bool {
        let global = self.compiler.loaded.global(id);
        if !self.file.forward.contains(&id) || global.kind == GlobalKind::Function {
            return false;
        }
        let runs_at_once = self.function_depth == 0;
        match YIELDING.split(' ').any(|name| *name == *global.name) {
            true => runs_at_once && self.top.contains(global.span),
            false => runs_at_once || is_called,
        }
    }
}
