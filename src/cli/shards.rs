//! The files of a scenario's shards, and whether they add up to the whole of it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::journal::{Contents, Heading, build};
use super::shelf;
use crate::base::{Error, Result};
use crate::experiment::{Archive, Shard};
use crate::scenario::Plan;
use crate::sim::Outputs;

const MOST_NAMED: usize = 20;

/// Where a shard goes, within its result's folder. Copies of the input files go beside it.
pub(super) fn place(shard: Shard) -> PathBuf {
    Path::new("shards").join(format!("shard-{}-of-{}.jsonl", shard.number, shard.of))
}

/// Every shard of one scenario, in order.
pub(super) struct Shards(Vec<Contents>);

/// Each scenario that has shards under `folders`. An error unless all of them are complete.
pub(super) fn gather(folders: &[PathBuf]) -> Result<Vec<(Plan, Shards)>> {
    let mut by_name = BTreeMap::<String, Vec<Contents>>::new();
    for folder in folders {
        let is_shard = |name: &str| name.starts_with("shard-") && name.ends_with(".jsonl");
        let found = shelf::find(folder, is_shard)?;
        if found.is_empty() {
            return Err(Error::new(format!("the folder `{}` holds no shard", folder.display()))
                .help("name the `--out` folder of each `chordsim run --shard I/N`".to_owned()));
        }
        for file in found {
            let shard = Contents::read(&file.path)?;
            by_name.entry(shard.heading.name.clone()).or_default().push(shard);
        }
    }
    // A shard of the wrong scenario looks like a gap in the right one, so say what else is there.
    let names: Vec<_> = by_name.keys().map(|name| format!("`{name}`")).collect();
    let in_context = |error: Error| match names.len() {
        1 => error,
        _ => error.note(format!("these folders hold shards of {}", names.join(", "))),
    };
    by_name.into_values().map(|shards| Shards::checked(shards).map_err(in_context)).collect()
}

impl Shards {
    fn checked(mut all: Vec<Contents>) -> Result<(Plan, Self)> {
        all.sort_by_key(|shard| shard.heading.shard.number);
        let shards = Self(all);
        shards.check_they_agree()?;
        shards.check_each_is_there_once()?;
        let Contents { path, heading, .. } = &shards.0[0];
        let plan = super::protocols().embedded(path, &heading.name, &heading.scenario)?.plan()?;
        if let Some(input) = other_input(heading, &Heading::new(&plan, heading.shard)) {
            let copy = path.with_file_name(input);
            return Err(Error::io("use", &copy, "it has changed since the shards were run"));
        }
        for shard in &shards.0 {
            let runs = shard.heading.shard.runs(plan.runs());
            let (all, done) = (runs.len(), runs.filter(|&run| shard.holds(run)).count());
            if done < all {
                return Err(refusal(shard, &format!("it has only {done} of its {all} runs"))
                    .help("run that shard again; it will resume".to_owned()));
            }
        }
        Ok((plan, shards))
    }

    fn check_they_agree(&self) -> Result<()> {
        let first = &self.0[0];
        for shard in &self.0 {
            let Heading { version, .. } = &shard.heading;
            if *version != build() {
                let why = format!("it is from version {version}, and this is {}", build());
                return Err(refusal(shard, &why));
            }
            if let Some(why) = difference(&shard.heading, &first.heading) {
                let other = format!("shard {} is `{}`", first.heading.shard, first.path.display());
                return Err(refusal(shard, &why).note(other));
            }
        }
        Ok(())
    }

    fn check_each_is_there_once(&self) -> Result<()> {
        if let Some([one, other]) =
            self.0.array_windows().find(|[one, other]| one.heading.shard == other.heading.shard)
        {
            return Err(refusal(other, &format!("it is repeated in `{}`", one.path.display())));
        }
        let Heading { name, shard: Shard { of, .. }, .. } = &self.0[0].heading;
        let is_missing = |number: &usize| {
            self.0.binary_search_by_key(number, |it| it.heading.shard.number).is_err()
        };
        let missing = (1..=*of).filter(is_missing).map(|number| format!("{number}/{of}"));
        let named = missing.take(MOST_NAMED).collect::<Vec<_>>().join(", ");
        Err(Error::new(match of - self.0.len() {
            0 => return Ok(()),
            1 => format!("shard {named} of `{name}` is missing"),
            2..=MOST_NAMED => format!("shards {named} of `{name}` are missing"),
            count => format!("{count} shards of `{name}` are missing, starting with {named}"),
        }))
    }
}

impl Archive for Shards {
    fn recall(&self, run: usize) -> Result<Option<Outputs>> {
        let shard = &self.0[run % self.0.len()];
        let damaged = || refusal(shard, "it is damaged").help("run that shard again".to_owned());
        shard.outputs(run).ok_or_else(damaged).map(Some)
    }
}

fn refusal(shard: &Contents, why: &str) -> Error {
    let (Heading { name, shard: number, .. }, path) = (&shard.heading, shard.path.display());
    Error::new(format!("cannot merge shard {number} of `{name}`, in `{path}`: {why}"))
}

/// What keeps `this` from going with the `first` shard, if anything does.
fn difference(this: &Heading, first: &Heading) -> Option<String> {
    let shard = first.shard;
    if this.scenario != first.scenario {
        // A comment on overrides says less than the field itself, so it is looked at last.
        let [ours, theirs] = [this, first].map(|it| {
            let is_comment = |line: &&str| line.starts_with("//");
            let fields = it.scenario.lines().skip_while(is_comment);
            fields.chain(it.scenario.lines().take(1))
        });
        let (ours, theirs) =
            ours.zip(theirs).find(|(ours, theirs)| ours != theirs).unwrap_or_default();
        let [ours, theirs] = [ours, theirs].map(|line| line.trim().trim_end_matches(','));
        return Some(format!(
            "its scenario has `{ours}` where that of shard {shard} has `{theirs}`"
        ));
    }
    if this.shard.of != shard.of {
        return Some(format!("it is from another split than shard {shard}"));
    }
    other_input(this, first).map(|input| format!("it read another `{input}` than shard {shard}"))
}

fn other_input<'a>(one: &'a Heading, other: &Heading) -> Option<&'a String> {
    one.inputs.keys().find(|&name| one.inputs.get(name) != other.inputs.get(name))
}
