//! What a search may have nodes do with topics.
//!
//! All of it is about one topic and two values, so that operations meet.

use super::{Action, Topics};
use crate::base::{PlainId, Time};
use crate::layers::rings_network::{LayerAction, World};
use crate::sim;

/// `clock_skew` is as far ahead as a clock may be set.
pub(super) fn offered(world: &World, settings: &Topics, clock_skew: Time) -> Vec<sim::Action> {
    let topic = PlainId::from(0);
    let of_member = |id: PlainId| {
        let clocks = [Time::ZERO, clock_skew].map(|ahead| Action::SetClock { id, ahead });
        [
            Action::Write { id, topic, value: 1 },
            Action::Write { id, topic, value: 2 },
            Action::Extend { id, topic, values: vec![1, 2], lifetime: settings.horizon },
            Action::Overwrite { id, topic, values: vec![2] },
            Action::Remove { id, topic, value: 1 },
            Action::Remove { id, topic, value: 2 },
            Action::Read { id, topic },
            Action::Repair { id },
        ]
        .into_iter()
        .chain(clocks.into_iter().filter(|_| clock_skew > Time::ZERO))
    };
    let members = world.oracle().members().map(|member| world.space.plain(member.id()));
    members.flat_map(of_member).map(|it| LayerAction::Topics(it).into()).collect()
}
