//! Forms as data for a macro, and its result as forms again. Macro hygiene is by marks: each symbol that a
//! quasi-quote wrote carries its home module, and gets a fresh mark in each expansion. A local binds only symbols
//! of its own mark, and a free symbol resolves in its home module.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::lang::fault::{Fault, Result};
use crate::lang::form::{Form, FormKind, SyntaxContext};
use crate::lang::heap::Heap;
use crate::lang::limits::Limit;
use crate::lang::source::Span;
use crate::lang::value::{Ref, Symbol, Value, Written};

/// How much of a form's spelling its data keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    Nothing,
    /// For what a macro quotes.
    Units,
    /// For what a macro is given.
    UnitsAndSpans,
}

/// One exchange with a macro. A form that the macro passes on whole comes back just as it was written.
pub struct Quoting {
    keep: Keep,
    given: FxHashMap<Ref, Form>,
    /// The span of each given call, by the span of its first item.
    calls: FxHashMap<Span, Span>,
}

impl Quoting {
    pub fn new(keep: Keep) -> Self {
        Self { keep, given: FxHashMap::default(), calls: FxHashMap::default() }
    }

    pub fn data(&mut self, heap: &mut Heap, form: &Form) -> Result<Value> {
        heap.meter.charge(4)?;
        let span = if self.keep == Keep::UnitsAndSpans { form.span } else { Span::default() };
        let mut parts = |heap: &mut Heap, items: &[Form]| -> Result<Vec<Value>> {
            items.iter().map(|item| self.data(heap, item)).collect()
        };
        let value = match &form.kind {
            FormKind::Nil => Value::Nil,
            FormKind::Bool(value) => Value::Bool(*value),
            FormKind::Number(value, unit) => match (self.keep, unit) {
                (Keep::Nothing, _) | (Keep::Units, None) => Value::Num(*value),
                _ => Value::Written(Written { value: *value, unit: *unit, span }),
            },
            FormKind::Str(text) => heap.string(text),
            FormKind::Keyword(name) => heap.keyword(name),
            FormKind::Symbol(name, origin) => {
                Value::Symbol(Symbol { name: heap.intern(name), origin: *origin, span })
            }
            FormKind::List(items) => parts(heap, items).map(|items| heap.list(&items))?,
            FormKind::Vector(items) => parts(heap, items).map(|items| heap.vector(&items))?,
            FormKind::Map(items) => parts(heap, items).and_then(|items| heap.map(&items))?,
            FormKind::Set(items) => parts(heap, items).and_then(|items| heap.set(&items))?,
        };
        if let (Keep::UnitsAndSpans, Some(object)) = (self.keep, object_of(value)) {
            self.given.insert(object, form.clone());
            if let FormKind::List(items) = &form.kind {
                self.calls.extend(items.first().map(|head| (head.span, form.span)));
            }
        }
        Ok(value)
    }

    /// Where the user wrote a value, if that is known.
    pub fn span_of(&self, value: Value) -> Option<Span> {
        match value {
            Value::Symbol(Symbol { span, .. }) | Value::Written(Written { span, .. }) => {
                (span != Span::default()).then_some(span)
            }
            _ => self.given.get(&object_of(value)?).map(|form| form.span),
        }
    }

    /// What the macro wrote itself gets the span of its call, and its symbols get `mark`.
    pub fn form(&self, heap: &Heap, value: Value, call: Span, mark: u32, depth: usize) -> Result<Form> {
        heap.meter.charge(16)?;
        if depth > heap.meter.limits.nesting {
            return Err(heap.meter.limits.passed(Limit::Nesting));
        }
        if let Some(form) = object_of(value).and_then(|object| self.given.get(&object)) {
            return Ok(form.clone());
        }
        let parts = |items: &mut dyn Iterator<Item = Value>| -> Result<Arc<[Form]>> {
            items.map(|item| self.form(heap, item, call, mark, depth + 1)).collect()
        };
        let items = || parts(&mut heap.items(value).into_iter().flatten());
        let kind = match value {
            Value::Nil => FormKind::Nil,
            Value::Bool(value) => FormKind::Bool(value),
            Value::Num(value) => FormKind::Number(value, None),
            Value::Written(Written { value, unit, .. }) => FormKind::Number(value, unit),
            Value::Str(text) => FormKind::Str(heap.str(text).into()),
            Value::Keyword(name) => FormKind::Keyword(heap.name(name).into()),
            Value::Symbol(Symbol { name, origin, .. }) => {
                let is_new = origin.home.is_some() && origin.mark == 0;
                let origin = if is_new { SyntaxContext { mark, ..origin } } else { origin };
                FormKind::Symbol(heap.name(name).into(), origin)
            }
            Value::List(_) => FormKind::List(items()?),
            Value::Vector(_) | Value::Vec3(_) => FormKind::Vector(items()?),
            Value::Map(_) => FormKind::Map(parts(
                &mut heap.entries(value).into_iter().flatten().flat_map(<[Value; 2]>::from),
            )?),
            Value::Set(_) => FormKind::Set(parts(&mut heap.members(value).into_iter().flatten())?),
            _ => {
                let message = format!("a macro must give forms, but this one gives {}", heap.noun(value));
                return Err(Fault::new(message).hint("quote the code that makes it, as in `(fn [x] ~body)"));
            }
        };
        // A given call that was built again with other arguments, as by `->`, keeps its span.
        let rebuilt = match &kind {
            FormKind::List(items) => items.first().and_then(|head| self.calls.get(&head.span)).copied(),
            _ => None,
        };
        Ok(Form { kind, span: self.span_of(value).or(rebuilt).unwrap_or(call) })
    }
}

fn object_of(value: Value) -> Option<Ref> {
    match value {
        Value::Str(object)
        | Value::List(object)
        | Value::Vector(object)
        | Value::Map(object)
        | Value::Set(object) => Some(object),
        _ => None,
    }
}
