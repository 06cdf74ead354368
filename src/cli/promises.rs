//! Tests that every promise in `tests/promises/` is kept, and that none is made without being listed there.
//! The Rust API has its test in that folder. The promises here are read from tables that are private to the crate.

#[path = "../../tests/promises/listing.rs"]
mod listing;

use std::ops::RangeInclusive;

use clap::{Arg, ArgAction, Command, CommandFactory};

use crate::cli::CommandLine;
use crate::cli::repl::COMMANDS;
use crate::ide::KnownNames;
use crate::ide::usage::{SlotRole, Usage, options, usages};
use crate::lang::units::Unit;
use crate::lang::word::{Kind, Word};
use listing::check;

#[test]
fn the_viewer() {
    check("viewer.txt", crate::viewer::PATHS.map(|path| format!("GET {path}")).into());
}

/// `(ray _ _)` is a call with two arguments, `(+ …)` one with any number more, and `(ray :max)` an option.
#[test]
fn the_words() {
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
    check("words.txt", lines);
}

/// Each suffix with its worth in SI.
#[test]
fn the_units() {
    let promise = |unit: Unit| {
        let worth = unit.scale_literal("1", 0).unwrap();
        format!("1{} = {worth} {}", unit.suffix(), unit.dimension().si_suffix()).trim_end().to_owned()
    };
    check("units.txt", Unit::all().map(promise).collect());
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

/// Commands and their flags. `_` is a value, and `…` says that what it follows may be repeated.
#[test]
fn the_command_line() {
    let mut root = CommandLine::command();
    root.build();
    let commands = root.get_subcommands().map(|command| (format!("jounce {}", command.get_name()), command));
    let commands = commands.chain([("jounce".into(), &root)]);
    check("command-line.txt", commands.flat_map(|(name, command)| of_command(&name, command)).collect());
}

/// The first line is the shortest valid command, so that it changes if another argument becomes required.
fn of_command(name: &str, command: &Command) -> Vec<String> {
    let required = command.get_arguments().filter(|argument| argument.is_required_set());
    let min = required.fold(name.to_owned(), |line, argument| format!("{line} {}", uses(argument)[0]));
    let lines = command.get_arguments().flat_map(uses).map(|written| format!("{name}: {written}"));
    [min].into_iter().chain(lines).collect()
}

/// Each way to write an argument, the plainest first.
fn uses(argument: &Arg) -> Vec<String> {
    let longs = argument.get_long().into_iter().chain(argument.get_all_aliases().unwrap_or_default());
    let flags =
        longs.map(|long| format!("--{long} ")).chain(argument.get_short().map(|short| format!("-{short} ")));
    let flags: Vec<String> = if argument.is_positional() { vec![String::new()] } else { flags.collect() };
    let mut values = Vec::new();
    if argument.get_action().takes_values() {
        values.push("_".to_owned());
        values.extend(argument.get_possible_values().iter().map(|value| value.get_name().to_owned()));
        values.extend(matches!(argument.get_action(), ArgAction::Append).then(|| "_ …".to_owned()));
    }
    if argument.get_num_args().is_some_and(|count| count.min_values() == 0) && !argument.is_positional() {
        values.push(String::new());
    }
    flags
        .iter()
        .flat_map(|flag| values.iter().map(move |value| format!("{flag}{value}").trim().into()))
        .collect()
}

#[test]
fn the_repl() {
    let mut lines = Vec::new();
    for command in COMMANDS {
        let max = command.argument.split_whitespace().count();
        let min = max - usize::from(command.argument.ends_with('?'));
        lines.extend((min..=max).map(|count| format!("{}{}", command.name, " _".repeat(count))));
    }
    check("repl.txt", lines);
}
