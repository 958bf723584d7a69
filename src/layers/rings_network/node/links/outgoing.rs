//! The one rule for all that a node sends: over a link if there is one, and else by delivery.
//!
//! Delivery cannot find a node that nobody has for a successor yet, so the answers to such a
//! node's lookups go to a peer that it names, `reply_via`, which hands them over.

use super::delivery::Payload;
use super::{LinkRule, Message};
use crate::base::Time;
use crate::layers::rings_network::Peer;
use crate::layers::rings_network::node::{self, Step};
use crate::overlays::chord::node::Message::Lookup;
use crate::overlays::chord::node::lookup;
use crate::protocol::{Address, Token};

/// The `reply_via` of a lookup that this node is handling. It is kept beside the lookup's
/// message, which plain Chord makes anew at each hop.
pub(super) struct ReturnPath {
    lookup: (Address, Token),
    reply_via: Peer,
    expires: Time,
}

impl Step<'_> {
    /// Gives `message` back if it can go straight to `to` as it is, and else sends it on its way.
    pub(crate) fn send_indirectly(
        &mut self,
        to: Address,
        message: node::Message,
    ) -> Option<node::Message> {
        let reply_via = lookup_of(to, &message).and_then(|lookup| self.reply_via(lookup));
        let is_request =
            matches!(message, node::Message::Chord(Lookup(lookup::Message::Route { .. })));
        match reply_via {
            Some(reply_via) if is_request => {
                self.send_links(to, Message::WithReplyVia { reply_via, request: message });
            }
            _ if !self.lacks_link(to) => return Some(message),
            Some(via) => self.deliver(via, Payload::Reflected { origin: to, answer: message }),
            None => self.deliver(self.protocol.peer_at(to), Payload::Message(message)),
        }
        None
    }

    pub(super) fn on_lookup_with_reply_via(
        &mut self,
        from: Address,
        reply_via: Peer,
        request: node::Message,
    ) {
        let (now, routing) = (self.now, self.routing());
        // Unless a timeout may send it another way, the lookup leaves this node in this step.
        let expires = if routing.reroutes() { now + *routing.deadline } else { now };
        let lookup = lookup_of(from, &request);
        let paths = &mut self.links().return_paths;
        while paths.pop_front_if(|path| path.expires < now).is_some() {}
        paths.extend(lookup.map(|lookup| ReturnPath { lookup, reply_via, expires }));
        self.receive(from, request);
    }

    fn reply_via(&self, lookup: (Address, Token)) -> Option<Peer> {
        let links = self.context.state.links.as_ref()?;
        if lookup.0 != self.me().address() {
            let path = links.return_paths.iter().rfind(|path| path.lookup == lookup)?;
            return Some(path.reply_via);
        }
        if links.is_notified || !self.link_rules().keeps(LinkRule::ReplyVia) {
            return None;
        }
        let mut successors = self.node.table.successors().iter().copied();
        successors.find(|successor| links.is_linked(successor.address())).or(links.guard)
    }
}

/// The origin and the token of the lookup that a message for `to` asks or answers.
fn lookup_of(to: Address, message: &node::Message) -> Option<(Address, Token)> {
    match *message {
        node::Message::Chord(Lookup(lookup::Message::Route { origin, token, .. })) => {
            Some((origin, token))
        }
        node::Message::Chord(Lookup(lookup::Message::Decided { token, .. })) => Some((to, token)),
        _ => None,
    }
}
