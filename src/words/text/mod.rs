//! Strings, and the names of keywords and symbols. Each word charges the meter for the text that it builds, so a
//! script cannot use up memory through strings.

mod format;
mod strings;

use super::prelude::*;

words! { to_string, pr_str, format, strings, name, keyword, symbol }

/// The values as one string, with nothing between them. `nil` adds nothing.
/// > (str "Leg" 2 nil :a) ;=> "Leg2:a"
#[word("str")]
fn to_string(heap: &Heap, x: Rest) -> Result<String> {
    join(heap, x.values, "", plain_or_empty)
}

/// The values as they would be written in a script, with spaces between them.
/// > (pr-str [1 nil] :a) ;=> "[1 nil] :a"
#[word]
fn pr_str(heap: &Heap, x: Rest) -> Result<String> {
    join(heap, x.values, " ", Heap::print)
}

/// The name of a keyword, a symbol or a handle, as a string. A string is its own name.
/// > (name :left) ;=> "left"
#[word]
fn name(heap: &Heap, x: Arg) -> Result<String> {
    let text = match x.value {
        Value::Keyword(name) | Value::Symbol(Symbol { name, .. }) => heap.name(name),
        other => heap.text(other).ok_or_else(|| x.mismatch("a string, a keyword, a symbol or a handle"))?,
    };
    heap.reserve(text.len())?;
    heap.meter.charge(text.len() / 4)?;
    Ok(text.to_owned())
}

/// The keyword with the name of a string, a symbol or a handle. Keywords are never freed, so for keys without end use
/// strings.
/// > (keyword "left") ;=> :left
#[word]
fn keyword(heap: &mut Heap, x: Arg) -> Result<Value> {
    Ok(heap.keyword(&name(heap, x)?))
}

/// The symbol with the name of a string or a keyword. From a macro, it is as if the caller wrote it.
/// > (symbol "speed") ;=> speed
#[word]
fn symbol(heap: &mut Heap, x: Arg) -> Result<Value> {
    if let Value::Symbol(_) = x.value {
        return Ok(x.value);
    }
    let name = heap.intern(&name(heap, x)?);
    Ok(Value::Symbol(Symbol { name, origin: Default::default(), span: Default::default() }))
}

/// A string without quotes, but a collection with quotes on the strings in it.
fn plain(heap: &Heap, value: Value) -> Result<String> {
    match value {
        Value::List(_) | Value::Vector(_) | Value::Map(_) | Value::Set(_) => heap.print(value),
        _ => heap.display(value),
    }
}

fn plain_or_empty(heap: &Heap, value: Value) -> Result<String> {
    if value.is_nil() { Ok(String::new()) } else { plain(heap, value) }
}

fn join(
    heap: &Heap,
    values: &[Value],
    separator: &str,
    show: fn(&Heap, Value) -> Result<String>,
) -> Result<String> {
    let mut text = String::new();
    for (index, &value) in values.iter().enumerate() {
        heap.meter.charge(separator.len() / 8)?;
        text += if index == 0 { "" } else { separator };
        text += &show(heap, value)?;
        heap.reserve(text.len())?;
    }
    Ok(text)
}
