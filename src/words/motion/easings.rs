//! Easings, as values that can be called.

use super::springs::SETTLING_WORK;
use crate::motion::{Easing, Jump, ParameterError, Spring};
use crate::words::prelude::*;

words! { ease, easing, cubic_bezier, steps }

/// An easing: a function from 0 at 0 to 1 at 1. The names are `:linear`; CSS's `:ease`, `:ease-in`, `:ease-out` and
/// `:ease-in-out`; and `:in-`, `:out-` and `:in-out-` with `quad`, `cubic`, `quart`, `quint`, `sine`, `expo`, `circ`,
/// `back`, `elastic` and `bounce`, or in camel case as `:easeOutBounce`. A spring, or `:spring`, is stretched to
/// settle at the end. A function is itself.
/// > ((ease :out-quad) 0.5) ;=> 0.75
#[word]
fn ease(heap: &mut Heap, name: Arg) -> Result<Value> {
    easing(heap, name)
}

/// A callable easing from a name, a spring or `:spring`. Any other function is itself.
#[word("easing*", hidden)]
pub fn easing(heap: &mut Heap, e: Arg) -> Result<Value> {
    let arg = e;
    let easing = match (arg.value, heap.downcast::<Spring>(arg.value)) {
        (_, Some(&spring)) => stretched(heap, arg, spring)?,
        (Value::Keyword(name), _) => named(heap, arg, heap.name(name))?,
        (Value::Function(_) | Value::Word(_), _) => return Ok(arg.value),
        (Value::Object(object), _) if heap.opaque(object).call(0.0).is_some() => return Ok(arg.value),
        _ => {
            let fault = arg.error("an easing is a keyword, a function or a spring").found(arg.value);
            return Err(fault.hint("try `:ease-in-out`, `:out-bounce` or `:spring`"));
        }
    };
    Ok(heap.object(easing))
}

/// The easing with these two control points, as in CSS. `x1` and `x2` are from 0 to 1.
/// > ((cubic-bezier 0.5 0 0.5 1) 0.5) ;=> 0.5
#[word]
fn cubic_bezier(x1: Ratio, y1: Ratio, x2: Ratio, y2: Ratio) -> Result<Easing, ParameterError> {
    Easing::cubic_bezier(x1, y1, x2, y2)
}

/// The easing of `n` level intervals with equal jumps between them, as in CSS. `jump` says at which ends it also
/// jumps: `:jump-end` (the default) or `:end`, `:jump-start` or `:start`, `:jump-both` or `:jump-none`.
/// > (map (steps 4) [0.2 0.25 0.9 1]) ;=> [0 0.25 0.75 1]
#[word]
fn steps(
    #[arg(RATIO, step_count(heap, arg))] n: u32,
    #[arg(arg.choice(heap, &Jump::NAMES), or = Jump::End)] jump: Jump,
) -> Result<Easing, ParameterError> {
    Easing::steps_with(n, jump)
}

fn step_count(heap: &Heap, arg: Arg) -> Result<u32> {
    let too_many = |_| arg.out_of_range(&format!("at most {}", u32::MAX), heap.brief(arg.value));
    arg.count()?.try_into().map_err(too_many)
}

fn named(heap: &Heap, arg: Arg, name: &str) -> Result<Easing> {
    if name == "spring" {
        return stretched(heap, arg, Spring::default());
    }
    Easing::named(name).ok_or_else(|| {
        let names: Vec<_> = Easing::names().chain(["spring".to_owned()]).collect();
        let near = |name| nearest(name, names.iter().map(String::as_str));
        let hint = match near(name).or_else(|| near(name.strip_prefix("ease")?)) {
            Some(near) => format!("did you mean `:{near}`?"),
            None => {
                "try `:ease-in-out`, `:out-bounce` or `:spring`; `jounce doc ease` lists them all".to_owned()
            }
        };
        arg.error(format!("there is no easing `:{name}`")).hint(hint)
    })
}

fn stretched(heap: &Heap, arg: Arg, spring: Spring) -> Result<Easing> {
    heap.meter.charge(SETTLING_WORK)?;
    Easing::spring(spring).map_err(|_| {
        arg.error("an undamped spring never settles, so it cannot be an easing")
            .hint("give it a `:ratio` above 0")
    })
}

impl Opaque for Easing {
    fn noun(&self) -> &'static str {
        "an easing"
    }

    fn show(&self) -> String {
        self.written(format_number)
    }

    fn call(&self, x: f64) -> Option<f64> {
        Some(self.at(x))
    }
}
