//! `jounce completions`: the script with which a shell completes commands, flags and files.

use clap::{Command, CommandFactory, ValueHint};
use clap_complete::{Shell, generate};

use super::CommandLine;
use super::failure::Outcome;
use super::streams;

/// Bash turns to file names only when it is offered nothing else, and the generated function offers
/// every flag for an empty word.
const FILES_IN_BASH: &str = r#"
_jounce_or_files() {
    _jounce "$@"
    [[ $2 == -* ]] && return
    local i
    for i in "${!COMPREPLY[@]}"; do
        [[ ${COMPREPLY[i]} == -* ]] && unset 'COMPREPLY[i]'
    done
    COMPREPLY=("${COMPREPLY[@]}")
}

complete -F _jounce_or_files -o bashdefault -o default jounce
"#;

const FILES_IN_FISH: &str = "complete -c jounce -n __fish_jounce_needs_command -F\n";
const FIRST_WORD_IN_ZSH: &str = ":: : _alternative commands:command:_jounce_commands files:script:_files";

pub fn run(shell: Shell) -> Outcome {
    let mut definition = CommandLine::command().mut_subcommands(with_paths_as_files);
    let mut script = Vec::new();
    generate(shell, &mut definition, "jounce", &mut script);
    // The generated scripts know nothing of `jounce FILE`.
    let script = String::from_utf8_lossy(&script).into_owned();
    streams::print(&match shell {
        Shell::Bash => script + FILES_IN_BASH,
        Shell::Fish => script + FILES_IN_FISH,
        Shell::Zsh => script.replace(":: :_jounce_commands", FIRST_WORD_IN_ZSH),
        _ => script,
    });
    Ok(())
}

/// Only for this hint does bash keep a name with spaces whole, and go on into a folder.
fn with_paths_as_files(command: Command) -> Command {
    command.mut_args(|argument| match argument.get_value_hint() {
        ValueHint::AnyPath => argument.value_hint(ValueHint::FilePath),
        _ => argument,
    })
}
