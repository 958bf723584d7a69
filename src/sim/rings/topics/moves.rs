//! What a search may have nodes do with topics.
//!
//! All of it is about one topic and two values, so that operations meet.

use super::{Action, Topics};
use crate::id::{Id, PlainId};
use crate::sim::living;
use crate::sim::world::World;
use crate::time::Time;

/// `clock_skew` is as far ahead as a clock may be set.
pub(super) fn offered<I: Id>(
    world: &World<I>,
    settings: &Topics,
    clock_skew: Time,
) -> Vec<living::Action> {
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
    let members = world.host.oracle.members().map(|member| world.space.plain(member.id()));
    members.flat_map(of_member).map(living::Action::Topics).collect()
}
