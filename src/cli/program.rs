//! `-- PROGRAM ARGS...`, for the commands that can run a user's node.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::time::Duration;

use clap::Args;

use super::{folder, terminal};
use crate::base::{Error, Result, Time};
use crate::overlays::program::Program;
use crate::scenario::{Plan, Scenario};

const INPUTS: &str = "inputs.jsonl";
/// How that file starts, by which a later command knows it for its own.
const FIRST_INPUT: &[u8] = br#"{"type":"begin""#;

#[derive(Args)]
pub(super) struct Choice {
    /// How long, in real time, to wait for each of the program's replies
    #[arg(long, value_name = "TIME", default_value = "10s", requires = "program", value_parser = patience)]
    patience: Duration,
    /// Your own Chord, to run in place of the built-in node
    #[arg(last = true, value_name = "PROGRAM")]
    program: Vec<OsString>,
}

impl Choice {
    pub fn is_given(&self) -> bool {
        !self.program.is_empty()
    }

    /// The program and its arguments, quoted for a shell.
    pub fn as_typed(&self) -> String {
        let words = Vec::from_iter(self.program.iter().map(|word| word.to_string_lossy()));
        shlex::try_join(words.iter().map(|word| &**word)).expect("an argument holds no NUL")
    }

    /// Hands `scenario` to the program, if there is one.
    pub fn apply(&self, scenario: &mut Scenario) -> Result<()> {
        self.program().map_or(Ok(()), |_| scenario.hand_to_program())
    }

    /// Starts on `plan`, and gives what its outcome must pass through. If the program has gone wrong,
    /// that leaves its inputs in `folder`.
    pub fn watch<T>(
        &self,
        plan: &Plan,
        folder: &Path,
    ) -> impl FnOnce(Result<T>) -> Result<T> + use<T> {
        self.watch_runs(plan.points[0].settings.search.is_some(), folder)
    }

    /// The same without a plan. Runs that `are_short` share processes.
    pub fn watch_runs<T>(
        &self,
        are_short: bool,
        folder: &Path,
    ) -> impl FnOnce(Result<T>) -> Result<T> + use<T> {
        let (program, folder) = (self.program(), folder.to_owned());
        program.inspect(|it| it.start_scenario(are_short));
        move |work: Result<T>| {
            let Some(program) = program else { return work };
            Program::stop_sharing();
            match program.take_failure(work.as_ref().err()) {
                None => work,
                Some((error, inputs)) => Err(error.help(save_inputs(inputs, &folder)?)),
            }
        }
    }

    /// Leaves the inputs of the last run in `folder` if it `has_failed`, and else removes any old ones.
    pub fn leave_inputs(&self, folder: &Path, has_failed: bool) -> Result<()> {
        let (program, path) = (self.program().filter(|_| has_failed), folder.join(INPUTS));
        match program {
            Some(program) => (program.unknown_fields().into_iter())
                .chain(save_inputs(program.take_inputs(), folder)?)
                .for_each(|advice| terminal::remark(&advice)),
            None if is_ours(&path) => drop(fs::remove_file(path)),
            None => {}
        }
        Ok(())
    }

    fn program(&self) -> Option<&'static Program> {
        self.is_given().then(|| Program::appoint(self.program.clone(), self.patience))
    }
}

/// Returns how to use them.
fn save_inputs(inputs: Option<File>, folder: &Path) -> Result<Option<String>> {
    let (path, Some(inputs)) = (folder.join(INPUTS), inputs) else {
        return Ok(None);
    };
    if path.exists() && !is_ours(&path) {
        return Err(Error::io("replace", &path, "chordsim did not write it"));
    }
    fs::create_dir_all(folder).map_err(|cause| Error::io("make", folder, cause))?;
    folder::replace_file(&path, inputs)?;
    Ok(Some(format!("to repeat that run under a debugger: PROGRAM < {}", path.display())))
}

fn is_ours(path: &Path) -> bool {
    let mut start = [0; FIRST_INPUT.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == FIRST_INPUT
}

fn patience(text: &str) -> Result<Duration, String> {
    let micros = text.parse::<Time>().map_err(|it| it.to_string())?.micros();
    (micros >= 1_000).then(|| Duration::from_micros(micros)).ok_or("that is under 1 ms".to_owned())
}
