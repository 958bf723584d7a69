//! A network that comes from a file, be it of delays or of coordinates.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::coordinates::Coordinates;
use super::matrix::Matrix;
use super::settings::Topology;
use super::{Latency, Network};
use crate::base::delimited::Sheet;
use crate::base::{Result, Time};

/// What the file holds, in its own unit.
#[derive(PartialEq)]
pub(crate) enum Hosts {
    Matrix(Matrix),
    Coordinates(Coordinates),
}

/// What a 1 in the file stands for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Unit(Time);

impl Hosts {
    pub fn count(&self) -> usize {
        match self {
            Self::Matrix(matrix) => matrix.hosts(),
            Self::Coordinates(points) => points.hosts(),
        }
    }

    /// The one-way delay that a 1 in the file makes, in microseconds. Delays are round trips, unless
    /// the scenario or the file's form says otherwise.
    pub fn one_way_us(&self, unit: Unit, round_trip: Option<bool>) -> f64 {
        let is_one_way = matches!(self, Self::Matrix(matrix) if matrix.is_one_way);
        unit.0.micros() as f64 / if round_trip.unwrap_or(!is_one_way) { 2.0 } else { 1.0 }
    }

    pub fn between(&self, from: usize, to: usize) -> f64 {
        match self {
            Self::Matrix(matrix) => matrix.cell(from, to),
            Self::Coordinates(points) => points.distance(from, to),
        }
    }
}

impl Network {
    pub fn file(&self) -> Option<&str> {
        match &self.latency {
            Latency::PerPair(
                Topology::Matrix { file, .. } | Topology::Coordinates { file, .. },
            ) => Some(file),
            _ => None,
        }
    }

    /// Takes what the `sheet` of [`Self::file`] holds, from one of the `earlier` networks with that
    /// file if it was read in the same way. Returns whether it had to be read.
    pub fn load(&mut self, sheet: &Sheet, earlier: &[Self]) -> Result<bool> {
        let Latency::PerPair(topology) = &mut self.latency else { return Ok(false) };
        let is_matrix = matches!(topology, Topology::Matrix { .. });
        let (Topology::Matrix { columns, hosts, .. }
        | Topology::Coordinates { columns, hosts, .. }) = topology
        else {
            return Ok(false);
        };
        *hosts = earlier.iter().find_map(|other| match &other.latency {
            Latency::PerPair(Topology::Matrix { columns: theirs, hosts, .. })
                if is_matrix && theirs == columns =>
            {
                hosts.clone()
            }
            Latency::PerPair(Topology::Coordinates { columns: theirs, hosts, .. })
                if !is_matrix && theirs == columns =>
            {
                hosts.clone()
            }
            _ => None,
        });
        if hosts.is_some() {
            return Ok(false);
        }
        *hosts = Some(Arc::new(match is_matrix {
            true => Hosts::Matrix(Matrix::read(sheet, columns)?),
            false => Hosts::Coordinates(Coordinates::read(sheet, columns)?),
        }));
        Ok(true)
    }

    /// What a user should know of the file: the facts, such as would show a wrong unit, and the
    /// causes for doubt.
    pub fn remarks(&self) -> (Vec<String>, Vec<String>) {
        let Latency::PerPair(
            Topology::Matrix { file, unit, round_trip, hosts: Some(hosts), .. }
            | Topology::Coordinates { file, unit, round_trip, hosts: Some(hosts), .. },
        ) = &self.latency
        else {
            return Default::default();
        };
        let (median, mut facts, doubts) = match &**hosts {
            Hosts::Matrix(it) => (it.median(), it.facts(file), it.doubts(file)),
            Hosts::Coordinates(points) => (points.median(), Vec::new(), Vec::new()),
        };
        let median_ms = (2.0 * hosts.one_way_us(*unit, *round_trip) * median).round() / 1e3;
        facts.insert(
            0,
            format!("{file}: {} hosts, median round trip {median_ms} ms", hosts.count()),
        );
        (facts, doubts)
    }
}

impl fmt::Debug for Hosts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hosts").field("count", &self.count()).finish_non_exhaustive()
    }
}

impl Default for Unit {
    fn default() -> Self {
        Self(Time::from_millis(1))
    }
}

impl TryFrom<String> for Unit {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        match format!("1 {name}").parse::<Time>() {
            Ok(time) if matches!(time.micros(), 1 | 1_000 | 1_000_000) => Ok(Self(time)),
            _ => Err(format!("`{name}` is not a unit of delay; write \"us\", \"ms\" or \"s\"")),
        }
    }
}

impl From<Unit> for String {
    fn from(unit: Unit) -> Self {
        unit.0.to_string().split_off(1)
    }
}
