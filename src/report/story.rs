//! A counterexample as a story: each step, and the pointers that it changed.

use super::table::{Table, Tone};
use crate::id::{PlainId, Space};
use crate::sim::search::{Change, Entry, Property, Story};
use crate::sim::{Action, LinkAction};

pub(super) fn text(story: &Story, property: Property, space: Space) -> String {
    let teller = Teller(space);
    let mut table = Table::default();
    table.number_column("step").text_column("what happens").text_column("what changes");
    let start = story.start.iter().map(|node| teller.list(node.id, &node.successors));
    add_rows(&mut table, String::new(), "the ring is ideal".to_owned(), start.collect());
    for (number, scene) in (1..).zip(&story.scenes) {
        let changes = scene.changes.iter().map(|change| teller.change(change)).collect();
        add_rows(&mut table, number.to_string(), teller.step(&scene.cue.action), changes);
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
