//! The binary, run as a user runs it. One test binary, since each would link Bevy again.
#![cfg(feature = "cli")]

mod bench;
mod files;
mod route;
#[cfg(feature = "rules")]
mod sim;

use std::{
    fs,
    io::Write,
    process::{Command, Stdio},
};

use serde_json::Value;

/// An empty folder to run in.
struct Folder(tempfile::TempDir);

struct Ran {
    status: i32,
    out: String,
    err: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        Self(folder)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_escort"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &str) -> Ran {
        self.feed(arguments, "")
    }

    fn feed(&self, arguments: &str, input: &str) -> Ran {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Ran {
    /// The value of `key` on each line of the output.
    fn values(&self, key: &str) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()[key].clone()).collect()
    }
}

#[test]
fn help_has_examples_and_the_version_prints() {
    let folder = Folder::with(&[]);
    assert!(folder.run("--help").out.contains("Examples:"));
    assert_eq!(folder.run("--version").out.trim(), concat!("escort ", env!("CARGO_PKG_VERSION")));
}

#[test]
fn a_closed_pipe_is_no_error_and_hides_no_failure() {
    let folder = Folder::with(&[]);
    for (arguments, status) in [("gen scatter --size 600", 0), ("route ford --from 0,0 --to 2,9", 1)] {
        let (_, unread) = std::io::pipe().unwrap();
        let output = folder.command(arguments).stdout(unread).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(status), Vec::new()));
    }
}
