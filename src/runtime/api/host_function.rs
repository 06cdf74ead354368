//! Calling a host's Rust function with a script's arguments, and turning what goes wrong into an error at the call.

use std::any::Any;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::value::Value;
use crate::lang::args::Args;
use crate::lang::fault;
use crate::runtime::prelude::*;
use crate::runtime::replay::journal::WordError;

/// What a call to a host's function costs in instructions, besides its arguments.
const CALLING: usize = 20;

/// A function that can be a word: any `Fn + Send + Sync` of up to six arguments that convert from a [`Value`], or of
/// one `&[Value]`, which takes any number. Its result converts to a `Value`, or is a `Result` of such. Only Jounce
/// implements this.
pub trait HostFunction<Arguments>: Callable<Arguments> {}

impl<Arguments, F: Callable<Arguments>> HostFunction<Arguments> for F {}

/// The same as a [`HostFunction`], with `&mut State` before its arguments. Only Jounce implements this.
pub trait StatefulFunction<State, Arguments>: CallableOn<State, Arguments> {}

impl<State, Arguments, F: CallableOn<State, Arguments>> StatefulFunction<State, Arguments> for F {}

/// It cannot be named outside the crate, which seals [`HostFunction`].
pub trait Callable<Arguments>: Send + Sync + 'static {
    /// `None` for any number.
    const ARITY: Option<usize>;

    fn call_with(&self, arguments: Vec<Value>) -> Result<Value, CallError>;
}

/// The same for [`StatefulFunction`].
pub trait CallableOn<State, Arguments>: Send + Sync + 'static {
    const ARITY: Option<usize>;

    fn call_on(&self, state: &mut State, arguments: Vec<Value>) -> Result<Value, CallError>;
}

/// Stands for the arguments of a function that takes them as a slice.
pub struct Variadic;

pub enum CallError {
    /// The argument with this index did not convert.
    Argument(usize, String),
    Failed(String),
    /// No state of the type with this name is lent.
    NoState(&'static str),
}

pub trait Outcome {
    fn into_result(self) -> Result<Value, CallError>;
}

impl<T: Into<Value>> Outcome for T {
    fn into_result(self) -> Result<Value, CallError> {
        Ok(self.into())
    }
}

impl<T: Into<Value>, E: Display + 'static> Outcome for Result<T, E> {
    fn into_result(self) -> Result<Value, CallError> {
        self.map(T::into).map_err(|error| CallError::Failed(cause(&error)))
    }
}

fn cause(error: &(impl Display + 'static)) -> String {
    // Jounce's own error displays with a heading, which would be doubled.
    let own = (error as &dyn Any).downcast_ref::<Error>().and_then(|error| error.problems().first());
    own.map_or_else(|| error.to_string(), |problem| problem.message.clone())
}

fn convert<T: TryFrom<Value, Error: Display + 'static>>(
    arguments: &mut [Value],
    index: usize,
) -> Result<T, CallError> {
    T::try_from(std::mem::take(&mut arguments[index]))
        .map_err(|error| CallError::Argument(index, cause(&error)))
}

macro_rules! callable {
    ($arity:literal $(, $type:ident $index:literal)*) => {
        impl<Function, Output: Outcome, $($type),*> Callable<($($type,)*)> for Function
        where
            Function: Fn($($type),*) -> Output + Send + Sync + 'static,
            $($type: TryFrom<Value, Error: Display + 'static>,)*
        {
            const ARITY: Option<usize> = Some($arity);

            #[allow(unused_mut, unused_variables, reason = "there may be no arguments")]
            fn call_with(&self, mut arguments: Vec<Value>) -> Result<Value, CallError> {
                self($(convert::<$type>(&mut arguments, $index)?),*).into_result()
            }
        }

        impl<Function, State, Output: Outcome, $($type),*> CallableOn<State, ($($type,)*)> for Function
        where
            Function: Fn(&mut State, $($type),*) -> Output + Send + Sync + 'static,
            $($type: TryFrom<Value, Error: Display + 'static>,)*
        {
            const ARITY: Option<usize> = Some($arity);

            #[allow(unused_mut, unused_variables, reason = "there may be no arguments")]
            fn call_on(&self, state: &mut State, mut arguments: Vec<Value>) -> Result<Value, CallError> {
                self(state, $(convert::<$type>(&mut arguments, $index)?),*).into_result()
            }
        }
    };
}

callable!(0);
callable!(1, A 0);
callable!(2, A 0, B 1);
callable!(3, A 0, B 1, C 2);
callable!(4, A 0, B 1, C 2, D 3);
callable!(5, A 0, B 1, C 2, D 3, E 4);
callable!(6, A 0, B 1, C 2, D 3, E 4, F 5);

impl<Function, Output: Outcome> Callable<Variadic> for Function
where
    Function: Fn(&[Value]) -> Output + Send + Sync + 'static,
{
    const ARITY: Option<usize> = None;

    fn call_with(&self, arguments: Vec<Value>) -> Result<Value, CallError> {
        self(&arguments).into_result()
    }
}

impl<Function, State, Output: Outcome> CallableOn<State, Variadic> for Function
where
    Function: Fn(&mut State, &[Value]) -> Output + Send + Sync + 'static,
{
    const ARITY: Option<usize> = None;

    fn call_on(&self, state: &mut State, arguments: Vec<Value>) -> Result<Value, CallError> {
        self(state, &arguments).into_result()
    }
}

/// Copies a call's arguments out of the heap, and pays for the call.
pub fn export_arguments(heap: &Heap, args: &Args) -> fault::Result<Vec<Value>> {
    let mut exporter = Exporter::new(heap);
    let arguments =
        args.rest(0).map(|arg| exporter.export(arg.value).map_err(|fault| arg.blame(fault))).collect();
    heap.meter.charge(CALLING + exporter.bytes / 4)?;
    arguments
}

/// Makes a call. A panic becomes an error, since the runtime is in no half-changed state while a word runs.
pub fn guarded(args: &Args, call: impl FnOnce() -> Result<Value, CallError>) -> Result<Value, WordError> {
    let name = &args.word.name;
    let (message, hint, argument) = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(CallError::Argument(index, cause))) => {
            let hint = format!("it is written `{}`", args.word.signature());
            (format!("in `{name}`, {cause}"), Some(hint), Some(index))
        }
        Ok(Err(CallError::Failed(cause))) => (format!("`{name}` failed: {cause}"), None, None),
        Ok(Err(CallError::NoState(state))) => {
            let hint =
                "the host must run this inside `MotionRuntime::lend`, or give that from `HostWorld::state`";
            (format!("`{name}` needs the host's `{state}`, which is not lent"), Some(hint.into()), None)
        }
        Err(panic) => {
            let text =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            let message = format!("`{name}` panicked: {}", text.unwrap_or("with no message"));
            (message, Some("this is a fault in the host program".into()), None)
        }
    };
    Err(WordError { message, hint, argument })
}
