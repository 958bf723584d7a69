//! Who pays for each tombstone in a node's store, so that nobody can crowd another out.

use rustc_hash::FxHashMap;

use super::Shares;
use crate::protocol::Address;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Account {
    /// The node's own writes and repairs.
    Own,
    /// Hand-offs from the previous owner of its range.
    Custody,
    /// Whatever else comes over the connection to this peer.
    Slot(Address),
}

/// How many uncollected tombstones are charged to each account.
#[derive(Clone, Default)]
pub(super) struct Quota(FxHashMap<Account, u64>);

impl Quota {
    pub fn has_room(&self, account: Account, more: u64, shares: &Shares) -> bool {
        let wanted = self.0.get(&account).unwrap_or(&0) + more;
        more == 0
            || wanted
                <= match account {
                    Account::Own => shares.own.0,
                    Account::Custody => shares.custody.0,
                    Account::Slot(_) => {
                        shares.floor.0.saturating_add(self.pool_share(account, shares))
                    }
                }
    }

    pub fn charge(&mut self, account: Account) {
        *self.0.entry(account).or_default() += 1;
    }

    pub fn refund(&mut self, account: Account) {
        let used = self.0.get_mut(&account).expect("every tombstone has been charged");
        *used -= 1;
        if *used == 0 {
            self.0.remove(&account);
        }
    }

    /// The most that `slot` may have of the pool: an equal part with the others that draw on it,
    /// or what they have left, if that is less.
    fn pool_share(&self, slot: Account, shares: &Shares) -> u64 {
        let is_rival = |account: &Account| matches!(account, Account::Slot(_)) && *account != slot;
        let rivals = self.0.iter().filter(|(account, _)| is_rival(account));
        let drawn = rivals.map(|(_, used)| used.saturating_sub(shares.floor.0));
        let (claimants, taken) = drawn
            .filter(|&drawn| drawn > 0)
            .fold((1, 0), |(claimants, taken), drawn| (claimants + 1, taken + drawn));
        (shares.pool.0 / claimants).min(shares.pool.0.saturating_sub(taken))
    }
}
