//! Every metric's name. Expectations, columns and plots all take their names from here.

/// One thing that is measured.
pub(crate) struct Metric {
    pub name: &'static str,
    pub kind: Kind,
    /// For an axis.
    pub label: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Count,
    Ratio,
    Histogram,
}

/// One number read off a measurement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Statistic {
    /// The count or the ratio itself.
    Value,
    Mean,
    Min,
    Percentile(u8),
    Max,
    /// The share of samples with this value.
    Share(u8),
}

const PERCENTILES: [u8; 7] = [1, 5, 10, 50, 90, 95, 99];
const MOST_HOPS_WITH_A_SHARE: u8 = 15;

const fn metric(name: &'static str, kind: Kind, label: &'static str) -> Metric {
    Metric { name, kind, label }
}

/// In the order of a result's columns.
pub(crate) const METRICS: &[Metric] = {
    use Kind::{Count, Histogram, Ratio};
    &[
        metric("lookups.total", Count, "Lookups"),
        metric("lookups.correct", Count, "Correct lookups"),
        metric("lookups.wrong", Count, "Wrong answers"),
        metric("lookups.unknown", Count, "Unanswered lookups"),
        metric("lookups.unknown.unreachable", Count, "Lookups that met a silent node"),
        metric("lookups.unknown.hop_budget", Count, "Lookups out of hops"),
        metric("lookups.unknown.dead_end", Count, "Lookups at a dead end"),
        metric("lookups.unknown.deadline", Count, "Lookups out of time"),
        metric("lookups.unknown.origin_left", Count, "Lookups whose origin left"),
        metric("failure_rate", Ratio, "Failed lookups (fraction)"),
        metric("hops", Histogram, "Path length (hops)"),
        metric("latency_ms", Histogram, "Lookup latency (ms)"),
        metric("timeouts", Histogram, "Timeouts per lookup"),
        metric("owner_timeouts", Histogram, "Silent owners per lookup"),
        metric("failure_ppm", Histogram, "Failure rate of 100 lookups (ppm)"),
        metric("stretch", Histogram, "Stretch (latency / direct round trip)"),
        metric("load", Histogram, "Keys per machine"),
        metric("table_entries", Histogram, "Distinct nodes known per machine"),
        metric("messages.total", Count, "Messages delivered"),
    ]
};

impl Metric {
    /// The flat names that this gives rise to, such as `hops.mean`.
    pub fn statistics(&self) -> Vec<(String, Statistic)> {
        let name = self.name;
        if self.kind != Kind::Histogram {
            return vec![(name.to_owned(), Statistic::Value)];
        }
        let mut all = vec![
            (format!("{name}.mean"), Statistic::Mean),
            (format!("{name}.min"), Statistic::Min),
        ];
        all.extend(
            PERCENTILES
                .map(|percent| (format!("{name}.p{percent}"), Statistic::Percentile(percent))),
        );
        all.push((format!("{name}.max"), Statistic::Max));
        if name == "hops" {
            let share = |hops| (format!("{name}.share.{hops}"), Statistic::Share(hops));
            all.extend((0..=MOST_HOPS_WITH_A_SHARE).map(share));
        }
        all
    }

    /// The metric called `name`, such as `hops` or `failure_rate`.
    pub fn named(name: &str) -> Option<&'static Self> {
        METRICS.iter().find(|metric| metric.name == name)
    }

    /// What the flat name `name` reads, and from which metric.
    pub fn behind(name: &str) -> Option<(&'static Self, Statistic)> {
        METRICS.iter().filter(|metric| name.starts_with(metric.name)).find_map(|metric| {
            let (_, statistic) = metric.statistics().into_iter().find(|(flat, _)| flat == name)?;
            Some((metric, statistic))
        })
    }

    /// Every flat name, in order.
    pub fn flat_names() -> impl Iterator<Item = String> {
        METRICS.iter().flat_map(Self::statistics).map(|(name, _)| name)
    }
}
