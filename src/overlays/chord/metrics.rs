//! What is measured of Chord alone.

use crate::sim::measure::Kind::{Count, Histogram, Share};
use crate::sim::measure::levels::{LEVELS, by_level};
use crate::sim::measure::{Metric, Trials, metric};

pub(crate) const METRICS: &[Metric] = &[
    metric("maintenance.messages.stabilize", Count, "Messages to stabilize"),
    metric("maintenance.messages.fingers", Count, "Messages to fix fingers"),
    metric("maintenance.messages.predecessor", Count, "Messages to check predecessors"),
    metric("maintenance.messages.evict", Count, "Messages to evict"),
    metric("maintenance.messages.remedies", Count, "Messages to mend loops and splits"),
    metric("keys.moved", Histogram, "Keys moved by a join or a departure"),
    metric("health.wrong_successors", Share(Trials::Members), "Wrong successors (fraction)"),
    metric("health.stale_fingers", Share(Trials::Members), "Stale fingers (fraction)"),
    metric("health.dead_fingers", Share(Trials::Members), "Dead fingers (fraction)"),
    metric("health.successors_heal_s", Histogram, "Time for the successors to heal (s)"),
    metric("health.lists_heal_s", Histogram, "Time for the successor lists to heal (s)"),
    metric("health.fingers_heal_s", Histogram, "Time for the fingers to heal (s)"),
    metric("search.met.joins_into_one_gap", Count, "Schedules with joins into one gap"),
    metric("search.met.dead_head", Count, "Schedules with maintenance behind a dead successor"),
    metric("search.met.failure_mid_stabilization", Count, "Schedules with a failure in a round"),
    metric("violations.AtLeastOneRing", Count, "Runs that broke AtLeastOneRing"),
    metric("violations.AtMostOneRing", Count, "Runs that broke AtMostOneRing"),
    metric("violations.OrderedRing", Count, "Runs that broke OrderedRing"),
    metric("violations.ConnectedAppendages", Count, "Runs that broke ConnectedAppendages"),
    metric("violations.OneLiveSuccessor", Count, "Runs that broke OneLiveSuccessor"),
    metric("violations.SufficientPrincipals", Count, "Runs that broke SufficientPrincipals"),
    metric("violations.NoDuplicates", Count, "Runs that broke NoDuplicates"),
    metric("violations.OrderedSuccessorLists", Count, "Runs that broke OrderedSuccessorLists"),
];

pub(crate) const STALE_FINGERS: [Metric; LEVELS] =
    by_level!("health.stale_fingers", Share(Trials::Members), "Stale fingers (fraction)");
pub(crate) const DEAD_FINGERS: [Metric; LEVELS] =
    by_level!("health.dead_fingers", Share(Trials::Members), "Dead fingers (fraction)");
