//! Resolves a name at the cursor as the compiler would: to a local, a global of the user's, or a built-in word. Hover
//! describes that, or the option, number or body at the cursor.

use super::cursor::{Cursor, Enclosing};
use super::docs::{Markup, facts};
use super::locals::{self, LocalName};
use super::usage;
use crate::lang::form::{Form, FormKind};
use crate::lang::heap::format_number;
use crate::lang::loaded_code::{Global, GlobalKind, LoadedCode, NameRef, USER};
use crate::lang::units::Dimension;
use crate::lang::word::{Kind, Word};

#[derive(Clone, Copy)]
pub enum Referent<'a> {
    Local(LocalName<'a>),
    UserGlobal(&'a Global),
    BuiltIn(&'a Word),
}

/// A call that holds the cursor, to a word whose declaration is known.
pub struct EnclosingCall<'a> {
    pub word: &'a Word,
    pub around: Enclosing<'a>,
    loaded: &'a LoadedCode,
}

impl<'a> Referent<'a> {
    /// What a name means at the top level.
    pub fn find(loaded: &'a LoadedCode, name: &str) -> Option<Self> {
        match loaded.find(USER, name)? {
            NameRef::Global(id) if loaded.is_users(loaded.global(id).span) => {
                Some(Self::UserGlobal(loaded.global(id)))
            }
            meaning => loaded.declaration(meaning).map(Self::BuiltIn),
        }
    }

    pub fn declaration(self) -> Option<&'a Word> {
        match self {
            Self::Local(_) => None,
            Self::UserGlobal(global) => global.declaration.as_deref(),
            Self::BuiltIn(word) => Some(word),
        }
    }

    /// As in "constant: a length (m)".
    pub fn kind(self) -> String {
        match self {
            Self::Local(local) => format!("local, bound by `{}`", local.binder),
            Self::UserGlobal(global) => match (facts::global_kind(global.kind), global.fact.dimension()) {
                (kind, Some(dimension)) if global.kind != GlobalKind::Function => {
                    format!("{kind}: {}", facts::with_unit(dimension))
                }
                (kind, _) => kind.to_owned(),
            },
            Self::BuiltIn(word) => facts::kind(word.kind).to_owned(),
        }
    }
}

impl<'a> Cursor<'a> {
    /// What the symbol at the cursor refers to.
    pub fn referent(&self) -> Option<Referent<'a>> {
        let is_called =
            self.around.last().is_some_and(|around| around.form.list().is_some() && around.index == 0);
        self.resolve(self.atom?, is_called)
    }

    pub fn call(&self, around: &Enclosing<'a>) -> Option<EnclosingCall<'a>> {
        let word = self.resolve(around.form.list()?.first()?, true)?.declaration()?;
        (word.kind != Kind::Constant).then_some(EnclosingCall {
            word,
            around: *around,
            loaded: &self.known.loaded,
        })
    }

    fn resolve(&self, symbol: &Form, is_called: bool) -> Option<Referent<'a>> {
        let (name, loaded) = (symbol.symbol()?, &self.known.loaded);
        let in_scope = locals::in_scope(self).into_iter();
        let is_bound = |local: &LocalName| local.span.start <= symbol.span.start || local.binder == "letfn";
        if let Some(local) = in_scope.rev().find(|local| local.name == name && is_bound(local)) {
            return Some(Referent::Local(local));
        }
        match Referent::find(loaded, name)? {
            // In `(def height (height "Ball"))`, and above it, the call is to the word.
            Referent::UserGlobal(global) if is_called && self.is_yet_to_be_defined(global) => Some(
                loaded
                    .words()
                    .find(|word| word.name == name)
                    .map_or(Referent::UserGlobal(global), Referent::BuiltIn),
            ),
            found => Some(found),
        }
    }

    fn is_yet_to_be_defined(&self, global: &Global) -> bool {
        let mut forms = self.files[0].forms.iter();
        let is_ahead = |form: &Form| form.span.contains(global.span) && self.offset <= form.span.range().end;
        global.kind != GlobalKind::Function && forms.any(is_ahead)
    }

    /// A description of [`Cursor::atom`].
    pub fn hover(&self, markup: Markup) -> Option<String> {
        let atom = self.atom?;
        match &atom.kind {
            FormKind::Symbol(name, _) => {
                let referent = self.referent()?;
                let undeclared = Word::new(Kind::Constant, name.to_string());
                Some(markup.describe(referent.declaration().unwrap_or(&undeclared), &referent.kind()))
            }
            FormKind::Keyword(_) => option(self, atom),
            FormKind::Number(value, unit) => Some(quantity(*value, unit.as_ref()?.dimension())),
            FormKind::Str(name) => body(self, name),
            _ => None,
        }
    }
}

impl EnclosingCall<'_> {
    /// What a parameter takes, or an option, whose name has its colon.
    pub fn meaning_of(&self, argument: &str) -> Option<String> {
        // A built-in macro hands its options on to a hidden word, which declares them.
        let dictionary = &self.loaded.dictionary;
        let worker =
            dictionary.find(&format!("{}*", self.word.name)).filter(|_| !self.word.chapter.is_empty());
        let words = [self.word].into_iter().chain(worker.map(|id| &dictionary[id]));
        let mut rows = words.flat_map(facts::arguments);
        rows.find(|(name, meaning)| name == argument && !meaning.is_empty()).map(|(_, meaning)| meaning)
    }
}

fn option(cursor: &Cursor, keyword: &Form) -> Option<String> {
    let (call, name) = (cursor.call(cursor.around.last()?)?, keyword.to_string());
    let meaning = call.meaning_of(&name).map(|meaning| format!("\n\n{meaning}")).unwrap_or_default();
    let is_option = !meaning.is_empty() || usage::options(call.word).contains(&name);
    is_option.then(|| format!("`{name}` · option of `{}`{meaning}", call.word.name))
}

fn quantity(si: f64, dimension: Dimension) -> String {
    format!("`{}{}` · {}", format_number(si), dimension.si_suffix(), dimension.noun())
}

fn body(cursor: &Cursor, name: &str) -> Option<String> {
    let made = cursor.creations().into_iter().find(|made| made.name == name)?;
    let source = cursor.files.iter().find(|file| file.source.id == made.span.source)?.source;
    let (file, (line, _)) =
        (source.name.rsplit('/').next()?, source.line_and_column(made.span.range().start));
    Some(format!("made by `{}`, in line {line} of `{file}`", made.maker))
}
