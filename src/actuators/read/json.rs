//! From JSON text to a tree, with the location of every part.

use jsonc_parser::ast::Value as Json;
use jsonc_parser::common::{Range, Ranged};
use jsonc_parser::errors::{ParseError, ParseErrorKind as Cause};
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use super::FieldError;
use super::tree::{MAX_RIG_DEPTH, RawEntry, RawNode, RawSpan, RawValue};
use crate::lang::source::{Source, Span};

const STRICT: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// For the 512 levels at which the parser gives up.
const STACK: usize = 2 << 20;

/// About how much memory parsing takes: each value follows one of these marks, and is held twice.
pub fn memory_to_parse(text: &str) -> usize {
    text.bytes().filter(|byte| b"[{,:".contains(byte)).count() * 2 * size_of::<RawEntry>() + 2 * text.len()
}

/// What a file is read as.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Rig,
    /// A script's own data, which may have comments and trailing commas.
    Data,
}

pub fn parse(source: &Source, purpose: Purpose) -> Result<RawNode, FieldError> {
    let is_data = purpose == Purpose::Data;
    let options = ParseOptions { allow_comments: is_data, allow_trailing_commas: is_data, ..STRICT };
    stacker::maybe_grow(STACK, 2 * STACK, || {
        let parsed = parse_to_ast(&source.text, &CollectOptions::default(), &options);
        match parsed.map_err(|error| explain(source, &error, purpose))?.value {
            Some(json) => convert(source, json, 0, purpose),
            None => {
                let hint = match purpose {
                    Purpose::Rig => r#"write a list of actuators, or {"actuators": […], "bindings": […]}"#,
                    Purpose::Data => "write a JSON value in it, such as `[]` or `{}`",
                };
                Err(FieldError::new(place(source, Range::new(0, 0)), "this file is empty", hint))
            }
        }
    })
}

fn place(source: &Source, range: Range) -> RawSpan {
    let start = source.text.floor_char_boundary(range.start);
    let end = source.text.ceil_char_boundary(range.end.max(start + 1));
    RawSpan::File(Span { source: source.id, start: start as u32, end: end as u32 })
}

/// A list or an object is pointed at by its first line.
fn first_line(source: &Source, range: Range) -> Range {
    let text = source.text.get(range.start..range.end).unwrap_or_default();
    Range::new(range.start, text.find('\n').map_or(range.end, |length| range.start + length))
}

fn too_deep(place: RawSpan, purpose: Purpose) -> FieldError {
    match purpose {
        Purpose::Rig => FieldError::too_deep(place),
        Purpose::Data => {
            FieldError { hint: "keep deep parts in a list".into(), ..FieldError::too_deep(place) }
        }
    }
}

fn convert(source: &Source, json: Json, depth: usize, purpose: Purpose) -> Result<RawNode, FieldError> {
    let here = place(source, first_line(source, json.range()));
    let content = match json {
        Json::Array(_) | Json::Object(_) if depth >= MAX_RIG_DEPTH => return Err(too_deep(here, purpose)),
        Json::NullKeyword(_) => RawValue::Nil,
        Json::BooleanLit(literal) => RawValue::Bool(literal.value),
        Json::NumberLit(literal) => RawValue::Number(literal.value.parse().unwrap_or(f64::NAN)),
        Json::StringLit(literal) => RawValue::Text(literal.value.into_owned()),
        Json::Array(array) => {
            let items = array.elements.into_iter().map(|item| convert(source, item, depth + 1, purpose));
            RawValue::List(items.collect::<Result<_, _>>()?)
        }
        Json::Object(object) => {
            let entries = object.properties.into_iter().map(|property| {
                let key_place = place(source, property.name.range());
                let value = convert(source, property.value, depth + 1, purpose)?;
                Ok(RawEntry { key: property.name.into_string(), key_place, value })
            });
            RawValue::Map(entries.collect::<Result<_, _>>()?)
        }
    };
    Ok(RawNode { content, place: here })
}

/// Names the cause, going by the text at the place where the parser's own account is vague.
fn explain(source: &Source, error: &ParseError, purpose: Purpose) -> FieldError {
    let range = first_line(source, error.range());
    let here = place(source, range);
    let (before, rest) = source.text.split_at(source.text.floor_char_boundary(range.start));
    let next = rest.chars().next().unwrap_or(' ');
    let follows_digit = |text: &str| text.ends_with(|c: char| c.is_ascii_digit());
    let (message, hint) = match error.kind() {
        Cause::NestingDepthExceeded => return too_deep(here, purpose),
        Cause::UnterminatedArray => ("this list is never closed", "add its `]`; the file may be cut short"),
        Cause::UnterminatedObject => {
            ("this object is never closed", "add its `}`; the file may be cut short")
        }
        Cause::TrailingCommasNotAllowed => ("JSON allows no comma after the last item", "remove this comma"),
        Cause::UnterminatedCommentBlock if purpose == Purpose::Data => {
            ("this comment is never closed", "add its `*/`")
        }
        Cause::CommentsNotAllowed | Cause::UnterminatedCommentBlock => COMMENT,
        Cause::SingleQuotedStringsNotAllowed => {
            ("JSON's strings are in double quotes", "replace each ' with \"")
        }
        _ if "#;".contains(next) => COMMENT,
        _ if rest.starts_with("```") => ("this is a Markdown fence, not JSON", "remove it, and its partner"),
        _ if rest.starts_with("NaN") || rest.starts_with("Infinity") => {
            ("JSON has no NaN or infinity", "give a number; for no limit, leave the field out")
        }
        _ if "“”„‘’«»".contains(next) => {
            ("this is a curly quote, which JSON does not accept", "replace it with a straight \"")
        }
        _ if next == '−' || next == '–' => ("this is a typographic minus sign", "replace it with `-`"),
        _ if !next.is_ascii() && (next.is_whitespace() || "\u{200b}\u{2060}\u{feff}".contains(next)) => {
            let message = format!("there is an invisible character here, U+{:04X}", u32::from(next));
            return FieldError::new(here, message, "delete it, or replace it with a space");
        }
        _ if follows_digit(before) && (next.is_alphabetic() || "°%".contains(next)) => {
            ("a number with a unit needs quotes in JSON", r#"write it as a string, such as "90deg""#)
        }
        _ if next.is_ascii_digit() && before.strip_suffix(',').is_some_and(follows_digit) => {
            ("this looks like a decimal comma", "write the number with a point, such as 0.5")
        }
        Cause::MultipleRootJsonValues if purpose == Purpose::Data => {
            ("there is more after the end of the JSON", "put all the values in one list, in `[` and `]`")
        }
        Cause::MultipleRootJsonValues => {
            ("there is more after the end of the JSON", "put all the actuators in one list, in `[` and `]`")
        }
        Cause::ExpectedComma => ("a comma is missing here", "put one between each two items"),
        Cause::ExpectedColonAfterObjectKey => {
            ("a colon is missing here", r#"a field is written "name": value"#)
        }
        Cause::ExpectedObjectValue => ("this field has no value", r#"a field is written "name": value"#),
        Cause::ExpectedStringObjectProperty => {
            ("a field's name must be in double quotes", r#"a field is written "name": value"#)
        }
        Cause::String(_) => (
            "this string is not closed, or holds a line break or a bad escape",
            r#"end it with a straight " on the same line, and write a backslash as \\"#,
        ),
        Cause::BareDecimalPointNumbersNotAllowed
        | Cause::ExpectedDigit
        | Cause::ExpectedDigitFollowingNegativeSign
        | Cause::ExpectedPlusMinusOrDigitInNumberLiteral
        | Cause::HexadecimalNumbersNotAllowed
        | Cause::NonFiniteNumbersNotAllowed
        | Cause::UnaryPlusNumbersNotAllowed => {
            ("JSON cannot write a number this way", "its numbers are finite, and look like 1, -0.5 or 2e-3")
        }
        Cause::UnexpectedWord => {
            ("this word is not JSON", "put text in double quotes; true, false and null are in lower case")
        }
        _ => ("this is not valid JSON", "look for a stray or missing bracket, comma or quote near here"),
    };
    FieldError::new(here, message, hint)
}

const COMMENT: (&str, &str) = ("JSON has no comments", "remove this one");
