//! The `escort` binary.

fn main() -> std::process::ExitCode {
    escort::cli::main()
}
