//! Tests of a value's type.

use crate::words::prelude::*;

pub fn declare(words: &mut Chapter) {
    let test = |name, what: &str, example: &str| {
        function(name)
            .param("x", ArgType::ANY)
            .gives(ReturnRule::Truth)
            .doc(format!("Whether `x` is {what}."))
            .example(format!("({name} {example})\n;=> true"))
    };
    macro_rules! matching {
        ($pattern:pat) => {
            |_, args| Ok(matches!(args.at(0).value, $pattern).into())
        };
    }
    words.pure(test("nil?", "`nil`", "nil"), matching!(Value::Nil));
    words.pure(test("some?", "anything but `nil`", "false"), |_, args| {
        Ok((!args.at(0).value.is_nil()).into())
    });
    words.pure(test("boolean?", "`true` or `false`", "false"), matching!(Value::Bool(_)));
    words.pure(test("number?", "a number", "2kg"), matching!(Value::Num(_) | Value::Written(_)));
    words.pure(test("string?", "a string", "\"Ball\""), matching!(Value::Str(_)));
    words.pure(test("keyword?", "a keyword", ":a"), matching!(Value::Keyword(_)));
    words.pure(test("symbol?", "a symbol", "'a"), matching!(Value::Symbol(_)));
    words.pure(test("list?", "a list", "'(1 2)"), matching!(Value::List(_)));
    words.pure(test("vector?", "a vector", "[1 2 3]"), matching!(Value::Vector(_) | Value::Vec3(_)));
    words.pure(test("map?", "a map", "{:a 1}"), matching!(Value::Map(_)));
    words.pure(test("fn?", "a function, a spring, an easing or a profile", "inc"), |heap, args| {
        Ok(match args.at(0).value {
            Value::Object(object) => heap.opaque(object).call(0.0).is_some(),
            other => matches!(other, Value::Function(_) | Value::Word(_)),
        }
        .into())
    });
    words.pure(test("rotation?", "a rotation", "(euler 0 90deg 0)"), matching!(Value::Rotation(_)));
    words.pure(
        function("identity")
            .param("x", ArgType::ANY)
            .gives(ReturnRule::Like(0))
            .doc("`x` itself.")
            .example("(filter identity [1 nil 2])\n;=> [1 2]"),
        |_, args| Ok(args.at(0).value),
    );
}
