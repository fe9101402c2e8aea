//! The `lattisign` program.

fn main() -> std::process::ExitCode {
    lattisign_cli::run(std::env::args_os()).into()
}
