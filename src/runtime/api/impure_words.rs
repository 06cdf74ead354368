//! A host's words that have effects, and the state that it lends them.
//!
//! Such a word is called only in its turn, by way of the scene, and what it gives goes into the journal. A replay takes
//! the result from there.

use std::any::{Any, type_name};
use std::sync::{Mutex, PoisonError};

use super::host_function::{CallError, HostFunction, StatefulFunction, export_arguments, guarded};
use super::value::{MAX_VALUE_DEPTH, Value, import};
use super::words::HostWord;
use crate::lang::args::Args;
use crate::lang::check::CheckRule;
use crate::lang::fault;
use crate::lang::value::Value as Inner;
use crate::lang::word::{Kind, Native};
use crate::runtime::prelude::*;
use crate::runtime::records::OBSERVER;
use crate::runtime::replay::journal::{ResultLog, Text};
use crate::words::ImpureWords;

/// A `Mutex<Option<State>>`, which is emptied when the loan ends. So a clone of the runtime cannot keep the state.
pub type LentState = Arc<dyn Any + Send + Sync>;

type ErasedFunction = Box<dyn Fn(&mut Lenders, Vec<Value>) -> Result<Value, CallError> + Send + Sync>;

/// What a [`Native::Impure`] holds.
struct ImpureFunction {
    name: Text,
    function: ErasedFunction,
}

/// Where a call may find the host's state.
struct Lenders<'a> {
    world: &'a mut dyn World,
    /// The innermost loan is the last.
    loans: &'a [LentState],
    has_lent_world: bool,
}

impl Lenders<'_> {
    fn with<State: Any>(
        &mut self,
        call: impl FnOnce(&mut State) -> Result<Value, CallError>,
    ) -> Result<Value, CallError> {
        if let Some(state) = self.world.host_state().and_then(|state| state.downcast_mut()) {
            self.has_lent_world = true;
            return call(state);
        }
        for slot in self.loans.iter().rev().filter_map(|slot| slot.downcast_ref::<Mutex<Option<State>>>()) {
            // A word that has panicked has poisoned the lock, which is no reason to refuse the next.
            slot.clear_poison();
            if let Some(state) = slot.try_lock().ok().as_deref_mut().and_then(Option::as_mut) {
                return call(state);
            }
        }
        Err(CallError::NoState(type_name::<State>()))
    }
}

/// Makes the calls of one run of the executor.
pub struct ImpureCalls<'a> {
    pub log: ResultLog<'a>,
    pub loans: &'a [LentState],
}

impl ImpureWords for ImpureCalls<'_> {
    fn call(
        &self,
        function: &dyn Any,
        heap: &mut Heap,
        world: &mut dyn World,
        caller: Owner,
        args: &Args,
    ) -> fault::Result<Inner> {
        let ImpureFunction { name, function } = function.downcast_ref().expect("this file made the word");
        let arguments = export_arguments(heap, args)?;
        let mut lenders = Lenders { world, loans: self.loans, has_lent_world: false };
        let result = self.log.result(name, caller == OBSERVER, args, || {
            guarded(args, || function(&mut lenders, arguments).and_then(storable))
        });
        if lenders.has_lent_world {
            // What batches have read ahead of their turns may no longer hold.
            heap.changes += 1;
            lenders.world.review_host_state();
        }
        import(heap, &*result?)
    }
}

/// No script could take these values either, but a take that held one could not be opened.
fn storable(value: Value) -> Result<Value, CallError> {
    fn check(value: &Value, depth: usize) -> Result<(), String> {
        let inner = |item| check(item, depth + 1);
        match value {
            _ if depth > MAX_VALUE_DEPTH => Err(format!("its result nests over {MAX_VALUE_DEPTH} deep")),
            Value::Rotation(parts) if !parts.iter().all(|part| part.is_finite()) => {
                Err(format!("{parts:?} is not a rotation"))
            }
            Value::List(items) | Value::Vector(items) | Value::Set(items) => items.iter().try_for_each(inner),
            Value::Map(entries) => entries.iter().flat_map(|(key, value)| [key, value]).try_for_each(inner),
            _ => Ok(()),
        }
    }
    check(&value, 0).map(|()| value).map_err(CallError::Failed)
}

/// Gives lent state back when it is dropped, and so after a panic too.
struct Loan<'a, State: Any + Send> {
    runtime: &'a mut MotionRuntime,
    owner: &'a mut State,
    slot: Arc<Mutex<Option<State>>>,
}

impl<State: Any + Send> Drop for Loan<'_, State> {
    fn drop(&mut self) {
        let own = Arc::as_ptr(&self.slot);
        self.runtime.additions.loans.retain(|slot| !std::ptr::addr_eq(Arc::as_ptr(slot), own));
        if let Some(state) = self.slot.lock().unwrap_or_else(PoisonError::into_inner).take() {
            *self.owner = state;
        }
    }
}

impl MotionRuntime {
    /// As [`register_word`](Self::register_word), for a function that has effects, or gives something else each time.
    ///
    /// It is called exactly once for each call that a script makes, in the scripts' order. Its results and errors go
    /// into the journal, so a [seek](Self::seek), a [take](Self::take) or a [restore](Self::restore_saved) repeats
    /// them and does not call it. In a macro or in `imagine`, a call is an error. Nothing undoes its effects: neither
    /// a seek, nor a [`set_source`](Self::set_source) that fails.
    ///
    /// ```
    /// use std::sync::atomic::{AtomicU32, Ordering};
    /// use jounce::{HostWord, MotionRuntime};
    ///
    /// let (mut rt, tickets) = (MotionRuntime::new(), AtomicU32::new(1));
    /// rt.register_impure(HostWord::new("next-ticket"), move || tickets.fetch_add(1, Ordering::Relaxed))?;
    /// assert_eq!(rt.eval("[(next-ticket) (next-ticket)]")?, [1, 2].into());
    /// # Ok::<(), jounce::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for `register_word`.
    pub fn register_impure<Arguments, F: HostFunction<Arguments>>(
        &mut self,
        word: HostWord,
        function: F,
    ) -> Result<(), Error> {
        self.add_impure_word(word, F::ARITY, Box::new(move |_, arguments| function.call_with(arguments)))
    }

    /// As [`register_impure`](Self::register_impure), for a function whose first parameter is `&mut State`. It gets
    /// what [`HostWorld::state`](crate::HostWorld::state) gives, if that is a `State`, and otherwise what the host has
    /// [lent](Self::lend). With neither, a call is an error at its place in the script.
    ///
    /// # Errors
    /// As for [`register_word`](Self::register_word).
    pub fn register_stateful<State: Any, Arguments, F: StatefulFunction<State, Arguments>>(
        &mut self,
        word: HostWord,
        function: F,
    ) -> Result<(), Error> {
        let erased: ErasedFunction =
            Box::new(move |lenders, arguments| lenders.with(|state| function.call_on(state, arguments)));
        self.add_impure_word(word, F::ARITY, erased)
    }

    /// Lends `state` to [stateful words](Self::register_stateful) for all that `work` does with the runtime, such as
    /// a step, an `eval` or a `set_source`. Calls may nest, to lend values of several types.
    ///
    /// The value is moved into the runtime and back, also on a panic, and `State::default()` stands in for it
    /// meanwhile. Lend a type that has no default in an `Option`.
    ///
    /// ```
    /// use jounce::{HostWord, MotionRuntime};
    ///
    /// let (mut rt, mut sounds) = (MotionRuntime::new(), Vec::<String>::new());
    /// rt.register_stateful(HostWord::new("play"), |sounds: &mut Vec<String>, name: String| sounds.push(name))?;
    /// rt.set_source("alarm", "(after 0.1s (play :siren))")?;
    /// rt.lend(&mut sounds, |rt| rt.advance(0.2));
    /// assert_eq!(sounds, ["siren"]);
    /// # Ok::<(), jounce::Error>(())
    /// ```
    pub fn lend<State: Any + Send + Default, T>(
        &mut self,
        state: &mut State,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let slot = Arc::new(Mutex::new(Some(std::mem::take(state))));
        self.additions.loans.push(slot.clone());
        let loan = Loan { runtime: self, owner: state, slot };
        work(loan.runtime)
    }

    fn add_impure_word(
        &mut self,
        HostWord(mut word): HostWord,
        arity: Option<usize>,
        function: ErasedFunction,
    ) -> Result<(), Error> {
        // As a sensor it may stand in an action's argument. The check cannot know whether its value changes.
        word.kind = Kind::Sensor;
        let native = Native::Impure(Arc::new(ImpureFunction { name: Text((*word.name).into()), function }));
        self.add_word(word.check(CheckRule::Steady), arity, native)
    }
}
