//! How a result did against its expectations: as a score, in sentences, and as a table.

use super::number::{brief, counted, significant};
use super::summary::{distinct, param_column};
use super::table::{Cell, Table, Tone};
use crate::experiment::{Results, Verdict};
use crate::scenario::{Param, Plan, Trend, label_of};

const MOST_FAILURES: usize = 5;
const MOST_DOUBTS: usize = 4;

/// The score, what failed, and then what qualifies the rest.
pub(super) fn conclusion(results: &Results) -> Vec<Cell> {
    let Results { verdicts, plan, .. } = results;
    let doubts = distinct(verdicts.iter().filter_map(|it| it.not_judged.as_ref()));
    let doubts = doubts.into_iter().take(MOST_DOUBTS).map(|why| format!("Not judged: {why}."));
    let lead = if plan.expectations.is_empty() {
        "Overridden"
    } else {
        "The expectations were written before these overrides"
    };
    let caveats = notes(verdicts)
        .into_iter()
        .enumerate()
        .map(|(nth, note)| format!("Note {}: {note}", nth + 1));
    let rest = failures(verdicts, MOST_FAILURES)
        .into_iter()
        .chain(doubts)
        .chain(overrides(plan, lead))
        .chain(caveats);
    (!verdicts.is_empty())
        .then(|| score(verdicts))
        .into_iter()
        .chain(rest.map(Cell::from))
        .collect()
}

pub(super) fn overrides(plan: &Plan, lead: &str) -> Option<String> {
    (!plan.overrides.is_empty()).then(|| format!("{lead}: {}.", plan.overrides.join(", ")))
}

/// Such as `2 of 30 expectations FAILED, 1 skipped`.
pub(super) fn score(verdicts: &[Verdict]) -> Cell {
    let count = |word| {
        verdicts.iter().filter(|it| !it.is_unforeseen() && self::word(it).text == word).count()
    };
    let [held, failed, shown, skipped, doubted] =
        ["held", "FAILED", "shown", "skipped", "not judged"].map(count);
    let judged = counted(held + failed, "expectation");
    let (mut text, mut tone) = match (held, failed) {
        (0, 0) if doubted > 0 => ("nothing judged".to_owned(), Tone::Bad),
        (0, 0) => ("nothing judged".to_owned(), Tone::Faint),
        (_, 0) if doubted > 0 => (format!("{judged} held"), Tone::Bad),
        (_, 0) if skipped > 0 => (format!("{judged} held"), Tone::Plain),
        (_, 0) => (format!("{judged} held"), Tone::Good),
        (_, failed) => (format!("{failed} of {judged} FAILED"), Tone::Bad),
    };
    if verdicts.iter().any(Verdict::is_unforeseen) {
        let rest = if held + failed > 0 { format!("; {text}") } else { String::new() };
        (text, tone) = (format!("FAILED: an invariant broke{rest}"), Tone::Bad);
    }
    for (count, what) in
        [(shown, "shown and not judged"), (skipped, "skipped"), (doubted, "could not be judged")]
    {
        if count > 0 {
            text += &format!(", {count} {what}");
        }
    }
    tone.cell(text)
}

/// A sentence for each of the first so many, with its value and its target.
pub(super) fn failures(verdicts: &[Verdict], most: usize) -> Vec<String> {
    let failed = Vec::from_iter(verdicts.iter().filter(|verdict| verdict.held == Some(false)));
    let sentence = |verdict: &&Verdict| {
        let place = Some(label_of(&verdict.at))
            .filter(|it| !it.is_empty())
            .map(|it| format!(", where {it}"));
        let near = verdict.near.zip(verdict.within).map(|(near, _)| as_written(near) + " ");
        let what = match &verdict.note {
            Some(breach) if verdict.is_unforeseen() => breach.clone(),
            _ => format!(
                "{} is {}, and should be {}{}",
                verdict.metric,
                ours(verdict),
                near.unwrap_or_default(),
                tolerance(verdict)
            ),
        };
        format!("{what}{}.", place.unwrap_or_default())
    };
    let more = failed.len().saturating_sub(most);
    failed
        .iter()
        .take(most)
        .map(sentence)
        .chain((more > 0).then(|| format!("And {more} more.")))
        .collect()
}

/// For a terminal, with a column for each swept field.
pub(super) fn table(results: &Results) -> Table {
    let mut table = Table::default();
    table.text_column("verdict").text_column("metric");
    let paths =
        distinct(results.verdicts.iter().flat_map(|verdict| &verdict.at).map(|param| &param.path));
    paths.iter().for_each(|path| param_column(&mut table, results, path));
    add_rows(table, &results.verdicts, |verdict| {
        let value_of = |path| verdict.at.iter().find(|param| &param.path == path);
        let at = paths.iter().map(|&path| value_of(path).map(Param::to_string).unwrap_or_default());
        [verdict.metric.clone()].into_iter().chain(at).collect()
    })
}

/// For a page, which may be too narrow for those.
pub(super) fn narrow_table(results: &Results) -> Table {
    let mut table = Table::default();
    table.text_column("verdict").text_column("metric");
    add_rows(table, &results.verdicts, |verdict| {
        let values = verdict
            .at
            .iter()
            .filter(|it| !it.is_absent())
            .map(|it| format!(", {} = {it}", it.path));
        vec![[verdict.metric.clone()].into_iter().chain(values).collect()]
    })
}

/// Failures come first. `subject` gives the cells that say what was judged.
fn add_rows(
    mut table: Table,
    verdicts: &[Verdict],
    subject: impl Fn(&Verdict) -> Vec<String>,
) -> Table {
    let (notes, mut sorted) = (notes(verdicts), Vec::from_iter(verdicts));
    sorted.sort_by_key(|verdict| verdict.held != Some(false));
    let has_source = verdicts.iter().any(|verdict| verdict.source.is_some());
    table.number_column("ours").number_column(if has_source { "reference" } else { "target" });
    table.text_column("tolerance").text_column("source");
    for verdict in sorted {
        let mut word = word(verdict);
        let note = notes.iter().position(|note| verdict.note.as_ref() == Some(note));
        word.text.extend(note.map(|nth| format!(" (note {})", nth + 1)));
        let ours = verdict.point.map(|_| ours(verdict));
        let rest =
            [ours, verdict.near.map(as_written), Some(tolerance(verdict)), verdict.source.clone()];
        let texts = subject(verdict).into_iter().chain(rest.map(Option::unwrap_or_default));
        table.row([word].into_iter().chain(texts.map(Cell::from)));
    }
    table.without_blank_columns()
}

fn notes(verdicts: &[Verdict]) -> Vec<&String> {
    distinct(verdicts.iter().filter(|it| !it.is_unforeseen()).filter_map(|it| it.note.as_ref()))
}

fn word(verdict: &Verdict) -> Cell {
    match verdict.held {
        Some(true) => Tone::Good.cell("held"),
        Some(false) => Tone::Bad.cell("FAILED"),
        None if verdict.point.is_none() => Tone::Faint.cell("skipped"),
        None if verdict.not_judged.is_some() => Tone::Bad.cell("not judged"),
        None => Tone::Faint.cell("shown"),
    }
}

fn ours(verdict: &Verdict) -> String {
    // A near miss must not be rounded into its tolerance.
    let spell = if verdict.held == Some(false) { as_written } else { brief };
    verdict.value.map_or("absent".to_owned(), spell)
}

/// With enough digits for any figure that a scenario is likely to quote.
fn as_written(figure: f64) -> String {
    significant(figure, 7)
}

pub(super) fn limits(min: Option<f64>, max: Option<f64>) -> Option<String> {
    match (min.map(as_written), max.map(as_written)) {
        (Some(min), Some(max)) if min == max => Some(format!("exactly {min}")),
        (Some(min), Some(max)) => Some(format!("{min} to {max}")),
        (Some(min), None) => Some(format!("at least {min}")),
        (None, max) => max.map(|max| format!("at most {max}")),
    }
}

fn tolerance(verdict: &Verdict) -> String {
    let bounds = limits(verdict.min, verdict.max);
    let trend = verdict.trend.map(|(trend, before)| {
        let way = if trend == Trend::Rising { "rising" } else { "falling" };
        before.map_or(way.to_owned(), |before| format!("{way} from {}", brief(before)))
    });
    let within = verdict.within.map(|within| format!("±{}", as_written(within)));
    let conditions = Vec::from_iter([within, bounds, trend].into_iter().flatten());
    if conditions.is_empty() { "not judged".to_owned() } else { conditions.join(", ") }
}
