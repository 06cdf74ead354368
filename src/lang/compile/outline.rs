//! Change detection for hot reload: a digest of each top-level form's resolved tree, and its dependencies.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use serde::{Deserialize, Serialize};

use crate::lang::form::{Form, FormKind};
use crate::lang::heap::{Heap, mix};
use crate::lang::loaded_code::LoadedCode;
use crate::lang::source::Span;
use crate::lang::tree::{Expr, ExprKind, Tree, VarRef, WordCall};
use crate::lang::value::{GlobalId, Value};
use crate::lang::word::Kind;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    /// Its head, and its name if it has one: `defn lift`, `body "Ball"`, `every`.
    pub label: String,
    pub is_named: bool,
    /// The same for forms that expand alike, and whose names mean the same.
    pub digest: u64,
    /// The globals whose values it may hold on to. Actions and standing forms read theirs afresh.
    pub uses: BTreeSet<GlobalId>,
    /// All the globals that it names, macros too.
    pub mentions: BTreeSet<GlobalId>,
    /// The span of each part. Forms with one digest have theirs in one order.
    pub spans: Vec<Span>,
    /// Whether it defines a name that its source did not define before this load.
    pub defines_new_name: bool,
}

impl Outline {
    pub(super) fn new(form: &Form, tree: &Tree, loaded: &LoadedCode, heap: &Heap) -> Self {
        let head = form.head().unwrap_or("a value");
        let name = form.list().and_then(|items| items.get(1)).filter(|name| match name.kind {
            FormKind::Symbol(..) => head.starts_with("def") || matches!(head, "var" | "param"),
            _ => name.string().is_some(),
        });
        let label = name.map_or_else(|| head.to_owned(), |name| format!("{head} {name}"));
        let outline = Self { label, is_named: name.is_some(), spans: vec![form.span], ..Self::default() };
        let mut walk = OutlineWalk { loaded, heap, outline, digest: Digest(0), is_read_afresh: false };
        walk.expr(&tree.root);
        // These leave nothing in the tree.
        if matches!(head, "defmacro" | "use") {
            walk.note(form.to_string());
        }
        Self { digest: walk.digest.0, ..walk.outline }
    }
}

struct Digest(u64);

impl Hasher for Digest {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, byte| mix(hash, u64::from(*byte)));
    }

    // A digest is saved with its runtime, so it must not depend on the size of a pointer.
    fn write_usize(&mut self, number: usize) {
        self.0 = mix(self.0, number as u64);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

struct OutlineWalk<'a> {
    loaded: &'a LoadedCode,
    heap: &'a Heap,
    outline: Outline,
    digest: Digest,
    is_read_afresh: bool,
}

impl OutlineWalk<'_> {
    fn note(&mut self, fact: impl Hash) {
        fact.hash(&mut self.digest);
    }

    fn all<'e>(&mut self, parts: impl IntoIterator<Item = &'e Expr>) {
        let count = parts.into_iter().map(|part| self.expr(part)).count();
        self.note(count);
    }

    fn place(&mut self, place: VarRef) {
        self.note(place);
        if let VarRef::Global(id) = place {
            self.outline.mentions.insert(id);
            if !self.is_read_afresh {
                self.outline.uses.insert(id);
            }
        }
    }

    fn expr(&mut self, expr: &Expr) {
        self.outline.spans.push(expr.span);
        self.note(discriminant(&expr.kind));
        match &expr.kind {
            ExprKind::Constant(Value::Word(word)) => self.note(word),
            // Equal values may differ: a list from a vector, or maps in their order.
            ExprKind::Constant(value) => self.note(self.heap.print(*value).ok()),
            ExprKind::Number(value, _) => self.note(value.to_bits()),
            ExprKind::Get(place) | ExprKind::Variable(place) => self.place(*place),
            ExprKind::Set(place, value) => {
                self.place(*place);
                self.expr(value);
            }
            ExprKind::Define(id, value) => {
                self.note((id, discriminant(&self.loaded.global(*id).kind)));
                self.expr(value);
            }
            ExprKind::Let(local, value) => {
                self.note(local);
                self.expr(value);
            }
            ExprKind::Block(parts)
            | ExprKind::And(parts)
            | ExprKind::Or(parts)
            | ExprKind::Recur(parts)
            | ExprKind::Vector(parts)
            | ExprKind::Map(parts) => self.all(parts),
            ExprKind::If(arms, otherwise) => {
                self.all(arms.iter().flat_map(|(test, result)| [test, result]).chain([&**otherwise]));
            }
            ExprKind::Loop(locals, body) => {
                self.note(locals);
                self.expr(body);
            }
            ExprKind::Function(lambda) => {
                self.note((&lambda.name, lambda.itself, &lambda.params, lambda.has_rest));
                self.expr(&lambda.body);
                for (params, body) in &lambda.overloads {
                    self.note(params);
                    self.expr(body);
                }
            }
            ExprKind::Call(callee, args) => self.all([&**callee].into_iter().chain(args)),
            ExprKind::Word(call) => self.word(call),
            ExprKind::Catch(first, _, second) | ExprKind::Finally(first, second) => {
                self.all([&**first, &**second]);
            }
            ExprKind::Once(value) => self.expr(value),
        }
    }

    fn word(&mut self, WordCall { word, positional, options, body }: &WordCall) {
        let outside = self.is_read_afresh;
        self.is_read_afresh |=
            matches!(self.loaded.dictionary[*word].kind, Kind::Action | Kind::StandingForm);
        self.note(word);
        self.all(positional);
        for (index, value) in options {
            self.note(index);
            self.expr(value);
        }
        self.all(body);
        self.is_read_afresh = outside;
    }
}

/// Rewrites a form to evaluate these variables' initialisers without assigning them.
pub(super) fn skip_assignments(expr: &mut Expr, variables: &BTreeSet<GlobalId>) {
    let nil = Expr { kind: ExprKind::Constant(Value::Nil), span: expr.span };
    match &mut expr.kind {
        ExprKind::Block(parts) => parts.iter_mut().for_each(|part| skip_assignments(part, variables)),
        ExprKind::Define(id, value) if variables.contains(id) => {
            let value = std::mem::replace(&mut value.kind, ExprKind::Constant(Value::Nil));
            expr.kind = ExprKind::Block(vec![Expr { kind: value, span: expr.span }, nil]);
        }
        _ => {}
    }
}
