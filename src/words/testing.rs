//! Checks. The forms that users write are macros in `stdlib/testing.jnc`.

use super::prelude::*;
use super::standing::standing;
use crate::lang::heap::format_number;
use crate::schedule::Standing;

pub(super) fn declare(words: &mut Chapter) {
    words.world(
        sensor("expect*").param("result", ArgType::TEST).rest("sides", ArgType::ANY).hidden(),
        |cx, args| {
            let [result, sides @ ..] = args.values() else { return Ok(Value::Nil) };
            check(cx, result.is_true(), |heap| {
                let hint = match sides {
                    [left, right] => format!(
                        "the left side is {}, and the right is {}",
                        heap.brief(*left),
                        heap.brief(*right)
                    ),
                    _ => format!("it gave {}", heap.brief(*result)),
                };
                Fault::new("this expectation failed").hint(hint)
            })
        },
    );
    words.world(
        sensor("expect-near")
            .param("actual", ArgType::ANY)
            .param("expected", ArgType::ANY)
            .param("tolerance", ArgType::ANY)
            .gives(ReturnRule::Comparison)
            .doc("Fails unless two numbers, or two vectors, are no further apart than `tolerance`.")
            .example("(expect-near (sqrt 2) 1.414 0.001)"),
        expect_near,
    );
    words.request(standing("always*").passed("check", Passing::Watched, ArgType::ANY).hidden(), |_, args| {
        Ok(Request::Stand(Standing::Always(args.at(0).closure()?)))
    });
    words.pure(
        function("has-text*").param("message", ArgType::ANY).param("text", ArgType::ANY).hidden(),
        |heap, args| Ok(heap.display(args.at(0).value)?.contains(&heap.display(args.at(1).value)?).into()),
    );
}

fn check(cx: &mut Cx, has_passed: bool, failure: impl FnOnce(&Heap) -> Fault) -> Result<Value> {
    cx.scene.checks += 1;
    if has_passed { Ok(Value::Bool(true)) } else { Err(failure(cx.heap)) }
}

fn expect_near(cx: &mut Cx, args: &Args) -> Result<Value> {
    let numbers = |arg: Arg| -> Result<Vec<f64>> {
        let parts = cx.heap.items(arg.value).map_or(vec![arg.value], Iterator::collect);
        parts
            .iter()
            .map(|part| part.number().ok_or_else(|| arg.mismatch("a number or a vector of numbers")))
            .collect()
    };
    let (actual, expected, tolerance) =
        (numbers(args.at(0))?, numbers(args.at(1))?, args.at(2).non_negative()?);
    cx.heap.meter.charge(actual.len() + expected.len())?;
    let is_alike = actual.len() == expected.len();
    check(cx, is_alike && distance(&actual, &expected) <= tolerance, |heap| {
        let digits = if is_alike { digits_to_show(&actual, &expected, tolerance) } else { FEWEST_DIGITS };
        let figure = |number: f64| format_number(rounded(number, digits));
        let shown = |value: Value, numbers: &[f64]| match value.number() {
            Some(number) => figure(number),
            None if numbers.len() > 4 => heap.brief(value),
            None => format!("[{}]", numbers.iter().map(|&n| figure(n)).collect::<Vec<_>>().join(" ")),
        };
        let hint = match is_alike {
            true => format!("they are {} apart", figure(distance(&actual, &expected))),
            false => "they have different lengths".to_owned(),
        };
        let (actual, expected) = (shown(args.at(0).value, &actual), shown(args.at(1).value, &expected));
        Fault::new(format!("expected {expected} within {}, but this is {actual}", figure(tolerance)))
            .hint(hint)
    })
}

fn distance(from: &[f64], to: &[f64]) -> f64 {
    from.iter().zip(to).map(|(a, b)| if a == b { 0.0 } else { a - b }).fold(0.0, libm::hypot)
}

/// The physics is good for about this many significant digits.
const FEWEST_DIGITS: usize = 7;
/// This many tell any two numbers apart.
const ALL_DIGITS: usize = 17;

/// Enough digits that different numbers look different, and that the figures shown fail the check too.
fn digits_to_show(actual: &[f64], expected: &[f64], tolerance: f64) -> usize {
    let is_enough = |&digits: &usize| {
        let round = |number: f64| rounded(number, digits);
        let round_all = |numbers: &[f64]| numbers.iter().map(|&n| round(n)).collect::<Vec<_>>();
        let looks_near = |distance: f64| round(distance) <= round(tolerance);
        actual.iter().zip(expected).all(|(&a, &b)| a == b || round(a) != round(b))
            && !looks_near(distance(actual, expected))
            && !looks_near(distance(&round_all(actual), &round_all(expected)))
    };
    (FEWEST_DIGITS..ALL_DIGITS).find(is_enough).unwrap_or(ALL_DIGITS)
}

fn rounded(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits - 1).parse().unwrap_or(number)
}
