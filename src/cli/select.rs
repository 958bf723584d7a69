//! From the words on a command line to scenarios.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use rustc_hash::FxHashSet;

use super::terminal;
use crate::base::{Error, PlainId, Result, Time};
use crate::experiment::Saved;
use crate::overlays::Overlay;
use crate::overlays::chord::inspect::Dump;
use crate::report::number::counted;
use crate::scenario::{Fitted, Plan, Scenario, bundled};

#[derive(Args)]
pub(super) struct Scenarios {
    /// A file, a folder of files, a bundled scenario or group, or a result.json to run again
    #[arg(required = true, value_name = "SCENARIO")]
    words: Vec<PathBuf>,
    #[command(flatten)]
    overrides: Overrides,
}

impl Scenarios {
    /// Checks every point of every scenario.
    pub fn plans(&self) -> Result<Vec<Plan>> {
        self.plans_after(|_| Ok(()))
    }

    /// The same, once `prepare` has had each.
    pub fn plans_after(&self, prepare: impl Fn(&mut Scenario) -> Result<()>) -> Result<Vec<Plan>> {
        let (mut plans, mut names) = (Vec::new(), FxHashSet::default());
        for word in &self.words {
            for mut scenario in scenarios(word)? {
                // Some file systems take no notice of case.
                if !names.insert(scenario.name().to_lowercase()) {
                    let error = format!("two scenarios are called `{}`", scenario.name());
                    let help = "their results would share a folder; rename one, or run them apart";
                    return Err(Error::new(error).help(help.to_owned()));
                }
                self.overrides.apply(&mut scenario)?;
                prepare(&mut scenario)?;
                plans.push(scenario.plan()?);
            }
        }
        Ok(plans)
    }
}

/// One ring: a scenario's, or one given in full.
#[derive(Args)]
pub(super) struct Ring {
    /// A scenario's file or bundled name, whose first run gives the ring, or a dump of a real ring
    #[arg(required_unless_present = "bits", conflicts_with_all = ["bits", "members"])]
    scenario: Option<PathBuf>,
    /// In place of a scenario: the ring has 2^M ids
    #[arg(long, value_name = "M")]
    bits: Option<u64>,
    /// The ids of its nodes, as in 1,4,8 or sha1:ann,sha1:bob
    #[arg(long, value_name = "IDS", value_delimiter = ',', requires = "bits")]
    members: Vec<PlainId>,
    #[command(flatten)]
    overrides: Overrides,
}

impl Ring {
    pub fn plan(&self) -> Result<Plan> {
        self.plan_after(|_| Ok(()))
    }

    /// The same, once `prepare` has had the scenario.
    pub fn plan_after(&self, prepare: impl Fn(&mut Scenario) -> Result<()>) -> Result<Plan> {
        let (mut scenario, dump) = match &self.scenario {
            Some(word) if Dump::is_at(word) => {
                from_dump(word).map(|(it, dump)| (it, Some(dump)))?
            }
            Some(word) => (one_scenario(word)?, None),
            None => (self.given_in_full()?, None),
        };
        self.overrides.apply(&mut scenario)?;
        prepare(&mut scenario)?;
        let mut plan = scenario.plan()?;
        if let Some(dump) = dump {
            plan.names = dump.names.clone();
            let has_other_tables =
                self.overrides.set.iter().any(|(path, _)| path.trim().starts_with("ring"));
            plan.dump = (!has_other_tables).then(|| dump.into());
        }
        if let [first, _, ..] = &plan.points[..] {
            terminal::remark(&format!("this is the sweep's first point, where {}", first.label()));
        }
        Fitted::summary(&plan.fitted).inspect(|fitted| terminal::remark(fitted));
        Ok(plan)
    }

    fn given_in_full(&self) -> Result<Scenario> {
        let bits = self.bits.expect("clap requires a scenario or bits");
        let members = ron::to_string(&self.members).expect("ids are plain data");
        super::protocols().parse(&match self.members.is_empty() {
            true => format!("(ring: (bits: {bits}))"),
            false => format!("(ring: (bits: {bits}, members: {members}))"),
        })
    }
}

/// Refuses a `command` that shows Chord's tables or its rule, unless the plan's overlay `is_able`.
pub(super) fn require_chord(
    plan: &Plan,
    command: &str,
    is_able: fn(&dyn Overlay) -> bool,
) -> Result<()> {
    let overlay = plan.first().overlay;
    let message = format!(
        "`{command}` is for Chord alone, and this scenario's overlay is {}",
        overlay.mention()
    );
    let help = "`lookup` and `run --trace` show the lookups of any overlay".to_owned();
    if is_able(&*overlay) { Ok(()) } else { Err(Error::new(message).help(help)) }
}

fn from_dump(path: &Path) -> Result<(Scenario, Dump)> {
    let dump = Dump::read(path)?;
    dump.remark.inspect(|remark| terminal::warn(remark));
    if let lacking @ [first, ..] = &dump.without_successor()[..] {
        terminal::warn(&format!(
            "the dump gives no successor for {}, such as {}; a lookup goes on from there to the true one",
            counted(lacking.len(), "node"),
            dump.space.format_id(*first)
        ));
    }
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    Ok((Scenario::of_dump(&name, &dump)?, dump))
}

/// When to look at a ring.
#[derive(Args)]
pub(super) struct Moment {
    /// Take the ring as it stands at this time of its run, as in 90s [default: as it starts]
    #[arg(long, value_name = "TIME")]
    at: Option<Time>,
}

impl Moment {
    pub fn of(&self, plan: &Plan) -> Option<Time> {
        let setup = plan.first().setup;
        if setup.search.is_some() {
            terminal::remark("this is the starting ring: a search has no one run to follow");
        } else if self.at.is_none() && setup.is_living() {
            terminal::remark("this is the starting ring; `--at TIME` gives it as it stands later");
        }
        self.at
    }
}

#[derive(Args)]
pub(super) struct Overrides {
    /// Use this seed in place of the scenario's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Override a field, as in --set ring.nodes=4096; a list of values sweeps it
    #[arg(long, value_name = "PATH=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
}

impl Overrides {
    pub fn apply(&self, scenario: &mut Scenario) -> Result<()> {
        let seed = self.seed.map(|seed| ("seed".to_owned(), seed.to_string()));
        self.set.iter().chain(&seed).try_for_each(|(path, value)| scenario.set(path, value))
    }
}

pub(super) fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (path, value) = text.split_once('=').ok_or("expected PATH=VALUE, as in ring.nodes=4096")?;
    Ok((path.to_owned(), value.to_owned()))
}

/// The scenarios that `word` names: a file, a folder, a bundled scenario or a bundled group.
fn scenarios(word: &Path) -> Result<Vec<Scenario>> {
    if word.is_dir() {
        let (held, name) = (in_folder(word)?, word.to_string_lossy());
        let error = || Error::new(format!("the folder `{name}` holds no .ron file"));
        // A result's folder has the name of its scenario.
        if held.is_empty() { from_bundle(&name).map_err(|_| error()) } else { Ok(held) }
    } else if word.exists() && word.extension().is_some_and(|ending| ending == "json") {
        let Saved { name, scenario, .. } = Saved::read(word)?;
        Ok(vec![super::protocols().embedded(word, &name, &scenario)?])
    } else if word.exists() {
        Ok(vec![super::protocols().load(word)?])
    } else {
        from_bundle(&word.to_string_lossy())
    }
}

fn from_bundle(name: &str) -> Result<Vec<Scenario>> {
    bundled::matching(name)?.iter().map(|found| super::protocols().bundled(found.name)).collect()
}

/// The scenario that `word` names, where a group of several will not do.
pub(super) fn one_scenario(word: &Path) -> Result<Scenario> {
    match <[_; 1]>::try_from(scenarios(word)?) {
        Ok([only]) => Ok(only),
        Err(all) => Err(Error::new(format!("`{}` holds {} scenarios", word.display(), all.len()))
            .help(format!("name one of them, such as `{}`", all[0].name()))),
    }
}

fn in_folder(folder: &Path) -> Result<Vec<Scenario>> {
    let unreadable = |cause| Error::io("read", folder, cause);
    let entries = fs::read_dir(folder).map_err(unreadable)?.map(|entry| Ok(entry?.path()));
    let mut files = entries.collect::<Result<Vec<_>, _>>().map_err(unreadable)?;
    files.retain(|file| {
        file.is_file() && file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ron"))
    });
    files.sort();
    let canonical = folder.canonicalize().map_err(unreadable)?;
    let group = canonical.file_name().unwrap_or("root".as_ref()).to_string_lossy();
    files.iter().map(|file| Ok(super::protocols().load(file)?.in_group(&group))).collect()
}
