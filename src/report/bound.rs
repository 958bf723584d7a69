//! What `bound` found, for people and for scripts.

use serde_json::{Value, json};

use crate::base::{PlainId, Space};
use crate::experiment::bound::{Bound, Breach, Counterexample, Findings};

/// Longer distributions are shown in this many bands.
const MOST_ROWS: usize = 16;
const BAR_WIDTH: u64 = 40;

pub(crate) fn json(bound: &Bound, findings: &Findings) -> Value {
    let space = bound.space;
    let counterexample = findings.smallest.as_ref().map(|example| {
        json!({
            "members": spell_all(space, &example.members),
            "key": space.format_id(example.key),
            "path": spell_all(space, &example.path),
            "check": match example.breach {
                Breach::Answer { .. } => "answer",
                Breach::Length => "length",
                Breach::Halving { .. } => "halving",
            },
        })
    });
    let mut fields = json!({
        "bits": space.bits(),
        "exhaustive": bound.is_exhaustive(),
        "rings": findings.rings,
        "lookups": findings.lookups(),
        "wrong": findings.wrong,
        "hops": findings.hops,
    });
    if let Some(counterexample) = counterexample {
        fields["breaches"] = findings.breaches.into();
        fields["counterexample"] = counterexample;
    }
    fields
}

/// `program` is as a shell takes it.
pub(crate) fn text(bound: &Bound, findings: &Findings, program: &str) -> String {
    let (bits, rings, lookups) = (bound.space.bits(), findings.rings, findings.lookups());
    let scope = if bound.is_exhaustive() {
        "every ring, origin and key".to_owned()
    } else {
        format!("the worst case, then random and clustered rings from seed {}", bound.seed)
    };
    let verdict = match &findings.smallest {
        None => format!(
            "The bound holds. Every answer was right, and every hop more than halved the distance \
             to the key's\npredecessor. The longest lookup took {} hops; the limit is m - 1 = {}{}.",
            findings.hops.len() - 1,
            bits - 1,
            if findings.hops.len() > bits as usize {
                ",\nand one more for a node's own id"
            } else {
                ""
            }
        ),
        Some(example) => format!(
            "The bound is broken by {} lookups. On a ring shrunk from one of theirs,\n{}",
            findings.breaches,
            counterexample(bound, example, program)
        ),
    };
    let distribution = distribution(&findings.hops);
    format!("m = {bits}: {scope}\n{rings} rings, {lookups} lookups\n\n{distribution}\n{verdict}\n")
}

fn distribution(hops: &[u64]) -> String {
    let width = hops.len().div_ceil(MOST_ROWS);
    let bands: Vec<u64> = hops.chunks(width).map(|band| band.iter().sum()).collect();
    let tallest = bands.iter().copied().fold(1, u64::max);
    let row = |(band, &lookups): (usize, &u64)| {
        let (first, last) = (band * width, hops.len().min((band + 1) * width) - 1);
        let label = if first == last { first.to_string() } else { format!("{first}-{last}") };
        let bar = "█".repeat((lookups * BAR_WIDTH).div_ceil(tallest) as usize);
        format!("{label:>7} {lookups:>9}  {bar}").trim_end().to_owned() + "\n"
    };
    format!("   hops   lookups\n{}", bands.iter().enumerate().map(row).collect::<String>())
}

fn counterexample(bound: &Bound, example: &Counterexample, program: &str) -> String {
    let space = bound.space;
    let (key, path) = (space.format_id(example.key), spell_all(space, &example.path));
    let fault = match example.breach {
        Breach::Answer { owner } => {
            format!("it does not find the owner, {}", space.format_id(owner))
        }
        Breach::Length => format!("that is {} hops, and over the limit", path.len() - 1),
        Breach::Halving { node, before, after } => format!(
            "the hop from {} takes the distance to the key's predecessor only from {before} to \
             {after}, where it must more than halve it",
            space.format_id(node)
        ),
    };
    let damage = match bound.missing_fingers.0 {
        0.0 => String::new(),
        share => format!(" --seed {} --set faults.missing_fingers={share}", bound.seed),
    };
    let ending =
        if bound.is_of_a_program { format!("-- {program}") } else { "--explain".to_owned() };
    format!(
        "the lookup of {key} goes by {}, and {fault}.\n\n    \
         chordsim lookup --bits {} --members {} --from {} --key {key}{damage} {ending}",
        path.join(", "),
        space.bits(),
        spell_all(space, &example.members).join(","),
        path[0],
    )
}

fn spell_all(space: Space, ids: &[PlainId]) -> Vec<String> {
    ids.iter().map(|&id| space.format_id(id)).collect()
}
