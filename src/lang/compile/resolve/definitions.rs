//! The special forms that give something a name, and those that belong at top level.

use std::sync::Arc;

use super::functions::declaration;
use super::names::global_name;
use super::patterns::entry;
use super::{CallForm, Position, Resolved, Resolver, expr, nil};
use crate::lang::compile::{Mode, Test};
use crate::lang::form::{Form, FormKind, SyntaxContext};
use crate::lang::loaded_code::{Global, GlobalKind, STANDARD};
use crate::lang::tree::{Expr, ExprKind, Tree};
use crate::lang::value::{Closure, GlobalId};
use crate::lang::word::{Kind, Word};

impl Resolver<'_, '_> {
    /// Declares what the forms will define, so that functions can use each other in any order.
    pub fn forward_declare(&mut self, forms: &[Form]) {
        for form in forms {
            let (Some(head), Some([_, rest @ ..])) = (form.head(), form.list()) else { continue };
            let kind = match head {
                "def" => GlobalKind::Constant,
                "defn" | "defn-" => GlobalKind::Function,
                "defmacro" => GlobalKind::Macro,
                "var" => GlobalKind::Variable,
                "param" => GlobalKind::Parameter,
                "do" => {
                    self.forward_declare(rest);
                    continue;
                }
                _ => continue,
            };
            if let Some(name @ Form { kind: FormKind::Symbol(text, _), .. }) = rest.first()
                && self.meaning(head, SyntaxContext::default(), true) == self.compiler.loaded.built_in(head)
                && self.compiler.loaded.defined_in(self.file.module, text).is_none()
            {
                let id = self.declare(text.clone(), name, kind);
                self.file.forward.insert(id);
            }
        }
    }

    fn declare(&mut self, name: Arc<str>, form: &Form, kind: GlobalKind) -> GlobalId {
        let (loaded, source) = (&mut *self.compiler.loaded, Some(self.file.source.name.clone()));
        let (fact, followed, span) = Default::default();
        let global = Global {
            name: name.clone(),
            kind,
            span,
            source,
            fact,
            followed,
            is_private: false,
            declaration: None,
            code: None,
        };
        let unused = GlobalId(loaded.global_count() as u32);
        let id = loaded.module(self.file.module).names.get(&name).copied().unwrap_or(unused);
        if id == unused {
            loaded.module_mut(self.file.module).names.insert_mut(name, id);
            Arc::make_mut(&mut loaded.names).globals.push_back_mut(global);
        } else {
            let earlier = loaded.global(id);
            if earlier.span.source == form.span.source && !self.file.forward.contains(&id) {
                self.file.redefined.insert(id);
            }
            *loaded.global_mut(id) = Global { fact: earlier.fact, ..global };
        }
        loaded.global_mut(id).span = form.span;
        id
    }

    fn define(&mut self, name: &Form, kind: GlobalKind, declaration: Option<Word>) -> Resolved<GlobalId> {
        let FormKind::Symbol(text, origin) = &name.kind else { return None };
        let id = self.declare(global_name(text, *origin), name, kind);
        self.compiler.loaded.global_mut(id).declaration = declaration.map(Arc::new);
        self.file.forward.remove(&id);
        Some(id)
    }

    pub(super) fn definition(&mut self, call: CallForm) -> Resolved {
        match call.name {
            "use" => return self.use_form(call),
            "test" => return self.test_form(call),
            _ => {}
        }
        let (name, rest) = call.args.split_first()?;
        if name.symbol().is_none() {
            return self.misuse(call, name.span, format!("`{}` takes a name here", call.name));
        }
        match (call.name, rest) {
            ("defn" | "defn-", _) => self.defn(call, name, rest),
            ("defmacro", _) => self.defmacro(call, name, rest),
            ("param", [default, options @ ..]) => self.param(call, name, default, options),
            ("var", [value]) => {
                let value = self.inside(value);
                self.give_name(call, GlobalKind::Variable, value, None)
            }
            (_, [doc @ .., value]) if doc.iter().all(|doc| doc.string().is_some()) => {
                let word = Word::new(Kind::Constant, name.to_string());
                let declaration = doc.first().and_then(Form::string).map(|doc| word.doc(doc.to_owned()));
                let value = self.inside(value);
                self.give_name(call, GlobalKind::Constant, value, declaration)
            }
            _ => self.misuse(call, call.form.span, "`def` takes one value"),
        }
    }

    fn is_local(&self, call: CallForm) -> bool {
        matches!(self.file.mode, Mode::Function(_)) || (call.name == "var" && !call.position.is_top)
    }

    fn give_name(
        &mut self,
        call: CallForm,
        kind: GlobalKind,
        value: Expr,
        declaration: Option<Word>,
    ) -> Resolved {
        let (name, span) = (&call.args[0], call.form.span);
        if !self.is_local(call) {
            let id = self.define(name, kind, declaration)?;
            self.defines.push(id);
            return Some(expr(span, ExprKind::Define(id, Box::new(value))));
        }
        if !call.position.is_statement {
            let hint = "it lasts for the rest of its block: put it in a body, before the forms that use it";
            return self.fail(span, format!("nothing can use a `{}` that stands here", call.name), hint);
        }
        let local = self.local_for(name);
        self.locals[local.0 as usize].is_variable = kind == GlobalKind::Variable;
        Some(expr(span, ExprKind::Let(local, Box::new(value))))
    }

    fn defn(&mut self, call: CallForm, name: &Form, forms: &[Form]) -> Resolved {
        let (notes, forms) = split_notes(forms);
        let clauses = self.clauses(call, forms)?;
        let word = self.annotated(declaration(Kind::Function, name.symbol()?, &clauses), notes);
        if self.is_local(call) {
            let function = self.lambda(call.form, Some(name), true, &clauses);
            return self.give_name(call, GlobalKind::Function, function, None);
        }
        let id = self.define(name, GlobalKind::Function, Some(word))?;
        self.compiler.loaded.global_mut(id).is_private = call.name == "defn-";
        self.defines.push(id);
        let function = self.lambda(call.form, Some(name), false, &clauses);
        Some(expr(call.form.span, ExprKind::Define(id, Box::new(function))))
    }

    fn defmacro(&mut self, call: CallForm, name: &Form, forms: &[Form]) -> Resolved {
        let (notes, forms) = split_notes(forms);
        let clauses = self.clauses(call, forms)?;
        let word = self.annotated(declaration(Kind::Syntax, name.symbol()?, &clauses), notes);
        let code = self.compile_separately(|inner| {
            inner.is_in_macro = true;
            let mut function = inner.lambda(call.form, Some(name), false, &clauses);
            if let ExprKind::Function(lambda) = &mut function.kind {
                lambda.is_macro = true;
            }
            function
        });
        let id = self.define(name, GlobalKind::Macro, Some(word))?;
        self.compiler.loaded.global_mut(id).code = code;
        Some(nil(call.form.span))
    }

    /// Compiles a function by itself, now. Returns nothing if there is an error in it.
    fn compile_separately(&mut self, function: impl FnOnce(&mut Resolver) -> Expr) -> Option<Closure> {
        let had_failed = std::mem::take(&mut self.compiler.has_failed);
        let mut inner = Resolver { depth: self.depth, ..Resolver::new(self.compiler, self.file) };
        let tree = Arc::new(Tree { root: function(&mut inner), locals: inner.locals, is_function: true });
        let code = self.compiler.finish(self.file, &tree);
        let code = (!self.compiler.has_failed).then_some(code);
        self.compiler.has_failed |= had_failed;
        code
    }

    /// Adds the docstring, and in the standard library the rest of a word's declaration.
    fn annotated(&self, mut word: Word, notes: &[Form]) -> Word {
        for note in notes {
            match &note.kind {
                FormKind::Str(doc) => word.doc = doc.split_whitespace().collect::<Vec<_>>().join(" ").into(),
                FormKind::Map(entries) if self.file.module == STANDARD => {
                    let text =
                        |key| entry(entries, key).and_then(Form::string).map(|text| text.to_owned().into());
                    word.usage = text("usage").or(word.usage);
                    word.example = text("example").unwrap_or_default();
                    word.chapter = text("chapter").unwrap_or_default();
                    word.hidden = entry(entries, "hidden").is_some();
                    word.kind = match entry(entries, "kind").and_then(Form::keyword) {
                        Some("waits") => Kind::Waits,
                        Some("standing") => Kind::StandingForm,
                        Some("action") => Kind::Action,
                        Some("instant") => Kind::Instant,
                        Some("sensor") => Kind::Sensor,
                        _ => word.kind,
                    };
                }
                _ => {}
            }
        }
        if word.chapter.is_empty() {
            word.chapter = self.compiler.chapter.into();
        }
        word
    }

    fn param(&mut self, call: CallForm, name: &Form, default: &Form, options: &[Form]) -> Resolved {
        let span = call.form.span;
        if let Mode::Function(given) = &self.file.mode {
            if given.iter().any(|given| Some(given.as_str()) == name.symbol()) {
                return Some(nil(span));
            }
        } else if !call.position.is_top {
            return self.fail(span, "`param` belongs at top level", "move it out, or use `let`");
        }
        let head = FormKind::Symbol("param*".into(), SyntaxContext::BUILT_IN);
        let text = Form { kind: FormKind::Str(name.symbol()?.into()), span: name.span };
        let mut args = vec![text, default.clone()];
        args.extend_from_slice(options);
        let value =
            self.call(call.form, &Form { kind: head, span }, &args, Position::INSIDE).unwrap_or(nil(span));
        let doc = entry(options, "doc").and_then(Form::string).unwrap_or_default();
        let word = Word::new(Kind::Constant, name.to_string()).doc(doc.to_owned());
        self.give_name(call, GlobalKind::Parameter, value, Some(word))
    }

    fn use_form(&mut self, call: CallForm) -> Resolved {
        let span = call.form.span;
        let in_function_text = matches!(self.file.mode, Mode::Function(_)) && self.depth == 1;
        if !call.position.is_top && !in_function_text {
            return self.fail(span, "`use` belongs at top level", "move it to the top of the file");
        }
        let (path, alias) = match call.args {
            [path] => (path, None),
            [path, marker, alias] if marker.keyword() == Some("as") && alias.symbol().is_some() => {
                (path, alias.symbol())
            }
            _ => return self.misuse(call, span, "`use` takes a file, and perhaps `:as` and a name"),
        };
        let Some(text) = path.string() else {
            return self.misuse(call, path.span, "`use` takes the file's path as a string");
        };
        self.compiler.import(self.file, text, alias, path.span);
        Some(nil(span))
    }

    fn test_form(&mut self, call: CallForm) -> Resolved {
        let (span, (name, forms)) = (call.form.span, call.args.split_first()?);
        if !call.position.is_top {
            let hint = "move it out; loop inside the test instead";
            return self.fail(span, "`test` belongs at top level", hint);
        }
        let Some(text) = name.string() else {
            return self.misuse(call, name.span, "`test` takes its name as a string");
        };
        let code = self.compile_separately(|inner| inner.thunk(forms, span))?;
        self.compiler.compiled.tests.push(Test { name: text.into(), code, span: name.span });
        Some(nil(span))
    }
}

/// Splits a docstring and a map of attributes from the rest of a `defn`.
fn split_notes(forms: &[Form]) -> (&[Form], &[Form]) {
    let is_note = |form: &&Form| matches!(form.kind, FormKind::Str(_) | FormKind::Map(_));
    forms.split_at(forms.iter().take(2).take_while(is_note).count())
}
