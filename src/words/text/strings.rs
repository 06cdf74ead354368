//! Searching, cutting and joining strings. Indices count characters, and what is searched for is plain text.

use super::plain_or_empty;
use crate::words::prelude::*;

/// The values that one new string takes as much room as, besides its text.
const ONE_STRING: usize = 3;

words! {
    join, split, split_lines, subs, replace, trim, upper_case, lower_case, capitalize, is_blank, starts_with,
    ends_with, includes, index_of, parse_double, parse_long,
}

/// The items as one string, each as `str` gives it, with `separator` between them.
/// > (join ", " [1 :a "b"]) ;=> "1, :a, b"
#[word(usage("(join separator? coll)"))]
fn join(heap: &mut Heap, separator: Arg, coll: Option<Arg>) -> Result<String> {
    let (separator, coll) = match coll {
        Some(coll) => (text(heap, separator)?.to_owned(), coll),
        None => (String::new(), separator),
    };
    let items = heap.first_items(coll.value, usize::MAX)?.ok_or_else(|| coll.mismatch("a collection"))?;
    super::join(heap, &items, &separator, plain_or_empty)
}

/// A vector of the parts of `s` between each `separator` and the next. Empty parts at the end are left out, unless
/// there is a `limit`: that is the most parts to give, or -1 for all. An empty separator splits between characters.
/// > (split "a,b,,c," ",") ;=> ["a" "b" "" "c"]
#[word]
fn split(heap: &mut Heap, s: Arg, separator: Arg, limit: Option<Arg>) -> Result<Vec<Value>> {
    let (source, separator) = (text(heap, s)?.to_owned(), text(heap, separator)?.to_owned());
    let limit = limit.try_map(whole)?.unwrap_or(0.0);
    let most = if limit > 0.0 { limit as usize } else { usize::MAX };
    match (source.is_empty(), separator.is_empty()) {
        (true, _) => strings(heap, [""].into_iter()),
        // The empty pattern also matches at both ends.
        (_, true) => strings(heap, source.splitn(most.saturating_add(1), "").filter(|part| !part.is_empty())),
        _ => {
            let parts = source.splitn(most, &*separator);
            let last = parts.clone().enumerate().filter(|(_, part)| limit != 0.0 || !part.is_empty()).last();
            strings(heap, parts.take(last.map_or(0, |(index, _)| index + 1)))
        }
    }
}

/// A vector of the lines of `s`, without their endings.
/// > (split-lines "up\ndown\r\n") ;=> ["up" "down"]
#[word]
fn split_lines(heap: &mut Heap, s: Arg) -> Result<Vec<Value>> {
    let source = text(heap, s)?.to_owned();
    strings(heap, source.lines())
}

/// The characters of `s` from the index `start` up to, but not including, `end`, or else to its end.
/// > (subs "jounce" 1 3) ;=> "ou"
#[word]
fn subs(heap: &Heap, s: Arg, start: Arg, end: Option<Arg>) -> Result<String> {
    let source = text(heap, s)?;
    let offset = |index: Arg| {
        byte_offset(source, index.count()?).ok_or_else(|| {
            let (number, length) = (heap.brief(index.value), source.chars().count());
            let message = format!("index {number} is outside a string of length {length}");
            index.error(message).hint("indices start at 0, and go up to the string's `count`")
        })
    };
    let range = offset(start)?..end.try_map(offset)?.unwrap_or(source.len());
    let part = source
        .get(range)
        .ok_or_else(|| start.error("`subs` takes a start that is not after its end").hint(start.usage()))?;
    Ok(part.to_owned())
}

/// `s`, with `new` in the place of each `old`.
/// > (replace "left-arm-left" "left" "right") ;=> "right-arm-right"
#[word]
fn replace(heap: &Heap, s: Arg, old: Arg, new: Arg) -> Result<String> {
    let (source, old, new) = (text(heap, s)?, text(heap, old)?, text(heap, new)?);
    let most = source.matches(old).count().saturating_mul(new.len()).saturating_add(source.len());
    heap.reserve(most)?;
    heap.meter.charge(most / 4)?;
    Ok(source.replace(old, new))
}

/// `s` without the white space at either end.
/// > (trim "  a b ") ;=> "a b"
#[word]
fn trim(heap: &Heap, s: Arg) -> Result<String> {
    Ok(text(heap, s)?.trim().to_owned())
}

/// `s` in capitals.
/// > (upper-case "Game over") ;=> "GAME OVER"
#[word]
fn upper_case(heap: &Heap, s: Arg) -> Result<String> {
    Ok(text(heap, s)?.to_uppercase())
}

/// `s` in small letters.
/// > (lower-case "Game Over") ;=> "game over"
#[word]
fn lower_case(heap: &Heap, s: Arg) -> Result<String> {
    Ok(text(heap, s)?.to_lowercase())
}

/// `s` with its first character a capital, and the rest in small letters.
/// > (capitalize "game OVER") ;=> "Game over"
#[word]
fn capitalize(heap: &Heap, s: Arg) -> Result<String> {
    let source = text(heap, s)?;
    let (first, rest) = source.split_at(source.ceil_char_boundary(1));
    Ok(first.to_uppercase() + &rest.to_lowercase())
}

/// Whether `s` is `nil`, empty or all white space.
/// > (blank? "  ") ;=> true
#[word("blank?")]
fn is_blank(heap: &Heap, s: Arg) -> Result<bool> {
    Ok(s.value.is_nil() || text(heap, s)?.trim_start().is_empty())
}

/// Whether `s` starts with `part`. Like the other words for strings, it takes a handle for its name.
/// > (starts-with? "Enemy 7" "Enemy") ;=> true
#[word("starts-with?")]
fn starts_with(heap: &Heap, s: Arg, part: Arg) -> Result<bool> {
    Ok(s.text(heap)?.starts_with(text(heap, part)?))
}

/// Whether `s` ends with `part`.
/// > (ends-with? "level.csv" ".csv") ;=> true
#[word("ends-with?")]
fn ends_with(heap: &Heap, s: Arg, part: Arg) -> Result<bool> {
    Ok(s.text(heap)?.ends_with(text(heap, part)?))
}

/// Whether `part` is anywhere in `s`.
/// > (includes? "front-left-wheel" "left") ;=> true
#[word("includes?")]
fn includes(heap: &Heap, s: Arg, part: Arg) -> Result<bool> {
    Ok(text(heap, s)?.contains(text(heap, part)?))
}

/// The index in `s` of the first `part` that starts at or after the index `from` (0), or `nil` if there is none.
/// > (index-of "a.b.c" "." 2) ;=> 3
#[word]
fn index_of(heap: &Heap, s: Arg, part: Arg, from: Option<usize>) -> Result<Option<f64>> {
    let (source, part) = (text(heap, s)?, text(heap, part)?);
    let found =
        byte_offset(source, from.unwrap_or(0)).and_then(|start| Some(start + source[start..].find(part)?));
    Ok(found.map(|offset| source[..offset].chars().count() as f64))
}

/// The finite number that `s` spells in decimals, with no unit, or else `nil`.
/// > (parse-double "-2.5e3") ;=> -2500
#[word]
fn parse_double(heap: &Heap, s: Arg) -> Result<Option<f64>> {
    Ok(text(heap, s)?.trim().parse().ok().filter(|number: &f64| number.is_finite()))
}

/// The whole number that `s` spells in digits, or else `nil`. That is also the answer for one too large to be exact.
/// > (parse-long "42") ;=> 42
#[word]
fn parse_long(heap: &Heap, s: Arg) -> Result<Option<f64>> {
    let number = text(heap, s)?.trim().parse::<i64>().ok();
    Ok(number.filter(|number| number.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS).map(|number| number as f64))
}

/// An argument's text, with one pass over it paid for.
fn text<'h>(heap: &'h Heap, arg: Arg) -> Result<&'h str> {
    let text = heap.text(arg.value).ok_or_else(|| match arg.value {
        Value::Keyword(_) | Value::Symbol(_) => arg.mismatch("a string").hint("`name` gives its text"),
        _ => arg.mismatch("a string"),
    })?;
    heap.meter.charge(text.len() / 4).map(|()| text)
}

/// Where the character of this index starts. The index just past the last gives the end.
fn byte_offset(text: &str, index: usize) -> Option<usize> {
    text.char_indices().map(|(offset, _)| offset).chain([text.len()]).nth(index)
}

fn strings<'t>(heap: &mut Heap, parts: impl Iterator<Item = &'t str>) -> Result<Vec<Value>> {
    parts
        .map(|part| heap.afford(ONE_STRING + part.len() / size_of::<Value>()).map(|()| heap.string(part)))
        .collect()
}
