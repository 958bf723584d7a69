//! The scenarios that are built into the binary, from the `scenarios` folder.

use include_dir::{Dir, include_dir};

use crate::base::{Error, Result, suggest};

static FOLDER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/scenarios");

#[derive(Clone, Copy)]
pub(crate) struct Bundled {
    /// Such as `paper/path-length`.
    pub name: &'static str,
    pub text: &'static str,
}

/// In order of name.
pub(crate) fn all() -> Vec<Bundled> {
    let files = FOLDER.dirs().flat_map(Dir::files);
    let scenarios = files.filter_map(|file| {
        Some(Bundled {
            name: file.path().to_str()?.strip_suffix(".ron")?,
            text: file.contents_utf8()?,
        })
    });
    let mut all: Vec<_> = scenarios.collect();
    all.sort_by_key(|bundled| bundled.name);
    all
}

/// The scenario called `name`, or all those of the group called `name`.
pub(crate) fn matching(name: &str) -> Result<Vec<Bundled>> {
    let wanted = name.trim_end_matches('/');
    let is_wanted = |bundled: &Bundled| bundled.name == wanted || bundled.group() == wanted;
    let found: Vec<_> = all().into_iter().filter(is_wanted).collect();
    if found.is_empty() {
        let names = all().into_iter().flat_map(|bundled| [bundled.name, bundled.group()]);
        let help = suggest(name, names).unwrap_or_else(|| {
            "`chordsim list` names the bundled ones, and a program of yours goes after `--`"
                .to_owned()
        });
        return Err(Error::new(format!("no file, folder or bundled scenario is called `{name}`"))
            .help(help));
    }
    Ok(found)
}

/// The one scenario called `name`.
pub(crate) fn named(name: &str) -> Result<Bundled> {
    match matching(name)?[0] {
        only if only.name == name => Ok(only),
        first => Err(Error::new(format!("`{name}` is a group of scenarios"))
            .help(format!("name one of them, such as `{}`", first.name))),
    }
}

impl Bundled {
    fn group(&self) -> &'static str {
        self.name.split_once('/').map_or(self.name, |(group, _)| group)
    }
}
