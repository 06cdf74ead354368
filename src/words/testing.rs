//! Checks. The forms that users write are macros in `stdlib/testing.jnc`.

use super::prelude::*;

words! { expect, expect_near, always, has_text }

#[word("expect*", Sensor, hidden, has_effects)]
fn expect(cx: &mut Cx, #[arg(test)] result: Value, sides: Rest) -> Result<Value> {
    check(cx, result.is_true(), |heap| {
        let hint = match *sides.values {
            [left, right] => {
                format!("the left side is {}, and the right is {}", heap.brief(left), heap.brief(right))
            }
            _ => format!("it gave {}", heap.brief(result)),
        };
        Fault::new("this expectation failed").hint(hint)
    })
}

/// Fails unless two numbers, or two vectors, are no further apart than `tolerance`.
/// > (expect-near (sqrt 2) 1.414 0.001)
#[word(Sensor, has_effects, gives = Comparison)]
fn expect_near(
    cx: &mut Cx,
    #[arg(numbers(heap, arg))] actual: Located<Vec<f64>>,
    #[arg(numbers(heap, arg))] expected: Located<Vec<f64>>,
    #[arg(non_negative)] tolerance: f64,
) -> Result<Value> {
    cx.heap.meter.charge(actual.len() + expected.len())?;
    let is_alike = actual.len() == expected.len();
    check(cx, is_alike && distance(&actual, &expected) <= tolerance, |heap| {
        let digits = if is_alike { digits_to_show(&actual, &expected, tolerance) } else { MIN_DIGITS };
        let show = |number: f64| format_number(rounded(number, digits));
        let shown = |numbers: &Located<Vec<f64>>| match numbers.arg.value.number() {
            Some(number) => show(number),
            None if numbers.len() > 4 => heap.brief(numbers.arg.value),
            None => format!("[{}]", numbers.iter().map(|&n| show(n)).collect::<Vec<_>>().join(" ")),
        };
        let hint = match is_alike {
            true => format!("they are {} apart", show(distance(&actual, &expected))),
            false => "they have different lengths".to_owned(),
        };
        let (actual, expected) = (shown(&actual), shown(&expected));
        Fault::new(format!("expected {expected} within {}, but this is {actual}", show(tolerance))).hint(hint)
    })
}

#[word("always*", StandingForm, hidden)]
fn always(#[arg(Watched)] check: Closure) -> Result<Request> {
    Ok(Request::Stand(Box::new(StandingForm::Always(check))))
}

#[word("has-text*", hidden)]
fn has_text(heap: &Heap, message: Value, text: Value) -> Result<bool> {
    Ok(heap.display(message)?.contains(&heap.display(text)?))
}

fn numbers(heap: &Heap, arg: Arg) -> Result<Vec<f64>> {
    let parts = heap.items(arg.value).map_or(vec![arg.value], Iterator::collect);
    let number = |part: &Value| part.number().ok_or_else(|| arg.mismatch("a number or a vector of numbers"));
    parts.iter().map(number).collect()
}

fn check(cx: &mut Cx, has_passed: bool, failure: impl FnOnce(&Heap) -> Fault) -> Result<Value> {
    cx.scene.outbox_mut().checks += 1;
    if has_passed { Ok(Value::Bool(true)) } else { Err(failure(cx.heap)) }
}

fn distance(from: &[f64], to: &[f64]) -> f64 {
    from.iter().zip(to).map(|(a, b)| if a == b { 0.0 } else { a - b }).fold(0.0, libm::hypot)
}

/// The physics is good for about this many significant digits.
const MIN_DIGITS: usize = 7;
/// This many tell any two numbers apart.
const MAX_DIGITS: usize = 17;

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
    (MIN_DIGITS..MAX_DIGITS).find(is_enough).unwrap_or(MAX_DIGITS)
}

fn rounded(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits - 1).parse().unwrap_or(number)
}
