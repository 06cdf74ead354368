//! The words. `(ray _ _)` is a call with two arguments, `(+ …)` one with any number more, and `(ray :max)` an
//! option.

use std::ops::RangeInclusive;

use crate::ide::KnownNames;
use crate::ide::usage::{SlotRole, Usage, options, usages};
use crate::lang::units::Unit;
use crate::lang::word::{Kind, Word};

pub fn promises() -> Vec<String> {
    let (loaded, mut lines) = (KnownNames::standard().loaded, Vec::new());
    for word in loaded.words() {
        let name = &word.name;
        if word.kind == Kind::Constant {
            lines.push(name.to_string());
            continue;
        }
        for (min, max) in arities(word).into_iter().map(RangeInclusive::into_inner) {
            let call = |count, more| format!("({name}{}{more})", " _".repeat(count));
            match max {
                usize::MAX => lines.push(call(min, " …")),
                _ => lines.extend((min..=max).map(|count| call(count, ""))),
            }
        }
        // A macro hands its options to the hidden word that does its work.
        let workers = loaded.dictionary.iter().filter(|worker| worker.hidden && worker.shown_name() == name);
        lines.extend(workers.chain([word]).flat_map(options).map(|option| format!("({name} {option})")));
    }
    lines
}

/// Each suffix with its worth in SI.
pub fn of_units() -> Vec<String> {
    let promise = |unit: Unit| {
        let worth = unit.scale_literal("1", 0).unwrap();
        format!("1{} = {worth} {}", unit.suffix(), unit.dimension().si_suffix()).trim_end().to_owned()
    };
    Unit::all().map(promise).collect()
}

/// Syntax, and a word that takes its arguments apart for itself, declare them only in their usages.
fn arities(word: &Word) -> Vec<RangeInclusive<usize>> {
    let is_declared =
        word.kind != Kind::Syntax && !word.params.is_empty() && word.arity() != (0..=usize::MAX);
    if is_declared || word.usage.is_none() {
        return vec![word.arity()];
    }
    let arity = |usage: &Usage| {
        let count = |role| usage.slots.iter().filter(|slot| slot.role == role).count();
        let min = count(SlotRole::Required);
        min..=if count(SlotRole::Rest) > 0 { usize::MAX } else { min + count(SlotRole::Optional) }
    };
    usages(word).iter().map(arity).collect()
}
