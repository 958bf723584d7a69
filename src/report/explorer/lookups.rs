//! Every lookup that a small ring can make.
//!
//! Our node only ever compares a key with ids, so all the keys from just after one id up to the next
//! go the same way, and one lookup stands for each such arc. Other code may do anything with a key,
//! so on a small ring it is given every one.

use std::collections::BTreeSet;
use std::iter;

use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

use crate::base::{Id, PlainId, Result, Wide};
use crate::overlays::chord::inspect::{Probe, Snapshot, Standing};
use crate::report::explain::{Entry, Explanation, Reasoning};
use crate::report::lookup::meaning;
use crate::scenario::{Document, Simulation};
use crate::sim::{self, Choice, Trace};

/// The page puts the chosen key in place of this.
const KEY: &str = "{key}";
const MOST_EXAMPLES: usize = 12;
/// As many as a ring of the most nodes has with one key an arc.
const MOST_LOOKUPS: usize = 1 << 16;

/// A node is named by its position in `nodes`, and a step or an ending by its own in its pool.
#[derive(Default, Serialize)]
pub(super) struct Lookups {
    /// In ring order, the crashed ones included.
    nodes: Vec<Snapshot>,
    /// Ascending. Each origin looks up these, and the key just before its own id.
    keys: Vec<String>,
    /// Whether the keys between those may go another way.
    #[serde(rename = "isSampled")]
    is_sampled: bool,
    /// For each node that runs, its lookups in the order of their keys.
    routes: Vec<Vec<Route>>,
    steps: Pool<Step>,
    endings: Pool<Ending>,
    /// The scenario's own, each an origin and a key.
    examples: Vec<[String; 2]>,
    #[serde(skip)]
    pub depends_on_chance: bool,
}

/// The path, the steps and the ending. There are many, so the fields go without names.
#[derive(Serialize)]
struct Route(Vec<usize>, Vec<usize>, usize);

#[derive(PartialEq, Eq, Hash, Serialize)]
struct Step {
    node: usize,
    /// The next hop, if it chose one, and what came of that.
    hop: Option<(usize, Passage)>,
    reason: String,
    /// The table entries that it looked at: the node, what it is known as, and the finding.
    examined: Vec<(usize, String, &'static str)>,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
enum Passage {
    Taken,
    Silent,
    /// The lookup ended before it got there.
    Untaken,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
struct Ending {
    outcome: &'static str,
    owner: usize,
    answer: Option<usize>,
    cause: Option<&'static str>,
    silent_owners: Vec<usize>,
}

impl Lookups {
    pub fn run(settings: &Document, probe: &mut Probe, progress: &dyn Fn(f64)) -> Result<Self> {
        let Simulation { setup, overlay } = settings.simulation();
        let (ids, routing) = (&setup.starting_ids()[..], settings.chord_in_force().routing);
        let (space, mut members) = (probe.space(), probe.snapshots());
        let crashed = |id| Snapshot::blank(space.format_id(id), Standing::Gone);
        let nodes = ids.iter().map(|&id| members.remove(&id).unwrap_or_else(|| crashed(id)));
        let listed = setup.lookups.list.iter().filter(|it| probe.table(it.from).is_some());
        let examples = listed.map(|it| [it.from, it.key].map(|id| space.format_id(id)));
        let knows_the_rule = overlay.abilities().explains_hops;
        let all_keys = 1usize.checked_shl(space.bits());
        let all_keys = all_keys.filter(|&keys| !knows_the_rule && keys <= MOST_LOOKUPS / ids.len());
        let keys = all_keys
            .map_or(ids.to_vec(), |all| (0..all).map(|it| PlainId(Wide::from(it))).collect());
        let mut all = Self {
            nodes: nodes.collect(),
            keys: keys.iter().map(|&key| space.format_id(key)).collect(),
            is_sampled: !knows_the_rule && all_keys.is_none(),
            examples: examples.take(MOST_EXAMPLES).collect(),
            depends_on_chance: setup.network.loss.0 > 0.0,
            ..Self::default()
        };
        let catalog = Catalog::new(ids, &all.nodes);
        for &origin in ids {
            let just_before = space.plain(space.place::<Wide>(origin).minus(space.power_of_two(0)));
            let keys = BTreeSet::from_iter(keys.iter().copied().chain([just_before]));
            let (mut routes, is_running) = (Vec::new(), probe.table(origin).is_some());
            for key in keys.into_iter().filter(|_| is_running) {
                let trace = probe.lookup(origin, key)?;
                let reasons = match knows_the_rule {
                    false => Vec::new(),
                    true => Explanation::calling_the_key(KEY, &trace, probe, &routing).steps,
                };
                routes.push(all.route(&trace, reasons, &catalog));
            }
            progress(1.0 / ids.len() as f64);
            all.routes.push(routes);
        }
        Ok(all)
    }

    /// A user's program gives no `reasons`, and may answer with an id that is no node's.
    fn route(&mut self, trace: &Trace, reasons: Vec<Reasoning>, catalog: &Catalog<'_>) -> Route {
        let positions = |ids: &[PlainId]| ids.iter().map(|&id| catalog.position(id)).collect();
        let mut silent = trace.silent_hops.iter().chain(&trace.silent_owners);
        self.depends_on_chance |=
            silent.any(|&id| self.nodes[catalog.position(id)].standing == Standing::Member);
        let steps =
            trace.steps.iter().zip(reasons.into_iter().map(Some).chain(iter::repeat_with(|| None)));
        let steps = steps.map(|(step, why)| self.steps.add(catalog.step(trace, step, why)));
        let ending = self.endings.add(Ending {
            outcome: trace.outcome.name(),
            owner: catalog.position(trace.owner),
            answer: trace.answer.ok().and_then(|answer| catalog.ids.binary_search(&answer).ok()),
            cause: trace.answer.err().map(meaning),
            silent_owners: positions(&trace.silent_owners),
        });
        Route(positions(&trace.path), steps.collect(), ending)
    }
}

/// Finds a node's position from its id, or from the spelling of that.
struct Catalog<'a> {
    ids: &'a [PlainId],
    spelt: FxHashMap<String, usize>,
}

impl<'a> Catalog<'a> {
    fn new(ids: &'a [PlainId], nodes: &[Snapshot]) -> Self {
        Self { ids, spelt: nodes.iter().map(|node| node.id.clone()).zip(0..).collect() }
    }

    fn position(&self, id: PlainId) -> usize {
        self.ids.binary_search(&id).expect("a starting ring names only its own nodes")
    }

    fn step(&self, trace: &Trace, step: &sim::Step, why: Option<Reasoning>) -> Step {
        let passage = |next| match () {
            _ if trace.silent_hops.contains(&next) => Passage::Silent,
            _ if trace.steps.iter().any(|step| step.node == next) => Passage::Taken,
            _ => Passage::Untaken,
        };
        let hop = match step.choice {
            Choice::Forward(next) => Some((self.position(next), passage(next))),
            _ => None,
        };
        let examined = |Entry { node, known_as, finding, .. }| {
            finding.map(|finding| (self.spelt[&node], known_as, finding))
        };
        let node = self.position(step.node);
        let Some(why) = why else {
            let reason = if hop.is_some() {
                "it goes on to the next node."
            } else {
                "it visits no other node."
            };
            return Step { node, hop, reason: reason.to_owned(), examined: Vec::new() };
        };
        let reason = format!("{}, so {}.", why.test, why.reason);
        Step { node, hop, reason, examined: why.table.into_iter().filter_map(examined).collect() }
    }
}

/// Distinct values, numbered in the order in which they came.
struct Pool<T>(FxHashMap<T, usize>);

impl<T: std::hash::Hash + Eq> Pool<T> {
    fn add(&mut self, value: T) -> usize {
        let next = self.0.len();
        *self.0.entry(value).or_insert(next)
    }
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T: Serialize> Serialize for Pool<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut values: Vec<_> = self.0.iter().collect();
        values.sort_by_key(|&(_, number)| number);
        serializer.collect_seq(values.into_iter().map(|(value, _)| value))
    }
}
