//! Puts the choices that a lookup made into words. It makes none of its own.

use serde::Serialize;

use super::ring::span;
use crate::base::{Id, PlainId, Space, Wide};
use crate::overlays::chord::inspect::{Probe, TableView};
use crate::overlays::chord::settings::Routing;
use crate::sim::{Choice, Step, Trace};

#[derive(Serialize)]
pub(crate) struct Explanation {
    /// The last member before the key, where a lookup is meant to end.
    pub predecessor: String,
    pub steps: Vec<Reasoning>,
    pub entries_examined: usize,
}

/// One use of the lookup rule.
#[derive(Serialize)]
pub(crate) struct Reasoning {
    pub node: String,
    pub hops: u32,
    /// Clockwise to the key's predecessor. A node that is asked for its own id has none.
    pub distance: Option<String>,
    /// The distinct nodes that this one knows, the farthest first.
    pub table: Vec<Entry>,
    /// Whether the successor covers the key.
    pub test: String,
    /// The next hop, or the candidates for owner.
    pub chosen: Vec<String>,
    pub reason: String,
    /// As the papers' pseudocode would: the successor, and then the table from its far end as far
    /// as the next hop. An entry counts once.
    pub entries_examined: usize,
}

#[derive(Serialize)]
pub(crate) struct Entry {
    pub node: String,
    /// Such as `successor, fingers 0-2`.
    pub known_as: String,
    pub level: u32,
    /// What became of it, if it was examined.
    pub finding: Option<&'static str>,
}

impl Explanation {
    pub fn of(trace: &Trace, probe: &Probe, routing: &Routing) -> Self {
        Self::calling_the_key(&trace.space.format_id(trace.key), trace, probe, routing)
    }

    /// With the words `key` wherever the key is meant.
    pub fn calling_the_key(key: &str, trace: &Trace, probe: &Probe, routing: &Routing) -> Self {
        let predecessor = probe.predecessor(trace.key);
        let reasoning = |step: &Step| {
            let table = probe.table(step.node).expect("a node that took a step is running");
            Choosing { space: trace.space, trace, key, routing, step, table }.reasoning(predecessor)
        };
        let steps: Vec<_> = trace.steps.iter().map(reasoning).collect();
        let entries_examined = steps.iter().map(|step| step.entries_examined).sum();
        Self { predecessor: trace.space.format_id(predecessor), steps, entries_examined }
    }
}

/// One node, as it faced the key.
struct Choosing<'a> {
    space: Space,
    trace: &'a Trace,
    key: &'a str,
    routing: &'a Routing,
    step: &'a Step,
    table: TableView,
}

impl Choosing<'_> {
    fn reasoning(&self, predecessor: PlainId) -> Reasoning {
        let Step { node, hops, .. } = *self.step;
        let mut known = [&self.table.successors[..], &self.table.distinct_fingers].concat();
        known.sort_by_key(|&id| std::cmp::Reverse(self.distance_to(id)));
        known.dedup();
        let entry = |&id: &PlainId| Entry {
            node: self.space.format_id(id),
            known_as: self.known_as(id),
            level: self.space.level_between(node, id),
            finding: self.finding(id),
        };
        let table: Vec<_> = known.iter().map(entry).collect();
        let distance = self.space.format_placed(self.distance_to(predecessor));
        Reasoning {
            node: self.space.format_id(node),
            hops,
            distance: (node != self.trace.key).then_some(distance),
            entries_examined: table.iter().filter(|entry| entry.finding.is_some()).count(),
            table,
            test: self.test(),
            chosen: self.chosen().iter().map(|&id| self.space.format_id(id)).collect(),
            reason: self.reason(),
        }
    }

    fn distance_to(&self, id: PlainId) -> Wide {
        self.space.place::<Wide>(self.step.node).distance_to(self.space.place(id))
    }

    fn successor(&self) -> Option<PlainId> {
        self.table.successors.first().copied()
    }

    fn successor_covers_key(&self) -> bool {
        let [node, key] = [self.step.node, self.trace.key].map(|id| self.space.place::<Wide>(id));
        self.successor().is_some_and(|successor| key.is_in_arc(node, self.space.place(successor)))
    }

    fn chosen(&self) -> &[PlainId] {
        match &self.step.choice {
            Choice::Forward(one) | Choice::Answer(one) => std::slice::from_ref(one),
            Choice::Offer(owners) => owners,
        }
    }

    fn known_as(&self, id: PlainId) -> String {
        let in_list = self.table.successors.iter().position(|&successor| successor == id);
        let in_list = in_list.map(|position| match position {
            0 => "successor".to_owned(),
            _ => format!("successor {}", position + 1),
        });
        let holds_it = |&finger: &Option<PlainId>| finger == Some(id);
        let mut slots = self.table.fingers.iter();
        let as_finger = match (slots.clone().position(holds_it), slots.rposition(holds_it)) {
            (Some(first), Some(last)) => {
                let noun = if first == last { "finger" } else { "fingers" };
                Some(format!("{noun} {}", span(first as u32..=last as u32)))
            }
            _ => self.table.distinct_fingers.contains(&id).then(|| "finger".to_owned()),
        };
        [in_list, as_finger].into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    fn finding(&self, id: PlainId) -> Option<&'static str> {
        let is_successor = self.successor() == Some(id);
        let is_next_hop = is_successor
            || *self.routing.via_successors
            || self.chosen().contains(&id)
            || self.table.distinct_fingers.contains(&id);
        let (distance, to_key) = (self.distance_to(id), self.distance_to(self.trace.key));
        match self.step.choice {
            _ if self.step.node == self.trace.key => None,
            _ if is_successor && self.successor_covers_key() => Some("covers the key"),
            Choice::Offer(ref owners) if owners.contains(&id) => Some("offered"),
            _ if self.successor_covers_key() || !is_next_hop => None,
            Choice::Forward(next) if id == next => Some("chosen"),
            Choice::Forward(next) if distance < self.distance_to(next) => {
                is_successor.then_some("short of the key")
            }
            _ if distance >= to_key || id == self.step.node => Some("not before the key"),
            _ if self.trace.silent_hops.contains(&id) => Some("silent"),
            _ => Some("passed over"),
        }
    }

    fn test(&self) -> String {
        let (node, key) = (self.space.format_id(self.step.node), self.key);
        match self.successor().map(|successor| self.space.format_id(successor)) {
            _ if self.step.node == self.trace.key => format!("{key} is this node's own id"),
            None => "it knows no successor".to_owned(),
            Some(next) if self.successor_covers_key() => format!("{key} is in ({node}, {next}]"),
            Some(next) => format!("{key} is not in ({node}, {next}]"),
        }
    }

    fn reason(&self) -> String {
        let (node, key) = (self.space.format_id(self.step.node), self.key);
        let chosen: Vec<_> = self.chosen().iter().map(|&id| self.space.format_id(id)).collect();
        let chosen = chosen.join(", ");
        match &self.step.choice {
            Choice::Forward(next) => self.reason_to_forward(*next, &format!("({node}, {key})")),
            Choice::Answer(owner) if *owner == self.step.node => "it answers with itself".into(),
            Choice::Answer(_) if !self.successor_covers_key() => format!(
                "no node before the key is left to try, so it answers with {chosen}, its first \
                 successor past the key"
            ),
            Choice::Answer(_) => format!("it answers with its successor, {chosen}"),
            Choice::Offer(owners) if owners.is_empty() => {
                "no node before the key is left to try, and its successors end short of it".into()
            }
            Choice::Offer(_) if self.successor_covers_key() => {
                format!("it offers {chosen}, and the origin takes the first that replies")
            }
            Choice::Offer(_) => format!(
                "no node before the key is left to try, so it offers {chosen}, and the origin \
                 takes the first that replies"
            ),
        }
    }

    fn reason_to_forward(&self, next: PlainId, arc: &str) -> String {
        let finds = |finding| {
            let mut known = self.table.successors.iter().chain(&self.table.distinct_fingers);
            known.any(|&id| self.finding(id) == Some(finding))
        };
        let why = match () {
            _ if finds("passed over") => format!("in {arc}, and near in the network"),
            _ if finds("silent") => format!("the farthest node in {arc} that is left to try"),
            _ => format!("the farthest node that it knows in {arc}"),
        };
        let sequel = match () {
            _ if !self.routing.allows_hop_after(self.step.hops) => "; the hop budget is spent",
            _ if self.trace.silent_hops.contains(&next) => "; no reply comes",
            _ => "",
        };
        format!("it chooses {}, {why}{sequel}", self.space.format_id(next))
    }
}
