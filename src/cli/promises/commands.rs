//! Commands and their flags. `_` is a value, and `…` says that what it follows may be repeated.

use clap::{Arg, ArgAction, Command, CommandFactory};

use crate::cli::CommandLine;
use crate::cli::repl::COMMANDS;

pub fn of_command_line() -> Vec<String> {
    let mut root = CommandLine::command();
    root.build();
    let commands = root.get_subcommands().map(|command| (format!("jounce {}", command.get_name()), command));
    commands
        .chain([("jounce".into(), &root)])
        .flat_map(|(name, command)| of_command(&name, command))
        .collect()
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

pub fn of_repl() -> Vec<String> {
    let mut lines = Vec::new();
    for command in COMMANDS {
        let max = command.argument.split_whitespace().count();
        let min = max - usize::from(command.argument.ends_with('?'));
        lines.extend((min..=max).map(|count| format!("{}{}", command.name, " _".repeat(count))));
    }
    lines
}
