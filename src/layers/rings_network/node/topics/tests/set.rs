//! The source's sentences about one topic, one by one.

use super::*;
use crate::base::{PlainId, Wide};
use crate::layers::rings_network::Key;

const INSTANT: Time = Time::from_micros(1);

#[test]
fn a_plain_write_lasts_ten_minutes_and_then_the_topic_is_absent() {
    assert_eq!(values(&write(1, 0).aged(LIFETIME - INSTANT, &rules())), [1]);
    assert!(write(1, 0).aged(LIFETIME, &rules()).is_empty());
}

#[test]
fn other_writes_keep_an_element_until_its_horizon_and_no_longer() {
    let topic = joined([&write(1, 0), &write(2, 5_900)]);
    assert_eq!(values(&topic.clone().aged(secs(6_000) - INSTANT, &rules())), [1, 2]);
    assert_eq!(values(&topic.clone().aged(secs(6_000), &rules())), [2]);
    let rewritten = joined([&topic, &write(1, 5_950)]);
    assert_eq!(values(&rewritten.aged(secs(6_000), &rules())), [2, 1]);
}

#[test]
fn an_expired_topic_is_absent_but_kept_until_its_removals_are_collected() {
    let overwrite = Carrier::overwritten(dot(10), &[(1, 10)], LIFETIME);
    for topic in [joined([&write(1, 20), &tombstone(2, 10)]), overwrite] {
        let expired = topic.aged(secs(6_013) - INSTANT, &rules());
        assert!(!expired.is_live() && !expired.is_empty() && expired.elements().is_empty());
        assert!(expired.covers(2, dot(9)));
        assert!(expired.aged(secs(6_013), &rules()).is_empty());
    }
}

#[test]
fn a_tombstone_covers_every_dot_up_to_the_one_held_and_none_after() {
    let mut topic = joined([&write(1, 5), &write(1, 10)]);
    topic.join(&topic.removal_of(1));
    for (at_s, is_back) in [(5, false), (8, false), (10, false), (11, true)] {
        assert_eq!(joined([&topic, &write(1, at_s)]).elements().contains_key(&1), is_back);
    }
    assert!(topic.removal_of(2).is_empty());
}

#[test]
fn an_overwrite_drops_what_is_older_than_itself_and_spares_the_rest() {
    let overwrite = Carrier::overwritten(dot(10), &[(3, 10)], LIFETIME);
    let topic =
        joined([&write(1, 9), &tombstone(4, 9), &write(2, 11), &tombstone(5, 11), &overwrite]);
    assert_eq!(values(&topic), [3, 2]);
    assert_eq!(Vec::from_iter(topic.tombstones().keys()), [&5]);
}

#[test]
fn the_element_cap_drops_the_oldest() {
    let mut topic = Carrier::default();
    // The oldest is neither the first to arrive nor the least value.
    for value in 0..1024 {
        assert_eq!(topic.admit(&write(value, (value + 500) % 1024), &rules()), Ok(0));
    }
    assert_eq!(topic.admit(&write(2_000, 2_000), &rules()), Ok(1));
    assert_eq!(topic.elements().len(), 1024);
    assert!(!topic.elements().contains_key(&524));
}

#[test]
fn a_topic_sustains_about_ten_removals_a_minute() {
    let refusals = |every_s: usize| {
        let mut topic = Carrier::default();
        let mut is_refused = |&at_s: &u64| {
            topic.age(secs(at_s), &rules());
            topic.admit(&tombstone(at_s, at_s), &rules()).is_err()
        };
        (0..7_000).step_by(every_s).filter(|at_s| is_refused(at_s)).count()
    };
    assert_eq!(refusals(6), 0);
    assert!(refusals(5) > 0);
}

#[test]
fn stamps_rise_within_a_millisecond_and_across_a_step_back() {
    let mut last = None;
    let clocks = [10_000_100, 10_000_100, 10_000_900, 7_001_000, 7_002_000, 10_001_000];
    for clock in clocks.map(Time::from_micros) {
        let stamped = Dot::stamp(Address::first(0), clock, last, &rules());
        assert!(Some(stamped) > last && stamped.at <= clock + secs(3), "{clock}");
        last = Some(stamped);
    }
    assert_eq!(last.map(|dot| (dot.at, dot.tick)), Some((Time::from_millis(10_001), 0)));
}

#[test]
fn a_stamp_follows_a_version_that_was_read_but_only_up_to_the_tolerance() {
    let read = |at_s| Dot { writer: Address::first(9), ..dot(at_s) };
    let stamp = |earlier: &[Dot]| {
        Dot::stamp(Address::first(0), secs(10), earlier.iter().copied(), &rules())
    };
    assert!(stamp(&[read(13)]) > read(13));
    let held_back = stamp(&[read(14)]);
    assert_eq!(held_back.at, secs(13));
    assert!(stamp(&[held_back, read(14)]) > held_back);
}

#[test]
fn replicas_are_spread_evenly_on_rings_of_any_width() {
    fn keys(bits: u32, replicas: u8, topic: u64) -> Vec<PlainId> {
        let rules = Rules { space: Space::new(bits), replicas, ..rules() };
        let topic: Key = rules.space.place(topic.into());
        (0..replicas).map(|replica| rules.space.plain(rules.replica_key(topic, replica))).collect()
    }
    assert_eq!(keys(8, 3, 200), [200, 29, 114].map(PlainId::from));
    assert_eq!(keys(1, 2, 1), [1, 0].map(PlainId::from));
    assert_eq!(keys(64, 2, 5), [5, (1 << 63) + 5].map(PlainId::from));
    assert_eq!(keys(160, 1, 5), [PlainId::from(5)]);
    assert_eq!(keys(160, 4, 0)[3], PlainId(Wide::from(3) << 158));
}
