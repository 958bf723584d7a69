//! Metrics, fields and their values, as an axis or a legend says them.

use crate::experiment::Point;
use crate::scenario::{Catalog, Param, VARIANT};
use crate::sim::measure::Statistic;

/// Any other field goes by the last words of its path.
const FIELDS: [(&str, &str); 40] = [
    ("churn.per_second", "Joins, and departures, per second"),
    ("faults.crashed", "Crashed nodes (fraction)"),
    ("faults.dead_fingers", "Dead fingers (fraction)"),
    ("faults.levels", "Damaged levels"),
    ("faults.liars", "Liars (fraction)"),
    ("faults.missing_fingers", "Missing fingers (fraction)"),
    ("faults.newcomers", "Newcomers (fraction)"),
    ("keys.count", "Keys"),
    ("lookups.count", "Lookups"),
    ("lookups.per_second", "Lookups per second"),
    ("maintenance.fingers", "Fingers"),
    ("maintenance.fix_fingers", "Period of fixing fingers"),
    ("maintenance.fix_fingers.mean", "Mean period of fixing fingers"),
    ("maintenance.learn", "Learning from traffic"),
    ("maintenance.protocol", "Protocol"),
    ("maintenance.stabilize", "Period of stabilization"),
    ("maintenance.stabilize.mean", "Mean period of stabilization"),
    ("network.cut_pairs", "Cut pairs of machines (fraction)"),
    ("network.latency", "Network"),
    ("network.loss", "Messages lost (fraction)"),
    ("network.processing", "Processing time"),
    ("network.undialable", "Machines behind a NAT (fraction)"),
    ("network.uplink", "Uplink"),
    ("overlay.alpha", "Requests at a time"),
    ("overlay.k", "Bucket size"),
    ("ring.base", "Base of the fingers"),
    ("ring.bits", "Bits in an id, m"),
    ("ring.nearest_among", "Candidates for each finger"),
    ("ring.nodes", "Nodes, N"),
    ("ring.successors", "Successors, r"),
    ("ring.virtual_nodes", "Virtual nodes per machine"),
    ("routing.on_timeout", "At a timeout"),
    ("routing.paths", "Paths"),
    ("routing.retries", "Retries"),
    ("routing.style", "Lookups"),
    ("store.read_copies", "Copies that a read waits for"),
    ("store.write_copies", "Copies that a write waits for"),
    ("store.repair", "Period of repair"),
    ("store.replicas", "Replicas"),
    (VARIANT, ""),
];

pub(super) fn field(path: &str) -> String {
    if let Some((_, label)) = FIELDS.iter().find(|(known, _)| *known == path) {
        return (*label).to_owned();
    }
    let steps = Vec::from_iter(path.split('.'));
    capitalized(&steps[steps.len().saturating_sub(3)..].join(" ").replace('_', " "))
}

/// Without the punctuation of a scenario file.
pub(super) fn value(param: &Param) -> String {
    let written = param.to_string();
    if param.path == VARIANT {
        return written;
    }
    let constants = written.split("Constant(").enumerate();
    let plain = String::from_iter(constants.map(|(nth, rest)| rest.replacen(')', "", nth.min(1))));
    let inner = |open, close| plain.strip_prefix(open)?.strip_suffix(close);
    let bare = inner('(', ')').or(inner('[', ']')).unwrap_or(&plain);
    let words = bare.replace("()", "").replace(['"', ':'], "").replace('_', " ").replace('(', " (");
    if words.is_empty() { "none".to_owned() } else { words }
}

/// Such as `Successors: 8; Lookups: Recursive`.
pub(super) fn settings(point: &Point, axes: &[usize]) -> String {
    let setting = |param: &Param| {
        let label = field(&param.path);
        // A legend has no need of the symbol or the unit.
        let name = label.split(" (").next().unwrap_or_default();
        let name =
            name.rsplit_once(", ").filter(|(_, symbol)| symbol.len() == 1).map_or(name, |it| it.0);
        if name.is_empty() { value(param) } else { format!("{name}: {}", value(param)) }
    };
    joined(axes.iter().map(|&axis| &point.params[axis]).filter(|it| !it.is_absent()).map(setting))
}

/// The parts that are not empty.
pub(super) fn joined(parts: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("; ")
}

/// Such as `Mean path length (hops)`.
pub(crate) fn metric(catalog: &Catalog, name: &str) -> String {
    let (quantity, word) = (quantity(catalog, name), statistic(catalog, name));
    match catalog.statistic(name) {
        Statistic::Share(hops) => format!("Share of lookups with {hops} hops"),
        Statistic::Value => quantity.to_owned(),
        Statistic::Mean | Statistic::Quantile(500) => format!("{word} {}", lowered(quantity)),
        _ => format!("{word} of {}", lowered(quantity)),
    }
}

/// What is measured, such as `Path length (hops)`.
pub(super) fn quantity(catalog: &Catalog, name: &str) -> &'static str {
    match catalog.column(name) {
        Some(column) if matches!(column.statistic, Statistic::Share(_)) => "Share of lookups",
        column => column.map(|it| &it.metric).or(catalog.metric(name)).map_or("", |it| it.label),
    }
}

/// Such as `99th percentile`. A count or a rate has none.
pub(super) fn statistic(catalog: &Catalog, name: &str) -> String {
    match catalog.statistic(name) {
        Statistic::Value => String::new(),
        Statistic::Mean => "Mean".to_owned(),
        Statistic::StandardDeviation => "Standard deviation".to_owned(),
        Statistic::Min => "Minimum".to_owned(),
        Statistic::Max => "Maximum".to_owned(),
        Statistic::Quantile(500) => "Median".to_owned(),
        Statistic::Quantile(10) => "1st percentile".to_owned(),
        Statistic::Quantile(thousandths) => {
            format!("{}th percentile", f64::from(thousandths) / 10.0)
        }
        Statistic::Share(hops) => format!("{hops} hops"),
    }
}

/// Such as `Mean path length against nodes`.
pub(crate) fn against(y: &str, x: &str) -> String {
    let bare = |label: &str| label.split(" (").next().unwrap_or_default().to_owned();
    if x.is_empty() { bare(y) } else { format!("{} against {}", bare(y), lowered(&bare(x))) }
}

pub(super) fn lowered(label: &str) -> String {
    let mut letters = label.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

fn capitalized(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Such as `Path length and timeouts`.
pub(super) fn listed(labels: Vec<String>) -> String {
    let each =
        labels.iter().enumerate().map(|(nth, it)| if nth == 0 { it.clone() } else { lowered(it) });
    Vec::from_iter(each).join(" and ")
}
