//! A counterexample as a story: each step, and the pointers that it changed.

use super::table::{Table, Tone};
use crate::base::names::Names;
use crate::base::{PlainId, Space};
use crate::layers::rings_network::{InboxAction, LayerAction, LinkAction, TopicAction};
use crate::overlays::chord::inspect::{Change, Entry, Story};
use crate::overlays::storage;
use crate::overlays::{chord, custom};
use crate::sim::Action;
use crate::sim::search::{Property, Schedule};

pub(super) fn table(story: &Story, property: Property, space: Space) -> Table {
    let narrator = Narrator { space, names: &Names::default() };
    let mut table = Table::default();
    table.number_column("step").text_column("what happens").text_column("what changes");
    let start = story.start.iter().map(|node| narrator.list(node.id, &node.successors));
    add_rows(&mut table, String::new(), "the ring is ideal".to_owned(), start.collect());
    for (number, told) in (1..).zip(&story.steps) {
        let changes = told.changes.iter().map(|change| narrator.change(change)).collect();
        let mut step = narrator.step(&told.step.action);
        if told.step.action == Action::HoldMessages && story.pace != Schedule::USUAL_PACE {
            step += &format!(", {} apart", story.pace);
        }
        add_rows(&mut table, number.to_string(), step, changes);
        for invariant in told.findings.iter().filter_map(|finding| finding.invariant.as_ref()) {
            let broken = Tone::Bad.cell(format!("{invariant} breaks"));
            table.row(["".into(), "".into(), broken]);
        }
    }
    let heading = match property {
        Property::Invariant(..) => "at the end",
        Property::EventuallyIdeal => "it is stuck at",
    };
    let end = story.finish.iter().map(|node| match property {
        Property::Invariant(..) => narrator.list(node.id, &node.successors),
        Property::EventuallyIdeal => {
            let predecessor = narrator.predecessor(node.predecessor);
            format!("{}, {predecessor}", narrator.list(node.id, &node.successors))
        }
    });
    add_rows(&mut table, String::new(), heading.to_owned(), end.collect());
    table
}

/// A row for each of `changes`, of which the first also has the `number` and the `step`.
fn add_rows(table: &mut Table, number: String, step: String, changes: Vec<String>) {
    let mut changes = changes.into_iter();
    table.row([number, step, changes.next().unwrap_or_default()]);
    changes.for_each(|change| table.row([String::new(), String::new(), change]));
}

#[derive(Clone, Copy)]
pub(super) struct Narrator<'a> {
    pub space: Space,
    pub names: &'a Names,
}

impl Narrator<'_> {
    pub fn name(&self, id: PlainId) -> String {
        self.label(&self.space.format_id(id))
    }

    /// Such as `alice (21)`, or the id alone.
    pub fn label(&self, id: &str) -> String {
        self.names.of(id).map_or(id.to_owned(), |name| format!("{name} ({id})"))
    }

    pub fn step(&self, action: &Action) -> String {
        let name = |id: PlainId| self.name(id);
        let which =
            |skip| if skip > 0 { format!(", ahead of {skip} older") } else { String::new() };
        match *action {
            Action::Join { id: Some(id), via: Some(via), .. } => {
                format!("{} joins through {}", name(id), name(via))
            }
            Action::Crash { id: Some(id), .. } => format!("{} crashes", name(id)),
            Action::Leave { id: Some(id), .. } => format!("{} leaves", name(id)),
            _ if let Some(action) = chord::Action::of(action) => self.task(action),
            _ if let Some(custom::Action::Tick { id, task }) = custom::Action::of(action) => {
                format!("{} does task {task}", name(id))
            }
            _ if let Some(action) = action.of_overlay() => match *action {
                storage::Action::Repair(id) => format!("{} repairs its values", name(id)),
                storage::Action::Put { from, key, ref value } => {
                    format!("{} puts {value:?} under key {}", name(from), name(key))
                }
                storage::Action::Get { from, key } => {
                    format!("{} gets key {}", name(from), name(key))
                }
            },
            _ if let Some(action) = action.of_overlay() => self.layer_step(action),
            Action::HoldMessages => "messages now go one by one".to_owned(),
            Action::ReleaseMessages => "all messages in flight arrive".to_owned(),
            Action::StartTimers => "every node runs on its timers".to_owned(),
            Action::Deliver { ref message, from, to, skip } => {
                format!("{} gets {} from {}{}", name(to), message.0, name(from), which(skip))
            }
            Action::TimeOut { ref message, from, to, skip } => {
                format!("{}'s {} to {} times out{}", name(from), message.0, name(to), which(skip))
            }
            Action::Wake { id, skip } => format!("a timer of {} fires{}", name(id), which(skip)),
            _ => ron::to_string(action).expect("an action is plain data"),
        }
    }

    fn task(&self, action: chord::Action) -> String {
        let (id, does) = match action {
            chord::Action::Stabilize(id) => (id, "stabilizes"),
            chord::Action::Reconcile(id) => (id, "refills its list"),
            chord::Action::Update(id) => (id, "checks its successor"),
            chord::Action::CheckPredecessor(id) => (id, "checks its predecessor"),
            chord::Action::FixFingers(id) => (id, "fixes fingers"),
            chord::Action::StrongStabilize(id) => (id, "checks for a loop"),
            chord::Action::Sample(id) => (id, "checks for a split"),
        };
        format!("{} {does}", self.name(id))
    }

    fn layer_step(&self, action: &LayerAction) -> String {
        let name = |id: PlainId| self.name(id);
        match *action {
            LayerAction::Links(LinkAction::Send { from, to }) => {
                format!("{} sends a message to {}", name(from), name(to))
            }
            LayerAction::Links(LinkAction::Connect { from, to }) => {
                format!("{} asks for a link to {}", name(from), name(to))
            }
            LayerAction::Topics(ref action) => {
                format!("{} {}", name(action.actor()), self.topic_step(action))
            }
            LayerAction::Inbox(action) => match action {
                InboxAction::Mail { to } => format!("mail for {} arrives", name(to)),
                InboxAction::Pass(id) => format!("{} makes an inbox pass", name(id)),
                InboxAction::Probe(id) => format!("{} probes its chain neighbours", name(id)),
                InboxAction::OpenGate(id) => format!("the age gate of {} opens", name(id)),
            },
        }
    }

    fn topic_step(&self, action: &TopicAction) -> String {
        let name = |&topic: &PlainId| format!("topic {}", self.name(topic));
        match action {
            TopicAction::Write { topic, value, .. } => format!("writes {value} to {}", name(topic)),
            TopicAction::Extend { topic, values, lifetime, .. } => {
                format!("extends {} with {values:?}, for {lifetime}", name(topic))
            }
            TopicAction::Overwrite { topic, values, .. } => {
                format!("overwrites {} with {values:?}", name(topic))
            }
            TopicAction::Remove { topic, value, .. } => {
                format!("removes {value} from {}", name(topic))
            }
            TopicAction::Read { topic, .. } => format!("reads {}", name(topic)),
            TopicAction::Repair { .. } => "repairs its topics".to_owned(),
            TopicAction::SetClock { ahead, .. } => format!("sets its clock {ahead} ahead"),
        }
    }

    fn change(&self, change: &Change) -> String {
        match change {
            Change::Successors { id, list, is_promised } => {
                self.list(*id, list) + if *is_promised { ", by a reply in flight" } else { "" }
            }
            Change::Predecessor { id, entry } => {
                format!("{} has {}", self.name(*id), self.predecessor(*entry))
            }
        }
    }

    fn list(&self, id: PlainId, list: &[Entry]) -> String {
        let entries: Vec<_> = list.iter().map(|&entry| self.entry(entry)).collect();
        format!("{} -> [{}]", self.name(id), entries.join(", "))
    }

    fn predecessor(&self, entry: Option<Entry>) -> String {
        entry.map_or("no predecessor".to_owned(), |it| format!("predecessor {}", self.entry(it)))
    }

    fn entry(&self, entry: Entry) -> String {
        self.name(entry.id) + if entry.is_live { "" } else { " (dead)" }
    }
}
