//! Lexical scope and hygienic lookup of symbols, and the hints for one that is unbound.

use std::sync::Arc;

use super::{LocalBinding, Resolved, Resolver};
use crate::lang::diagnostic::nearest;
use crate::lang::form::{Form, FormKind, SyntaxContext};
use crate::lang::loaded_code::{GlobalKind, NameRef};
use crate::lang::op::Operator;
use crate::lang::source::Span;
use crate::lang::tree::{ExprKind, Local, LocalId, VarRef};
use crate::lang::units::Unit;
use crate::lang::value::Value;
use crate::lang::word::Native;

/// Words of other languages, with ours for them.
const FOREIGN: &[(&str, &str)] = &[
    ("lambda", "fn"),
    ("define", "def"),
    ("defun", "defn"),
    ("function", "defn"),
    ("setq", "set!"),
    ("reset!", "set!"),
    ("atom", "var"),
    ("progn", "do"),
    ("begin", "do"),
    ("require", "use"),
    ("import", "use"),
    ("null", "nil"),
    ("else", ":else"),
    ("==", "="),
    ("!=", "not="),
    ("%", "mod"),
    ("mapv", "map"),
    ("filterv", "filter"),
    ("pmap", "map"),
    ("run!", "doseq"),
    ("defonce", "var"),
    ("volatile!", "var"),
    ("vreset!", "set!"),
    ("ns", "use"),
    ("prn", "println"),
    ("pprint", "println"),
    ("peek", "last"),
    ("pop", "butlast"),
    ("next", "rest"),
    ("future", "spawn"),
    ("go", "spawn"),
    ("Thread/sleep", "wait"),
    ("deftest", "test"),
    ("is", "expect"),
    ("signum", "sign"),
];

/// Clojure's words for which there is no one word here, with what to do instead.
const ADVICE: &[(&[&str], &str)] = &[
    (&["swap!", "vswap!"], "make a variable with `var`, and change it as in `(set! n (inc n))`"),
    (&["deref"], "a `var` is read by its name alone"),
    (&["declare"], "leave it out: a function may be used above its `defn`"),
    (&["doall", "dorun", "lazy-seq"], "leave it out: no sequence is lazy"),
    (&["double", "float"], "leave it out: every number is a 64-bit float"),
    (&["iterate", "cycle"], "no sequence is endless: use `loop`, or `for` over a `range`"),
    (&["fnil"], "give the default with `or`, as in `#(inc (or % 0))`"),
    (&["complement"], "write `#(not (f %))`"),
    (&["printf"], "write `(print (format …))`"),
    (&["ex-info"], "any value can be thrown, as in `(throw {:message \"jammed\"})`"),
    (&["defrecord", "deftype", "defstruct"], "use a map"),
    (&["defmulti", "defmethod", "defprotocol"], "use `case`, or a map of functions"),
    (&["toRadians"], "angles are in radians already: write `90deg`, or `(* n 1deg)`"),
    (&["toDegrees"], "write `(in-unit angle :deg)`"),
];

/// The namespaces of other languages whose words need no prefix here.
const NAMESPACES: &[&str] = &[
    "Math/",
    "Math.",
    "js/Math.",
    "math/",
    "math.",
    "clojure.math/",
    "clojure.core/",
    "clojure.string/",
    "str/",
    "string/",
];

pub enum Lookup {
    Local(LocalId),
    Outer(NameRef),
}

/// A macro's `name#` may be defined at top level once for each expansion.
pub fn global_name(name: &Arc<str>, origin: SyntaxContext) -> Arc<str> {
    if name.ends_with('#') && origin.mark != 0 {
        format!("{name}{}", origin.mark).into()
    } else {
        name.clone()
    }
}

impl Resolver<'_, '_> {
    /// A local that no form can name.
    pub(super) fn temporary(&mut self) -> LocalId {
        self.locals.push(Local { shown_name: None, is_variable: false, is_shared: false });
        LocalId(self.locals.len() as u32 - 1)
    }

    pub(super) fn bind(&mut self, name: &Arc<str>, origin: SyntaxContext) -> LocalId {
        let local = self.temporary();
        self.name_local(local, name, origin);
        local
    }

    pub(super) fn name_local(&mut self, local: LocalId, name: &Arc<str>, origin: SyntaxContext) {
        let function_depth = self.function_depth;
        self.locals[local.0 as usize].shown_name = (origin.mark == 0 && &**name != "_").then(|| name.clone());
        self.scope.push(LocalBinding { name: name.clone(), mark: origin.mark, local, function_depth });
    }

    pub(super) fn look_up(
        &mut self,
        name: &Arc<str>,
        origin: SyntaxContext,
        is_called: bool,
    ) -> Option<Lookup> {
        let mut scope = self.scope.iter().rev();
        if let Some(binding) = scope.find(|binding| binding.mark == origin.mark && binding.name == *name) {
            let (local, is_shared) = (binding.local, binding.function_depth != self.function_depth);
            if is_called
                && self.is_given_data(local)
                && let Some(outer) = self.meaning(&global_name(name, origin), origin, is_called)
            {
                return Some(Lookup::Outer(outer));
            }
            self.locals[local.0 as usize].is_shared |= is_shared;
            return Some(Lookup::Local(local));
        }
        self.meaning(&global_name(name, origin), origin, is_called).map(Lookup::Outer)
    }

    pub(super) fn value_of(
        &mut self,
        name: &Arc<str>,
        origin: SyntaxContext,
        span: Span,
    ) -> Resolved<ExprKind> {
        let found = self.look_up(name, origin, false).or_else(|| self.unknown(name, span))?;
        let loaded = &*self.compiler.loaded;
        match found {
            Lookup::Local(local) => return Some(ExprKind::Get(VarRef::Local(local))),
            Lookup::Outer(NameRef::Global(id)) if loaded.global(id).kind != GlobalKind::Macro => {
                return Some(ExprKind::Get(VarRef::Global(id)));
            }
            Lookup::Outer(NameRef::Word(id)) => match &loaded.dictionary[id] {
                word if let Native::Constant(value) = word.native => {
                    return Some(ExprKind::Number(value, None));
                }
                // A call to `apply` is an instruction, so its value is a function that makes one.
                word if word.operator == Some(Operator::Apply) => {
                    return self.value_of(&"apply*".into(), SyntaxContext::BUILT_IN, span);
                }
                word if word.is_first_class() => return Some(ExprKind::Constant(Value::Word(id))),
                _ => {}
            },
            Lookup::Outer(NameRef::Global(_)) => {}
        }
        let hint = format!("call it, as in `({name} …)`, or wrap the call in a `fn`");
        self.fail(span, format!("`{name}` cannot be used as a value"), hint)
    }

    /// The `var` that a form names.
    pub(super) fn variable(&mut self, form: &Form, taker: &str) -> Resolved<VarRef> {
        let FormKind::Symbol(name, origin) = &form.kind else {
            let message = format!("`{taker}` takes the name of a variable");
            return self.fail(form.span, message, "make one with `var`");
        };
        match self.look_up(name, *origin, false).or_else(|| self.unknown(name, form.span))? {
            Lookup::Local(local) if self.locals[local.0 as usize].is_variable => Some(VarRef::Local(local)),
            Lookup::Local(local) if self.is_given(local) => {
                let message = format!("`{name}` is a copy for the prompt to read, so it cannot change");
                self.fail(form.span, message, "only a top-level `var` can be set from here")
            }
            Lookup::Outer(NameRef::Global(id))
                if self.compiler.loaded.global(id).kind == GlobalKind::Variable =>
            {
                Some(VarRef::Global(id))
            }
            _ => self.fail(
                form.span,
                format!("`{name}` is not a variable, so it cannot change"),
                format!("make it with `(var {name} …)`"),
            ),
        }
    }

    pub(super) fn unknown<T>(&mut self, name: &str, span: Span) -> Resolved<T> {
        if self.spaced_unit(name, span) {
            return None;
        }
        if let Some(file) = self.compiler.loaded.private_to(self.file.module, name) {
            let message = format!("`{name}` is private to `{file}`");
            return self.fail(span, message, "define it there with `defn`, in place of `defn-`");
        }
        // Each suggestion looks at every name, which would be slow for a large file that is all wrong.
        let mut names = Vec::new();
        if self.compiler.reported.diagnostics.len() < 100 {
            names = self.compiler.loaded.visible_names(self.file.module);
            names.extend(
                self.scope.iter().filter(|binding| binding.mark == 0).map(|binding| binding.name.to_string()),
            );
        }
        let bare = NAMESPACES.iter().find_map(|namespace| name.strip_prefix(namespace));
        let (loaded, written) = (&*self.compiler.loaded, bare.unwrap_or(name));
        let advice = ADVICE.iter().find(|(theirs, _)| theirs.contains(&written)).map(|(_, advice)| *advice);
        let lower = bare.map(str::to_lowercase);
        let foreign = (lower.as_deref().filter(|word| loaded.find(self.file.module, word).is_some()))
            .or_else(|| FOREIGN.iter().find(|(theirs, _)| *theirs == written).map(|(_, ours)| *ours))
            .or_else(|| loaded.dictionary.known_elsewhere_as(written));
        let hint = match foreign.or_else(|| nearest(name, names.iter().map(String::as_str))) {
            _ if let Some(advice) = advice => advice.to_owned(),
            Some(near) => format!("did you mean `{near}`?"),
            None if name.starts_with(char::is_uppercase) && !name.contains('/') => {
                format!("a body's name is a string: \"{name}\"")
            }
            None => "define it with `def`, `defn` or `let`; `jounce doc` lists the built-in words".to_owned(),
        };
        self.fail(span, format!("`{name}` is not defined"), hint)
    }

    /// Reports a symbol that is a unit, if it stands just after a bare number.
    pub(super) fn spaced_unit(&mut self, name: &str, span: Span) -> bool {
        let source = self.file.source.clone();
        let before = source.text.get(..span.start as usize).unwrap_or_default().trim_end();
        let number =
            before.rsplit(|c: char| c.is_whitespace() || "([{,".contains(c)).next().unwrap_or_default();
        let is_bare = matches!(crate::lang::read::parse_quantity(number), Some((_, None)));
        if span.source != source.id || !is_bare || Unit::from_suffix(name).is_none() {
            return false;
        }
        let span = Span { start: (before.len() - number.len()) as u32, ..span };
        let hint = format!("write `{number}{name}`");
        self.fail::<()>(span, "there is a space between this number and its unit", hint);
        true
    }
}
