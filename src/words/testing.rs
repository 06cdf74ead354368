//! Checks. The forms that users write are macros in `stdlib/testing.jnc`.

use super::prelude::*;
use super::standing::standing;
use crate::lang::heap::format_number;
use crate::schedule::Standing;

pub(super) fn declare(words: &mut Chapter) {
    words.world(
        sensor("expect*").param("result", Sort::TEST).rest("sides", Sort::ANY).hidden(),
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
            .param("actual", Sort::ANY)
            .param("expected", Sort::ANY)
            .param("tolerance", Sort::ANY)
            .gives(Gives::Comparison)
            .doc("Fails unless two numbers, or two vectors, are no further apart than `tolerance`.")
            .example("(expect-near (sqrt 2) 1.414 0.001)"),
        expect_near,
    );
    words.request(standing("always*").passed("check", Passing::Watched, Sort::ANY).hidden(), |_, args| {
        Ok(Request::Stand(Standing::Always(args.at(0).closure()?)))
    });
    words.pure(
        function("has-text*").param("message", Sort::ANY).param("text", Sort::ANY).hidden(),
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
    let gaps = actual.iter().zip(&expected).map(|(a, b)| if a == b { 0.0 } else { a - b });
    let distance = gaps.fold(0.0, libm::hypot);
    let is_alike = actual.len() == expected.len();
    check(cx, is_alike && distance <= tolerance, |heap| {
        let (actual, expected) = (heap.brief(args.at(0).value), heap.brief(args.at(1).value));
        let hint = match is_alike {
            true => format!("they are {} apart", format_number(distance)),
            false => "they have different lengths".to_owned(),
        };
        Fault::new(format!("expected {expected} within {}, but this is {actual}", format_number(tolerance)))
            .hint(hint)
    })
}
