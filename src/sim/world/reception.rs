//! What can keep a message from its node: a partition, a crash, a new life, a pause or a busy machine.

use super::host::{Delivery, Event, Stage};
use super::limits::MOST_QUEUED;
use super::pauses::Waiting;
use super::{Hosted, World};
use crate::protocol::{Input, Node, Wire};
use crate::sim::Observe;
use crate::sim::network::Arrival;

impl<P: Hosted> World<P> {
    /// Gives a message to its node, or has it wait. Returns whether the node has had it.
    #[inline(never)]
    pub(super) fn receive(&mut self, delivery: Delivery<P::Message>) -> bool {
        let Delivery { from, to, traffic, stage, .. } = delivery;
        let event = self.host.queue.last_popped();
        let is_lost = stage == Stage::InFlight
            && (self.host.queues.as_mut().is_some_and(|it| it.was_never_sent(event))
                || self.is_cut(from, to));
        if is_lost || self.host.lives.is_some() && self.is_missed(to, delivery.message.is_request())
        {
            return false;
        }
        if self.is_paused(to) {
            self.hold(to, Waiting::Message(Delivery { stage: Stage::Arrived, ..delivery }));
            return false;
        }
        let has_processing = self.host.queues.as_ref().is_some_and(|it| it.has_processing());
        if has_processing && stage != Stage::Handled && from != to {
            self.queue_for_processing(delivery);
            return false;
        }
        let is_running = self.is_running(to);
        self.step_once(to, traffic, Input::Message { from, message: delivery.message });
        self.delivered.add(traffic, (is_running && from != to && self.is_measuring()).into());
        self.hear_reports();
        is_running
    }

    fn queue_for_processing(&mut self, delivery: Delivery<P::Message>) {
        let (machine, host) = (self.machine_of(delivery.to), &mut self.host);
        let Some((node, queues)) = self.nodes.get(delivery.to).zip(host.queues.as_mut()) else {
            return;
        };
        let when_overloaded =
            || (self.space.plain(node.peer().id()), host.queue.events() >= MOST_QUEUED);
        let arrival = Arrival { now: host.queue.now(), machine, when_overloaded };
        if let Some(after) = queues.receive(arrival) {
            host.queue.post(after, Event::Delivery(Delivery { stage: Stage::Handled, ..delivery }));
        }
    }
}
