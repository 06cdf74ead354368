//! What to say of the word, option, number or body at the cursor.

use lsp_types::{Hover, HoverContents};

use super::client::{Client, Format};
use super::cursor::Cursor;
use super::names::Referent;
use crate::cli::doc::{self, markdown, usage};
use crate::lang::form::{Form, FormKind};
use crate::lang::units::Dimension;
use crate::lang::word::{Kind, Word};
use crate::runtime::front_end::format_number;

pub fn at(cursor: &Cursor, client: &Client) -> Option<Hover> {
    let atom = cursor.atom?;
    let text = match &atom.kind {
        FormKind::Symbol(name, _) => symbol(name, cursor.referent()?, client.hover_format),
        FormKind::Keyword(_) => option(cursor, atom)?,
        FormKind::Number(value, unit) => quantity(*value, unit.as_ref()?.dimension()),
        FormKind::Str(name) => body(cursor, name)?,
        _ => return None,
    };
    let contents = HoverContents::Markup(client.hover_format.content(text));
    Some(Hover { contents, range: Some(cursor.range(atom.span.range())) })
}

fn symbol(name: &str, referent: Referent, format: Format) -> String {
    let undeclared = Word::new(Kind::Constant, name.to_owned());
    let (word, kind) = (referent.declaration().unwrap_or(&undeclared), referent.kind());
    match format {
        Format::Plain => doc::describe(word, &kind),
        Format::Markdown => markdown::describe(word, &kind),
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
    let made = cursor.analysis.all_made().into_iter().find(|made| made.name == name)?;
    let source = &cursor.analysis.file(made.span.source)?.text.source;
    let (file, (line, _)) =
        (source.name.rsplit('/').next()?, source.line_and_column(made.span.range().start));
    Some(format!("made by `{}`, in line {line} of `{file}`", made.maker))
}
