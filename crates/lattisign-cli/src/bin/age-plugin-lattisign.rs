//! `age-plugin-lattisign`.

fn main() -> std::process::ExitCode {
    lattisign_cli::run_age_plugin(std::env::args_os()).into()
}
