//! Words that a host writes in Rust.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::script::check_name;
use super::value::{Value, import};
use crate::lang::arg_type::{ArgType, ReturnRule};
use crate::lang::args::Args;
use crate::lang::fault;
use crate::lang::units::Dimension;
use crate::lang::value::Value as Inner;
use crate::lang::word::{Kind, Native, Word};
use crate::runtime::prelude::*;

/// What a call to a host's function costs in instructions, besides its arguments.
const CALLING: usize = 20;

/// The declaration of a host's word, for [`MotionRuntime::register_word`]. Units are checked when a script loads.
///
/// ```
/// use jounce::{HostWord, MotionRuntime, Quantity};
///
/// let drag = HostWord::new("hull-drag")
///     .param("speed", Quantity::Speed)
///     .gives(Quantity::Force)
///     .doc("The drag on the hull at a speed through the water.");
/// let mut rt = MotionRuntime::new();
/// rt.register_word(drag, |speed: f64| 30.0 * speed * speed)?;
/// assert_eq!(rt.eval("(hull-drag 2m/s)")?, 120.into());
/// assert!(rt.eval("(hull-drag 2kg)").is_err());
/// # Ok::<(), jounce::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct HostWord(Word);

impl HostWord {
    /// A word of this name. If no parameter is declared, it takes any that its function takes.
    pub fn new(name: impl Into<String>) -> Self {
        Self(Word::new(Kind::Function, name.into()).chapter("Host"))
    }

    /// Declares the next parameter.
    pub fn param(self, name: impl Into<String>, quantity: Quantity) -> Self {
        Self(self.0.param(name.into(), quantity.sort()))
    }

    /// Declares that the word gives a number of this quantity.
    pub fn gives(self, quantity: Quantity) -> Self {
        Self(self.0.gives(if quantity == Quantity::Any {
            ReturnRule::Unknown
        } else {
            ReturnRule::Quantity(quantity.sort())
        }))
    }

    /// Declares that the word gives a vector of this quantity, in the world's frame.
    pub fn gives_vector(self, quantity: Quantity) -> Self {
        Self(self.0.gives(ReturnRule::Quantity(quantity.sort().in_world())))
    }

    /// Says what the word means, for [`MotionRuntime::doc`].
    pub fn doc(self, text: impl Into<String>) -> Self {
        Self(self.0.doc(text.into()))
    }

    /// Gives a script that shows the word in use.
    pub fn example(self, script: impl Into<String>) -> Self {
        Self(self.0.example(script.into()))
    }
}

impl std::fmt::Debug for HostWord {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0.signature())
    }
}

/// A function that can be a word: any `Fn + Send + Sync` of up to six arguments that convert from a [`Value`],
/// whose result converts to one or is a `Result` of such. Only Jounce implements this.
pub trait HostFunction<Arguments>: Callable<Arguments> {}

impl<Arguments, F: Callable<Arguments>> HostFunction<Arguments> for F {}

/// It cannot be named outside the crate, which seals [`HostFunction`].
pub trait Callable<Arguments>: Send + Sync + 'static {
    const ARITY: usize;

    fn call_with(&self, arguments: Vec<Value>) -> Result<Value, CallError>;
}

pub struct CallError {
    /// The index of the argument that did not convert, if that is what went wrong.
    argument: Option<usize>,
    cause: String,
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
        self.map(T::into).map_err(|error| CallError::new(None, &error))
    }
}

impl CallError {
    fn new(argument: Option<usize>, error: &(impl Display + 'static)) -> Self {
        // Jounce's own error displays with a heading, which would be doubled.
        let own =
            (error as &dyn std::any::Any).downcast_ref::<Error>().and_then(|error| error.problems().first());
        Self { argument, cause: own.map_or_else(|| error.to_string(), |problem| problem.message.clone()) }
    }
}

macro_rules! callable {
    ($arity:literal $(, $type:ident $index:literal)*) => {
        impl<Function, Output: Outcome, $($type),*> Callable<($($type,)*)> for Function
        where
            Function: Fn($($type),*) -> Output + Send + Sync + 'static,
            $($type: TryFrom<Value, Error: Display + 'static>,)*
        {
            const ARITY: usize = $arity;

            #[allow(unused_mut, unused_variables, reason = "there may be no arguments")]
            fn call_with(&self, mut arguments: Vec<Value>) -> Result<Value, CallError> {
                self($(
                    $type::try_from(std::mem::take(&mut arguments[$index]))
                        .map_err(|error| CallError::new(Some($index), &error))?
                ),*).into_result()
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

fn call<A, F: Callable<A>>(function: &F, heap: &mut Heap, args: &Args) -> fault::Result<Inner> {
    let (name, mut exporter) = (&args.word.name, Exporter::new(heap));
    let export = |index| exporter.export(args.at(index).value).map_err(|fault| args.at(index).blame(fault));
    let arguments = (0..F::ARITY).map(export).collect::<fault::Result<_>>();
    heap.meter.charge(CALLING + exporter.bytes / 4)?;
    let arguments = arguments?;
    // The function is pure, so a panic leaves nothing half done.
    match catch_unwind(AssertUnwindSafe(|| function.call_with(arguments))) {
        Ok(Ok(value)) => import(heap, &value),
        Ok(Err(CallError { argument: Some(index), cause })) => Err(args
            .at(index)
            .error(format!("in `{name}`, {cause}"))
            .hint(format!("it is written `{}`", args.word.signature()))),
        Ok(Err(CallError { argument: None, cause })) => Err(Fault::new(format!("`{name}` failed: {cause}"))),
        Err(panic) => {
            let text =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(Fault::new(format!("`{name}` panicked: {}", text.unwrap_or("with no message")))
                .hint("this is a fault in the host program"))
        }
    }
}

impl MotionRuntime {
    /// Makes a Rust function a word, for the scripts that are loaded from now on. In those it shadows a
    /// built-in word of the same name, and changes nothing for the other built-in words and macros.
    ///
    /// The function must be pure: scripts may call it any number of times, and clones of the runtime share it.
    /// An argument of the wrong type, an `Err` and a panic are each an error at the call in the script.
    ///
    /// A name that [`register_word`](Self::register_word) would refuse is an error in the next report.
    ///
    /// ```
    /// let mut rt = jounce::MotionRuntime::new();
    /// rt.register("parse-hex", |text: String| u32::from_str_radix(&text, 16));
    /// assert_eq!(rt.eval(r#"(parse-hex "ff")"#)?, 255.into());
    /// # Ok::<(), jounce::Error>(())
    /// ```
    pub fn register<Arguments>(&mut self, name: &str, function: impl HostFunction<Arguments>) {
        if let Err(error) = self.register_word(HostWord::new(name), function) {
            self.pending.errors.extend_from_slice(error.problems());
        }
    }

    /// As [`register`](Self::register), with documentation and units. Scripts that are already loaded keep an
    /// earlier word of the same name.
    ///
    /// # Errors
    /// If a script could not write the name, or the function does not take the parameters that are declared.
    pub fn register_word<Arguments, F: HostFunction<Arguments>>(
        &mut self,
        HostWord(mut word): HostWord,
        function: F,
    ) -> Result<(), Error> {
        check_name(&word.name)?;
        if word.params.is_empty() {
            let names = ["a", "b", "c", "d", "e", "f"].into_iter().take(F::ARITY);
            word = names.fold(word, |word, name| word.param(name, ArgType::ANY));
        }
        if word.params.len() != F::ARITY {
            let message =
                format!("`{}` does not suit its function, which takes {}", word.signature(), F::ARITY);
            return Err(Error::new(message, "declare one parameter for each argument"));
        }
        let native = Native::Host(Arc::new(move |heap, args| call(&function, heap, args)));
        Arc::make_mut(&mut self.loaded.dictionary)
            .add(word.native(native))
            .ok_or_else(|| Error::new("there are too many words", "register each word once"))?;
        self.forget_texts();
        Ok(())
    }

    /// Adds the host's words that only `other` has. They go last, as compiled code calls a word by its place.
    pub(in crate::runtime) fn learn_words_of(&mut self, other: &Self) {
        let known = self.loaded.dictionary.clone();
        for word in other.loaded.dictionary.iter() {
            let Native::Host(function) = &word.native else { continue };
            let is_it = |own: &Word| matches!(&own.native, Native::Host(own) if Arc::ptr_eq(own, function));
            if !known.iter().any(is_it) {
                Arc::make_mut(&mut self.loaded.dictionary).add(word.clone());
                self.forget_texts();
            }
        }
    }

    /// How a word is written, what it means and an example, as plain text. It may be built in or a host's.
    pub fn doc(&self, name: &str) -> Option<String> {
        let word = self.loaded.words().filter(|word| word.name == name).last()?;
        let parts = [&*word.signature(), &word.doc, &word.example].map(str::to_owned);
        Some(parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n"))
    }
}

/// What a number, or each part of a vector, measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quantity {
    /// Any value at all, which is not checked.
    Any,
    /// A number with no unit.
    Ratio,
    /// In seconds.
    Time,
    /// In hertz.
    Frequency,
    /// In radians.
    Angle,
    /// In radians a second.
    AngularSpeed,
    /// In metres.
    Length,
    /// In square metres.
    Area,
    /// In metres a second.
    Speed,
    /// In metres a second squared.
    Acceleration,
    /// In kilograms.
    Mass,
    /// In kilograms a cubic metre.
    Density,
    /// In newtons.
    Force,
    /// In newton seconds.
    Impulse,
    /// In newton metres.
    Torque,
    /// In joules.
    Energy,
    /// In watts.
    Power,
}

impl Quantity {
    fn sort(self) -> ArgType {
        match self {
            Self::Any => ArgType::ANY,
            Self::Ratio => ArgType::RATIO,
            Self::Time => ArgType::TIME,
            Self::Frequency => ArgType::FREQUENCY,
            Self::Angle => ArgType::ANGLE,
            Self::AngularSpeed => ArgType::ANGULAR_SPEED,
            Self::Length => ArgType::LENGTH,
            Self::Area => ArgType::of(&[Dimension::AREA]),
            Self::Speed => ArgType::SPEED,
            Self::Acceleration => ArgType::ACCELERATION,
            Self::Mass => ArgType::MASS,
            Self::Density => ArgType::of(&[Dimension::DENSITY]),
            Self::Force => ArgType::FORCE,
            Self::Impulse => ArgType::IMPULSE,
            Self::Torque | Self::Energy => ArgType::TORQUE,
            Self::Power => ArgType::of(&[Dimension::POWER]),
        }
    }
}
