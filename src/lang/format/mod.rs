//! The formatter. It keeps every token and the author's line breaks, and settles the space between.
//!
//! Each stage is one pass over the reader's tokens, with no recursion: `gaps` says what separates
//! them, `indent` where a line starts, and `page` writes the text and lines up its comments.

mod gaps;
mod indent;
mod page;
#[cfg(test)]
mod tests;

use super::diagnostic::Diagnostic;
use super::form::Form;
use super::limits::Limits;
use super::read::read;
use super::source::Source;
use gaps::Gap;
use indent::Indenter;
use page::PageWriter;

/// The source in the standard style, or its syntax errors. Lines end in `\n`.
pub fn format(source: &Source, nesting: usize) -> Result<String, Vec<Diagnostic>> {
    let macros = Limits { nesting, ..Limits::default() }.with_stack_for_source(|| {
        let (forms, errors) = read(source, nesting);
        if errors.is_empty() { Ok(forms.iter().filter_map(defined_macro).collect()) } else { Err(errors) }
    })?;
    let pieces = gaps::pieces(&source.text);
    let (mut indenter, mut page) = (Indenter::new(macros), PageWriter::default());
    for (index, piece) in pieces.iter().enumerate() {
        if piece.follows_comma {
            page.write(",");
        }
        match piece.gap {
            Gap::Spaces(count) => page.pad(count),
            Gap::Line => page.start_line(indenter.indent(&pieces[index..])),
            Gap::BlankLine => page.start_paragraph(indenter.indent(&pieces[index..])),
            Gap::Margin => page.go_to_margin(),
            Gap::MarginBelow => page.go_on_in_margin(),
        }
        indenter.pass(piece, page.column());
        page.write(piece.text);
    }
    Ok(page.finish())
}

fn defined_macro(form: &Form) -> Option<String> {
    let name = form.list()?.get(1)?.symbol()?;
    (form.head()? == "defmacro").then(|| name.to_owned())
}
