//! `sha1:NAME` as an id: the SHA-1 of a name, modulo 2^m.
//!
//! An id is read before m is known, and m may be swept. So it is the whole hash until it is put on a
//! ring, and this file remembers which hashes stand for names.

use std::collections::BTreeMap;
use std::sync::Mutex;

use sha1::{Digest, Sha1};

use crate::base::id::{MAX_BITS, PlainId, Wide};

pub(crate) const PREFIX: &str = "sha1:";

static HASHED: Mutex<BTreeMap<PlainId, String>> = Mutex::new(BTreeMap::new());

/// The names of one ring's nodes and keys, by their ids as results spell them.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub(crate) struct Names(BTreeMap<String, String>);

impl PlainId {
    pub fn of_name(name: &str) -> Self {
        let hash = Self(Wide::from_be_slice(&Sha1::digest(name)));
        HASHED.lock().expect("nothing that holds it panics").insert(hash, name.to_owned());
        hash
    }

    /// The name that this was written as, unless it has been put on a narrower ring since.
    pub fn name(self) -> Option<String> {
        u64::try_from(self.0).is_err().then(|| HASHED.lock().ok()?.get(&self).cloned())?
    }

    /// A name's id on a ring of so many `bits`. Any other id is left as it is.
    pub fn on_ring(self, bits: u64) -> Self {
        let unused = u64::from(MAX_BITS).saturating_sub(bits);
        self.name().map_or(self, |_| Self(self.0 & Wide::MAX >> unused))
    }
}

impl Names {
    /// The first name of an id stays.
    pub fn add(&mut self, id: String, name: String) {
        self.0.entry(id).or_insert(name);
    }

    pub fn of(&self, id: &str) -> Option<&str> {
        self.0.get(id).map(String::as_str)
    }

    /// A name stays on its line, and cannot steer a terminal.
    pub fn after(id: &str, name: &str) -> String {
        format!("{id} ({})", name.replace(char::is_control, " "))
    }

    /// Such as `21 (alice)`, or the id alone.
    pub fn label(&self, id: &str) -> String {
        self.of(id).map_or(id.to_owned(), |name| Self::after(id, name))
    }
}
