//! Calls: to functions, to words, and to the data that can stand for a function.

use super::{CallFrame, Environment, Exit, Site, Vm, WINDOW};
use crate::lang::args::Args;
use crate::lang::code::{Function, Rest};
use crate::lang::fault::{Fault, FaultKind, Result};
use crate::lang::heap::Heap;
use crate::lang::limits::Limit;
use crate::lang::loaded_code::LoadedCode;
use crate::lang::op::{FastCall, Op};
use crate::lang::profiler::Account;
use crate::lang::signature::{self, Layout};
use crate::lang::value::{Closure, Value, WordId};
use crate::lang::word::Native;

impl Vm {
    /// Sets up a call from Rust above whatever is running, and returns its floor: the number of frames below it.
    #[inline(always)]
    pub fn enter(
        &mut self,
        loaded: &LoadedCode,
        heap: &mut Heap,
        closure: Closure,
        args: &[Value],
    ) -> Result<usize> {
        let (floor, base) = (self.frames.len(), self.top());
        self.make_room(base + args.len());
        self.stack[base..][..args.len()].copy_from_slice(args);
        let function = &loaded.code[closure.function];
        let entry = function.entry(args.len());
        if entry.is_none() {
            self.gather(function, heap, base, args.len()).map_err(|mut fault| {
                fault.span = Some(function.span);
                fault
            })?;
        }
        heap.meter.set_fuel(heap.meter.fuel() - function.ops.len() as i64);
        self.frames.push(CallFrame { closure, pc: entry.unwrap_or(0), base: base as u32 });
        Ok(floor)
    }

    #[inline(always)]
    pub(super) fn make_room(&mut self, base: usize) {
        if self.stack.len() < base + WINDOW + 1 {
            self.stack.resize(base + 2 * WINDOW, Value::Nil);
        }
    }

    /// Calls the value at `at` with the `count` values after it. Returns false if that suspends the caller.
    #[inline(always)]
    pub(super) fn call(
        &mut self,
        loaded: &LoadedCode,
        env: &mut impl Environment,
        floor: usize,
        at: usize,
        count: usize,
        is_tail: bool,
    ) -> Result<bool> {
        let Value::Function(closure) = self.stack[at] else {
            let site = Site { loaded, frames: &self.frames[floor..] };
            let value = call_value(env, site, self.stack[at], &self.stack[at + 1..][..count])?;
            self.stack[at] = value.unwrap_or_default();
            return Ok(value.is_some());
        };
        let function = &loaded.code[closure.function];
        let meter = &env.heap().meter;
        meter.set_fuel(meter.fuel() - function.ops.len() as i64);
        let (should_pause, max_depth) = (meter.fuel() < self.pause_below, meter.limits.call_depth);

        let base = at + 1;
        self.make_room(base);
        let (pc, used) = match function.entry(count) {
            Some(entry) => (entry, count),
            None => self.gather(function, env.heap(), base, count).map(|()| (0, function.params + 1))?,
        };
        if should_pause {
            self.pause(loaded, env, is_tail)?;
        }
        let depth = self.frames.len();
        let caller = &mut self.frames[depth - 1];
        if is_tail && function.replaces(&loaded.code[caller.closure.function]) {
            self.stack.copy_within(base..base + used, caller.base as usize);
            (caller.closure, caller.pc) = (closure, pc);
        } else if depth < max_depth && base < u32::MAX as usize / 2 {
            self.frames.push(CallFrame { closure, pc, base: base as u32 });
        } else {
            return Err(env.heap().meter.limits.passed(Limit::CallDepth));
        }
        Ok(true)
    }

    /// Checks the number of arguments, and packs those that a rest parameter takes.
    #[inline(never)]
    fn gather(&mut self, function: &Function, heap: &mut Heap, base: usize, count: usize) -> Result<()> {
        let least = function.params;
        let Some(rest) = function.rest.filter(|_| count >= least) else {
            let name = function.name.as_ref().map_or("this function".to_owned(), |name| format!("`{name}`"));
            let most = if function.rest.is_some() { usize::MAX } else { least };
            let fault = Fault::new(signature::wrong_count(&name, least..=most, count));
            return Err(if function.is_stdlib {
                fault
            } else {
                fault.related(function.span, "defined here")
            });
        };
        heap.meter.charge(count)?;
        self.stack[base + least] = match (&self.stack[base + least..base + count], rest) {
            ([], _) => Value::Nil,
            (items, Rest::Vector) => heap.vector(items),
            (items, Rest::List) => heap.list(items),
        };
        Ok(())
    }

    /// Replaces the last argument of the call at `at` with its items, and returns the new count.
    #[inline(never)]
    pub(super) fn spread(&mut self, heap: &mut Heap, at: usize, count: usize) -> Result<usize> {
        let mut last = self.stack[at + count];
        if let Value::Map(_) | Value::Set(_) | Value::Str(_) = last {
            let items = heap.first_items(last, usize::MAX)?.unwrap_or_default();
            last = heap.vector(&items);
        }
        let length = heap.length(last).or(last.is_nil().then_some(0)).ok_or_else(|| {
            Fault::new("`apply` takes a collection last")
                .found(last)
                .hint("it is written `(apply f args… coll)`")
        })?;
        heap.meter.charge(length)?;
        heap.reserve(length * size_of::<Value>())?;
        self.make_room(at + count + length);
        for (slot, item) in self.stack[at + count..].iter_mut().zip(heap.items(last).into_iter().flatten()) {
            *slot = item;
        }
        Ok(count - 1 + length)
    }

    /// A safepoint between two instructions. `is_loop` says whether the last was a back edge or a tail call.
    #[cold]
    #[inline(never)]
    pub(super) fn pause(
        &mut self,
        loaded: &LoadedCode,
        env: &mut impl Environment,
        is_loop: bool,
    ) -> Result<()> {
        let meter = &env.heap().meter;
        if is_loop && self.pause_below == i64::MAX && meter.fuel() < self.blame_below {
            self.note_loop(loaded);
        }
        if let Some(profiler) = &mut self.profiler
            && let Some(span) = (Site { loaded, frames: &self.frames }).function_span()
        {
            profiler.sample(&loaded.code, Account::Form(span));
        }
        meter.charge(0)?;
        self.plan_pause(meter.fuel());
        // The arguments of a call that is about to begin may lie beyond the caller's registers.
        let pinned = self.pinned.len();
        let top = self.top();
        self.pinned.extend_from_slice(&self.stack[top..self.stack.len().min(top + WINDOW)]);
        let result = env.pause(self);
        self.pinned.truncate(pinned);
        result
    }

    /// Continues if a retry succeeds, and otherwise adds the fault's span and stack trace.
    #[cold]
    #[inline(never)]
    pub(super) fn recover(
        &mut self,
        mut fault: Fault,
        loaded: &LoadedCode,
        env: &mut impl Environment,
        floor: usize,
    ) -> Result<Exit> {
        loop {
            if let Err(fault) = self.retry(fault, loaded, env, floor) {
                return Err(self.locate(fault, loaded, env.heap(), floor));
            }
            match self.execute(loaded, env, floor) {
                Ok(exit) => return Ok(exit),
                Err(next) => fault = next,
            }
        }
    }

    /// A second try for a word that ran out of memory. The collector cannot run inside a word, so garbage counts
    /// against what the word asks for. A pure word that is refused has changed nothing, and can be called again once
    /// the garbage is gone.
    fn retry(
        &mut self,
        fault: Fault,
        loaded: &LoadedCode,
        env: &mut impl Environment,
        floor: usize,
    ) -> Result<()> {
        let may_lack_memory = matches!(fault.kind, FaultKind::Limit) && env.heap().meter.fuel() >= 0;
        let Some(&CallFrame { closure, pc, base }) = self.frames.last().filter(|_| may_lack_memory) else {
            return Err(fault);
        };
        let failed = (pc as usize).checked_sub(1).map(|pc| &loaded.code[closure.function].ops[pc]);
        let registers = &self.stack[base as usize..];
        let (word, to, values, options): (_, _, Vec<Value>, _) = match failed {
            Some(&Op::FastCall(FastCall { word, to, count, operands })) => {
                (word, to, operands[..count.into()].iter().map(|&at| registers[usize::from(at)]).collect(), 0)
            }
            Some(&Op::Word { word, first, positional, options, .. }) => (
                word,
                first,
                registers[first.into()..][..usize::from(positional + options)].to_vec(),
                options,
            ),
            _ => return Err(fault),
        };
        let word = &loaded.dictionary[word];
        match word.native {
            Native::Pure(run) if env.reclaim(self) => {
                let (positional, options) = values.split_at(values.len() - usize::from(options));
                let site = Site { loaded, frames: &self.frames[floor..] };
                self.stack[base as usize + usize::from(to)] =
                    run(env.heap(), &Args::new(word, positional, options, site))?;
                Ok(())
            }
            _ => Err(fault),
        }
    }
}

#[inline(always)]
pub(super) fn call_word(env: &mut impl Environment, id: WordId, args: &Args) -> Result<Option<Value>> {
    match &args.word.native {
        Native::Environment => env.call(id, args),
        Native::Pure(run) => run(env.heap(), args).map(Some),
        Native::Host(run) => run(env.heap(), args).map(Some),
        Native::Impure(function) => env.call_impure(&**function, args).map(Some),
        Native::Constant(value) => Ok(Some(Value::Num(*value))),
    }
}

/// Calls a leaf word, which needs no call stack.
#[inline(always)]
pub fn call_leaf(
    loaded: &LoadedCode,
    env: &mut impl Environment,
    id: WordId,
    positional: &[Value],
    options: &[Value],
) -> Result<Value> {
    let args = Args::new(&loaded.dictionary[id], positional, options, Site::nowhere(loaded));
    Ok(call_word(env, id, &args)?.unwrap_or_default())
}

/// The slow path of an inlined word: calls the word itself.
#[cold]
#[inline(never)]
pub(super) fn call_inlined_word(env: &mut impl Environment, site: Site, operands: &[Value]) -> Result<Value> {
    let id = site.call_site().expect("the compiler notes the word behind each such instruction").word;
    let word = &site.loaded.dictionary[id];
    // `inc` is compiled as the addition of a number, which the word does not take.
    let operands = &operands[..operands.len().min(*word.arity().end())];
    Ok(call_word(env, id, &Args::new(word, operands, &[], site))?.unwrap_or_default())
}

#[inline(never)]
pub(super) fn call_value(
    env: &mut impl Environment,
    site: Site,
    callee: Value,
    args: &[Value],
) -> Result<Option<Value>> {
    let heap = env.heap();
    let value = match (callee, args) {
        (Value::Word(id), _) => return call_word_value(env, site, id, args),
        (Value::Keyword(_), [map] | [map, _]) => look_up(heap, *map, callee, args.get(1))?,
        (Value::Map(_) | Value::Set(_), [key] | [key, _]) => look_up(heap, callee, *key, args.get(1))?,
        (Value::Keyword(_) | Value::Map(_) | Value::Set(_), _) => {
            return Err(Fault::new(signature::wrong_count(&heap.noun(callee), 1..=2, args.len()))
                .hint("a lookup is written `(:key map default?)`"));
        }
        (Value::Object(object), _) if heap.opaque(object).call(0.0).is_some() => {
            let [x] = args else {
                return Err(Fault::new(signature::wrong_count(&heap.noun(callee), 1..=1, args.len())));
            };
            let number = x
                .number()
                .ok_or_else(|| Fault::new(format!("{} takes a number", heap.noun(callee))).found(*x));
            heap.opaque(object).call(number?).map_or(Value::Nil, Value::Num)
        }
        _ => {
            return Err(Fault::new("only a function can be called").found(callee).hint(
                "a list calls its first item: check the brackets, and that no name of yours hides a word",
            ));
        }
    };
    Ok(Some(value))
}

fn look_up(heap: &Heap, map: Value, key: Value, default: Option<&Value>) -> Result<Value> {
    Ok(heap.get(map, key)?.or(default.copied()).unwrap_or_default())
}

/// Does at run time what the compiler does for a call by name.
fn call_word_value(
    env: &mut impl Environment,
    site: Site,
    id: WordId,
    args: &[Value],
) -> Result<Option<Value>> {
    let word = &site.loaded.dictionary[id];
    if word.options.is_empty() && word.arity().contains(&args.len()) {
        return call_word(env, id, &Args::new(word, args, &[], site));
    }
    let heap = &*env.heap();
    let keyword = |index: usize| match args[index] {
        Value::Keyword(name) => Some(heap.name(name)),
        _ => None,
    };
    let layout =
        Layout::new(word, args.len(), keyword).map_err(|error| Fault::new(error.message).hint(error.hint))?;
    let positional: Vec<Value> = layout.positional.iter().map(|index| args[*index]).collect();
    let mut options = vec![Value::Nil; word.options.len()];
    for (option, index) in layout.options {
        options[option] = args[index];
    }
    call_word(env, id, &Args::new(word, &positional, &options, site))
}
