//! A program's puts and gets, and their answers.

use serde_json::Value as Json;

use super::{Outcome, Report, Step, Timer};
use crate::base::Wide;
use crate::overlays::program::exchange::{Answer, Event};
use crate::overlays::storage::{self, Request};
use crate::protocol::{self, Token};

/// A put or a get that is yet to be answered.
pub(super) struct Access {
    /// The clients', which is not the program's.
    ticket: u64,
    origin: Wide,
    deadline: Token,
    is_put: bool,
}

impl Step<'_> {
    pub(super) fn request(&mut self, request: Request<Wide>) -> Outcome {
        let (ticket, key, text) = match request {
            Request::Repair { .. } => return self.give(Event::Tick { task: "repair" }),
            Request::Put { ticket, value, text } => (ticket, value.key, Some(text)),
            Request::Get { ticket, value } => (ticket, value.key, None),
        };
        self.run.tickets_given += 1;
        let (given, key) = (self.run.tickets_given, self.decimal(key));
        let deadline =
            self.world.set_timer(*self.overlay.rules.routing.deadline, Timer::Access(given));
        self.run.accesses.insert(
            given,
            Access { ticket, origin: self.me.id(), deadline, is_put: text.is_some() },
        );
        self.give(match text {
            Some(value) => Event::Put { ticket: given, key, value },
            None => Event::Get { ticket: given, key },
        })
    }

    pub(super) fn take_access(&mut self, Answer { ticket, stored, value, .. }: Answer) -> Outcome {
        let Some(access) = self.run.accesses.get(&ticket) else { return Ok(()) };
        if access.origin != self.me.id() {
            let origin = self.decimal(access.origin).0;
            return Err(format!(
                "it answered ticket {ticket}, which only node {origin} may answer"
            ));
        }
        let outcome = match (access.is_put, stored, value) {
            (true, Some(Json::Bool(true)), _) => storage::Outcome::Stored,
            (true, Some(Json::Bool(false)), _) => storage::Outcome::Failed,
            (true, ..) => {
                return Err(format!(
                    "ticket {ticket} is a put's, whose answer has `stored`: true or false"
                ));
            }
            (_, _, Some(Json::String(text))) => storage::Outcome::Text(text),
            (_, _, Some(Json::Null)) => storage::Outcome::Nothing,
            _ => {
                return Err(format!(
                    "ticket {ticket} is a get's, whose answer has `value`: a string or null"
                ));
            }
        };
        if self.world.cancel_timer(access.deadline).is_some() {
            self.end_access(ticket, outcome);
        }
        Ok(())
    }

    pub(super) fn end_access(&mut self, given: u64, outcome: storage::Outcome) {
        if let Some(Access { ticket, .. }) = self.run.accesses.remove(&given) {
            let answer = storage::Answer { ticket, outcome, replied: Vec::new() };
            self.world.report(protocol::Report::Overlay(Report::Store(answer)));
        }
    }
}
