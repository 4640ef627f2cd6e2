//! The `escort` binary.
// Otherwise Windows opens a console beside the game.
#![cfg_attr(all(feature = "desktop", not(test)), windows_subsystem = "windows")]

fn main() -> std::process::ExitCode {
    // Such a program must ask for the terminal that it was started from. This fails if there is none.
    #[cfg(all(windows, feature = "desktop"))]
    let _ = winsafe::AttachConsole(winsafe::PidParent::Parent);
    escort::cli::main()
}
