//! A whole search: many schedules over all cores, and the shortest that breaks each property.

use std::collections::BTreeMap;

use super::parallel;
use crate::base::{Error, Result, Space};

use crate::overlays::chord::inspect::Story;
use crate::scenario::{Document, Fitted, Plan, Protocols, SearchSubject};
use crate::sim::search::{Case, Coverage, Grain, Property, Schedule, Search, Searcher};

const SCHEDULES_PER_BATCH: u64 = 250;
/// Shrinking ends at a local minimum, so this many of the shortest hits of each grain are tried.
const HITS_SHRUNK: usize = 12;

pub(crate) struct Searched {
    pub name: String,
    pub about: String,
    pub fitted: Vec<Fitted>,
    pub space: Space,
    pub coverage: Coverage,
    /// The hard cases that the protocol can meet.
    pub cases: Vec<Case>,
    /// Whether the overlay has an ideal state, to which it must return.
    pub must_heal: bool,
    pub violations: Vec<Violation>,
}

pub(crate) struct Violation {
    pub property: Property,
    /// How many schedules broke it.
    pub hits: u64,
    /// How many it took to find the first.
    pub first_hit: u64,
    pub story: Story,
    /// The text of a scenario that replays the story.
    pub scenario: String,
}

/// The schedules that broke one property.
#[derive(Default)]
struct Hits {
    count: u64,
    first: Option<u64>,
    shortest: BTreeMap<Grain, Vec<Schedule>>,
}

impl Searched {
    /// Whether nothing broke, and some schedule was judged to its end.
    pub fn has_passed(&self) -> bool {
        self.violations.is_empty() && self.coverage.assumptions_broken < self.coverage.schedules()
    }
}

/// The settings of a plan that is one search.
pub(crate) fn settings(plan: &Plan) -> Result<(&Document, &Search)> {
    let name = &plan.name;
    let [point] = &plan.points[..] else {
        let error = format!("`{name}` sweeps {} points, and a search takes one", plan.points.len());
        return Err(Error::new(error).help("fix each swept field with `--set`".to_owned()));
    };
    let search = point.settings.search.as_ref().ok_or_else(|| {
        Error::new(format!("`{name}` has no `search` section"))
            .help("`chordsim show zave/search-original` prints one to start from".to_owned())
    })?;
    Ok((&point.settings, search))
}

/// `progress` is told of each further share of the schedules that has been played.
pub(crate) fn search(plan: &Plan, jobs: usize, progress: impl Fn(f64)) -> Result<Searched> {
    let (document, search) = settings(plan)?;

    let subject = SearchSubject::new(document, search);
    let (searcher, total) = (subject.searcher(), search.schedules.0);
    let play_batch = |batch: usize| {
        let (first, mut coverage) = (batch as u64 * SCHEDULES_PER_BATCH, Coverage::default());
        // Its own, so that what goes wrong in a later batch cannot cut this one short.
        let searcher = subject.searcher();
        let hits = (first..total.min(first + SCHEDULES_PER_BATCH)).flat_map(|number| {
            searcher.explore(number, &mut coverage).into_iter().map(move |hit| (number, hit))
        });
        let hits = Vec::from_iter(hits);
        searcher.check().map(|()| (hits, coverage))
    };
    let (mut coverage, mut found) = (Coverage::default(), BTreeMap::<Property, Hits>::new());
    let batches = total.div_ceil(SCHEDULES_PER_BATCH) as usize;
    parallel::in_order(batches, jobs, play_batch, |_, played| {
        let (hits, more) = played?;
        for (number, (property, schedule)) in hits {
            found.entry(property).or_default().add(number, search.grain_of(number), schedule);
        }
        progress(more.schedules() as f64 / total as f64);
        coverage.pool(more);
        Ok(())
    })?;

    let shrink = |(&property, hits): (_, &Hits)| hits.shrunk(&searcher, property, jobs);
    let shrunk: Vec<_> = found.iter().map(shrink).collect::<Result<_>>()?;
    let violation = |((property, hits), own): ((Property, Hits), &Schedule)| {
        // The trace of another property often breaks this one too, and may be the shorter.
        let borrowed = shrunk.iter().filter_map(|other| searcher.replay(property, other));
        let shortest = borrowed.min_by_key(Schedule::size).unwrap_or_else(|| own.clone());
        let schedule = searcher.shrink(property, shortest);
        searcher.check()?;
        let story = subject.tell(&schedule);
        let scenario = subject.counterexample(property, &schedule, &story);
        verify(&document.protocols, property, &scenario)?;
        let first_hit = hits.first.map_or(0, |number| number + 1);
        Ok(Violation { property, hits: hits.count, first_hit, story, scenario })
    };
    Ok(Searched {
        name: plan.name.clone(),
        about: plan.about.clone(),
        fitted: plan.fitted.clone(),
        space: document.ring.ids().space(),
        coverage,
        must_heal: document.build_overlay().ring().is_some(),
        cases: searcher.cases().collect(),
        violations: found.into_iter().zip(&shrunk).map(violation).collect::<Result<_>>()?,
    })
}

/// Runs a counterexample from its text, as its reader will.
fn verify(protocols: &Protocols, property: Property, text: &str) -> Result<()> {
    if protocols.parse(text)?.run()?.passed() {
        return Ok(());
    }
    let error = format!("the counterexample to {} does not replay", property.name());
    Err(Error::new(error).note(format!("this is a bug in chordsim. The scenario was:\n{text}")))
}

impl Hits {
    /// Schedules come in order, and the earlier of two equally long ones is kept.
    fn add(&mut self, number: u64, grain: Grain, schedule: Schedule) {
        self.count += 1;
        self.first.get_or_insert(number);
        let kept = self.shortest.entry(grain).or_default();
        let place = kept.partition_point(|other| other.steps.len() <= schedule.steps.len());
        kept.insert(place, schedule);
        kept.truncate(HITS_SHRUNK);
    }

    fn shrunk(&self, searcher: &Searcher<'_>, property: Property, jobs: usize) -> Result<Schedule> {
        let (kept, mut shrunk) = (self.shortest.values().flatten().collect::<Vec<_>>(), Vec::new());
        let shrink = |at: usize| searcher.shrink(property, kept[at].clone());
        parallel::in_order(kept.len(), jobs, shrink, |_, schedule| {
            shrunk.push(schedule);
            Ok(())
        })?;
        Ok(shrunk
            .into_iter()
            .min_by_key(Schedule::size)
            .expect("a property is listed once it is hit"))
    }
}
