//! Why a user's program failed a scenario: what was asked, what came back, and what is right.

use super::{Results, Verdict, runs};
use crate::base::Result;
use crate::protocol::abridged_path;
use crate::sim::{Outcome, Trace, Watcher};

const MOST_LOOKUPS: usize = 3;
const MOST_POINTERS: usize = 5;

impl Results {
    /// Makes the first run in which a program failed once more, and notes what went wrong in it.
    pub(crate) fn diagnosed(mut self) -> Result<Self> {
        let is_under_test = |point: usize| {
            self.plan.points[point].settings.build_overlay().abilities().is_under_test
        };
        let failed = self.verdicts.iter().filter(|it| it.held == Some(false));
        let Some((point, verdict)) =
            failed.filter_map(|it| Some((it.point?, it))).find(|it| is_under_test(it.0))
        else {
            return Ok(self);
        };
        let (planned, runs) = (&self.plan.points[point], &self.points[point].runs);
        let column =
            self.plan.catalog().column(&verdict.metric).expect("the name has been checked");
        let fails = |value| Verdict { value, ..verdict.clone() }.decide() == Some(false);
        let repeat = runs.iter().position(|run| fails(run.get(column))).unwrap_or(0);

        let mut lookups = Lookups::default();
        let flaws = runs::examine(&planned.settings, repeat as u64, &mut lookups)?;
        let place = [
            planned.label(),
            if runs.len() > 1 { format!("repeat {repeat}") } else { String::new() },
        ];
        let place = Vec::from_iter(place.into_iter().filter(|it| !it.is_empty())).join(", ");
        let mut lines = vec![format!(
            "The first run that failed{}{place}:",
            if place.is_empty() { "" } else { ", where " }
        )];
        let lacks_members = |it: &Verdict| {
            it.point == Some(point)
                && it.metric == "population.end"
                && it.value < it.min.or(it.near)
        };
        lines.extend(self.verdicts.iter().any(lacks_members).then(|| {
            "too few are members: a joiner is one only once its `state` has `successors` that name another node"
                .to_owned()
        }));
        lines.extend(flaws.iter().take(MOST_POINTERS).map(ToString::to_string));
        if let more @ 1.. = flaws.len().saturating_sub(MOST_POINTERS) {
            lines.push(format!("and {more} more pointers are wrong"));
        }
        let longest = lookups.longest.filter(|_| verdict.metric.starts_with("hops"));
        lines.extend(lookups.failed.iter().chain(&longest).map(account));
        self.diagnosis = lines;
        Ok(self)
    }
}

#[derive(Default)]
struct Lookups {
    failed: Vec<Trace>,
    longest: Option<Trace>,
}

impl Watcher for Lookups {
    fn lookup_ended(&mut self, trace: Trace) {
        if trace.outcome != Outcome::Correct {
            self.failed.extend((self.failed.len() < MOST_LOOKUPS).then_some(trace));
        } else if self.longest.as_ref().is_none_or(|longest| trace.hops() > longest.hops()) {
            self.longest = Some(trace);
        }
    }
}

fn account(trace: &Trace) -> String {
    let (path, key) = (trace.path(), trace.space.format_id(trace.key));
    let origin = path[0].clone();
    let came_back = match (trace.answer(), trace.cause()) {
        (Some(answer), _) => format!("answered {answer}"),
        (_, Some("deadline")) => "never answered".to_owned(),
        (_, Some("origin_left")) => "left before it answered".to_owned(),
        _ => "gave up".to_owned(),
    };
    let verdict = match trace.outcome {
        Outcome::Correct => format!("that is right, but took {} hops", trace.hops()),
        _ => format!("the owner is {}", trace.owner()),
    };
    let path = abridged_path(path);
    format!("node {origin} was asked for key {key}, and {came_back} (path {path}); {verdict}")
}
