//! What goes wrong: bad input, or a file that cannot be read or written.

use std::fmt::{self, Display};
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

/// Bad input or a failed file operation. It displays as rustc's errors do, with the offending
/// line where there is one.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    message: String,
    excerpt: Option<Excerpt>,
    notes: Vec<String>,
    help: Option<String>,
}

#[derive(Clone)]
struct Excerpt {
    origin: String,
    text: String,
    span: Range<usize>,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Details { message, excerpt: None, notes: Vec::new(), help: None }))
    }

    /// As in `Error::io("read", path, cause)`.
    pub(crate) fn io(verb: &str, path: &Path, cause: impl Display) -> Self {
        Self::new(format!("cannot {verb} `{}`: {cause}", path.display()))
    }

    /// Points at the bytes `span` of `text`, which came from `origin`.
    pub(crate) fn at(mut self, origin: &str, text: &str, span: Range<usize>) -> Self {
        self.0.excerpt = Some(Excerpt { origin: origin.to_owned(), text: text.to_owned(), span });
        self
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    pub(crate) fn help(mut self, help: impl Into<Option<String>>) -> Self {
        self.0.help = help.into();
        self
    }

    /// The first line: what is wrong, without the place or the advice.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What is wrong, and the advice.
    pub(crate) fn on_one_line(&self) -> String {
        let Details { message, help, .. } = &*self.0;
        help.as_ref().map_or(message.clone(), |help| format!("{message}; {help}"))
    }

    pub(crate) fn render(&self, renderer: &Renderer) -> String {
        let Details { message, excerpt, notes, help } = &*self.0;
        let snippet = excerpt.as_ref().map(|Excerpt { origin, text, span }| {
            let annotation = AnnotationKind::Primary.span(span.clone());
            Snippet::source(text).path(origin).annotation(annotation)
        });
        let group = Group::with_title(Level::ERROR.primary_title(message))
            .elements(snippet)
            .elements(notes.iter().map(|note| Level::NOTE.message(note)))
            .elements(help.iter().map(|help| Level::HELP.message(help)));
        renderer.render(&[group])
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

/// The same as `Display`, so that `unwrap` and `main` show something readable.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// A setting that reads well but cannot be run. Whoever has the text finds its line.
#[derive(Debug)]
pub(crate) struct Invalid {
    /// Field names and list positions, joined by dots: `ring.members.3`.
    pub path: String,
    pub error: Error,
}

impl Invalid {
    pub fn new(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self { path: path.into(), error: Error::new(message) }
    }

    pub fn help(self, help: impl Into<Option<String>>) -> Self {
        Self { error: self.error.help(help), ..self }
    }
}

/// Returns an [`Invalid`] for `$path` unless `$condition` holds.
macro_rules! require {
    ($condition:expr, $path:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::base::Invalid::new($path, format!($($message)+)));
        }
    };
}
pub(crate) use require;

/// "did you mean ...?" for the known name that is nearest to `unknown`, if any is near.
pub(crate) fn suggest<S: AsRef<str>>(
    unknown: &str,
    known: impl IntoIterator<Item = S>,
) -> Option<String> {
    const NEAR: f64 = 0.8;
    let unknown = unknown.to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        let last_part = name.rsplit(['/', '.']).next().unwrap_or(&name);
        let whole = strsim::jaro(&unknown, &name);
        whole.max(0.99 * strsim::jaro(&unknown, last_part))
    };
    known
        .into_iter()
        .map(|name| (likeness(name.as_ref()), name))
        .filter(|(likeness, _)| *likeness >= NEAR)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|(_, name)| format!("did you mean `{}`?", name.as_ref()))
}
