//! The common cases of arithmetic. `None` leaves the rest, and every error, to the word itself.

use crate::lang::value::Value::{self, Num, Vec3};

#[inline(always)]
pub fn add(a: &Value, b: &Value) -> Option<Value> {
    match (a, b) {
        (Num(a), Num(b)) => Some(Num(a + b)),
        (Vec3(a), Vec3(b)) => Some(Vec3(a + b)),
        _ => None,
    }
}

#[inline(always)]
pub fn subtract(a: &Value, b: &Value) -> Option<Value> {
    match (a, b) {
        (Num(a), Num(b)) => Some(Num(a - b)),
        (Vec3(a), Vec3(b)) => Some(Vec3(a - b)),
        _ => None,
    }
}

#[inline(always)]
pub fn multiply(a: &Value, b: &Value) -> Option<Value> {
    match (a, b) {
        (Num(a), Num(b)) => Some(Num(a * b)),
        (Vec3(a), Num(b)) => Some(Vec3(a * b)),
        (Num(a), Vec3(b)) => Some(Vec3(a * b)),
        _ => None,
    }
}

#[inline(always)]
pub fn divide(a: &Value, b: &Value) -> Option<Value> {
    match (a, b) {
        (Num(a), Num(b)) => Some(Num(a / b)),
        (Vec3(a), Num(b)) => Some(Vec3(a / b)),
        _ => None,
    }
}
