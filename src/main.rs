//! The `jounce` command.

fn main() -> std::process::ExitCode {
    jounce::internal::command_line()
}
