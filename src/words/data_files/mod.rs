//! A script's own data, from JSON, from tables and from images.
//!
//! What has one reading is read, however it was saved. What has two is an error that points into the file, and says
//! which option settles it.

pub mod height_map;
mod json;
mod layout;
mod numbers;
mod table;

use super::prelude::*;
use crate::lang::csv::is_workbook;
use crate::lang::fault::TraceEntry;
use crate::lang::read::decode;
use crate::lang::source::{Source, SourceId, Span};

words! { read_data }

/// What reading one byte costs, in instructions.
const WORK_PER_BYTE: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Json,
    Table,
}

const FORMATS: &[(&str, Format)] = &[("json", Format::Json), ("csv", Format::Table)];

/// How a table is written, where the file alone does not tell.
#[derive(Options)]
struct TableOptions {
    /// Whether a table's first row names its columns. By default it does if it has no numbers.
    header: Option<bool>,
    /// How many lines come before a table. By default titles are found and skipped.
    skip: Option<usize>,
    /// What is between cells, such as ";" or " ". By default a tab, a semicolon, a comma or a bar, whichever fits.
    #[arg(delimiter(heap, arg))]
    delimiter: Option<u8>,
    /// A table's decimal mark, "." or ",". By default the one that its numbers show.
    #[arg(decimal_mark(heap, arg))]
    decimal: Option<char>,
}

fn delimiter(heap: &Heap, arg: Arg) -> Result<u8> {
    match *arg.text(heap)?.as_bytes() {
        [byte] if !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err(arg.out_of_range("one plain character", heap.brief(arg.value))),
    }
}

fn decimal_mark(heap: &Heap, arg: Arg) -> Result<char> {
    match arg.text(heap)? {
        "." => Ok('.'),
        "," => Ok(','),
        _ => Err(arg.out_of_range("\".\" or \",\"", heap.brief(arg.value))),
    }
}

/// The data of a JSON or CSV file, whose path is relative to the script. An object becomes a map with keywords for
/// keys. A table with a header gives a vector of such maps, and one without gives a vector of rows.
/// > (:mass (first (read-data "crates.csv"))) ;=> 2.5
#[word(has_effects)]
fn read_data(
    cx: &mut Cx,
    call: &Args,
    file: Arg,
    /// `:json` or `:csv`. By default the file's extension tells.
    #[option(choice(heap, arg))]
    format: Option<Format>,
    table: TableOptions,
) -> Result<Value> {
    let format = format.map_or_else(|| format_of(cx.heap, file), Ok)?;
    if let Some((name, option)) = call.given_options().find(|(name, _)| *name != "format")
        && format == Format::Json
    {
        return Err(option
            .error(format!("`:{name}` is for tables, but this file is JSON"))
            .hint("leave it out"));
    }
    cx.read_file(call, file, |cx, name, bytes| {
        if is_workbook(bytes) {
            let fault = file.error(format!("`{name}` is a workbook or an archive, not text"));
            return Err(fault.hint("save the sheet as CSV"));
        }
        cx.heap.meter.charge(WORK_PER_BYTE * bytes.len())?;
        let source = |text: &str| Source::new(SourceId::DATA, name, text);
        let (source, outcome) = match decode(bytes) {
            Ok(text) => {
                let source = source(&text);
                let data = match format {
                    Format::Json => json::read(cx.heap, &source),
                    Format::Table => table::read(cx.heap, &source, &table),
                };
                (source, data)
            }
            Err(error) => {
                let source = source(&error.readable);
                let (start, end) =
                    (error.offset as u32, source.text.ceil_char_boundary(error.offset + 1) as u32);
                (source, Err(mistake(Span { source: SourceId::DATA, start, end }, error.message, error.hint)))
            }
        };
        outcome.map_err(|fault| in_file(fault, source, call))
    })
}

fn choice(heap: &Heap, arg: Arg) -> Result<Format> {
    arg.choice(heap, FORMATS)
}

fn format_of(heap: &Heap, file: Arg) -> Result<Format> {
    let path = file.text(heap)?;
    let extension = path.rsplit_once('.').map(|(_, end)| end.to_ascii_lowercase());
    let hint = match extension.as_deref() {
        Some("json" | "jsonc") => return Ok(Format::Json),
        Some("csv" | "tsv" | "txt") => return Ok(Format::Table),
        Some("xlsx" | "xls" | "ods" | "numbers") => "save the sheet as CSV",
        Some("png") => "for terrain, write `(heightfield file [w d] :height h)`",
        _ => "end its name in `.json` or `.csv`, or give `:format :json` or `:format :csv`",
    };
    Err(file.error(format!("`{path}` is not named as JSON or CSV is")).hint(hint))
}

/// An error at a place in the file.
fn mistake(span: Span, message: impl Into<String>, hint: impl Into<String>) -> Fault {
    let mut fault = Fault::new(message).hint(hint);
    fault.span = Some(span);
    fault
}

/// Gives a mistake the text that it points into, and the call that read it.
fn in_file(mut fault: Fault, source: Source, call: &Args) -> Fault {
    if fault.span.is_some() {
        fault.file = Some(Arc::new(source));
        fault.calls.push(TraceEntry { name: call.word.name.to_string(), span: call.site.span(), times: 1 });
    }
    fault
}
