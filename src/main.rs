//! The `chordsim` command.

fn main() -> std::process::ExitCode {
    chordsim::run_command_line()
}
