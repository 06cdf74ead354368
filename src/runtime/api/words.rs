//! Words that a host writes in Rust.

use super::host_function::{HostFunction, export_arguments, guarded};
use super::script::check_name;
use super::value::import;
use crate::lang::arg_type::{ArgType, ReturnRule};
use crate::lang::units::Dimension;
use crate::lang::word::{Kind, Native, Word};
use crate::runtime::prelude::*;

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
pub struct HostWord(pub(super) Word);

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

impl MotionRuntime {
    /// Makes a Rust function a word, for the scripts that are loaded from now on. In those it shadows a
    /// built-in word of the same name, and changes nothing for the other built-in words and macros.
    ///
    /// The function must be pure: scripts may call it any number of times, and clones of the runtime share it.
    /// For one that is not, see [`register_impure`](Self::register_impure). An argument of the wrong type, an `Err`
    /// and a panic are each an error at the call in the script.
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
        word: HostWord,
        function: F,
    ) -> Result<(), Error> {
        let native = Native::Host(Arc::new(move |heap, args| {
            let arguments = export_arguments(heap, args)?;
            let value = guarded(args, || function.call_with(arguments));
            import(heap, &value.map_err(|error| error.to_fault(args))?)
        }));
        self.add_word(word.0, F::ARITY, native)
    }

    /// `arity` is that of the word's function, or `None` if it takes any number of arguments.
    pub(super) fn add_word(
        &mut self,
        mut word: Word,
        arity: Option<usize>,
        native: Native,
    ) -> Result<(), Error> {
        check_name(&word.name)?;
        match arity {
            None if word.params.is_empty() => word = word.rest("arguments", ArgType::ANY),
            Some(arity) if word.params.is_empty() => {
                let names = ["a", "b", "c", "d", "e", "f"].into_iter().take(arity);
                word = names.fold(word, |word, name| word.param(name, ArgType::ANY));
            }
            Some(arity) if arity != word.params.len() => {
                let message =
                    format!("`{}` does not suit its function, which takes {arity}", word.signature());
                return Err(Error::new(message, "declare one parameter for each argument"));
            }
            _ => {}
        }
        Arc::make_mut(&mut self.loaded.dictionary)
            .add(word.native(native))
            .ok_or_else(|| Error::new("there are too many words", "register each word once"))?;
        self.forget_texts();
        Ok(())
    }

    /// Adds the host's words that only `other` has. They go last, as compiled code calls a word by its place.
    pub(in crate::runtime) fn learn_words_of(&mut self, other: &Self) {
        let known = self.loaded.dictionary.clone();
        for word in other.loaded.dictionary.iter().filter(|word| word.is_hosts()) {
            let is_it = |own: &Word| match (&own.native, &word.native) {
                (Native::Host(own), Native::Host(other)) => Arc::ptr_eq(own, other),
                (Native::Impure(own), Native::Impure(other)) => Arc::ptr_eq(own, other),
                _ => false,
            };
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
