//! What the test modules share.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use chordsim::{Point, Scenario};
use serde_json::Value;
use tempfile::TempDir;

/// Runs a scenario through the library, and gives its first point.
#[track_caller]
pub fn measure(text: &str) -> Point {
    Scenario::parse(text).unwrap().run().unwrap().points()[0].clone()
}

/// The invariants that broke.
pub fn broken(point: &Point) -> Vec<String> {
    let names = point.metrics().filter(|(_, runs)| *runs > 0.0).map(|(name, _)| name);
    let invariants = names.filter_map(|name| Some(name.strip_prefix("violations.")?.to_owned()));
    invariants.filter(|name| name != "total").collect()
}

/// The invariants that a search breaks, each with a counterexample that has been seen to replay.
#[track_caller]
pub fn search_for_breaches(scenario: &str, schedules: u32, settings: &[&str]) -> Vec<String> {
    let (sandbox, schedules) = (Sandbox::new(), schedules.to_string());
    let mut args = vec!["search", scenario, "--json", "--schedules", &schedules];
    args.extend(settings.iter().flat_map(|setting| ["--set", setting]));
    let finished = sandbox.chordsim(&args);
    let violations = finished.json()["violations"].as_array().unwrap().clone();
    finished.exits(i32::from(!violations.is_empty()));
    let replayed = |violation: &Value| {
        sandbox.chordsim(&["run", violation["scenario"].as_str().unwrap()]).exits(0);
        violation["invariant"].as_str().unwrap().to_owned()
    };
    violations.iter().map(replayed).collect()
}

/// Both `check` and `run` refuse `text`, and say `why`.
#[track_caller]
pub fn assert_refused(text: &str, why: &str) {
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", text).run("check s.ron").exits(2).notes(why);
    sandbox.run("run s.ron").exits(2).notes(why);
}

/// Ids of up to 64 bits, as results spell them.
pub fn spelt(ids: &[u64]) -> Vec<String> {
    ids.iter().map(u64::to_string).collect()
}

/// An empty temporary folder in which to run the real binary.
pub struct Sandbox {
    folder: TempDir,
    program: PathBuf,
}

/// What a finished command left.
#[derive(Debug)]
pub struct Finished {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self { folder: TempDir::new().unwrap(), program: env!("CARGO_BIN_EXE_chordsim").into() }
    }

    /// For the program of an example, in place of chordsim's own.
    pub fn of_example(name: &str) -> Self {
        let usual = Self::new();
        let program = usual.program.with_file_name("examples").join(name);
        let program = program.with_extension(std::env::consts::EXE_EXTENSION);
        assert!(
            program.exists(),
            "`cargo test --test it` builds no example: leave `--test it` out"
        );
        Self { program, ..usual }
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(relative)
    }

    /// Makes the folders on the way.
    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    #[track_caller]
    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative))
            .unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    /// Every file under a folder, hidden ones too, by its path from there.
    pub fn files(&self, relative: &str) -> BTreeMap<String, String> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(self.path(relative)).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            let path = format!("{relative}/{name}");
            if self.path(&path).is_dir() {
                let inner = self.files(&path).into_iter();
                files.extend(inner.map(|(inner, text)| (format!("{name}/{inner}"), text)));
            } else {
                files.insert(name, self.read(&path));
            }
        }
        files
    }

    /// Runs a command line whose arguments hold no spaces.
    pub fn run(&self, line: &str) -> Finished {
        self.chordsim(&line.split(' ').collect::<Vec<_>>())
    }

    /// For a test that needs its own environment or pipes.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.args(args).current_dir(self.folder.path()).env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn chordsim(&self, args: &[&str]) -> Finished {
        let output = self.command(args).output().unwrap();
        Finished {
            status: output.status.code().unwrap_or_else(|| {
                let scenario = fs::read_to_string(self.path("s.ron")).unwrap_or_default();
                panic!("a signal ended {args:?}: {output:?}\n{scenario}")
            }),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Finished {
    /// Asserts the exit status.
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard output holds `text`, however it is spaced.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        let words = self.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(words.contains(text), "no `{text}` in:\n{}", self.stdout);
        self
    }

    /// Asserts that standard error holds `text`.
    #[track_caller]
    pub fn notes(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no `{text}` in:\n{}", self.stderr);
        self
    }

    /// Standard output, as one JSON value.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:#?}"))
    }
}
