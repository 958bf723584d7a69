//! The relay store: one carrier of mail for each inbox key.

use std::collections::BTreeMap;

use sha1::{Digest, Sha1};

use crate::base::Time;
use crate::layers::rings_network::Key;

/// A message that waits for its recipient.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hold {
    /// Its identity, which stands for its digest too.
    pub number: u32,
    pub bytes: u32,
    /// Set by the writer's clock when it signs. No copy changes it.
    pub expires: Time,
}

/// One inbox. Carriers merge by union, and a removal wins over the hold that it names.
#[derive(Clone, Default)]
pub(crate) struct Carrier {
    entries: BTreeMap<u32, Entry>,
    digest: u64,
    /// Changes whenever this node becomes responsible for more, so that an old acknowledgement of
    /// a hand-off deletes nothing.
    revision: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub hold: Hold,
    /// It was delivered. This mark lasts as long as the hold would have.
    pub is_removed: bool,
}

pub(super) struct Store {
    carriers: BTreeMap<Key, Carrier>,
    clock: Time,
    /// Nothing expires before this.
    first_expiry: Time,
    revisions: u64,
}

impl Entry {
    fn digest(self) -> u64 {
        let word = u64::from(self.hold.number) << 1 | u64::from(self.is_removed);
        let hash = Sha1::digest(word.to_le_bytes());
        u64::from_le_bytes(*hash.first_chunk().expect("a hash has 20 bytes"))
    }
}

impl Carrier {
    /// The holds that wait.
    pub fn holds(&self) -> impl Iterator<Item = Hold> {
        self.entries().filter(|entry| !entry.is_removed).map(|entry| entry.hold)
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = Entry> {
        self.entries.values().copied()
    }

    /// The removed holds count too.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn digest(&self) -> u64 {
        self.digest
    }

    pub(super) fn revision(&self) -> u64 {
        self.revision
    }
}

impl Store {
    pub fn new() -> Self {
        let carriers = BTreeMap::new();
        Self { carriers, clock: Time::ZERO, first_expiry: Time::NEVER, revisions: 0 }
    }

    /// Drops what has expired by `clock`, and admits none of it from now on.
    pub fn advance(&mut self, clock: Time) {
        self.clock = clock;
        if clock < self.first_expiry {
            return;
        }
        for Carrier { entries, digest, .. } in self.carriers.values_mut() {
            let expired = entries.extract_if(.., |_, entry| entry.hold.expires <= clock);
            expired.for_each(|(_, entry)| *digest ^= entry.digest());
        }
        self.carriers.retain(|_, carrier| !carrier.entries.is_empty());
        let left = self.carriers.values().flat_map(Carrier::entries);
        self.first_expiry = left.map(|entry| entry.hold.expires).min().unwrap_or(Time::NEVER);
    }

    pub fn get(&self, key: Key) -> Option<&Carrier> {
        self.carriers.get(&key)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Key, &Carrier)> {
        self.carriers.iter().map(|(&key, carrier)| (key, carrier))
    }

    /// Whether the hold `number` is here, or its removal.
    pub fn knows(&self, key: Key, number: u32) -> bool {
        self.get(key).is_some_and(|carrier| carrier.entries.contains_key(&number))
    }

    /// Returns whether `entry` was new.
    pub fn join(&mut self, key: Key, entry: Entry) -> bool {
        if entry.hold.expires <= self.clock {
            return false;
        }
        let carrier = self.carriers.entry(key).or_default();
        match carrier.entries.get(&entry.hold.number) {
            Some(old) if old.is_removed || !entry.is_removed => return false,
            Some(old) => carrier.digest ^= old.digest(),
            None => self.first_expiry = self.first_expiry.min(entry.hold.expires),
        }
        carrier.entries.insert(entry.hold.number, entry);
        carrier.digest ^= entry.digest();
        self.revise(key);
        true
    }

    pub fn revise(&mut self, key: Key) {
        self.revisions += 1;
        self.carriers.entry(key).and_modify(|carrier| carrier.revision = self.revisions);
    }

    /// Deletes the carrier, unless it has changed since `revision`.
    pub fn delete(&mut self, key: Key, revision: u64) -> Option<Carrier> {
        self.get(key).filter(|carrier| carrier.revision == revision)?;
        self.carriers.remove(&key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEY: Key = Key::ONE;

    fn entry(number: u32, is_removed: bool) -> Entry {
        let expires = Time::from_secs(number.into());
        Entry { hold: Hold { number, bytes: 1, expires }, is_removed }
    }

    fn store_of(entries: &[Entry]) -> Store {
        let mut store = Store::new();
        entries.iter().for_each(|&entry| _ = store.join(KEY, entry));
        store
    }

    fn summary(store: &Store) -> (Vec<u32>, u64) {
        let carrier = store.get(KEY).unwrap();
        (carrier.holds().map(|hold| hold.number).collect(), carrier.digest())
    }

    #[test]
    fn a_removal_wins_in_any_order_and_digests_tell_carriers_apart() {
        let entries = [entry(1, false), entry(2, false), entry(1, true), entry(3, true)];
        let whole = summary(&store_of(&entries));
        assert_eq!(whole.0, [2]);
        for code in 0..4usize.pow(5) {
            let picks: Vec<_> = (0..5).map(|place| code >> (2 * place) & 3).collect();
            let arrived: Vec<_> = picks.iter().map(|&pick| entries[pick]).collect();
            let has_all = [1, 2, 3].iter().all(|needed| picks.contains(needed));
            assert_eq!(summary(&store_of(&arrived)).1 == whole.1, has_all, "{picks:?}");
        }
    }

    #[test]
    fn a_hold_expires_by_itself_and_cannot_be_written_again() {
        let mut store = store_of(&[entry(1, false), entry(2, true), entry(3, false)]);
        store.advance(Time::from_secs(2));
        assert!(!store.join(KEY, entry(1, false)));
        assert_eq!(summary(&store), summary(&store_of(&[entry(3, false)])));
        store.advance(Time::from_secs(3));
        assert!(store.get(KEY).is_none());
    }

    #[test]
    fn a_stale_acknowledgement_deletes_nothing() {
        let mut store = store_of(&[entry(1, false)]);
        let offered = store.get(KEY).unwrap().revision();
        store.join(KEY, entry(2, false));
        assert!(store.delete(KEY, offered).is_none());
        assert!(store.delete(KEY, store.get(KEY).unwrap().revision()).is_some());
    }
}
