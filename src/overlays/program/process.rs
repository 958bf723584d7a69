//! One process of a program: a line in, a line out, and a record of both.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command, Stdio};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use process_wrap::std::{CommandWrap, CommandWrapper};
use serde::Serialize;
use serde_json::Value;

use super::watchdog::Watchdog;
use crate::base::Error;

const LONGEST_REPLY_MIB: u64 = 16;
const LOG_BYTES_KEPT: usize = 1_500;
const CHARACTERS_QUOTED: usize = 400;

pub(super) struct Process {
    /// `None` once it has been closed.
    input: Option<ChildStdin>,
    output: BufReader<ChildStdout>,
    log: Option<JoinHandle<Vec<u8>>>,
    watchdog: Watchdog,
    /// Every input, and every reply.
    records: [BufWriter<File>; 2],
    /// The last of each.
    asked: Vec<u8>,
    replied: Vec<u8>,
    pub bytes_given: u64,
}

impl Process {
    pub fn spawn(words: &[OsString], patience: Duration) -> io::Result<Self> {
        let records = [tempfile::tempfile()?, tempfile::tempfile()?].map(BufWriter::new);
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = CommandWrap::from(command).wrap(whole_tree()).spawn()?;
        let (input, output) = (child.stdin().take(), child.stdout().take().expect("it is piped"));
        let log = child.stderr().take().map(|log| thread::spawn(|| end_of(log)));
        let (asked, replied, bytes_given) = Default::default();
        let (output, watchdog) = (BufReader::new(output), Watchdog::new(child, patience));
        Ok(Self { input, output, log, watchdog, records, asked, replied, bytes_given })
    }

    /// An error says what the program did.
    pub fn ask(&mut self, input: &impl Serialize) -> Result<&[u8], String> {
        self.asked.clear();
        serde_json::to_writer(&mut self.asked, input).expect("an input is plain data");
        self.asked.push(b'\n');
        self.exchange().map(|()| &self.replied[..])
    }

    /// Takes every input that `first` has had, and must reply as that did.
    pub fn repeat(&mut self, first: &mut Self) -> Result<(), String> {
        let [inputs, replies] = first.records.each_mut().map(rewound);
        let lines = |record: io::Result<File>| Ok(BufReader::new(record?).split(b'\n'));
        let pairs = lines(inputs).map_err(unrecorded)?.zip(lines(replies).map_err(unrecorded)?);
        for (number, (input, reply)) in (1..).zip(pairs) {
            let (input, reply) = (input.map_err(unrecorded)?, reply.map_err(unrecorded)?);
            self.asked = [&input, &b"\n"[..]].concat();
            let differs = |how| {
                format!("the program is not deterministic: at line {number} of its input, {how}")
            };
            self.exchange().map_err(|what| differs(format!("in a second process, {what}")))?;
            let value = |line| serde_json::from_slice::<Value>(line).ok();
            if self.replied.trim_ascii() != reply.trim_ascii()
                && value(&self.replied) != value(&reply)
            {
                return Err(differs(format!("an earlier process replied {}", quoted(&reply))));
            }
        }
        Ok(())
    }

    /// Ends its input. It must have nothing more to say.
    pub fn close(&mut self) -> Result<(), String> {
        self.input = None;
        self.watchdog.allow_a_last_moment();
        self.replied.clear();
        _ = self.output.by_ref().take(LOG_BYTES_KEPT as u64).read_to_end(&mut self.replied);
        let is_silent = self.replied.trim_ascii().is_empty();
        is_silent.then_some(()).ok_or_else(|| "it printed more lines than it was given".to_owned())
    }

    /// Kills it, and gives the error that says `what` it did.
    pub fn stop_for(&mut self, what: String) -> Error {
        self.watchdog.kill();
        let log = self.log.take().and_then(|log| log.join().ok()).unwrap_or_default();
        let mut error = Error::new(what).note(format!("its input was {}", quoted(&self.asked)));
        if !self.replied.is_empty() {
            error = error.note(format!("it printed {}", quoted(&self.replied)));
        }
        match String::from_utf8_lossy(&log).trim() {
            "" => error,
            log => error.note(format!("its log ends:\n{log}")),
        }
    }

    /// From the first line on.
    pub fn inputs(&mut self) -> io::Result<File> {
        rewound(&mut self.records[0])
    }

    fn exchange(&mut self) -> Result<(), String> {
        self.records[0].write_all(&self.asked).map_err(unrecorded)?;
        self.bytes_given += self.asked.len() as u64;
        self.replied.clear();
        self.watchdog.start_waiting();
        // A program that has gone shows that by the end of its output.
        _ = self.input.as_mut().map(|input| input.write_all(&self.asked));
        _ = self.output.by_ref().take(LONGEST_REPLY_MIB << 20).read_until(b'\n', &mut self.replied);
        self.watchdog.stop_waiting();
        if self.replied.len() as u64 == LONGEST_REPLY_MIB << 20 {
            return Err(format!("its reply is over the limit of {LONGEST_REPLY_MIB} MiB"));
        } else if !self.replied.ends_with(b"\n") {
            return Err(self.watchdog.why_silent());
        } else if self.replied.starts_with(b"{") && !self.output.buffer().is_empty() {
            self.replied.extend(self.output.buffer());
            return Err("it printed more than one line in reply".to_owned());
        }
        self.records[1].write_all(&self.replied).map_err(unrecorded)
    }
}

/// Has the killing of a process reach all that it has started.
fn whole_tree() -> impl CommandWrapper {
    cfg_select! {
        unix => process_wrap::std::ProcessGroup::leader(),
        windows => process_wrap::std::JobObject,
    }
}

fn rewound(record: &mut BufWriter<File>) -> io::Result<File> {
    record.rewind()?;
    record.get_ref().try_clone()
}

fn unrecorded(cause: io::Error) -> String {
    format!("its inputs could not be kept in a temporary file: {cause}")
}

fn quoted(line: &[u8]) -> String {
    let text = String::from_utf8_lossy(line.trim_ascii());
    let cut = text.char_indices().nth(CHARACTERS_QUOTED);
    cut.map_or_else(|| text.to_string(), |(end, _)| format!("{}…", &text[..end]))
}

fn end_of(mut log: ChildStderr) -> Vec<u8> {
    let (mut end, mut chunk) = (Vec::new(), [0; 8_192]);
    while let Ok(length @ 1..) = log.read(&mut chunk) {
        end.extend(&chunk[..length]);
        end.drain(..end.len().saturating_sub(LOG_BYTES_KEPT));
    }
    end
}
