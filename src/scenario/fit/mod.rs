//! What the user writes is never changed. What they leave out is fitted to the scenario: once, to the
//! hardest of its points, so that every point has the same Chord.

mod hazards;
mod record;

use hazards::{Hazards, log2_ceil};
pub(crate) use record::Fitted;

use super::defaults::Defaults;
use super::document::Document;
use super::networks::Networks;
use super::sweep::PlannedPoint;
use super::syntax;
use crate::base::{Count, Time, is_default};
use crate::overlays::chord::node::lookup::OnTimeout;
use crate::overlays::chord::node::maintenance::Protocol;
use crate::overlays::chord::settings::{Maintenance, Routing};

/// Each rule sees the points as the rules before it have left them.
struct Fit<'a> {
    points: Vec<Hazards<'a>>,
    defaults: Defaults,
    fitted: Vec<Fitted>,
}

/// Writes into `document` what its `points` leave out, and returns what is not as usual. The points
/// are used up. `maintenance` is not left out if the user has written that it `stays_frozen`.
pub(super) fn fit(
    document: &mut Document,
    mut points: Vec<PlannedPoint>,
    networks: &mut Networks,
    stays_frozen: bool,
) -> Vec<Fitted> {
    // Whatever is wrong with the others is reported later.
    let is_sound =
        |it: &Document| it.network.validate().is_ok() && it.ring.ids().validate().is_ok();
    points.iter().filter(|it| is_sound(&it.settings)).for_each(|it| _ = networks.of(&it.settings));
    let sound = points.iter_mut().map(|it| &mut it.settings).filter(|it| is_sound(it));
    let hazards = sound.map(|settings| Hazards { round_trips: networks.known(settings), settings });
    let mut fit =
        Fit { points: hazards.collect(), defaults: document.defaults, fitted: Vec::new() };

    fit.nodes();
    if document.maintenance.is_none() && !stays_frozen {
        document.maintenance = fit.maintenance();
    }
    fit.timeout();
    let silence = fit.points.iter().find_map(Hazards::cause_of_silence);
    fit.on_timeout(silence);
    fit.successors(silence);
    fit.retries();
    fit.deadline();
    fit.queue();

    let Fit { defaults, fitted, .. } = fit;
    document.write_in(defaults, &points);
    fitted
}

impl Fit<'_> {
    /// A ring with a churn trace has the trace's machines, and no others.
    fn nodes(&mut self) {
        let is_left_out = |it: &Document| it.ring.nodes.is_none() && it.ring.members.is_none();
        let sizes =
            Vec::from_iter(self.leaving_out(is_left_out).map(|it| it.settings.traced_machines()));
        let mut traced = sizes.iter().flatten();
        let why = "the machines that the trace starts with, or one if it starts with none";
        match traced.next() {
            Some(&size) if traced.all(|&other| other == size) => {
                self.defaults.nodes = Some(size);
                self.note("ring.nodes", &size, why);
            }
            Some(_) => self.fitted.push(Fitted::new("ring.nodes", "each trace's own", why)),
            None if sizes.is_empty() => {}
            None => self.defaults.nodes = Defaults::usual().nodes,
        }
        self.fill();
        self.points.iter_mut().for_each(|it| it.settings.size_by_trace());
    }

    /// Churn needs a protocol. That is the usual one, unless the ring starts too small for its list.
    fn maintenance(&mut self) -> Option<Maintenance> {
        let is_left_out = |it: &Document| it.maintenance.is_none() && it.churn_process().is_some();
        self.leaving_out(is_left_out).next()?;
        let is_too_small = |it: &Hazards<'_>| {
            let is_plain =
                it.settings.takes("routing.on_timeout") && is_default(&it.settings.rings);
            is_plain && it.half_the_ring() < it.largest_ring().ilog2().max(2).into()
        };
        let mut maintenance = Maintenance::default();
        self.fitted.push(if self.leaving_out(is_left_out).any(is_too_small) {
            maintenance.protocol = Protocol::Chord2003;
            let why = "nodes come and go, and the ring starts with too few for `Zave2017`";
            Fitted::new("maintenance", "(protocol: Chord2003)", why)
        } else {
            Fitted::new("maintenance", "()", "nodes come and go")
        });
        for point in &mut self.points {
            point.settings.maintenance.get_or_insert(maintenance.clone());
        }
        Some(maintenance)
    }

    /// Long enough for the network's round trips.
    fn timeout(&mut self) {
        let usual = *Routing::default().timeout;
        let points =
            self.leaving_out(|it| it.routing.timeout.is_left_out() && it.takes("routing.timeout"));
        let Some(timeout) = points.map(|it| it.round_trips.timeout(usual)).max() else { return };
        self.defaults.timeout = Some(timeout);
        if timeout > usual {
            self.note("routing.timeout", &timeout, &format!("round trips can outlast {usual}"));
        }
        self.fill();
    }

    /// A lookup goes round a silent node, if there can be one.
    fn on_timeout(&mut self, silence: Option<&str>) {
        let is_left_out =
            |it: &Document| it.routing.on_timeout.is_left_out() && it.takes("routing.on_timeout");
        let silence =
            silence.filter(|_| !self.leaving_out(is_left_out).any(Hazards::would_multiply_lookups));
        if self.leaving_out(is_left_out).next().is_some() {
            self.defaults.on_timeout =
                Some(silence.map_or(OnTimeout::GiveUp, |_| OnTimeout::Reroute));
            silence.inspect(|why| self.note("routing.on_timeout", &OnTimeout::Reroute, why));
        }
        self.fill();
    }

    /// Stoica et al. 2003, Section IV-E.3: a list of 2 log2 N outlives the failure of half the nodes.
    /// A list that the user did not ask for offers no next hops, or a fault would shorten the paths.
    fn successors(&mut self, silence: Option<&str>) {
        let points = || {
            self.leaving_out(|it| it.ring.successors.is_left_out() && it.takes("ring.successors"))
        };
        let largest = points().map(Hazards::largest_ring).max().unwrap_or(0);
        let wanted = silence.map(|cause| {
            let safe = 2 * u64::from(log2_ceil(largest));
            match points().filter_map(Hazards::longest_list).min() {
                Some(half) if half < safe => {
                    (half, format!("{cause}, and `Zave2017` takes at most half of the ring"))
                }
                _ => (
                    safe,
                    format!("{cause}, and 2 log2 N outlives the loss of half of {largest} nodes"),
                ),
            }
        });
        let needed = points().map(Hazards::shortest_list).max();
        let needed = needed.map(|(length, what)| (length, format!("enough for {what}")));
        let list = needed.map(|needed| wanted.filter(|it| it.0 >= needed.0).unwrap_or(needed));
        self.defaults.successors = list.as_ref().map(|it| Count(it.0)).or(self.defaults.successors);
        let is_fitted = list
            .filter(|it| it.0 > 1)
            .inspect(|(r, why)| self.note("ring.successors", r, why))
            .is_some();

        let is_left_out = |it: &Document| {
            it.routing.via_successors.is_left_out() && it.takes("routing.via_successors")
        };
        if self.leaving_out(is_left_out).next().is_some() {
            self.defaults.via_successors = Some(!is_fitted);
            if is_fitted {
                self.note(
                    "routing.via_successors",
                    &false,
                    "a fitted list is not to shorten the paths",
                );
            }
        }
        self.fill();
    }

    /// Enough that loss and lateness fail one exchange in a million, and a short pause none.
    fn retries(&mut self) {
        let points =
            self.leaving_out(|it| it.routing.retries.is_left_out() && it.takes("routing.retries"));
        let Some(worst) = points.max_by_key(|it| (it.retries(), it.unanswered().to_bits())) else {
            return;
        };
        let (retries, percent) = (worst.retries(), 100.0 * worst.unanswered());
        self.defaults.retries = Some(retries);
        if retries.0 > 0 && percent == 0.0 {
            self.note("routing.retries", &retries, "a short pause makes some replies late");
        } else if retries.0 > 0 {
            let share =
                if percent < 0.01 { "under 0.01".to_owned() } else { format!("{percent:.2}") };
            self.note(
                "routing.retries",
                &retries,
                &format!("{share}% of round trips are lost or late"),
            );
        }
        self.fill();
    }

    /// Long enough for each request of a long lookup to use all its tries, in whole minutes.
    fn deadline(&mut self) {
        const MINUTE: Time = Time::from_secs(60);
        const MOST_RESTARTS: u32 = 1_000;
        let needed = |point: &Hazards<'_>| {
            let routing = &point.settings.routing;
            let time = routing
                .timeout
                .times(routing.retries().saturating_add(1))
                .times(point.most_requests());
            // Attempts pile up for as long as a lookup lasts.
            let time = routing.restart_after.map_or(time, |it| time.min(it.times(MOST_RESTARTS)));
            MINUTE.times(time.micros().div_ceil(MINUTE.micros()) as u32)
        };
        let usual = *Routing::default().deadline;
        let Some(longest) =
            self.leaving_out(|it| it.routing.deadline.is_left_out()).map(needed).max()
        else {
            return;
        };
        self.defaults.deadline = Some(longest.max(usual));
        if longest > usual {
            self.note(
                "routing.deadline",
                &longest,
                &format!("a lookup's requests can outlast {usual}"),
            );
        }
    }

    /// A store sends all the values of an arc at once, and a queue that cannot take them never would.
    fn queue(&mut self) {
        let needed = |point: &Hazards<'_>| {
            let (store, nodes) = (point.settings.store.as_ref()?, point.settings.ring.ids().size());
            // Hardly any arc is longer than 2 log2 N times the mean.
            let share = f64::from(2 * log2_ceil(nodes as u64).max(1)) / nodes as f64;
            let values = (store.values.0 as f64 * share.min(1.0)).ceil() as u64;
            let bytes = values.checked_mul(store.value_bytes.0)?.checked_mul(store.replicas.0)?;
            let bytes = Count(bytes.checked_next_power_of_two()?);
            (bytes > *point.settings.network.queue_bytes).then_some(bytes)
        };
        let is_left_out =
            |it: &Document| it.network.uplink.is_some() && it.network.queue_bytes.is_left_out();
        if let Some(bytes) = self.leaving_out(is_left_out).filter_map(needed).max() {
            self.defaults.queue_bytes = Some(bytes);
            self.note(
                "network.queue_bytes",
                &bytes,
                "a node sends all the values of an arc at once",
            );
        }
    }

    fn leaving_out(
        &self,
        is_left_out: fn(&Document) -> bool,
    ) -> impl Iterator<Item = &Hazards<'_>> {
        self.points.iter().filter(move |point| is_left_out(point.settings))
    }

    fn fill(&mut self) {
        for Hazards { settings, .. } in &mut self.points {
            settings.fill(self.defaults);
        }
    }

    fn note(&mut self, path: &str, value: &impl serde::Serialize, why: &str) {
        self.fitted.push(Fitted::new(path, &syntax::write(value), why));
    }
}

impl Document {
    /// Where the traces of a sweep start with different numbers of machines, each point has its own.
    pub(super) fn size_by_trace(&mut self) {
        if self.ring.members.is_none() {
            self.ring.nodes = self.ring.nodes.or(self.traced_machines());
        }
    }

    fn traced_machines(&self) -> Option<Count> {
        let trace = self.churn.as_ref()?.events.as_ref()?;
        Some(Count(trace.starting_nodes().count().max(1) as u64))
    }
}
