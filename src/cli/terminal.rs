//! Standard output and standard error. Styles are dropped in a pipe, and under `NO_COLOR`.

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anstyle::AnsiColor;

use crate::base::{Error, Result};
use crate::report::table::Tone;
use crate::scenario::Plan;

static HAS_WARNED: AtomicBool = AtomicBool::new(false);

/// Writes results to standard output. A reader that has left, as `head` does, is no error.
pub(super) fn print(text: impl AsRef<str>) -> Result<()> {
    print_each([text])
}

/// The same for a long text in pieces, which are made only while somebody reads them.
pub(super) fn print_each(pieces: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
    let mut out = anstream::stdout().lock();
    let written = pieces.into_iter().try_for_each(|piece| out.write_all(piece.as_ref().as_bytes()));
    match written.and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to standard output: {cause}")))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub(super) fn note(line: impl Display) {
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// A note that may quote the user's text.
pub(super) fn remark(message: &str) {
    note(Tone::Plain.paint(message));
}

/// A doubt about what was measured, for which `--strict` fails.
pub(super) fn warn(message: &str) {
    HAS_WARNED.store(true, Relaxed);
    labelled(AnsiColor::Yellow, "warning", message);
}

pub(super) fn has_warned() -> bool {
    HAS_WARNED.load(Relaxed)
}

/// Something that was done with a file, and casts no doubt on a result.
pub(super) fn notice(message: &str) {
    labelled(AnsiColor::Cyan, "notice", message);
}

fn labelled(colour: AnsiColor, label: &str, message: &str) {
    let style = colour.on_default().bold();
    note(format_args!("{style}{label}{style:#}: {}", Tone::Plain.paint(message)));
}

pub(super) fn warn_about(plan: &Plan) {
    plan.warnings.iter().for_each(|warning| warn(&format!("{}: {warning}", plan.name)));
}
