//! The program that the command line names, its processes, and the first thing that goes wrong.

use std::ffi::OsString;
use std::fs::File;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use serde::Serialize;

use super::exchange::{Begin, Reply};
use super::process::Process;
use super::watchdog;
use crate::error::{Error, Result};

/// A search plays so many short runs that they share processes, each until it has had this much.
const MOST_BYTES_PER_PROCESS: u64 = 16 << 20;

/// There is one to a command. No scenario can name it, so no file can have anything run.
static PROGRAM: OnceLock<Program> = OnceLock::new();

pub(crate) struct Program {
    words: Vec<OsString>,
    patience: Duration,
    shares_processes: AtomicBool,
    idle: Mutex<Vec<Process>>,
    /// Whether a run of the present scenario has been made twice.
    is_repeated: AtomicBool,
    /// No step is taken after this.
    failure: OnceLock<Error>,
    /// Those of the run that failed, or else of the last to end.
    inputs: Mutex<Option<File>>,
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
            let (shares_processes, idle, is_repeated, failure, inputs) = Default::default();
            Self { words, patience, shares_processes, idle, is_repeated, failure, inputs }
        })
    }

    pub fn is_appointed() -> bool {
        PROGRAM.get().is_some()
    }

    /// Fails if the program has gone wrong in any run.
    pub fn check() -> Result<()> {
        PROGRAM.get().and_then(|program| program.failure.get()).cloned().map_or(Ok(()), Err)
    }

    pub fn start_scenario(&self, is_search: bool) {
        self.shares_processes.store(is_search, Relaxed);
        self.is_repeated.store(false, Relaxed);
    }

    /// Ends the processes that no run holds, so that the next run has a new one.
    pub fn stop_sharing() {
        if let Some(program) = PROGRAM.get() {
            program.shares_processes.store(false, Relaxed);
            locked(&program.idle).clear();
        }
    }

    /// Every line that the process of the failed run was given, or else that of the last run.
    pub fn take_inputs(&self) -> Option<File> {
        locked(&self.inputs).take()
    }

    fn spawn(&self) -> Option<Process> {
        let name = self.words[0].as_ref();
        let spawned = Process::spawn(&self.words, self.patience);
        spawned.map_err(|cause| self.failure.set(Error::io("run", name, cause))).ok()
    }

    fn fail(&self, process: &mut Process, what: String) {
        let mut inputs = locked(&self.inputs);
        if self.failure.set(process.stop_for(what)).is_ok() {
            *inputs = process.inputs().ok();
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
        let process = program.failure.get().is_none().then(|| idle.or_else(|| program.spawn()));
        let mut session = Self { program, process: process.flatten(), has_messages: false };
        if let Err(what) = session.ask(begin) {
            session.fail(format!("at the start of a run, {what}"));
        }
        session
    }

    /// After a failure, every reply is empty.
    pub fn ask(&mut self, input: &impl Serialize) -> Result<Reply, String> {
        match self.process.as_mut().filter(|_| self.program.failure.get().is_none()) {
            Some(process) => Reply::read(process.ask(input)?),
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
        let Some(mut process) = self.process.take().filter(|_| program.failure.get().is_none())
        else {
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
        let mut inputs = locked(&program.inputs);
        if program.failure.get().is_none() {
            *inputs = process.inputs().ok();
        }
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing that holds it panics")
}
