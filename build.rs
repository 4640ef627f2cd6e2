//! Numbers the stored form of the planners, and gives the game its icon and its name on Windows.

use std::{env, fs, io, path::Path};

#[path = "src/digest.rs"]
mod digest;

/// A snapshot holds the planners byte for byte, and their types are all in these folders.
const PLANNER_SOURCES: [&str; 2] = ["src/nav", "src/plugin"];

fn main() -> io::Result<()> {
    let mut code = String::new();
    for folder in PLANNER_SOURCES {
        println!("cargo::rerun-if-changed={folder}");
        read_code(Path::new(folder), &mut code)?;
    }
    let out = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("Cargo sets OUT_DIR"))?;
    fs::write(Path::new(&out).join("layout.rs"), format!("{}_u32", digest::digest(code.bytes()) as u32))?;

    println!("cargo::rerun-if-changed=assets/icon.ico");
    #[cfg(feature = "desktop")]
    if env::var_os("CARGO_CFG_WINDOWS").is_some() {
        winresource::WindowsResource::new()
            .set_icon("assets/icon.ico")
            .set("ProductName", "Escort")
            .set("FileDescription", "Escort")
            .compile()
            .expect("a resource compiler comes with the Windows SDK, and with MinGW");
    }
    Ok(())
}

/// Appends the code in a folder, without its comments and tests, which cannot change what is stored.
fn read_code(folder: &Path, code: &mut String) -> io::Result<()> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.file_name().is_some_and(|name| !name.to_string_lossy().contains("test")));
    paths.sort();
    for path in paths {
        if path.is_dir() {
            read_code(&path, code)?;
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            code.extend(fs::read_to_string(path)?.lines().map(str::trim).filter(|line| !line.starts_with("//")));
        }
    }
    Ok(())
}
