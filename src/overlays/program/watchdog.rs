//! Kills a process that keeps the simulator waiting, with all that it has started.
//!
//! The simulator reads replies on its own thread, which is the quickest way. Only the death of the
//! process ends such a read.

use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::thread;
use std::time::Duration;

use process_wrap::std::ChildWrapper;

/// How often the watchdog looks, at least.
const LOOK: Duration = Duration::from_millis(50);
/// For a process to exit by itself, once its input or its output has ended.
const LAST_MOMENT: Duration = Duration::from_millis(500);

static ALL: Mutex<Vec<Weak<Watched>>> = Mutex::new(Vec::new());

/// The process is killed when this is dropped.
pub(super) struct Watchdog {
    watched: Arc<Watched>,
    patience: Duration,
    last_moment: Sender<()>,
}

struct Watched {
    /// `None` once it has been killed.
    child: Mutex<Option<Box<dyn ChildWrapper>>>,
    /// Odd while the simulator waits.
    turns: AtomicU64,
    was_too_slow: AtomicBool,
    /// How it ended, if it did so by itself.
    exit: OnceLock<ExitStatus>,
}

impl Watchdog {
    pub fn new(child: Box<dyn ChildWrapper>, patience: Duration) -> Self {
        let (turns, was_too_slow, exit) = Default::default();
        let watched = Arc::new(Watched { child: Some(child).into(), turns, was_too_slow, exit });
        if let Ok(mut all) = ALL.lock() {
            all.retain(|other| other.strong_count() > 0);
            all.push(Arc::downgrade(&watched));
        }
        let ((last_moment, told), own) = (mpsc::channel(), watched.clone());
        thread::spawn(move || {
            let (look, mut seen, mut waited) = (LOOK.min(patience / 10), 0, Duration::ZERO);
            while told.recv_timeout(look) == Err(RecvTimeoutError::Timeout) {
                let turn = own.turns.load(Relaxed);
                let is_waiting = turn == seen && turn % 2 == 1;
                (seen, waited) = (turn, if is_waiting { waited + look } else { Duration::ZERO });
                // A child of a process that has exited may still hold its output open.
                if is_waiting && own.exit_status().is_some() {
                    own.kill();
                } else if waited >= patience {
                    own.was_too_slow.store(true, Relaxed);
                    own.kill();
                }
            }
            _ = told.recv_timeout(LAST_MOMENT);
            own.kill();
        });
        Self { watched, patience, last_moment }
    }

    pub fn start_waiting(&self) {
        self.watched.turns.fetch_add(1, Relaxed);
    }

    pub fn stop_waiting(&self) {
        self.watched.turns.fetch_add(1, Relaxed);
    }

    pub fn allow_a_last_moment(&self) {
        _ = self.last_moment.send(());
    }

    pub fn kill(&self) {
        self.watched.kill();
    }

    /// For a process whose output has ended.
    pub fn why_silent(&self) -> String {
        if self.watched.was_too_slow.load(Relaxed) {
            return format!(
                "it gave no reply in {:?}; each must be one line, and be flushed",
                self.patience
            );
        }
        let exited = (0..LAST_MOMENT.as_millis() / LOOK.as_millis()).find_map(|_| {
            thread::sleep(LOOK);
            self.watched.exit_status()
        });
        exited.map_or("it closed its output".to_owned(), |status| format!("it exited ({status})"))
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.kill();
    }
}

impl Watched {
    fn exit_status(&self) -> Option<ExitStatus> {
        let now = || self.child.lock().ok()?.as_mut()?.try_wait().ok()?;
        now().inspect(|&status| _ = self.exit.set(status));
        self.exit.get().copied()
    }

    fn kill(&self) {
        if let Ok(mut held) = self.child.lock()
            && let Some(mut child) = held.take()
        {
            _ = child.kill();
        }
    }
}

/// Each process has a group of its own, which the terminal's interrupt does not reach.
pub(super) fn stop_all_on_signal() {
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGINT, SIGTERM};
        let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]) else {
            return;
        };
        thread::spawn(move || {
            for signal in signals.forever() {
                let all = ALL.lock();
                all.iter()
                    .flat_map(|all| all.iter())
                    .filter_map(Weak::upgrade)
                    .for_each(|it| it.kill());
                _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        });
    }
}
