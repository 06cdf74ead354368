//! Easings, as values that can be called.

use super::prelude::*;
use super::springs::{SETTLING_WORK, refused};
use crate::lang::diagnostic::nearest;
use crate::lang::heap::{Opaque, format_number};
use crate::motion::{Easing, Jump, Spring};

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

/// A callable easing from a name, a spring or `:spring`. Any other function is itself.
pub(crate) fn easing(heap: &mut Heap, arg: Arg) -> Result<Value> {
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

pub(super) fn declare(words: &mut Chapter) {
    words.pure(
        function("ease")
            .param("name", ArgType::ANY)
            .doc(
                "An easing: a function from 0 at 0 to 1 at 1. The names are `:linear`; CSS's `:ease`, `:ease-in`, \
                 `:ease-out` and `:ease-in-out`; and `:in-`, `:out-` and `:in-out-` with `quad`, `cubic`, `quart`, \
                 `quint`, `sine`, `expo`, `circ`, `back`, `elastic` and `bounce`, or in camel case as \
                 `:easeOutBounce`. A spring, or `:spring`, is stretched to settle at the end. A function is itself.",
            )
            .example("((ease :out-quad) 0.5)\n;=> 0.75"),
        |heap, args| easing(heap, args.at(0)),
    );
    words.pure(function("easing*").param("e", ArgType::ANY).hidden(), |heap, args| easing(heap, args.at(0)));
    words.pure(
        ["x1", "y1", "x2", "y2"]
            .into_iter()
            .fold(function("cubic-bezier"), |word, name| word.param(name, ArgType::RATIO))
            .doc("The easing with these two control points, as in CSS. `x1` and `x2` are from 0 to 1.")
            .example("((cubic-bezier 0.5 0 0.5 1) 0.5)\n;=> 0.5"),
        |heap, args| {
            let at = |index| args.at(index).finite();
            let easing = Easing::cubic_bezier(at(0)?, at(1)?, at(2)?, at(3)?);
            Ok(heap.object(easing.map_err(|error| refused(args, &error))?))
        },
    );
    words.pure(
        function("steps")
            .param("n", ArgType::RATIO)
            .optional("jump", ArgType::ANY)
            .doc("The easing of `n` level intervals with equal jumps between them, as in CSS. `jump` says at which ends it \
                 also jumps: `:jump-end` (the default) or `:end`, `:jump-start` or `:start`, `:jump-both` or `:jump-none`.")
            .example("(map (steps 4) [0.2 0.25 0.9 1])\n;=> [0 0.25 0.75 1]"),
        |heap, args| {
            let arg = args.at(0);
            let count = arg.count()?;
            let too_many = |_| arg.out_of_range(&format!("at most {}", u32::MAX), heap.brief(arg.value));
            let jump = args.optional(1).map_or(Ok(Jump::End), |jump| jump.choice(heap, &Jump::NAMES))?;
let easing = Easing::steps_with(count.try_into().map_err(too_many)?, jump);
            Ok(heap.object(easing.map_err(|error| refused(args, &error))?))
        },
    );
}
