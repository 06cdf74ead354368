//! The `jounce` command.

fn main() -> std::process::ExitCode {
    jounce::command_line()
}
