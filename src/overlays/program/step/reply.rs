//! Carries out what the program has replied, or says what is wrong with that.

use super::{Chain, Life, Lookup, Outcome, Parcel, Step, Timer};
use crate::base::{PlainId, Time, Wide};
use crate::overlays::chord::node::Report;
use crate::overlays::program::exchange::{self, Answer, Body, Reply, State};
use crate::overlays::program::node::Update;
use crate::protocol::{self, Address, Cause, LookupEvent, Peer, abridged_path};

const MOST_PENDING_PER_NODE: usize = 1_000;
/// A timer that is shorter than this is no pause in a chain of steps.
const SHORTEST_PAUSE: Time = Time::from_millis(1);

impl Step<'_> {
    pub(super) fn carry_out(&mut self, Reply { send, timers, answers, state }: Reply) -> Outcome {
        state.map_or(Ok(()), |state| self.take_state(state))?;
        answers.into_iter().flatten().try_for_each(|answer| self.take_answer(answer))?;
        for exchange::Send { to, body } in send.into_iter().flatten() {
            if let Some(&life) = self.run.lives.get(&self.place(to)?) {
                self.run.session.has_messages = true;
                self.world.send(life.address, self.parcel(life, self.chain, body));
            }
        }
        for exchange::Timer { after_ms, body } in timers.into_iter().flatten() {
            if after_ms < 0.0 {
                return Err(format!("it set a timer for {after_ms} ms, which is in the past"));
            }
            let (after, life) = (Time::rounded(after_ms * 1e3), self.run.lives[&self.me.id()]);
            let length = if after < SHORTEST_PAUSE { self.chain.length } else { 0 };
            let parcel = self.parcel(life, Chain { length, ..self.chain }, body);
            self.world.set_timer(after, Timer::Own(parcel));
        }
        self.check_limits()
    }

    fn check_limits(&self) -> Outcome {
        // Enough to fill every finger in turn, or to walk the whole ring.
        let longest = 1_000 + 32 * self.overlay.space.bits() as usize + 4 * self.run.lives.len();
        let accesses_per_node = self.run.accesses.len() / self.run.lives.len();
        if self.world.pending_per_node() > MOST_PENDING_PER_NODE * (1 + accesses_per_node) {
            Err(format!(
                "it has over {MOST_PENDING_PER_NODE} messages and timers pending for each node"
            ))
        } else if self.chain.length as usize > longest {
            let lookup = self.chain.lookup.and_then(|number| self.run.lookups.get(&number));
            let whose = lookup.map(|Lookup { key, visited, .. }| {
                let ids = visited.iter().map(|node| self.decimal(node.id()).0.to_string());
                let (key, path) = (self.decimal(*key).0, abridged_path(ids.collect()));
                format!(", in the lookup of key {key}, which has been to {path}")
            });
            Err(format!(
                "it is going round in circles: {longest} steps have each set off the next{}",
                whose.unwrap_or_default()
            ))
        } else {
            Ok(())
        }
    }

    fn take_state(&mut self, State { successors, predecessor, fingers }: State) -> Outcome {
        let bits = self.overlay.space.bits();
        if let Some(count) = fingers.as_ref().map(Vec::len).filter(|&count| count > bits as usize) {
            return Err(format!("it states {count} fingers, and a ring of {bits} bits has {bits}"));
        }
        let pointer =
            |id: Option<PlainId>| id.map(|id| self.peer(id, Address::NOWHERE)).transpose();
        let pointers = |ids: Vec<_>| ids.into_iter().map(pointer).collect::<Outcome<Vec<_>>>();
        let successors = successors.map(pointers).transpose()?;
        let update = Update {
            successors: successors.map(|list| list.into_iter().flatten().collect()),
            predecessor: predecessor.map(pointer).transpose()?,
            fingers: fingers.map(pointers).transpose()?,
        };
        let before = self.node.chord.table.successors().to_vec();
        let predecessor = self.node.chord.predecessor();
        self.node.update(update, self.overlay.list_length, bits);

        if let Some(timer) = self.node.join_timer.take_if(|_| self.node.chord.has_joined()) {
            self.world.cancel_timer(timer);
            self.world.report(protocol::Report::Joined);
        }
        if before != self.node.chord.table.successors() {
            self.report(Report::SuccessorsChanged);
        }
        if predecessor != self.node.chord.predecessor() {
            self.report(Report::PredecessorChanged);
        }
        Ok(())
    }

    fn take_answer(&mut self, answer: Answer) -> Outcome {
        let ticket = answer.ticket;
        if !(1..=self.run.tickets_given).contains(&ticket) {
            return Err(format!("it answered ticket {ticket}, which no lookup has had"));
        }
        let Some(lookup) = self.run.lookups.get(&ticket) else { return self.take_access(answer) };
        if answer.owner.is_none() && answer.stored.or(answer.value).is_some() {
            return Err(format!("ticket {ticket} is a lookup's, and its answer has no `owner`"));
        }
        if lookup.visited[0] != self.me {
            let origin = self.decimal(lookup.visited[0].id()).0;
            return Err(format!(
                "it answered ticket {ticket}, which only node {origin} may answer"
            ));
        }
        // An answer that names no node is wrong by its id, whatever its address.
        let owner =
            answer.owner.flatten().map(|id| self.peer(id, self.me.address())).transpose()?;
        if self.world.cancel_timer(lookup.deadline).is_some() {
            self.end_lookup(ticket, owner.ok_or(Cause::Unreachable));
        }
        Ok(())
    }

    pub(super) fn end_lookup(&mut self, number: u64, answer: Result<Peer<Wide>, Cause>) {
        let Some(Lookup { ticket, visited, .. }) = self.run.lookups.remove(&number) else { return };
        let hops = visited.len() as u32 - 1;
        if self.world.is_tracing() {
            self.world.report_lookup(ticket, LookupEvent::Concluded { hops, owner: answer.ok() });
        }
        self.world.report_lookup(ticket, LookupEvent::Ended { hops, answer });
    }

    fn parcel(&self, to: Life, chain: Chain, body: Body) -> Parcel {
        Parcel { from: self.me.id(), life: to.number, chain, body }
    }

    pub(super) fn report(&mut self, report: Report<Wide>) {
        self.world.report(protocol::Report::Overlay(super::Report::Chord(report)));
    }

    /// At the address `unknown` if no node has ever had that id.
    fn peer(&self, id: PlainId, unknown: Address) -> Outcome<Peer<Wide>> {
        let id = self.place(id)?;
        Ok(Peer::new(id, self.run.lives.get(&id).map_or(unknown, |life| life.address)))
    }

    fn place(&self, id: PlainId) -> Outcome<Wide> {
        let (space, bits) = (self.overlay.space, self.overlay.space.bits());
        let refusal =
            || format!("it named {}, which is past the end of a ring of {bits} bits", id.0);
        space.contains(id).then(|| space.place(id)).ok_or_else(refusal)
    }
}
