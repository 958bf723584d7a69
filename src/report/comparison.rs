//! A comparison, as text or as JSON.

use serde_json::{Map, Value, json};

use super::number::{brief, counted, significant};
use super::table::{Cell, Table, Tone};
use crate::base::{Error, Result};
use crate::experiment::compare::{
    Change, Comparison, ENOUGH_REPEATS, FALSE_ALARMS, Finding, Paired, Side,
};

const CONFIDENCE: f64 = 1.0 - FALSE_ALARMS;

pub(crate) fn json(comparison: &Comparison<'_>) -> Value {
    let (mut changes, mut unpaired) = (Vec::new(), Vec::new());
    for Paired { name, changes: all, unpaired: points } in &comparison.results {
        changes.extend(all.iter().map(|change| {
            json!({
                "name": name, "at": change.at, "metric": change.column.name,
                "old": change.old, "new": change.new, "change": change.size(),
                "interval": change.interval,
                "verdict": word(change.finding()).text.to_lowercase().replace(' ', "_"),
            })
        }));
        let point = |&(side, at)| json!({"name": name, "at": at, "only_in": side_name(side)});
        unpaired.extend(points.iter().map(point));
    }
    let result = |&(side, name)| json!({"name": name, "at": null, "only_in": side_name(side)});
    unpaired.extend(comparison.unpaired.iter().map(result));
    json!({
        "confidence": CONFIDENCE,
        "comparisons": comparison.judged(),
        "differences": comparison.differences(),
        "changes": changes,
        "unpaired": unpaired,
    })
}

pub(crate) fn text(comparison: &Comparison<'_>) -> String {
    let mut text: String = comparison.results.iter().map(result).collect();
    for &(side, name) in &comparison.unpaired {
        text += &format!("{}\n  {}\n\n", Tone::Strong.paint(name), no_partner(side, "this result"));
    }
    let judged = counted(comparison.judged(), "comparison");
    let confidence = format!("at {}% confidence over them all", brief(100.0 * CONFIDENCE));
    text += &match comparison.differences() {
        _ if comparison.judged() == 0 => Tone::Faint.paint("nothing judged"),
        0 => {
            let is_thorough = comparison.only_in(Side::Old) == 0 && warnings(comparison).is_empty();
            let tone = if is_thorough { Tone::Good } else { Tone::Plain };
            tone.paint(&format!("no difference beyond noise in {judged}, {confidence}"))
        }
        found => Tone::Bad.paint(&format!("{found} of {judged} beyond noise, {confidence}")),
    };
    if let count @ 1.. = comparison.count(&[Finding::TooFewRepeats]) {
        text += &format!("; {count} with too few repeats to judge");
    }
    if let count @ 1.. = comparison.only_in(Side::Old) {
        text += &Tone::Bad.paint(&format!("; NEW lacks {count} of OLD's results and points"));
    }
    text + "\n"
}

/// Why a comparison that finds nothing may mean little.
pub(crate) fn warnings(comparison: &Comparison<'_>) -> Vec<String> {
    let few = match comparison.changes().map(|change| change.repeats).min() {
        None => Some("nothing was compared: no point has a partner".to_owned()),
        Some(..=1) => Some(format!("one repeat is too few to judge; {}", remedy(1))),
        Some(repeats @ ..ENOUGH_REPEATS) => Some(format!(
            "{repeats} repeats are too few to judge any but a large change; {}",
            remedy(repeats)
        )),
        Some(_) => None,
    };
    let added = Some(comparison.only_in(Side::New)).filter(|&count| count > 0);
    let added = added.map(|count| {
        format!("OLD lacks {count} of NEW's results and points, which are not judged")
    });
    let lost = comparison.changes().find(|change| change.new.is_none());
    let lost = lost.map(|it| format!("NEW has no samples of `{}`, and OLD has", it.column.name));
    [few, added, lost].into_iter().flatten().collect()
}

/// An error if something has changed that could not be judged.
pub(crate) fn require_a_judgement(comparison: &Comparison<'_>) -> Result<()> {
    let Some(Change { at, column, old: Some(old), new: Some(new), repeats, .. }) =
        comparison.unjudged_change()
    else {
        return Ok(());
    };
    let (name, old, new) = (&column.name, brief(*old), brief(*new));
    let place = if at.is_empty() { String::new() } else { format!(" where {}", label(at)) };
    let error = format!(
        "`{name}` went from {old} to {new}{place}, and there are too few repeats to judge it"
    );
    Err(Error::new(error).help(remedy(*repeats)))
}

fn remedy(repeats: u32) -> String {
    format!("run both with `--set repeats={}`", repeats.max(ENOUGH_REPEATS).saturating_mul(2))
}

fn result(result: &Paired<'_>) -> String {
    let mut text = Tone::Strong.paint(result.name) + "\n";
    // A row of zeros for every kind of trouble that never came would bury the rest.
    let is_shown = |change: &&Change<'_>| (change.old, change.new) != (Some(0.0), Some(0.0));
    let shown: Vec<_> = result.changes.iter().filter(is_shown).collect();
    if !shown.is_empty() {
        let mut table = Table::default();
        table.text_column("point").text_column("metric").number_column("old").number_column("new");
        table.number_column("change").number_column("").text_column("interval");
        table.text_column("verdict");
        shown.into_iter().for_each(|change| table.row(row(change)));
        text += &table.without_blank_columns().aligned();
    }
    for &(side, at) in &result.unpaired {
        let point = if at.is_empty() { "the unswept point".to_owned() } else { label(at) };
        text += &format!("  {}\n", no_partner(side, &point));
    }
    text + "\n"
}

fn row(change: &Change<'_>) -> impl Iterator<Item = Cell> {
    let value = |value: Option<f64>| Some(value.map_or("-".to_owned(), brief));
    let signed =
        |size: f64| format!("{}{}", if size > 0.0 { "+" } else { "" }, significant(size, 3));
    let relative = change.size().zip(change.old).filter(|&(size, old)| size != 0.0 && old != 0.0);
    let texts = [
        Some(label(change.at)),
        Some(change.column.name.clone()),
        value(change.old),
        value(change.new),
        change.size().map(signed),
        relative.map(|(size, old)| format!("{:+.1}%", 100.0 * size / old)),
        change.interval.map(|[low, high]| format!("{} to {}", signed(low), signed(high))),
    ];
    texts.into_iter().map(|text| text.unwrap_or_default().into()).chain([word(change.finding())])
}

fn word(finding: Finding) -> Cell {
    match finding {
        Finding::Rose => Tone::Bad.cell("ROSE"),
        Finding::Fell => Tone::Bad.cell("FELL"),
        Finding::WithinNoise => Tone::Plain.cell("within noise"),
        Finding::TooFewRepeats => Tone::Faint.cell("too few repeats"),
        Finding::Absent => Tone::Strong.cell("absent on one side"),
    }
}

fn no_partner(side: Side, what: &str) -> String {
    Tone::Plain.paint(&format!("no partner: only {} has {what}", side_name(side).to_uppercase()))
}

fn side_name(side: Side) -> &'static str {
    if side == Side::Old { "old" } else { "new" }
}

fn label(at: &Map<String, Value>) -> String {
    let assignment = |(path, value): (&String, &Value)| match value {
        Value::String(text) => format!("{path} = {text}"),
        other => format!("{path} = {other}"),
    };
    at.iter().map(assignment).collect::<Vec<_>>().join(", ")
}
