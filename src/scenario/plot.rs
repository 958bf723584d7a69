//! A scenario's `plots` section.

use serde::{Deserialize, Serialize};

use super::Catalog;
use super::sweep::{At, Param};
use crate::base::{Entries, Finite, Invalid, is_default, require, suggest};
use crate::scenario::catalog::TIMELINE_METRICS;
use crate::sim::measure::Kind;

/// Either `metrics` against a swept field, or the shape of one `histogram`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Plot {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub metrics: Vec<String>,
    /// The swept field along the x axis, or `time`, `level` or a metric. Each value of the other swept
    /// fields gets a line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<String>,
    /// With `against` a metric: every point faintly, and each variant's lower convex hull.
    #[serde(skip_serializing_if = "is_default")]
    pub frontier: bool,
    /// The metrics at the two ends of each point's bar, such as `("hops.p1", "hops.p99")`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bars: Option<(String, String)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub histogram: Option<String>,
    #[serde(skip_serializing_if = "Entries::is_empty")]
    pub at: At,
    /// Drawn above the plot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub x: AxisChoice,
    #[serde(skip_serializing_if = "is_default")]
    pub y: AxisChoice,
}

/// Whatever is left out is chosen to suit the values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AxisChoice {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<ScaleChoice>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<Finite>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<Finite>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum ScaleChoice {
    Linear,
    Log,
}

impl AxisChoice {
    fn validate(&self, place: &str) -> Result<(), Invalid> {
        const LARGEST: f64 = 1e30;
        const FINEST: f64 = 1e-9;
        let [min, max] = [self.min, self.max].map(|limit| limit.map(|it| it.0));
        let limits = || [min, max].into_iter().flatten();
        require!(limits().all(|it| it.abs() <= LARGEST), place, "a limit is at most {LARGEST:e}");
        require!(
            min.zip(max).is_none_or(|(min, max)| max - min > FINEST * max.abs()),
            place,
            "`min` must be below `max`"
        );
        require!(
            self.scale != Some(ScaleChoice::Log) || limits().all(|it| it > 0.0),
            place,
            "the limits of a log axis are above 0"
        );
        Ok(())
    }
}

impl Plot {
    const TIME: &str = "time";
    const LEVEL: &str = "level";

    pub fn over_time(metric: &str) -> Self {
        Self { metrics: vec![metric.into()], against: Some(Self::TIME.into()), ..Self::default() }
    }

    /// The metric along the x axis, if it is one.
    pub fn against_metric(&self, catalog: &Catalog) -> Option<&str> {
        self.against.as_deref().filter(|name| catalog.column(name).is_some())
    }

    pub fn is_over_time(&self) -> bool {
        self.against.as_deref() == Some(Self::TIME)
    }

    pub fn is_by_level(&self) -> bool {
        self.against.as_deref() == Some(Self::LEVEL)
    }

    pub(super) fn validate(
        &self,
        place: &str,
        axes: &[Param],
        catalog: &Catalog,
    ) -> Result<(), Invalid> {
        require!(
            self.metrics.is_empty() == self.histogram.is_some(),
            place,
            "a plot shows either `metrics` or one `histogram`"
        );
        self.x.validate(&format!("{place}.x"))?;
        self.y.validate(&format!("{place}.y"))?;
        if self.is_by_level() {
            let has_levels = |name| catalog.metric(&format!("{name}.level.0")).is_some();
            require!(
                self.histogram.is_none()
                    && self.bars.is_none()
                    && !self.frontier
                    && self.metrics.iter().all(has_levels),
                place,
                "a plot against the level has no bars, and its metrics are among `hops`, `timeouts`, \
                 `health.stale_fingers` and `health.dead_fingers`"
            );
            return Ok(());
        }
        for (position, metric) in self.metrics.iter().enumerate() {
            catalog.require(metric, &format!("{place}.metrics.{position}"))?;
        }
        for end in self.bars.iter().flat_map(|(low, high)| [low, high]) {
            catalog.require(end, &format!("{place}.bars"))?;
        }
        if let Some(name) = &self.histogram {
            let is_histogram =
                catalog.metric(name).is_some_and(|metric| metric.kind == Kind::Histogram);
            require!(
                is_histogram,
                format!("{place}.histogram"),
                "`{name}` is not a histogram, such as `hops`"
            );
        }
        require!(
            !self.frontier
                || self.metrics.len() == 1
                    && self.against_metric(catalog).is_some()
                    && self.bars.is_none(),
            format!("{place}.frontier"),
            "a frontier is of one metric `against` another, with no bars"
        );
        if self.is_over_time() {
            let is_followed = |name: &String| TIMELINE_METRICS.contains(&name.as_str());
            require!(
                self.histogram.is_none()
                    && self.bars.is_none()
                    && self.metrics.iter().all(is_followed),
                place,
                "a plot against time has no bars, and its metrics are among `{}`",
                TIMELINE_METRICS.join("`, `")
            );
            return Ok(());
        }
        let swept = || axes.iter().map(|axis| &axis.path);
        match &self.against {
            Some(field)
                if self.against_metric(catalog).is_none() && !swept().any(|path| path == field) =>
            {
                Err(Invalid::new(format!("{place}.against"), format!("`{field}` is not swept"))
                    .help(suggest(
                        field,
                        swept().map(String::as_str).chain([Self::TIME, Self::LEVEL]),
                    )))
            }
            _ => Ok(()),
        }
    }
}
