//! Tests of a value's type.

use crate::words::prelude::*;

words! {
    is_nil, is_some, is_boolean, is_number, is_string, is_keyword, is_symbol, is_list, is_vector, is_map, is_set, is_fn,
    is_rotation, identity,
}

/// Each word tells whether its argument matches a pattern.
macro_rules! type_tests {
    ($($function:ident $name:tt $doc:tt $example:tt: $pattern:pat,)*) => {$(
        #[doc = $doc]
        #[doc = $example]
        #[word($name)]
        fn $function(x: Value) -> bool {
            matches!(x, $pattern)
        }
    )*};
}

type_tests! {
    is_nil "nil?" "Whether `x` is `nil`." "> (nil? nil) ;=> true": Value::Nil,
    is_boolean "boolean?" "Whether `x` is `true` or `false`." "> (boolean? false) ;=> true": Value::Bool(_),
    is_number "number?" "Whether `x` is a number." "> (number? 2kg) ;=> true": Value::Num(_) | Value::Written(_),
    is_string "string?" "Whether `x` is a string." "> (string? \"Ball\") ;=> true": Value::Str(_),
    is_keyword "keyword?" "Whether `x` is a keyword." "> (keyword? :a) ;=> true": Value::Keyword(_),
    is_symbol "symbol?" "Whether `x` is a symbol." "> (symbol? 'a) ;=> true": Value::Symbol(_),
    is_list "list?" "Whether `x` is a list." "> (list? '(1 2)) ;=> true": Value::List(_),
    is_vector "vector?" "Whether `x` is a vector." "> (vector? [1 2 3]) ;=> true": Value::Vector(_) | Value::Vec3(_),
    is_map "map?" "Whether `x` is a map." "> (map? {:a 1}) ;=> true": Value::Map(_),
    is_set "set?" "Whether `x` is a set." "> (set? #{1 2}) ;=> true": Value::Set(_),
    is_rotation "rotation?" "Whether `x` is a rotation." "> (rotation? (euler 0 90deg 0)) ;=> true": Value::Rotation(_),
}

/// Whether `x` is anything but `nil`.
/// > (some? false) ;=> true
#[word("some?")]
fn is_some(x: Value) -> bool {
    !x.is_nil()
}

/// Whether `x` is a function, a spring, an easing or a profile.
/// > (fn? inc) ;=> true
#[word("fn?")]
fn is_fn(heap: &Heap, x: Value) -> bool {
    match x {
        Value::Object(object) => heap.opaque(object).call(0.0).is_some(),
        _ => matches!(x, Value::Function(_) | Value::Word(_)),
    }
}

/// `x` itself.
/// > (filter identity [1 nil 2]) ;=> [1 2]
#[word(gives = Like(0))]
fn identity(x: Value) -> Value {
    x
}
