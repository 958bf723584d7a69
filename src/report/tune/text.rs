//! A tuning in words and in a table.

use crate::experiment::tune::{Bound, Candidate, Target, Tuning};
use crate::report::number::{brief, counted, margin, significant};
use crate::report::summary::{self, distinct};
use crate::report::table::{Cell, Table, Tone};
use crate::report::{findings, verdicts};
use crate::scenario::Param;

/// In order, the candidates that missed no target or only did so on fresh repeats. Then the verdict.
pub(crate) fn text(tuning: &Tuning) -> String {
    let mut text = summary::title(&tuning.results.plan);
    let mut shown = tuning.ranked();
    shown.retain(|&at| {
        let candidate = &tuning.candidates[at];
        candidate.has_missed_nothing() || candidate.confirmation.is_some()
    });
    if !shown.is_empty() {
        text += &format!("\n{}", table(tuning, &shown).aligned());
    }
    text += "\n";
    text.extend(conclusion(tuning).iter().map(|it| format!("  {}\n", it.tone.paint(&it.text))));
    let line = tuning.best().and_then(|best| set_line(tuning, best));
    text + &line.map(|line| format!("\n  {}\n", Tone::Strong.paint(&line))).unwrap_or_default()
}

pub(super) fn conclusion(tuning: &Tuning) -> Vec<Cell> {
    let overridden = verdicts::overrides(&tuning.results.plan, "Overridden");
    verdict(tuning).into_iter().chain(overridden.map(Cell::from)).collect()
}

fn verdict(tuning: &Tuning) -> Vec<Cell> {
    let all = counted(tuning.candidates.len(), "candidate");
    let place = |at: usize| match tuning.results.plan.points[at].label() {
        label if label.is_empty() => label,
        label => format!(", where {label},"),
    };
    let listed = |target: &Target| Cell::from(format!("{}: {}.", target.metric, sentence(target)));
    let Some(best) = tuning.best() else {
        let nearest = tuning.nearest();
        let is_fresh = tuning.candidates[nearest].confirmation.is_some();
        let when = if is_fresh { " on fresh repeats" } else { "" };
        let verdict = Tone::Bad.cell(format!("Of {all}, none is feasible."));
        let lines = [verdict, format!("The nearest{} missed{when}:", place(nearest)).into()];
        return lines.into_iter().chain(tuning.candidates[nearest].missed().map(listed)).collect();
    };
    let (feasible, cost) = (tuning.feasible().len(), &tuning.cost);
    let verdict =
        format!("Of {all}, {feasible} {} feasible.", if feasible == 1 { "is" } else { "are" });
    let overload = findings::overload_among(&tuning.results, best..best + 1);
    let mut lines = Vec::from_iter(overload.map(|it| Tone::Strong.cell(it)));
    lines.push(Tone::Good.cell(verdict));
    let dearer = tuning.candidates.iter().filter(|it| !it.is_finished && it.has_missed_nothing());
    if let dearer @ 1.. = dearer.count() {
        lines.push(format!("Another {dearer} cost more, and `--all` would judge them too.").into());
    }
    if let Some((fresh, targets)) = &tuning.candidates[best].confirmation {
        let repeats = counted(fresh.repeats, "fresh repeat");
        lines.push(format!("The lowest in {cost}{} held on {repeats}:", place(best)).into());
        lines.extend(targets.iter().map(listed));
    }
    lines
}

/// The overrides that fix the sweep at one candidate, for a shell. `None` without a sweep.
pub(super) fn set_line(tuning: &Tuning, position: usize) -> Option<String> {
    let option = |param: &Param| {
        let word = format!("{}={param}", param.path);
        let is_plain = word.chars().all(|it| it.is_ascii_alphanumeric() || "._=-/".contains(it));
        format!(
            "--set {}",
            if is_plain { word } else { format!("'{}'", word.replace('\'', r"'\''")) }
        )
    };
    let options = Vec::from_iter(
        tuning.results.points[position].params.iter().filter(|it| !it.is_absent()).map(option),
    );
    (!options.is_empty()).then(|| options.join(" "))
}

/// A row for each of the candidates at these `positions`.
pub(super) fn table(tuning: &Tuning, positions: &[usize]) -> Table {
    let Tuning { results, cost, candidates } = tuning;
    let all_targets = positions.iter().flat_map(|&at| candidates[at].latest_targets());
    let metrics = distinct(all_targets.map(|target| &target.metric).filter(|it| *it != cost));
    let mut table = Table::default();
    table.text_column("verdict");
    [cost].iter().chain(&metrics).for_each(|&name| _ = table.number_column(name));
    table.number_column("repeats");
    for path in results.plan.swept_paths() {
        summary::param_column(&mut table, results, path);
    }

    let best = tuning.best();
    let costs = positions.iter().map(|&at| (candidates[at].cost, candidates[at].cost_ci95));
    for (&at, cost) in positions.iter().zip(summary::with_intervals(costs.collect())) {
        let (candidate, point) = (&candidates[at], &results.points[at]);
        let missed = distinct(candidate.missed().map(|it| &*it.metric)).join(", ");
        let verdict = match &candidate.confirmation {
            _ if best == Some(at) => Tone::Good.cell("best"),
            _ if candidate.is_feasible() => "feasible".into(),
            _ if missed.is_empty() => Tone::Faint.cell("costs more"),
            Some(_) => Tone::Bad.cell(format!("not confirmed: missed {missed}")),
            None => Tone::Faint.cell(format!("missed {missed}")),
        };
        let values = metrics.iter().map(|&metric| {
            deciding(candidate, metric).map_or("".into(), |target| {
                match candidate.missed().any(|it| it.metric == *metric) {
                    true => Tone::Bad.cell(reading(target)),
                    false => reading(target).into(),
                }
            })
        });
        let rest = [point.repeats.to_string()].into_iter();
        let rest = rest.chain(point.params.iter().map(Param::to_string)).map(Cell::from);
        table.row([verdict, cost.into()].into_iter().chain(values).chain(rest));
    }
    table
}

/// Its target on `metric`, from the repeats that decided whether it is feasible.
pub(super) fn deciding<'a>(candidate: &'a Candidate, metric: &str) -> Option<&'a Target> {
    let own = if candidate.is_feasible() { &candidate.targets } else { candidate.latest_targets() };
    candidate.missed().chain(own).find(|target| target.metric == metric)
}

/// Its value, with what was held to the limits.
pub(super) fn reading(target: &Target) -> String {
    let Some((value, [low, high])) = target.value.zip(target.range) else { return "absent".into() };
    let range = match target.is_of_repeats {
        true if low == high => String::new(),
        true => format!(" ({} to {} in a repeat)", brief(low), brief(high)),
        false => format!(" {}", margin(value, [low, high], |end| significant(end, 3))),
    };
    let bound = target.bound.map(|bound| match bound {
        Bound::Share(share) => format!(" (under {})", significant(share, 2)),
        Bound::PerDay(rate) => format!(" (under {} times a day)", significant(rate, 2)),
    });
    significant(value, 3) + &range + &bound.unwrap_or_default()
}

fn sentence(target: &Target) -> String {
    let limits = verdicts::limits(target.limits.min, target.limits.max);
    let against = limits.map(|limits| format!(", against {limits}"));
    let doubt = target.doubt.as_ref().map(|why| format!(", but only {why}"));
    reading(target) + &against.unwrap_or_default() + &doubt.unwrap_or_default()
}
