//! The arguments of one call to a word, as the VM hands them over.
//!
//! Each [`Arg`] knows its slot in the call, so an error from converting it points at the right place in the
//! script. Only the glue that `#[word]` generates fetches arguments by index.

use glam::DVec3;

use super::diagnostic::nearest;
use super::fault::{ArgSlot, Fault, Result};
use super::heap::{Heap, Opaque};
use super::value::{Closure, Value};
use super::vm::Site;
use super::word::Word;

pub struct Args<'a> {
    pub word: &'a Word,
    /// The calls in progress, the one to this word last.
    pub site: Site<'a>,
    positional: &'a [Value],
    /// In the order declared, up to the last one given.
    options: &'a [Value],
    /// 1 if `positional` starts with the subject.
    skip: usize,
}

/// One argument, or a part of one.
#[derive(Clone, Copy)]
pub struct Arg<'a> {
    pub value: Value,
    word: &'a Word,
    slot: ArgSlot,
}

/// The arguments that a rest parameter takes.
#[derive(Clone)]
pub struct Rest<'a> {
    pub values: &'a [Value],
    word: &'a Word,
    /// The position of the first in the call.
    position: usize,
}

impl<'a> Iterator for Rest<'a> {
    type Item = Arg<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Arg<'a>> {
        let arg = Arg::new(*self.values.split_off_first()?, self.word, ArgSlot::Positional(self.position));
        self.position += 1;
        Some(arg)
    }
}

impl<'a> Args<'a> {
    /// The caller has checked the number of arguments.
    #[inline(always)]
    pub fn new(word: &'a Word, positional: &'a [Value], options: &'a [Value], site: Site<'a>) -> Self {
        let given = word.subject_given(positional.len()).unwrap_or_else(|| positional[0].is_name());
        Self { word, site, positional, options, skip: usize::from(given) }
    }

    /// For a call with no options, whose caller knows whether it starts with the subject.
    #[inline(always)]
    pub fn plain(word: &'a Word, positional: &'a [Value], has_subject: bool, site: Site<'a>) -> Self {
        Self { word, site, positional, options: &[], skip: usize::from(has_subject) }
    }

    #[inline(always)]
    pub fn with_options(self, options: &'a [Value]) -> Self {
        Self { options, ..self }
    }

    #[inline(always)]
    pub fn subject(&self) -> Option<Arg<'a>> {
        (self.skip == 1).then(|| Arg::new(self.positional[0], self.word, ArgSlot::Positional(0)))
    }

    /// The arguments, the subject and the options apart.
    #[inline(always)]
    pub fn values(&self) -> &'a [Value] {
        &self.positional[self.skip..]
    }

    /// A required argument.
    #[inline(always)]
    pub fn at(&self, index: usize) -> Arg<'a> {
        let value = self.values().get(index).copied().unwrap_or_default();
        Arg { value, word: self.word, slot: ArgSlot::Positional(index + self.skip) }
    }

    #[inline(always)]
    pub fn optional(&self, index: usize) -> Option<Arg<'a>> {
        (index < self.values().len()).then(|| self.at(index))
    }

    /// The arguments from `index` on.
    #[inline(always)]
    pub fn rest(&self, index: usize) -> Rest<'a> {
        let values = self.values().get(index..).unwrap_or_default();
        Rest { values, word: self.word, position: index + self.skip }
    }

    /// The option with this index in the declaration, unless it is left out or `nil`.
    #[inline(always)]
    pub fn option(&self, index: usize) -> Option<Arg<'a>> {
        let value = *self.options.get(index).filter(|value| !value.is_nil())?;
        Some(Arg { value, word: self.word, slot: ArgSlot::Option(index) })
    }

    /// The arguments that were given, the subject and the options apart, each with its parameter's name.
    pub fn given_params(&self) -> impl Iterator<Item = (&'a str, Arg<'a>)> {
        let word = self.word;
        self.rest(0).enumerate().filter_map(move |(index, arg)| Some((&*word.param_at(index)?.name, arg)))
    }

    /// The options that were given, with their names, in the order declared.
    pub fn given_options(&self) -> impl Iterator<Item = (&'a str, Arg<'a>)> {
        let declared = self.word.options.iter().enumerate();
        declared.filter_map(|(index, option)| Some((&*option.name, self.option(index)?)))
    }
}

impl<'a> Arg<'a> {
    #[inline(always)]
    pub fn new(value: Value, word: &'a Word, slot: ArgSlot) -> Self {
        Self { value, word, slot }
    }

    pub fn slot(self) -> ArgSlot {
        self.slot
    }

    /// An element or a field of this argument. Its errors point at the argument.
    pub fn part(self, value: Value) -> Self {
        Self { value, ..self }
    }

    /// What takes this argument, for a message: "`force`" or "`:dir`".
    pub fn taker(self) -> String {
        match self.slot {
            ArgSlot::Positional(_) => format!("`{}`", self.word.shown_name()),
            ArgSlot::Option(index) => format!("`:{}`", self.word.options[index].name),
        }
    }

    /// The hint that shows how the word is called.
    pub fn usage(self) -> String {
        format!("it is written `{}`", self.word.signature())
    }

    #[cold]
    pub fn error(self, message: impl Into<String>) -> Fault {
        self.blame(Fault::new(message))
    }

    /// Points a fault at this argument.
    pub fn blame(self, fault: Fault) -> Fault {
        fault.blame(self.slot)
    }

    /// "`wait` takes a time, but this is a string"
    #[cold]
    pub fn mismatch(self, expected: &str) -> Fault {
        self.error(format!("{} takes {expected}", self.taker())).found(self.value).hint(self.usage())
    }

    /// Makes an error from a new copy of the argument, which lacks its value. If a cold function were passed this one, the hot path would
    /// have to keep it in memory.
    #[inline(always)]
    pub fn coldly(self, fault: impl FnOnce(Self) -> Fault) -> Fault {
        #[cold]
        #[inline(never)]
        fn call<'a>(word: &'a Word, slot: ArgSlot, fault: impl FnOnce(Arg<'a>) -> Fault) -> Fault {
            fault(Arg::new(Value::Nil, word, slot))
        }
        call(self.word, self.slot, fault)
    }

    /// "`:mass` takes a number above zero, but this is -1"
    #[cold]
    pub fn out_of_range(self, expected: &str, found: impl std::fmt::Display) -> Fault {
        self.error(format!("{} takes {expected}, but this is {found}", self.taker())).hint(self.usage())
    }

    #[inline(always)]
    pub fn number(self) -> Result<f64> {
        match self.value.number() {
            Some(number) => Ok(number),
            None => Err(self.coldly(|arg| arg.mismatch("a number")).found(self.value)),
        }
    }

    #[inline(always)]
    pub fn finite(self) -> Result<f64> {
        let number = self.number()?;
        if number.is_finite() {
            Ok(number)
        } else {
            Err(self.coldly(move |arg| arg.not_finite("is", number.is_nan())))
        }
    }

    #[inline]
    pub fn positive(self) -> Result<f64> {
        let number = self.finite()?;
        if number > 0.0 { Ok(number) } else { Err(self.out_of_range("a number above zero", number)) }
    }

    #[inline(always)]
    pub fn non_negative(self) -> Result<f64> {
        let number = self.finite()?;
        if number >= 0.0 {
            Ok(number)
        } else {
            Err(self.coldly(move |arg| arg.out_of_range("zero or more", number)))
        }
    }

    /// A whole number, zero or more.
    #[inline(always)]
    pub fn count(self) -> Result<usize> {
        if let Some(count) = self.value.small_count() {
            return Ok(count);
        }
        let number = self.non_negative()?;
        if number.fract() == 0.0 {
            Ok(number as usize)
        } else {
            Err(self.out_of_range("a whole number", number))
        }
    }

    #[inline(always)]
    pub fn vec3(self) -> Result<DVec3> {
        match self.value {
            Value::Vec3(vector) => Ok(vector),
            _ => Err(self.coldly(|arg| arg.mismatch("a vector of three numbers")).found(self.value)),
        }
    }

    #[inline(always)]
    pub fn finite_vec3(self) -> Result<DVec3> {
        let vector = self.vec3()?;
        if vector.is_finite() { Ok(vector) } else { Err(self.not_finite("holds", vector.is_nan())) }
    }

    #[cold]
    fn not_finite(self, verb: &str, is_nan: bool) -> Fault {
        let (name, cause) = match is_nan {
            true => ("NaN", "NaN comes from such things as (/ 0 0) and (sqrt -1)"),
            false => {
                ("infinity", "infinity comes from dividing by zero, or from a value that grows without end")
            }
        };
        self.error(format!("{} takes finite numbers, but this {verb} {name}", self.taker())).hint(cause)
    }

    pub fn boolean(self) -> Result<bool> {
        match self.value {
            Value::Bool(value) => Ok(value),
            _ => Err(self.mismatch("true or false")),
        }
    }

    /// A string, or a handle's name.
    pub fn text(self, heap: &Heap) -> Result<&str> {
        heap.text(self.value).ok_or_else(|| self.mismatch("a string"))
    }

    /// The meaning of one of a few keywords, which are listed without their colons.
    pub fn choice<T: Copy>(self, heap: &Heap, choices: &[(&str, T)]) -> Result<T> {
        let listed = || choices.iter().map(|(name, _)| format!("`:{name}`")).collect::<Vec<_>>().join(", ");
        let Value::Keyword(name) = self.value else {
            return Err(self.mismatch("a keyword").hint(format!("use one of {}", listed())));
        };
        let name = heap.name(name);
        choices.iter().find(|(choice, _)| *choice == name).map(|(_, meaning)| *meaning).ok_or_else(|| {
            let hint = match nearest(name, choices.iter().map(|(choice, _)| *choice)) {
                Some(near) => format!("did you mean `:{near}`?"),
                None => format!("use one of {}", listed()),
            };
            self.error(format!("{} cannot be `:{name}`", self.taker())).hint(hint)
        })
    }

    pub fn object<'h, T: Opaque>(self, heap: &'h Heap, expected: &str) -> Result<&'h T> {
        heap.downcast(self.value).ok_or_else(|| self.mismatch(expected))
    }

    /// An argument that the compiler passed as a function.
    pub fn closure(self) -> Result<Closure> {
        match self.value {
            Value::Function(closure) => Ok(closure),
            _ => Err(self.mismatch("a function")),
        }
    }
}
