//! A scenario's `network` section.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::measured::{Hosts, Unit};
use super::rate::Rate;
use super::{Latency, euclidean, transit_stub};
use crate::base::delimited::{ColumnName, three};
use crate::base::{Count, Fittable, Fraction, Invalid, Time, is_default, require};
use crate::sim::Distribution;

const MAX_SITES: u64 = 1_000_000;
const MAX_FIELD_BYTES: u64 = 1_000_000;
const QUEUE_BYTES: Count = Count(1 << 20);
const NAT_TIMEOUT: Time = Time::from_secs(120);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Network {
    /// One way.
    pub latency: Latency,
    /// The chance that a message is dropped.
    pub loss: Fraction,
    pub header_bytes: Count,
    /// For each key or node that a message names.
    pub id_bytes: Count,
    /// The chance that two machines cannot talk at all.
    #[serde(skip_serializing_if = "is_default")]
    pub cut_pairs: Fraction,
    /// The share of machines that are behind a NAT.
    #[serde(skip_serializing_if = "is_default")]
    pub undialable: Fraction,
    /// For how long such a machine receives from one to which it has sent.
    #[serde(skip_serializing_if = "is_usual_nat_timeout")]
    pub nat_timeout: Time,
    /// Each machine's. `None` has no limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uplink: Option<Rate>,
    /// The longest backlog of an uplink.
    #[serde(skip_serializing_if = "Fittable::is_left_out")]
    pub queue_bytes: Fittable<Count>,
    /// The time that a machine takes over each message that arrives.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub processing: Option<Distribution>,
}

/// A delay that is fixed for each pair of machines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Topology {
    PerLink(Distribution),
    Euclidean {
        #[serde(default = "count::<2>")]
        dimensions: Count,
        /// Between two random points.
        #[serde(default = "millis::<50>")]
        mean: Time,
        /// Without them, each machine has a point of its own.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        sites: Option<Count>,
    },
    TransitStub {
        #[serde(default = "count::<40>")]
        transit_routers: Count,
        #[serde(default = "count::<4>")]
        stubs_per_transit: Count,
        #[serde(default = "count::<31>")]
        routers_per_stub: Count,
        #[serde(default = "millis::<50>")]
        transit_link: Time,
        #[serde(default = "millis::<20>")]
        access_link: Time,
        #[serde(default = "millis::<1>")]
        stub_link: Time,
    },
    Matrix {
        file: String,
        /// The from, the to and the delay of a list of pairs.
        #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "three")]
        columns: Vec<ColumnName>,
        #[serde(default)]
        unit: Unit,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        round_trip: Option<bool>,
        /// What the file holds, once it has been read.
        #[serde(skip)]
        hosts: Option<Arc<Hosts>>,
    },
    Coordinates {
        file: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        columns: Vec<ColumnName>,
        #[serde(default)]
        unit: Unit,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        round_trip: Option<bool>,
        #[serde(skip)]
        hosts: Option<Arc<Hosts>>,
    },
}

fn count<const N: u64>() -> Count {
    Count(N)
}

fn millis<const N: u64>() -> Time {
    Time::from_millis(N)
}

fn is_usual_nat_timeout(timeout: &Time) -> bool {
    *timeout == NAT_TIMEOUT
}

impl Default for Network {
    fn default() -> Self {
        let latency = Latency::PerMessage(Distribution::Constant(Time::from_millis(50)));
        let (loss, cut_pairs, undialable) = Default::default();
        // The sizes are those of Li et al., INFOCOM 2005.
        let (header_bytes, id_bytes) = (Count(20), Count(4));
        Self {
            latency,
            loss,
            header_bytes,
            id_bytes,
            cut_pairs,
            undialable,
            nat_timeout: NAT_TIMEOUT,
            uplink: None,
            queue_bytes: Fittable::usually(QUEUE_BYTES),
            processing: None,
        }
    }
}

impl Network {
    /// The field that keeps some machines from talking, if one does.
    pub fn obstacle(&self) -> Option<&'static str> {
        let shares =
            [("network.cut_pairs", self.cut_pairs), ("network.undialable", self.undialable)];
        shares.into_iter().find(|(_, share)| share.0 > 0.0).map(|(field, _)| field)
    }

    /// The field that makes messages wait at a machine, if one does.
    pub fn queueing(&self) -> Option<&'static str> {
        self.uplink.map(|_| "network.uplink").or(self.processing.map(|_| "network.processing"))
    }

    /// For a `field` that needs to know how near a node is.
    pub fn require_pair_delays(&self, field: &str) -> Result<(), Invalid> {
        require!(
            matches!(self.latency, Latency::PerPair(_)),
            field,
            "no node is nearer than another unless `network.latency` is `PerLink`, `Euclidean`, \
             `TransitStub`, `Matrix` or `Coordinates`"
        );
        Ok(())
    }

    pub fn validate(&self) -> Result<(), Invalid> {
        for (field, Count(bytes)) in
            [("header_bytes", self.header_bytes), ("id_bytes", self.id_bytes)]
        {
            require!(
                bytes <= MAX_FIELD_BYTES,
                format!("network.{field}"),
                "{bytes} bytes are over the limit of {MAX_FIELD_BYTES}"
            );
        }
        require!(
            self.uplink.is_some() || *self.queue_bytes == QUEUE_BYTES,
            "network.queue_bytes",
            "no message waits to be sent unless `network.uplink` gives a rate"
        );
        require!(
            self.uplink.is_none() || *self.queue_bytes > self.header_bytes,
            "network.queue_bytes",
            "a queue of {} bytes has no room for a message, whose header alone has {}",
            self.queue_bytes.0,
            self.header_bytes.0
        );
        self.processing.map_or(Ok(()), |it| it.validate("network.processing"))?;
        match &self.latency {
            Latency::PerMessage(distribution) => distribution.validate("network.latency"),
            Latency::PerPair(topology) => topology.validate(),
        }
    }
}

impl Topology {
    fn validate(&self) -> Result<(), Invalid> {
        let within = |field: &str, Count(count), most: u64| {
            let path = format!("network.latency.{field}");
            require!(
                (1..=most).contains(&count),
                path,
                "`{field}` is from 1 to {most}, not {count}"
            );
            Ok(())
        };
        match *self {
            Self::PerLink(distribution) => distribution.validate("network.latency"),
            Self::Euclidean { dimensions, sites, .. } => {
                within("dimensions", dimensions, euclidean::MAX_DIMENSIONS as u64)?;
                sites.map_or(Ok(()), |sites| within("sites", sites, MAX_SITES))
            }
            Self::TransitStub { transit_routers, stubs_per_transit, routers_per_stub, .. } => {
                within("transit_routers", transit_routers, transit_stub::MAX_TRANSIT_ROUTERS)?;
                within("stubs_per_transit", stubs_per_transit, MAX_SITES / transit_routers.0)?;
                let stubs = transit_routers.0 * stubs_per_transit.0;
                within("routers_per_stub", routers_per_stub, MAX_SITES / stubs)
            }
            Self::Matrix { .. } | Self::Coordinates { .. } => Ok(()),
        }
    }
}
