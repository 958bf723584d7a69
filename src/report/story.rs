//! A counterexample as a story: each step, and the pointers that it changed.

use super::table::{Table, Tone};
use crate::id::{PlainId, Space};
use crate::sim::search::{Change, Entry, Property, Schedule, Story};
use crate::sim::{Action, InboxAction, LinkAction, TopicAction};

pub(super) fn text(story: &Story, property: Property, space: Space) -> String {
    let teller = Teller(space);
    let mut table = Table::default();
    table.number_column("step").text_column("what happens").text_column("what changes");
    let start = story.start.iter().map(|node| teller.list(node.id, &node.successors));
    add_rows(&mut table, String::new(), "the ring is ideal".to_owned(), start.collect());
    for (number, scene) in (1..).zip(&story.scenes) {
        let changes = scene.changes.iter().map(|change| teller.change(change)).collect();
        let mut step = teller.step(&scene.cue.action);
        if scene.cue.action == Action::HoldMessages && story.pace != Schedule::USUAL_PACE {
            step += &format!(", {} apart", story.pace);
        }
        add_rows(&mut table, number.to_string(), step, changes);
        for invariant in scene.findings.iter().filter_map(|finding| finding.invariant) {
            let broken = Tone::Bad.cell(format!("{} breaks", invariant.name()));
            table.row(["".into(), "".into(), broken]);
        }
    }
    let heading = match property {
        Property::Invariant(_) => "at the end",
        Property::EventuallyIdeal => "it is stuck at",
    };
    let end = story.finish.iter().map(|node| match property {
        Property::Invariant(_) => teller.list(node.id, &node.successors),
        Property::EventuallyIdeal => {
            let predecessor = teller.predecessor(node.predecessor);
            format!("{}, {predecessor}", teller.list(node.id, &node.successors))
        }
    });
    add_rows(&mut table, String::new(), heading.to_owned(), end.collect());
    table.aligned()
}

/// A row for each of `changes`, of which the first also has the `number` and the `step`.
fn add_rows(table: &mut Table, number: String, step: String, changes: Vec<String>) {
    let mut changes = changes.into_iter();
    table.row([number, step, changes.next().unwrap_or_default()]);
    changes.for_each(|change| table.row([String::new(), String::new(), change]));
}

pub(super) struct Teller(pub Space);

impl Teller {
    pub fn step(&self, action: &Action) -> String {
        let name = |id: PlainId| self.0.spell(id);
        let which =
            |skip| if skip > 0 { format!(", ahead of {skip} older") } else { String::new() };
        match *action {
            Action::Join { id: Some(id), via: Some(via), .. } => {
                format!("{} joins through {}", name(id), name(via))
            }
            Action::Crash { id: Some(id), .. } => format!("{} crashes", name(id)),
            Action::Leave { id: Some(id), .. } => format!("{} leaves", name(id)),
            Action::Stabilize(id) => format!("{} stabilizes", name(id)),
            Action::Reconcile(id) => format!("{} refills its list", name(id)),
            Action::Update(id) => format!("{} checks its head", name(id)),
            Action::Flush(id) => format!("{} checks its predecessor", name(id)),
            Action::FixFingers(id) => format!("{} fixes fingers", name(id)),
            Action::Links(LinkAction::Send { from, to }) => {
                format!("{} sends a message to {}", name(from), name(to))
            }
            Action::Links(LinkAction::Connect { from, to }) => {
                format!("{} asks for a link to {}", name(from), name(to))
            }
            Action::StrongStabilize(id) => format!("{} checks for a loop", name(id)),
            Action::Sample(id) => format!("{} checks for a split", name(id)),
            Action::Topics(ref action) => {
                format!("{} {}", name(action.actor()), self.topic_step(action))
            }
            Action::Inbox(action) => match action {
                InboxAction::Mail { to } => format!("mail for {} arrives", name(to)),
                InboxAction::Pass(id) => format!("{} makes an inbox pass", name(id)),
                InboxAction::Probe(id) => format!("{} probes its chain neighbours", name(id)),
                InboxAction::OpenGate(id) => format!("the age gate of {} opens", name(id)),
            },
            Action::HoldMessages => "messages now go one by one".to_owned(),
            Action::ReleaseMessages => "all messages in flight arrive".to_owned(),
            Action::StartTimers => "every node runs on its timers".to_owned(),
            Action::Deliver { message, from, to, skip } => {
                format!("{} gets {message:?} from {}{}", name(to), name(from), which(skip))
            }
            Action::TimeOut { message, from, to, skip } => {
                format!("{}'s {message:?} to {} times out{}", name(from), name(to), which(skip))
            }
            Action::Wake { id, skip } => format!("a timer of {} fires{}", name(id), which(skip)),
            _ => ron::to_string(action).expect("an action is plain data"),
        }
    }

    fn topic_step(&self, action: &TopicAction) -> String {
        let name = |&topic: &PlainId| format!("topic {}", self.0.spell(topic));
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
                format!("{} has {}", self.0.spell(*id), self.predecessor(*entry))
            }
        }
    }

    fn list(&self, id: PlainId, list: &[Entry]) -> String {
        let entries: Vec<_> = list.iter().map(|&entry| self.entry(entry)).collect();
        format!("{} -> [{}]", self.0.spell(id), entries.join(", "))
    }

    fn predecessor(&self, entry: Option<Entry>) -> String {
        entry.map_or("no predecessor".to_owned(), |it| format!("predecessor {}", self.entry(it)))
    }

    fn entry(&self, entry: Entry) -> String {
        self.0.spell(entry.id) + if entry.is_live { "" } else { " (dead)" }
    }
}
