//! The words that compiled code relies on, and those that need the VM or the compiler.

use super::arg_type::{ArgType, ReturnRule};
use super::args::{Arg, Args};
use super::compile::macroexpand;
use super::fault::{Fault, FaultKind, Result};
use super::heap::Heap;
use super::signature::no_form;
use super::value::{Symbol, Value};
use super::word::{Kind, Native, PureFn, Word};

pub fn words() -> Vec<Word> {
    let pure = |word: Word, run: PureFn| word.native(Native::Pure(run));
    let function = |name| Word::new(Kind::Function, name);
    let hidden = |name, run| pure(function(name).rest("x", ArgType::ANY).hidden(), run);
    vec![
        function("apply")
            .param("f", ArgType::ANY)
            .param("coll", ArgType::ANY)
            .rest("more", ArgType::ANY)
            .usage("(apply f args… coll)")
            .doc("Calls `f` with `args` and then the items of `coll`.")
            .example("(apply + 1 [2 3])\n;=> 6"),
        pure(function("throw").param("value", ArgType::ANY), throw)
            .doc(
                "Fails with `value`, which the nearest `catch` is given. Uncaught, a map is reported by its \
                 `:message` and `:hint`.",
            )
            .example("(try (throw :stop) (catch e e))\n;=> :stop"),
        pure(function("gensym").optional("prefix", ArgType::ANY), gensym)
            .doc("A symbol unlike any other.")
            .example("(= (gensym) (gensym))\n;=> false"),
        pure(function("macroexpand").param("form", ArgType::ANY), macroexpand)
            .doc("Expands `form` for as long as it is a call to a macro.")
            .example("(macroexpand '(when ready 1))\n;=> (if ready (do 1))"),
        hidden("quasi-list", |heap, args| joined(heap, args).map(|items| heap.list(&items))),
        hidden("quasi-vector", |heap, args| joined(heap, args).map(|items| heap.vector(&items))),
        hidden("quasi-map", |heap, args| joined(heap, args).and_then(|items| paired(heap, &items))),
        hidden("in-place-of", in_place_of),
        hidden("passes", passes),
        hidden("pattern-item", pattern_item),
        hidden("pattern-rest", pattern_rest),
        hidden("pattern-map", pattern_map),
        hidden("pattern-field", |heap, args| {
            Ok(heap.get(args.at(0).value, args.at(1).value)?.unwrap_or_default())
        }),
        hidden("pattern-has", |heap, args| {
            Ok(heap.get(args.at(0).value, args.at(1).value)?.is_some().into())
        })
        .gives(ReturnRule::Truth),
        hidden("pattern-exactly", |heap, args| Ok((length(heap, args.at(0))? == args.at(1).count()?).into())),
        hidden(
            "pattern-at-least",
            |heap, args| Ok((length(heap, args.at(0))? >= args.at(1).count()?).into()),
        ),
        hidden("pattern-none", |heap, args| {
            let (count, name) = (length(heap, args.at(0))?, args.at(1).text(heap)?);
            Err(Fault::new(no_form(name, count)).hint("add one, or change the call"))
        }),
    ]
}

fn throw(heap: &mut Heap, args: &Args) -> Result<Value> {
    let value = args.at(0).value;
    let text = |key| heap.field(value, key).and_then(|field| heap.text(field)).map(str::to_owned);
    let message = text("message").or_else(|| heap.text(value).map(str::to_owned));
    let message = message.unwrap_or_else(|| format!("{} was thrown", heap.brief(value)));
    let hint = text("hint").unwrap_or_else(|| "catch it with `(try … (catch e …))`".to_owned());
    Err(Fault::of_kind(FaultKind::Thrown(value), message).hint(hint))
}

fn gensym(heap: &mut Heap, args: &Args) -> Result<Value> {
    let prefix = args.optional(0).map_or(Ok("g".to_owned()), |prefix| heap.display(prefix.value))?;
    heap.reserve(prefix.len())?;
    heap.symbols_made += 1;
    let name = heap.intern(&format!("{prefix}__{}", heap.symbols_made));
    Ok(Value::Symbol(Symbol { name, origin: Default::default(), span: Default::default() }))
}

/// A symbol, as if it had been written where another was.
fn in_place_of(_: &mut Heap, args: &Args) -> Result<Value> {
    Ok(match (args.at(0).value, args.at(1).value) {
        (Value::Symbol(symbol), Value::Symbol(Symbol { span, .. })) => {
            Value::Symbol(Symbol { span, ..symbol })
        }
        (other, _) => other,
    })
}

/// The count of a `dotimes` or a `repeat`.
fn passes(heap: &mut Heap, args: &Args) -> Result<Value> {
    let count = args.at(0);
    let whole = count.value.number().filter(|number| !number.is_nan()).map(f64::floor);
    whole.map(Value::Num).ok_or_else(|| {
        let message = format!("the number of passes cannot be {}", heap.brief(count.value));
        count.error(message).hint("give a number, such as 3")
    })
}

/// The items of all the arguments, in turn.
fn joined(heap: &Heap, args: &Args) -> Result<Vec<Value>> {
    let mut all = Vec::new();
    for part in args.rest(0).filter(|part| !part.value.is_nil()) {
        let mismatch =
            || part.error("`~@` takes a list or a vector").found(part.value).hint("use `~` for one value");
        let items = heap.items(part.value).ok_or_else(mismatch)?;
        heap.meter.charge(items.len())?;
        heap.reserve((all.len() + items.len()) * size_of::<Value>())?;
        all.extend(items);
    }
    Ok(all)
}

fn paired(heap: &mut Heap, items: &[Value]) -> Result<Value> {
    match items.as_chunks::<2>().1 {
        [key] => {
            Err(Fault::new(format!("{} has no value", heap.brief(*key))).hint("keys and values go in pairs"))
        }
        _ => heap.map(items),
    }
}

fn length(heap: &Heap, whole: Arg) -> Result<usize> {
    heap.length(whole.value).or(whole.value.is_nil().then_some(0)).ok_or_else(|| {
        Fault::new("this pattern takes a list or a vector")
            .found(whole.value)
            .hint("bind the value to a plain name")
    })
}

fn pattern_item(heap: &mut Heap, args: &Args) -> Result<Value> {
    length(heap, args.at(0))?;
    Ok(heap.nth(args.at(0).value, args.at(1).count()?).unwrap_or_default())
}

fn pattern_rest(heap: &mut Heap, args: &Args) -> Result<Value> {
    let skipped = args.at(1).count()?;
    Ok(if length(heap, args.at(0))? > skipped { heap.skip(args.at(0).value, skipped) } else { Value::Nil })
}

/// A map as it is, or the map that a function's remaining arguments spell: keys and values, then perhaps a map.
fn pattern_map(heap: &mut Heap, args: &Args) -> Result<Value> {
    match args.at(0).value {
        whole @ (Value::Nil | Value::Map(_)) => Ok(whole),
        Value::List(_) | Value::Vector(_) => {
            let mut items = joined(heap, args)?;
            match *items.as_chunks::<2>().1 {
                [only @ (Value::Nil | Value::Map(_))] if items.len() == 1 => return Ok(only),
                [last @ (Value::Nil | Value::Map(_))] => {
                    heap.afford(2 * heap.entry_count(last).unwrap_or(0))?;
                    items.pop();
                    items.extend(heap.entries(last).into_iter().flatten().flat_map(<[Value; 2]>::from));
                }
                _ => {}
            }
            paired(heap, &items)
        }
        whole => {
            Err(Fault::new("this pattern takes a map").found(whole).hint("bind the value to a plain name"))
        }
    }
}
