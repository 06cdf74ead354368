//! Strings and names.

mod format;

use super::prelude::*;
use crate::lang::value::Symbol;

pub(super) fn declare(words: &mut Chapter) {
    words.pure(
        function("str")
            .rest("x", ArgType::ANY)
            .doc("The values as one string, with nothing between them. `nil` adds nothing.")
            .example("(str \"Leg\" 2 nil :a)\n;=> \"Leg2:a\""),
        |heap, args| {
            join(
                heap,
                args,
                "",
                |heap, value| if value.is_nil() { Ok(String::new()) } else { plain(heap, value) },
            )
        },
    );
    words.pure(
        function("pr-str")
            .rest("x", ArgType::ANY)
            .doc("The values as they would be written in a script, with spaces between them.")
            .example("(pr-str [1 nil] :a)\n;=> \"[1 nil] :a\""),
        |heap, args| join(heap, args, " ", Heap::print),
    );
    words.pure(
        function("format")
            .param("template", ArgType::ANY)
            .rest("x", ArgType::ANY)
            .doc(
                "The template, with a value in the place of each directive: `%s` for any value, `%d` for a \
                 whole number, `%x` for one in hexadecimal, `%f` for fixed decimals and `%e` for an exponent. \
                 After the `%` may come flags, a width and a precision, as in `%+8.2f`. The flags are `-` \
                 (align left), `0` (pad with zeros), `+` or a space (before a positive number) and `,` (group \
                 thousands). `%%` is a percent sign, and `%n` a new line.",
            )
            .example("(format \"%s is at %.2f m\" \"Ball\" 1.2345)\n;=> \"Ball is at 1.23 m\""),
        format::format,
    );
    words.pure(
        function("name")
            .param("x", ArgType::ANY)
            .doc("The name of a keyword, a symbol or a handle, as a string. A string is its own name.")
            .example("(name :left)\n;=> \"left\""),
        |heap, args| Ok(heap.string(&name(heap, args.at(0))?)),
    );
    words.pure(
        function("keyword")
            .param("x", ArgType::ANY)
            .doc(
                "The keyword with the name of a string, a symbol or a handle. Keywords are never freed, so for \
                 keys without end use strings.",
            )
            .example("(keyword \"left\")\n;=> :left"),
        |heap, args| Ok(heap.keyword(&name(heap, args.at(0))?)),
    );
    words.pure(
        function("symbol")
            .param("x", ArgType::ANY)
            .doc("The symbol with the name of a string or a keyword. From a macro, it is as if the caller wrote it.")
            .example("(symbol \"speed\")\n;=> speed"),
        symbol,
    );
}

/// A string without quotes, but a collection with quotes on the strings in it.
fn plain(heap: &Heap, value: Value) -> Result<String> {
    match value {
        Value::List(_) | Value::Vector(_) | Value::Map(_) => heap.print(value),
        _ => heap.display(value),
    }
}

fn join(
    heap: &mut Heap,
    args: &Args,
    separator: &str,
    show: fn(&Heap, Value) -> Result<String>,
) -> Result<Value> {
    let mut text = String::new();
    for (index, &value) in args.values().iter().enumerate() {
        text += if index == 0 { "" } else { separator };
        text += &show(heap, value)?;
        heap.reserve(text.len())?;
    }
    Ok(heap.string(&text))
}

fn name(heap: &Heap, arg: Arg) -> Result<String> {
    let text = match arg.value {
        Value::Keyword(name) | Value::Symbol(Symbol { name, .. }) => heap.name(name),
        other => heap.text(other).ok_or_else(|| arg.mismatch("a string, a keyword, a symbol or a handle"))?,
    };
    heap.reserve(text.len())?;
    heap.meter.charge(text.len() / 4)?;
    Ok(text.to_owned())
}

fn symbol(heap: &mut Heap, args: &Args) -> Result<Value> {
    if let symbol @ Value::Symbol(_) = args.at(0).value {
        return Ok(symbol);
    }
    let name = heap.intern(&name(heap, args.at(0))?);
    Ok(Value::Symbol(Symbol { name, origin: Default::default(), span: Default::default() }))
}
