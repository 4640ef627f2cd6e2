//! Gives the game its icon and its name on Windows.

fn main() {
    println!("cargo::rerun-if-changed=assets/icon.ico");
    #[cfg(feature = "desktop")]
    if std::env::var_os("CARGO_CFG_WINDOWS").is_some() {
        winresource::WindowsResource::new()
            .set_icon("assets/icon.ico")
            .set("ProductName", "Escort")
            .set("FileDescription", "Escort")
            .compile()
            .expect("a resource compiler comes with the Windows SDK, and with MinGW");
    }
}
