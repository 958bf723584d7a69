//! The program that the command line names, its processes, and the first thing that goes wrong.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::File;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use serde::Serialize;

use super::exchange::{Begin, Reply};
use super::process::Process;
use super::watchdog;
use crate::base::{Error, Result};

/// A search plays so many short runs that they share processes, each until it has had this much.
const MOST_BYTES_PER_PROCESS: u64 = 16 << 20;
const MOST_UNKNOWN_FIELDS: usize = 5;

/// There is one to a command. No scenario can name it, so no file can have anything run.
static PROGRAM: OnceLock<Program> = OnceLock::new();

thread_local! {
    /// This thread takes no step after it. Other threads finish their runs, since an earlier run's
    /// failure is the one to report, whichever came first in real time.
    static FAILURE: OnceCell<Error> = const { OnceCell::new() };
}

#[derive(Default)]
pub(crate) struct Program {
    words: Vec<OsString>,
    patience: Duration,
    shares_processes: AtomicBool,
    idle: Mutex<Vec<Process>>,
    /// Whether a run of the present scenario has been made twice.
    is_repeated: AtomicBool,
    /// Each thread's, with the inputs that led to it.
    failures: Mutex<Vec<(Error, Option<File>)>>,
    /// Those of the last run to end.
    inputs: Mutex<Option<File>>,
    unknown_fields: Mutex<BTreeSet<String>>,
}

/// One run's hold on a process. The run ends when this is dropped.
pub(super) struct Session {
    program: &'static Program,
    /// `None` after a failure.
    process: Option<Process>,
    pub has_messages: bool,
}

impl Program {
    /// Has every scenario whose `overlay` is `Program` run these `words`.
    pub fn appoint(words: Vec<OsString>, patience: Duration) -> &'static Self {
        PROGRAM.get_or_init(|| {
            watchdog::stop_all_on_signal();
            Self { words, patience, ..Self::default() }
        })
    }

    pub fn is_appointed() -> bool {
        PROGRAM.get().is_some()
    }

    /// Fails if the program has gone wrong in a run of this thread.
    pub fn check() -> Result<()> {
        FAILURE.with(|failure| failure.get().cloned()).map_or(Ok(()), Err)
    }

    /// The failure that was `reported`, or else the first, with every line that its process was given.
    pub fn take_failure(&self, reported: Option<&Error>) -> Option<(Error, Option<File>)> {
        let mut failures = locked(&self.failures);
        let is_it =
            |it: &Error| reported.is_some_and(|reported| reported.to_string() == it.to_string());
        let position = failures.iter().position(|(error, _)| is_it(error)).unwrap_or(0);
        failures.drain(..).nth(position)
    }

    pub fn start_scenario(&self, are_runs_short: bool) {
        self.shares_processes.store(are_runs_short, Relaxed);
        self.is_repeated.store(false, Relaxed);
    }

    /// Ends the processes that no run holds, so that the next run has a new one.
    pub fn stop_sharing() {
        if let Some(program) = PROGRAM.get() {
            program.shares_processes.store(false, Relaxed);
            locked(&program.idle).clear();
        }
    }

    /// Every line that the process of the last run was given.
    pub fn take_inputs(&self) -> Option<File> {
        locked(&self.inputs).take()
    }

    /// The fields of its replies that were ignored, since one of them may be misspelt.
    pub fn unknown_fields(&self) -> Option<String> {
        let fields =
            Vec::from_iter(locked(&self.unknown_fields).iter().map(|it| format!("`{it}`")));
        let listed = format!("its replies have fields that were ignored: {}", fields.join(", "));
        (!fields.is_empty()).then_some(listed)
    }

    fn ignore(&self, field: String) {
        let mut fields = locked(&self.unknown_fields);
        fields.insert(field);
        if fields.len() > MOST_UNKNOWN_FIELDS {
            fields.pop_last();
        }
    }

    fn spawn(&self) -> Option<Process> {
        let name = self.words[0].as_ref();
        let spawned = Process::spawn(&self.words, self.patience);
        let advice = "no shell is used, so name the interpreter and leave out quotes, as in `-- python3 node.py`";
        let refusal = |cause| Error::io("run", name, cause).note(advice.to_owned());
        spawned.map_err(|cause| self.record(refusal(cause), None)).ok()
    }

    fn fail(&self, process: &mut Process, what: String) {
        self.record(process.stop_for(what), process.inputs().ok());
    }

    fn record(&self, error: Error, inputs: Option<File>) {
        if FAILURE.with(|failure| failure.set(error.clone())).is_ok() {
            locked(&self.failures).push((error, inputs));
        }
    }

    /// Gives a fresh process all that `first` was given.
    fn repeat(&self, first: &mut Process) {
        if let Some(mut second) = self.spawn()
            && let Err(what) = second.repeat(first)
        {
            self.fail(&mut second, what);
        }
    }
}

impl Session {
    pub fn begin(begin: &Begin) -> Self {
        let program =
            PROGRAM.get().expect("a scenario that needs a program is refused without one");
        let idle = locked(&program.idle).pop();
        let process = Program::check().is_ok().then(|| idle.or_else(|| program.spawn()));
        let mut session = Self { program, process: process.flatten(), has_messages: false };
        if let Err(what) = session.ask(begin) {
            session.fail(format!("at the start of a run, {what}"));
        }
        session
    }

    /// After a failure, every reply is empty.
    pub fn ask(&mut self, input: &impl Serialize) -> Result<Reply, String> {
        match self.process.as_mut().filter(|_| Program::check().is_ok()) {
            Some(process) => Reply::read(process.ask(input)?, |field| self.program.ignore(field)),
            None => Ok(Reply::default()),
        }
    }

    pub fn fail(&mut self, what: String) {
        if let Some(mut process) = self.process.take() {
            self.program.fail(&mut process, format!("the program went wrong: {what}"));
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let program = self.program;
        let Some(mut process) = self.process.take().filter(|_| Program::check().is_ok()) else {
            return;
        };
        if self.has_messages && !program.is_repeated.swap(true, Relaxed) {
            program.repeat(&mut process);
        }
        if program.shares_processes.load(Relaxed) && process.bytes_given < MOST_BYTES_PER_PROCESS {
            return locked(&program.idle).push(process);
        }
        if let Err(what) = process.close() {
            program.fail(&mut process, format!("the program went wrong: {what}"));
        }
        *locked(&program.inputs) = process.inputs().ok();
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing that holds it panics")
}
