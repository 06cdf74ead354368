//! The `jounce` command.

fn main() -> std::process::ExitCode {
    jounce::run_command(std::env::args_os()).into()
}
