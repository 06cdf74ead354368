//! The words that compiled code relies on, and those that need the VM or the compiler.
//!
//! The compiler expands quasiquotes and destructuring patterns into calls to the hidden words here.

use super::prelude::*;
use crate::lang::check::factor_hint;
use crate::lang::signature::no_form;

pub fn declare(words: &mut Registry) {
    // The VM makes this call itself, since the function may wait.
    let apply = Word::new(Kind::Function, "apply")
        .operator(Operator::Apply)
        .param("f", ArgType::ANY)
        .param("coll", ArgType::ANY)
        .rest("more", ArgType::ANY)
        .usage("(apply f args… coll)")
        .check(CheckRule::MayExit)
        .doc("Calls `f` with `args` and then the items of `coll`.")
        .example("(apply + 1 [2 3])\n;=> 6");
    words.add(apply, Run::InLanguage);
    words! {
        throw, gensym, macroexpand, quasi_list, quasi_vector, quasi_map, quasi_set, in_place_of, passes, pattern_item,
        pattern_rest, pattern_map, pattern_field, pattern_has, pattern_at_least, pattern_none,
    }
    declare(words);
}

/// Fails with `value`, which the nearest `catch` is given. Uncaught, a map is reported by its `:message` and `:hint`.
/// > (try (throw :stop) (catch e e)) ;=> :stop
#[word(check = MayExit, check = Gives(|_, _| Some(Fact::nothing())))]
fn throw(heap: &Heap, value: Value) -> Result<()> {
    let text = |key| heap.field(value, key).and_then(|field| heap.text(field)).map(str::to_owned);
    let message = text("message").or_else(|| heap.text(value).map(str::to_owned));
    let message = message.unwrap_or_else(|| format!("{} was thrown", heap.brief(value)));
    let hint = text("hint").unwrap_or_else(|| "catch it with `(try … (catch e …))`".to_owned());
    Err(Fault::of_kind(FaultKind::Thrown(value), message).hint(hint))
}

/// A symbol unlike any other.
/// > (= (gensym) (gensym)) ;=> false
#[word(has_effects)]
fn gensym(heap: &mut Heap, prefix: Option<Value>) -> Result<Value> {
    let prefix = prefix.map_or(Ok("g".to_owned()), |prefix| heap.display(prefix))?;
    heap.reserve(prefix.len())?;
    heap.symbols_made += 1;
    let name = heap.intern(&format!("{prefix}__{}", heap.symbols_made));
    Ok(Value::Symbol(Symbol { name, origin: Default::default(), span: Default::default() }))
}

/// Expands `form` for as long as it is a call to a macro.
/// > (macroexpand '(when ready 1)) ;=> (if ready (do 1))
#[word(has_effects)]
fn macroexpand(heap: &mut Heap, call: &Args, form: Value) -> Result<Value> {
    crate::lang::compile::macroexpand(heap, call.site.loaded, form)
}

#[word(hidden)]
fn quasi_list(heap: &mut Heap, parts: Rest) -> Result<Value> {
    joined(heap, parts).map(|items| heap.list(&items))
}

#[word(hidden)]
fn quasi_vector(heap: &Heap, parts: Rest) -> Result<Vec<Value>> {
    joined(heap, parts)
}

#[word(hidden)]
fn quasi_map(heap: &mut Heap, parts: Rest) -> Result<Value> {
    joined(heap, parts).and_then(|items| paired(heap, &items))
}

#[word(hidden)]
fn quasi_set(heap: &mut Heap, parts: Rest) -> Result<Value> {
    joined(heap, parts).and_then(|items| heap.set(&items))
}

/// A symbol, as if it had been written where another was.
#[word(hidden)]
fn in_place_of(symbol: Value, other: Value) -> Value {
    match (symbol, other) {
        (Value::Symbol(symbol), Value::Symbol(Symbol { span, .. })) => {
            Value::Symbol(Symbol { span, ..symbol })
        }
        _ => symbol,
    }
}

/// The count of a `dotimes` or a `repeat`.
#[word(hidden, check = After(check_count))]
fn passes(heap: &Heap, count: Arg) -> Result<f64> {
    count.value.number().filter(|number| !number.is_nan()).map(f64::floor).ok_or_else(|| {
        let message = format!("the number of passes cannot be {}", heap.brief(count.value));
        count.error(message).hint("give a number, such as 3")
    })
}

fn check_count(walk: &mut Walk, _: Taker, call: &WordCall, facts: &[Fact]) {
    let ([count], [fact]) = (&call.positional[..], facts) else { return };
    if !fact.fits(Dimension::RATIO) {
        let (place, written) = (walk.place(count), walk.quote(walk.place(count)));
        let hint = match fact.fits(Dimension::TIME) {
            true => format!("to go on for a time, write `(during {written} (forever …))`"),
            false => factor_hint(&written, fact.dimension().unwrap_or_default(), &[Dimension::RATIO]),
        };
        let message = format!("the number of passes cannot be {}", fact.measure.noun());
        walk.report(Diagnostic::error(place, message).hint(hint));
    }
}

/// The items of all the arguments, in turn.
fn joined<'a>(heap: &Heap, parts: impl Iterator<Item = Arg<'a>>) -> Result<Vec<Value>> {
    let mut all = Vec::new();
    for part in parts.filter(|part| !part.value.is_nil()) {
        if let Some(count) = heap.member_count(part.value) {
            heap.afford(count)?;
            all.extend(heap.members(part.value).into_iter().flatten());
            continue;
        }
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

fn length(heap: &Heap, whole: Value) -> Result<usize> {
    heap.length(whole).or(whole.is_nil().then_some(0)).ok_or_else(|| {
        Fault::new("this pattern takes a list or a vector")
            .found(whole)
            .hint("bind the value to a plain name")
    })
}

#[word(hidden, operator(Operator::Nth), check = Accesses(Access::Keyed))]
fn pattern_item(heap: &Heap, whole: Value, index: usize) -> Result<Option<Value>> {
    length(heap, whole).map(|_| heap.nth(whole, index))
}

#[word(hidden, check = Accesses(Access::Rest))]
fn pattern_rest(heap: &mut Heap, whole: Value, skipped: usize) -> Result<Option<Value>> {
    Ok((length(heap, whole)? > skipped).then(|| heap.skip(whole, skipped)))
}

/// A map as it is, or the map that a function's remaining arguments spell: keys and values, then perhaps a map.
#[word(hidden, check = Accesses(Access::Whole))]
fn pattern_map(heap: &mut Heap, arg: Arg) -> Result<Value> {
    match arg.value {
        whole @ (Value::Nil | Value::Map(_) | Value::Handle(Handle { kind: HandleKind::Body, .. })) => {
            Ok(whole)
        }
        name @ Value::Str(_) if heap.attached_to(name).is_some() => Ok(name),
        Value::List(_) | Value::Vector(_) => {
            let mut items = joined(heap, std::iter::once(arg))?;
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

#[word(hidden, check = Accesses(Access::Keyed))]
fn pattern_field(heap: &Heap, map: Value, key: Value) -> Result<Option<Value>> {
    heap.get(map, key)
}

#[word(hidden)]
fn pattern_has(heap: &Heap, map: Value, key: Value) -> Result<bool> {
    Ok(heap.get(map, key)?.is_some())
}

#[word(hidden)]
fn pattern_at_least(heap: &Heap, whole: Value, count: usize) -> Result<bool> {
    Ok(length(heap, whole)? >= count)
}

#[word(hidden, check = Gives(|_, _| Some(Fact::nothing())))]
fn pattern_none(heap: &Heap, arguments: Value, name: String) -> Result<()> {
    Err(Fault::new(no_form(&name, length(heap, arguments)?)).hint("add one, or change the call"))
}
