//! A write, at its owner. That copies it to the other holders, and acknowledges it once enough have it.

use super::message::AccessMessage;
use super::{Message, Step, Timer, Value};
use crate::base::Id;
use crate::protocol::{Address, Context, Token};

/// A put's origin, and the token that its reply must have.
pub(super) type PutName = (Address, Token);

pub(super) struct Copying {
    /// The copies that it needs before it is acknowledged.
    lacking: usize,
    awaited: usize,
}

impl<I: Id> Step<'_, '_, I> {
    pub(super) fn on_put(&mut self, put: PutName, value: Value<I>) {
        // The origin repeats a put whose reply is late, or was lost.
        match self.state.puts.get(&put) {
            Some(Copying { lacking: 0, .. }) => return self.reply_to(put, true),
            Some(_) => return,
            None => {}
        }
        self.state.holdings.add([value]);
        let holders = self.replica_holders();
        self.state
            .puts
            .insert(put, Copying { lacking: self.rules.write_copies, awaited: 1 + holders.len() });
        for holder in holders {
            let copy = AccessMessage::Copy { value, bytes: self.rules.value_bytes };
            self.request(self.timeouts(), holder.address(), Timer::Copying(put), copy);
        }
        self.on_copied(put, true);
    }

    /// A put is remembered until every holder has replied or timed out, so that none counts twice.
    pub(super) fn on_copied(&mut self, put: PutName, is_stored: bool) {
        let Some(Copying { lacking, awaited }) = self.state.puts.get_mut(&put) else { return };
        *awaited -= 1;
        let is_acknowledged = is_stored && *lacking == 1;
        *lacking = lacking.saturating_sub(is_stored.into());
        let has_failed = *awaited == 0 && *lacking > 0;
        if *awaited == 0 {
            self.state.puts.remove(&put);
        }
        if is_acknowledged || has_failed {
            self.reply_to(put, is_acknowledged);
        }
    }

    fn reply_to(&mut self, (origin, token): PutName, is_stored: bool) {
        self.world().send(origin, Message::Access(token, AccessMessage::Stored(is_stored)));
    }
}
