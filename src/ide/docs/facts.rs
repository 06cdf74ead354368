//! A declaration's kind, units and options in words, for the terminal and the reference alike.

use crate::lang::arg_type::{ArgType, Frame, ReturnRule};
use crate::lang::loaded_code::GlobalKind;
use crate::lang::units::Dimension;
use crate::lang::word::{Kind, Param, Word};

pub fn kind(kind: Kind) -> &'static str {
    match kind {
        Kind::Syntax => "syntax",
        Kind::Constant => "constant",
        Kind::Function => "function",
        Kind::Sensor => "sensor: reads the scene",
        Kind::Random => "random: follows the scene's seed",
        Kind::Memory => "word with memory: keeps its state from step to step",
        Kind::Instant => "instant: happens once, now",
        Kind::Action => "action: lasts as long as its scope, and is read again in each step",
        Kind::StandingForm => "standing form: returns at once, and lasts as long as its scope",
        Kind::Waits => "waiting form: the next form starts when it ends",
    }
}

pub fn global_kind(kind: GlobalKind) -> &'static str {
    match kind {
        GlobalKind::Constant => "constant",
        GlobalKind::Variable => "variable",
        GlobalKind::Parameter => "parameter",
        GlobalKind::Function => "function",
        GlobalKind::Macro => "macro",
    }
}

/// The arguments that have units, and then every option, each with what it takes.
pub fn arguments(word: &Word) -> Vec<(String, String)> {
    let param = |param: &Param| Some((param.name.to_string(), sort(param.sort)?));
    let option = |option: &Param| {
        // An option's own text may have named the frame.
        let frame = option.sort.frame.filter(|_| !option.doc.contains("frame"));
        let meaning = match sort(ArgType { frame, ..option.sort }) {
            Some(sort) if option.doc.is_empty() => sort,
            Some(sort) => format!("{} Takes {sort}.", option.doc),
            None => option.doc.to_string(),
        };
        (format!(":{}", option.name), meaning)
    };
    word.params.iter().filter_map(param).chain(word.options.iter().map(option)).collect()
}

/// What a word returns, where that is the same for all arguments.
pub fn result(word: &Word) -> Option<String> {
    match word.gives {
        ReturnRule::Truth | ReturnRule::Comparison => Some("true or false".into()),
        ReturnRule::Quantity(quantity) => sort(quantity),
        _ => None,
    }
}

/// As in "a force (N)".
pub fn with_unit(dimension: Dimension) -> String {
    match dimension.si_suffix().as_str() {
        // A count has this dimension too.
        _ if dimension == Dimension::RATIO => "a plain number".into(),
        unit if unit.is_empty() || dimension.noun().ends_with(unit) && unit.len() > 1 => dimension.noun(),
        unit => format!("{} ({unit})", dimension.noun()),
    }
}

/// As in "a force (N), in the world's frame".
fn sort(sort: ArgType) -> Option<String> {
    let quantity = sort.dimensions.iter().copied().map(with_unit).collect::<Vec<_>>().join(" or ");
    let frame = sort.frame.map(|frame| match frame {
        Frame::World => "in the world's frame",
        Frame::Body => "in the body's frame",
    });
    match (quantity.as_str(), frame) {
        ("", None) => sort.is_test.then(|| "true or false".into()),
        ("", Some(frame)) => Some(format!("a vector {frame}")),
        (_, Some(frame)) => Some(format!("{quantity}, {frame}")),
        (_, None) => Some(quantity),
    }
}
