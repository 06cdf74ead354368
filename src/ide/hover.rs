//! What to say of the word, option, number or body at the cursor.

use super::cursor::Cursor;
use super::docs::Markup;
use super::usage;
use crate::lang::form::{Form, FormKind};
use crate::lang::heap::format_number;
use crate::lang::units::Dimension;
use crate::lang::word::{Kind, Word};

impl Cursor<'_> {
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
