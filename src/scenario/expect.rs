//! A scenario's `expect` section.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, de};

use super::catalog::Column;
use super::document::Document;
use super::source::Source;
use super::sweep::{At, Picker, PlannedPoint};
use crate::base::{Entries, Finite, Invalid, Result, Time, is_default, require};
use crate::sim::measure::{Kind, Statistic};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Expectation {
    pub metric: String,
    #[serde(default, skip_serializing_if = "Entries::is_empty")]
    pub at: At,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min: Option<Figure>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max: Option<Figure>,
    /// Without `within` it is shown, and not judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub near: Option<Figure>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<Figure>,
    /// How the metric moves from each picked point to the next.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trend: Option<Trend>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// A caveat, shown beside the verdict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Set where an override leaves it no point, so that the resolved scenario still runs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub skip: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Trend {
    Rising,
    Falling,
}

/// A figure as written. Loading a scenario leaves only numbers.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(crate) enum Figure {
    Number(f64),
    /// For `within`, of `near`. Otherwise of 1.
    Percent(f64),
    Duration(Time),
    /// One for each picked point.
    Each(Vec<Figure>),
}

impl Figure {
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            _ => None,
        }
    }
}

/// Checks the expectations against the document's own sweep, and rewrites lists, durations and
/// percentages as plain numbers, which keep their meaning when an override changes the sweep.
pub(super) fn settle(
    document: &mut Document,
    grid: &[PlannedPoint],
    source: &Source,
) -> Result<()> {
    let mut picker = Picker::new(grid, source);
    let mut settled = Vec::new();
    for (position, expectation) in document.expect.iter().enumerate() {
        let place = format!("expect.{position}");
        let points = if expectation.skip {
            Vec::new()
        } else {
            picker.pick(&expectation.at, &format!("{place}.at"))?
        };
        let blame = |invalid| source.blame(invalid);
        let column = document
            .protocols
            .catalog
            .require(&expectation.metric, &format!("{place}.metric"))
            .map_err(blame)?;
        expectation.validate(&place, points.len()).map_err(blame)?;

        let has_lists = expectation.figures().any(|(_, figure)| matches!(figure, Figure::Each(_)));
        if !has_lists {
            settled.push(
                expectation.for_point(column, 0, expectation.at.clone(), &place).map_err(blame)?,
            );
            continue;
        }
        for (nth, &point) in points.iter().enumerate() {
            let at = Entries(grid[point].at.clone());
            settled.push(expectation.for_point(column, nth, at, &place).map_err(blame)?);
        }
    }
    document.expect = settled;
    Ok(())
}

impl Expectation {
    fn figures(&self) -> impl Iterator<Item = (&str, &Figure)> {
        [("min", &self.min), ("max", &self.max), ("near", &self.near), ("within", &self.within)]
            .into_iter()
            .filter_map(|(field, figure)| Some((field, figure.as_ref()?)))
    }

    fn validate(&self, place: &str, points: usize) -> Result<(), Invalid> {
        require!(
            self.skip || points > 0,
            format!("{place}.at"),
            "no point of the sweep matches this"
        );
        require!(self.within.is_none() || self.near.is_some(), place, "`within` needs a `near`");
        let has_figures = self.figures().next().is_some();
        require!(
            has_figures || self.trend.is_some(),
            place,
            "this expects nothing: give `min`, `max`, `near` or `trend`"
        );
        if self.trend.is_some() {
            require!(!has_figures, place, "a `trend` needs an expectation of its own");
            require!(self.skip || points > 1, place, "a `trend` needs at least two points");
        }
        for (field, figure) in self.figures() {
            if let Figure::Each(list) = figure {
                let given = list.len();
                require!(
                    given == points,
                    format!("{place}.{field}"),
                    "this list has {given} values for {points} points"
                );
            }
        }
        Ok(())
    }

    /// With plain numbers only: the `nth` of each list.
    fn for_point(&self, column: &Column, nth: usize, at: At, place: &str) -> Result<Self, Invalid> {
        let Column { name, metric, statistic, .. } = column;
        let is_share =
            matches!((metric.kind, statistic), (Kind::Share(_), _) | (_, Statistic::Share(_)));
        let number = |field: &str, figure: &Option<Figure>, percent_of: Option<f64>| {
            let figure = figure.as_ref().map(|figure| match figure {
                Figure::Each(list) => &list[nth],
                single => single,
            });
            let refusal = |message: String| Invalid::new(format!("{place}.{field}"), message);
            let Some(figure) = figure else { return Ok(None) };
            Ok(Some(match (figure, percent_of, metric.per_second()) {
                (Figure::Number(number), ..) => *number,
                (Figure::Percent(percent), Some(near), _) => near.abs() * percent / 100.0,
                // Dividing by 100 would miss the decimal that was meant.
                (Figure::Percent(percent), ..) if is_share => {
                    format!("{percent}e-2").parse().expect("it is a finite number")
                }
                (Figure::Duration(time), _, Some(units)) => time.micros() as f64 / (1e6 / units),
                (Figure::Percent(_), ..) => {
                    return Err(refusal(format!(
                        "`{name}` is no share, so it takes no percentage; write a plain number"
                    )));
                }
                (Figure::Duration(_), ..) => {
                    return Err(refusal(format!("`{name}` is no time, so it takes no duration")));
                }
                _ => return Err(refusal(format!("`{field}` takes a number, or a list of them"))),
            }))
        };
        let (min, max) = (number("min", &self.min, None)?, number("max", &self.max, None)?);
        let near = number("near", &self.near, None)?;
        let within = number("within", &self.within, near)?;
        require!(
            within.is_none_or(|within| within >= 0.0),
            format!("{place}.within"),
            "a tolerance cannot be negative"
        );
        require!(min.zip(max).is_none_or(|(min, max)| min <= max), place, "`min` is above `max`");
        let [min, max, near, within] =
            [min, max, near, within].map(|number| number.map(Figure::Number));
        Ok(Self { at, min, max, near, within, ..self.clone() })
    }
}

impl<'de> Deserialize<'de> for Figure {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Figure;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a number, a percentage such as \"5%\", a duration, or a list of them")
            }
            fn visit_u64<E>(self, number: u64) -> Result<Figure, E> {
                Ok(Figure::Number(number as f64))
            }
            fn visit_i64<E>(self, number: i64) -> Result<Figure, E> {
                Ok(Figure::Number(number as f64))
            }
            fn visit_f64<E: de::Error>(self, number: f64) -> Result<Figure, E> {
                let Finite(number) =
                    Finite::deserialize(de::value::F64Deserializer::<E>::new(number))?;
                Ok(Figure::Number(number))
            }
            fn visit_str<E: de::Error>(self, text: &str) -> Result<Figure, E> {
                let percent = text.strip_suffix('%').and_then(|number| number.trim().parse().ok());
                let percent = percent.filter(|percent: &f64| percent.is_finite());
                (percent.map(Figure::Percent).or(text.parse().ok().map(Figure::Duration)))
                    .ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))
            }
            fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<Figure, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(list)).map(Figure::Each)
            }
        }

        deserializer.deserialize_any(Visitor)
    }
}
