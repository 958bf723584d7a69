//! Puts the frames of a living ring into words.

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::base::Time;
use crate::overlays::chord::inspect::recorder::{Cause, Frame, Limit, Occasion, Recording};
use crate::overlays::chord::inspect::{Pointer, Snapshot, Standing};
use crate::protocol::Content;
use crate::report::number::{counted, significant};
use crate::report::story::Narrator;
use crate::sim::{Action, Finding, Heard, Trace};

const MOST_CAUSES: usize = 12;
const LONGEST_MESSAGE: usize = 120;

/// A frame, as the page shows it.
#[derive(Serialize)]
pub(super) struct FrameText<'a> {
    at: String,
    title: String,
    /// The sender and the receiver of a message that the script delivers.
    message: Option<[String; 2]>,
    /// What happened, each with the node that it happened to.
    changes: Vec<(&'a str, String)>,
    /// The messages and timers that brought that about.
    causes: Vec<String>,
    lookup: Option<&'a Trace>,
    /// Only those that differ from the frame before.
    nodes: &'a [Snapshot],
    findings: &'a [Finding],
}

pub(super) fn frames_in_words<'a>(
    recording: &'a Recording,
    narrator: Narrator<'_>,
) -> Vec<FrameText<'a>> {
    let mut ring = FxHashMap::default();
    recording.frames.iter().map(|frame| frame_in_words(frame, narrator, &mut ring)).collect()
}

/// Why the history stops before the run does, if it does.
pub(crate) fn early_end(recording: &Recording) -> Option<String> {
    let (limit, last) = (recording.cut_short_by?, recording.frames.last()?);
    let unit = match limit {
        Limit::Nodes => "node",
        Limit::Frames => "frame",
        Limit::Pointers => "recorded pointer",
        Limit::Events => "simulated event",
    };
    Some(format!(
        "the history stops at {}, at the limit of {}, and the run goes on; a smaller or a \
         shorter run would fit",
        seconds(last.at),
        counted(limit.most(), unit)
    ))
}

/// `ring` holds each node as it was last seen.
fn frame_in_words<'a>(
    frame: &'a Frame,
    narrator: Narrator<'_>,
    ring: &mut FxHashMap<&'a str, &'a Snapshot>,
) -> FrameText<'a> {
    let (mut changes, mut headline) = (Vec::new(), None);
    for node in &frame.nodes {
        let before = ring.insert(&node.id, node).filter(|was| was.standing != Standing::Gone);
        if !matches!(frame.occasion, Occasion::Start) {
            let turnover =
                turnover(before, node).map(|it| format!("{} {it}", narrator.label(&node.id)));
            headline = headline.or(turnover.clone());
            let all = turnover.into_iter().chain(moves(before, node, narrator));
            changes.extend(all.map(|change| (&*node.id, change)));
        }
    }
    let title = match &frame.occasion {
        Occasion::Start => "The starting ring".to_owned(),
        Occasion::Scripted(action) => step(action, narrator),
        Occasion::Unscripted => headline.unwrap_or("Maintenance".to_owned()),
        Occasion::Lookup(trace) => {
            format!("{} looks up key {}", narrator.name(trace.path[0]), narrator.name(trace.key))
        }
        Occasion::End => "The end of the run".to_owned(),
    };
    let message = match frame.occasion {
        Occasion::Scripted(Action::Deliver { from, to, .. }) => {
            Some([from, to].map(|id| narrator.space.format_id(id)))
        }
        _ => None,
    };
    let (nodes, findings) = (&frame.nodes, &frame.findings);
    let lookup = if let Occasion::Lookup(trace) = &frame.occasion { Some(&**trace) } else { None };
    let mut causes =
        Vec::from_iter(frame.causes.iter().take(MOST_CAUSES).map(|it| cause(it, narrator)));
    if let more @ 1.. = frame.causes.len().saturating_sub(MOST_CAUSES) {
        causes.push(format!("and {more} more"));
    }
    FrameText { at: seconds(frame.at), title, message, changes, causes, lookup, nodes, findings }
}

fn cause(cause: &Cause, narrator: Narrator<'_>) -> String {
    let (Heard { name, contents, is_in_vain, .. }, ends) = match cause {
        Cause::Message(heard, ends) => (heard, ends),
        Cause::Timer(node) => return format!("{} stops waiting for a reply", narrator.name(*node)),
    };
    let [from, to] = ends.map(|it| it.map_or("a former node".to_owned(), |it| narrator.name(it)));
    let says = match *name {
        "Ask" => format!("asks {to} for the next hop"),
        "Route" => format!("passes the lookup on to {to}"),
        "Decided" => format!("tells {to} the next hop or the owner"),
        "AskView" => format!("asks {to} for its predecessor and successors"),
        "View" => format!("tells {to} its predecessor and successors"),
        "Notify" => format!("notifies {to} that it may be its predecessor"),
        "Ping" => format!("pings {to}"),
        "Ack" => format!("shows {to} that it lives"),
        "Pending" => format!("tells {to} to wait"),
        "Evict" => format!("tells {to} of a silent node"),
        "Newcomer" => format!("tells {to} of a newcomer between them"),
        "TakePredecessor" | "TakeLastEntry" => format!("tells {to} that it leaves"),
        _ => format!("sends {to} {name}"),
    };
    let part = |content: &Content| match content {
        Content::Text(text) => console::truncate_str(text, LONGEST_MESSAGE, "…").into_owned(),
        Content::Ids(word, ids) => {
            format!("{word} {}", listed(ids.iter().map(|&it| narrator.name(it))))
        }
    };
    let contents = Vec::from_iter(contents.iter().map(part)).join("; ");
    let colon = if contents.is_empty() { "" } else { ": " };
    let fate = if *is_in_vain { format!(". But {to} is dead") } else { String::new() };
    format!("{from} {says}{colon}{contents}{fate}")
}

fn listed(names: impl Iterator<Item = String>) -> String {
    names.reduce(|all, name| format!("{all}, {name}")).unwrap_or("none".to_owned())
}

fn seconds(time: Time) -> String {
    format!("{} s", significant(time.secs(), 6))
}

fn turnover(before: Option<&Snapshot>, now: &Snapshot) -> Option<&'static str> {
    let stayed = before.filter(|was| was.standing == now.standing);
    let what = match (stayed, now.standing) {
        (None, Standing::Member) => "has joined",
        (None, Standing::Joining) => "is trying to join",
        (None, Standing::Unreachable) => "is unreachable",
        (None, Standing::Gone) => "is gone",
        (Some(was), _) if was.is_cut_off == now.is_cut_off => return None,
        _ if now.is_cut_off => "is cut off",
        _ => "is no longer cut off",
    };
    Some(what)
}

/// The pointers that a node has moved. One whose target came or went has not moved.
fn moves(before: Option<&Snapshot>, now: &Snapshot, narrator: Narrator<'_>) -> Vec<String> {
    if now.standing == Standing::Gone {
        return Vec::new();
    }
    let blank = Snapshot::blank(String::new(), Standing::Joining);
    let old = targets(before.unwrap_or(&blank), narrator);
    let kinds =
        ["successors", "predecessor", "fingers"].into_iter().zip(old).zip(targets(now, narrator));
    let moved = kinds.filter(|((_, old), new)| old != new);
    let who = narrator.label(&now.id);
    moved.map(|((kind, old), new)| format!("{who}'s {kind}: {new} (before: {old})")).collect()
}

/// Its successors, its predecessor and its distinct fingers.
fn targets(node: &Snapshot, narrator: Narrator<'_>) -> [String; 3] {
    let fingers = node.fingers.iter().filter_map(|row| row.pointer.to.as_deref());
    let mut fingers: Vec<_> = fingers.filter(|&finger| finger != node.id).collect();
    fingers.dedup();
    fn name(pointer: &Pointer) -> &str {
        pointer.to.as_deref().unwrap_or("a placeholder")
    }
    let successors = node.successors.iter().map(name).collect();
    [successors, node.predecessor.iter().map(name).collect(), fingers]
        .map(|ids: Vec<_>| listed(ids.into_iter().map(|id| narrator.label(id))))
}

/// In the words of `search`, where it has any.
fn step(action: &Action, narrator: Narrator<'_>) -> String {
    let named = action.who().into_iter().flat_map(|who| who.named());
    let named: Vec<_> = named.map(|id| narrator.name(id)).collect();
    let they = |one: &str, several: &str| match &named[..] {
        [] => format!("nodes {several}"),
        [id] => format!("{id} {one}"),
        [a, b] => format!("{a} and {b} {several}"),
        all => format!("{} nodes {several}", all.len()),
    };
    match action {
        Action::Join { id, via, .. } if id.and(*via).is_none() => they("joins", "join"),
        Action::Leave { .. } => they("leaves", "leave"),
        Action::Crash { .. } => they("crashes", "crash"),
        Action::Partition { .. } => they("is cut off", "are cut off"),
        Action::FlashCrowd { count, over } => format!("a crowd of {} joins over {over}", count.0),
        Action::Heal => "the partition heals".to_owned(),
        Action::StopChurn => "the churn stops".to_owned(),
        Action::StartLookups => "the lookups start".to_owned(),
        _ => narrator.step(action),
    }
}
