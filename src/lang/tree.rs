//! The abstract syntax tree of a top-level form, with macros expanded and names resolved. It is what is checked
//! and compiled.

use std::sync::Arc;

use super::source::Span;
use super::units::Unit;
use super::value::{GlobalId, Value, WordId};

#[derive(Clone, Debug)]
pub struct Tree {
    pub root: Expr,
    /// Indexed by [`LocalId`].
    pub locals: Vec<Local>,
    /// Whether what is compiled is the function that the root makes, rather than one that makes it.
    pub is_function: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LocalId(pub u32);

#[derive(Clone, Debug)]
pub struct Local {
    /// As the user wrote it. Temporaries, and the locals that a macro binds for itself, have none.
    pub shown_name: Option<Arc<str>>,
    /// Made by `var`.
    pub is_variable: bool,
    /// Captured by a closure, or passed to a word as a variable.
    pub is_shared: bool,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// What a macro wrote has the span of the macro's call.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// Any literal but a number, quoted data, or a word used as a value.
    Constant(Value),
    Number(f64, Option<Unit>),
    Get(VarRef),
    /// `set!`. Gives the new value.
    Set(VarRef, Box<Expr>),
    /// A `var` itself, for a word that sets it.
    Variable(VarRef),
    /// `def`, `defn`, `defmacro`, `param`, or `var` at top level. Gives `nil`.
    Define(GlobalId, Box<Expr>),
    /// Binds a local for the rest of the block that this stands directly in. Gives `nil`.
    Let(LocalId, Box<Expr>),
    /// Gives the value of its last part, or `nil`.
    Block(Vec<Expr>),
    /// Tests with their results, then the result if none holds. Flat, so that a long `cond` is not deep.
    If(Vec<(Expr, Expr)>, Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// The locals are already bound. `Recur` sets them and starts the body again.
    Loop(Vec<LocalId>, Box<Expr>),
    Recur(Vec<Expr>),
    Function(Box<Lambda>),
    Call(Box<Expr>, Vec<Expr>),
    Word(Box<WordCall>),
    Vector(Vec<Expr>),
    /// Keys and values in turn.
    Map(Vec<Expr>),
    /// A body, the local for what it throws, and the handler.
    Catch(Box<Expr>, LocalId, Box<Expr>),
    /// A body, and the function to call when it ends.
    Finally(Box<Expr>, Box<Expr>),
    Once(Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VarRef {
    Local(LocalId),
    Global(GlobalId),
}

#[derive(Clone, Debug)]
pub struct Lambda {
    pub name: Option<Arc<str>>,
    /// The local by which a named `fn` calls itself.
    pub itself: Option<LocalId>,
    pub params: Vec<LocalId>,
    /// Whether the last parameter takes the remaining arguments.
    pub has_rest: bool,
    /// A macro gets its remaining arguments as a list, so that it can `cons` a call from them.
    pub is_macro: bool,
    pub body: Expr,
    /// For a function of several arities: the parameters and body of each fixed one. Other calls go to `body`.
    pub overloads: Vec<(Vec<LocalId>, Expr)>,
}

/// A call to a word by name. Arguments passed as `Watched`, `Forms` or `Branches` are `Function`s.
#[derive(Clone, Debug)]
pub struct WordCall {
    pub word: WordId,
    /// As written, so the subject is first if it is given.
    pub positional: Vec<Expr>,
    /// In the order written, each with its index in the declaration.
    pub options: Vec<(usize, Expr)>,
    /// The forms passed as `Inline`.
    pub body: Option<Expr>,
}
