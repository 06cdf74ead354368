//! The common cases of arithmetic. The rest, and every error, are left to the word itself.
//!
//! These are macros so that each case stores its own result. A value that is built in one place and then
//! copied whole stalls the processor, which cannot forward narrow stores to a wide load.

/// `+` and `-`, of two numbers or two vectors.
macro_rules! sum {
    ($to:expr, $a:expr, $op:tt, $b:expr, $otherwise:expr) => {
        match (&$a, &$b) {
            (&Value::Num(a), &Value::Num(b)) => $to = Value::Num(a $op b),
            (&Value::Vec3(a), &Value::Vec3(b)) => $to = Value::Vec3(a $op b),
            _ => $otherwise,
        }
    };
}

/// `*` and `/`. A number can multiply a vector, but not be divided by one.
macro_rules! product {
    ($to:expr, $a:expr, $op:tt, $b:expr, $otherwise:expr) => {
        match (&$a, &$b) {
            (&Value::Num(a), &Value::Num(b)) => $to = Value::Num(a $op b),
            (&Value::Vec3(a), &Value::Num(b)) => $to = Value::Vec3(a $op b),
            (&Value::Num(a), &Value::Vec3(b)) if stringify!($op) == "*" => $to = Value::Vec3(a * b),
            _ => $otherwise,
        }
    };
}

pub(super) use {product, sum};
