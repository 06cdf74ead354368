//! Lists: calls to macros, special forms, words and functions.

use super::names::Lookup;
use super::{CallForm, Position, Resolved, Resolver, expr};
use crate::lang::form::{Form, FormKind};
use crate::lang::loaded_code::{GlobalKind, NameRef};
use crate::lang::signature::{Layout, Mismatch};
use crate::lang::tree::{Expr, ExprKind, VarRef, WordCall};
use crate::lang::units::Unit;
use crate::lang::value::{GlobalId, WordId};
use crate::lang::word::{Kind, Passing, Word};

impl Resolver<'_, '_> {
    pub(super) fn call(&mut self, form: &Form, head: &Form, args: &[Form], position: Position) -> Resolved {
        let FormKind::Symbol(name, origin) = &head.kind else {
            if matches!(
                head.kind,
                FormKind::List(_) | FormKind::Keyword(_) | FormKind::Map(_) | FormKind::Set(_)
            ) {
                let callee = Box::new(self.inside(head));
                return Some(expr(form.span, ExprKind::Call(callee, self.all(args))));
            }
            let hint = "the function comes first, as in `(+ 1 2)`; a vector is written `[1 2 3]`";
            return self.fail(head.span, "a list is a call, but this is not a function", hint);
        };
        let call = CallForm { form, name, args, position };
        let place = match self.look_up(name, *origin, true).or_else(|| self.unknown(name, head.span))? {
            Lookup::Local(local) => VarRef::Local(local),
            Lookup::Outer(NameRef::Word(id)) => return self.word_call(id, call),
            Lookup::Outer(NameRef::Global(id))
                if self.compiler.loaded.global(id).kind == GlobalKind::Macro =>
            {
                return self.macro_call(id, call);
            }
            Lookup::Outer(NameRef::Global(id)) => {
                self.file.calls.push((id, form.clone()));
                VarRef::Global(id)
            }
        };
        Some(expr(form.span, ExprKind::Call(Box::new(expr(head.span, ExprKind::Get(place))), self.all(args))))
    }

    fn macro_call(&mut self, id: GlobalId, call: CallForm) -> Resolved {
        if self.file.forward.contains(&id) {
            let message = format!("the macro `{}` is used before it is defined", call.name);
            return self.fail(call.form.span, message, "move its `defmacro` above this");
        }
        // Once a limit has been passed, each further expansion would only say so again.
        if self.compiler.heap.meter.fuel() < 0 && self.compiler.reported.error_count() > 0 {
            return None;
        }
        self.check_call(id, call.form)?;
        let expansion = self.compiler.expand(id, call.form, call.args)?;
        Some(self.at(&expansion, call.position))
    }

    /// Checks the calls to functions by name, now that all of the file's functions are known.
    pub fn check_calls(mut self) {
        for (id, form) in std::mem::take(&mut self.file.calls) {
            if !self.file.redefined.contains(&id) {
                self.check_call(id, &form);
            }
        }
    }

    fn check_call(&mut self, id: GlobalId, form: &Form) -> Resolved<()> {
        let global = self.compiler.loaded.global(id);
        let (GlobalKind::Function | GlobalKind::Macro, Some(word)) =
            (global.kind, global.declaration.clone())
        else {
            return Some(());
        };
        let args = &form.list()?[1..];
        match Layout::new(&word, args.len(), |index| args[index].keyword()) {
            // A function's options may also come as a map, or from keywords that are computed.
            Err(Mismatch { argument: None, .. })
                if !word.options.is_empty() && args.len() > *word.arity().end() => {}
            Err(mismatch) => return self.mismatch(mismatch, form, args),
            Ok(_) => {}
        }
        Some(())
    }

    fn mismatch<T>(&mut self, mismatch: Mismatch, form: &Form, args: &[Form]) -> Resolved<T> {
        if self.has_spaced_unit(args) {
            return None;
        }
        let span = mismatch.argument.map_or(form.span, |index| args[index].span);
        self.fail(span, mismatch.message, mismatch.hint)
    }

    /// Finds `30 rpm`, where the unit is also a word, as well as `2 s`.
    fn has_spaced_unit(&mut self, args: &[Form]) -> bool {
        args.iter().any(|arg| match &arg.kind {
            FormKind::Symbol(name, origin) if Unit::from_suffix(name).is_some() => {
                matches!(self.look_up(name, *origin, false), None | Some(Lookup::Outer(NameRef::Word(_))))
                    && self.spaced_unit(name, arg.span)
            }
            _ => false,
        })
    }

    fn word_call(&mut self, id: WordId, call: CallForm) -> Resolved {
        let dictionary = self.compiler.loaded.dictionary.clone();
        let (word, span, args) = (&dictionary[id], call.form.span, call.args);
        match word.kind {
            Kind::Syntax => return self.special_form(call),
            Kind::Constant => {
                let hint = format!("write `{}` without brackets", word.name);
                return self.fail(span, format!("`{}` is a number, not a function", word.name), hint);
            }
            Kind::Function => {}
            _ if self.has_spaced_unit(args) => return None,
            _ => {}
        }
        let layout = match Layout::new(word, args.len(), |index| args[index].keyword()) {
            Ok(layout) => layout,
            Err(mismatch) => return self.mismatch(mismatch, call.form, args),
        };
        let forms: Vec<Form> = layout.positional.iter().map(|index| args[*index].clone()).collect();
        let (subject, forms) = forms.split_at(usize::from(word.subject_given(forms.len()) == Some(true)));
        let mut resolved =
            WordCall { word: id, positional: self.all(subject), options: Vec::new(), body: None };

        // An action's other arguments become a function, to be called in each step.
        self.function_depth += usize::from(word.kind == Kind::Action);
        self.arguments(word, forms, call, &mut resolved);
        resolved.options =
            layout.options.iter().map(|(option, index)| (*option, self.inside(&args[*index]))).collect();
        self.function_depth -= usize::from(word.kind == Kind::Action);
        Some(expr(span, ExprKind::Word(Box::new(resolved))))
    }

    fn arguments(&mut self, word: &Word, forms: &[Form], call: CallForm, resolved: &mut WordCall) {
        let span = call.form.span;
        let last = word.params.last().map(|param| param.passing);
        let takes_a_body = matches!(last, Some(Passing::Forms | Passing::Inline));
        let (values, body) = forms.split_at(if takes_a_body { *word.arity().start() } else { forms.len() });
        for (index, form) in values.iter().enumerate() {
            let argument = self.argument(word, index, form);
            resolved.positional.push(argument.unwrap_or_else(|| super::nil(form.span)));
        }
        match last {
            Some(Passing::Forms) => resolved.positional.push(self.thunk(body, span)),
            Some(Passing::Inline) => resolved.body = Some(self.block(body, span, Position::INSIDE)),
            _ => {}
        }
    }

    fn argument(&mut self, word: &Word, index: usize, form: &Form) -> Resolved<Expr> {
        Some(match word.param_at(index).map_or(Passing::Value, |param| param.passing) {
            Passing::Watched | Passing::Branches => self.thunk(std::slice::from_ref(form), form.span),
            Passing::Once => expr(form.span, ExprKind::Once(Box::new(self.inside(form)))),
            Passing::Variable => {
                let place = self.variable(form, word.shown_name())?;
                if let VarRef::Local(local) = place {
                    self.locals[local.0 as usize].is_shared = true;
                }
                expr(form.span, ExprKind::Variable(place))
            }
            Passing::Value | Passing::Forms | Passing::Inline => self.inside(form),
        })
    }
}
