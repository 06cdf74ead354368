//! `jounce completions`: the script with which a shell completes commands, flags and files.

use clap::{Args, Command, CommandFactory, ValueHint};
use clap_complete::{Shell, generate};

use super::CommandLine;
use super::failure::Outcome;
use super::streams::{self, Results};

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

#[derive(Args)]
pub struct Options {
    /// The shell that is to load the script
    shell: Shell,
}

pub fn run(options: &Options) -> Outcome {
    let mut definition = CommandLine::command().mut_subcommands(with_paths_as_files);
    generate(options.shell, &mut definition, "jounce", &mut Results);
    if options.shell == Shell::Bash {
        streams::print(FILES_IN_BASH);
    }
    Ok(())
}

/// Only for this hint does bash keep a name with spaces whole, and go on into a folder.
fn with_paths_as_files(command: Command) -> Command {
    command.mut_args(|argument| match argument.get_value_hint() {
        ValueHint::AnyPath => argument.value_hint(ValueHint::FilePath),
        _ => argument,
    })
}
