//! How large the layers' messages are. A digest, and whatever names a value, counts as an id.

use super::{Message, inbox, links, topics};
use crate::protocol::{Size, Wire};

impl links::Message {
    pub(super) fn size(&self) -> Size {
        let and_a_node = |carried: &Message| carried.size() + Size::of_ids(1);
        match self {
            Self::Parcel(parcel) => parcel.size(),
            Self::Retrace(retrace) => Size::of_ids(retrace.nodes_named()),
            Self::WithReplyVia { request: carried, .. } | Self::Handed { answer: carried, .. } => {
                and_a_node(carried)
            }
            Self::Close => Size::default(),
        }
    }
}

impl topics::Message {
    pub(super) fn size(&self) -> Size {
        // A dot names its writer.
        let of_carrier = |carrier: &topics::Carrier| {
            let dots = carrier.elements().len() + usize::from(carrier.reset().is_some());
            Size { payload: carrier.bytes(), ..Size::of_ids(dots + 2 * carrier.tombstones().len()) }
        };
        let contents = match self {
            Self::Write(_, carrier)
            | Self::Fetched(_, _, Some(carrier))
            | Self::ReadRepair(_, carrier)
            | Self::Republish(_, carrier)
            | Self::HandOff { carrier, .. } => of_carrier(carrier),
            Self::Remove(..) => Size::of_ids(1),
            Self::Fetch(..) | Self::Fetched(_, _, None) | Self::TakenOver { .. } => Size::default(),
        };
        // Each names its topic.
        Size::of_ids(1) + contents
    }
}

impl inbox::Message {
    pub(super) fn size(&self) -> Size {
        use inbox::Message::*;
        let ids = Size::of_ids;
        let whole = |hold: &inbox::Hold| Size { ids: 1, payload: hold.bytes.into() };
        let of_carrier = |carrier: &inbox::Carrier| {
            let payload = carrier.holds().map(|hold| u64::from(hold.bytes)).sum();
            Size { payload, ..ids(1 + carrier.len()) }
        };
        match self {
            Greet | Declare(_) | Close | Echo { .. } | Refuse { .. } => ids(0),
            Probe { .. } | TakeOver(_) | Fetch { .. } => ids(1),
            PreviousHolders { arcs, .. } => ids(2 * arcs.len()),
            FindHolder { query, suspects } => ids(query.keys_named() + suspects.len()),
            HolderFound { query, .. } => ids(query.keys_named() + 1),
            Hold { hold, .. } => ids(2) + whole(hold),
            Replicate { chained, is_whole: true } => {
                ids(1 + chained.path.len()) + whole(&chained.hold)
            }
            Replicate { chained, .. } | Lack(chained) => ids(2 + chained.path.len()),
            Acknowledge { rest, .. } => ids(rest.len()),
            Digests { digests, .. } => ids(2 * digests.len()),
            Want { keys, .. } => ids(keys.len()),
            Carriers { carriers, .. } => carriers.iter().map(|(_, it)| of_carrier(it)).sum(),
            HandOff(_, carrier) => of_carrier(carrier),
            Mail { holds, .. } => holds.iter().flatten().map(whole).sum(),
            Remove { holds, .. } => ids(1 + holds.len()),
        }
    }
}
