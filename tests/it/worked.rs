//! Lookups and finger tables that the papers and textbooks work through, and mistakes that other
//! implementations have made.

use chordsim::{Outcome, Scenario, Trace};
use serde_json::json;

use crate::support::{Sandbox, spelt};

#[derive(Clone, Copy)]
struct Ring(u32, &'static [u64]);

/// Stoica et al. 2001, Figures 3 and 5.
const SIGCOMM: Ring = Ring(3, &[0, 1, 3]);
const SIGCOMM_JOINED: Ring = Ring(3, &[0, 1, 3, 6]);
/// Stoica et al. 2003, Figures 2 and 4.
const TON: Ring = Ring(6, &[1, 8, 14, 21, 32, 38, 42, 48, 51, 56]);
/// Van Steen and Tanenbaum, Distributed Systems.
const VAN_STEEN: Ring = Ring(5, &[1, 4, 9, 11, 14, 18, 20, 21, 28]);
/// Gupta, Cloud Computing Concepts.
const GUPTA: Ring = Ring(7, &[16, 32, 45, 80, 96, 112]);
const FIVE_BITS: Ring = Ring(5, &[1, 4, 8, 14, 21, 28]);
const FOUR_BITS: Ring = Ring(4, &[2, 6, 9, 13]);
const ACROSS_ZERO: Ring = Ring(4, &[1, 5, 9, 14]);

const STYLES: [&str; 2] = ["Iterative", "Recursive"];

impl Ring {
    fn text(self) -> String {
        format!("(ring: (bits: {}, members: {:?}))", self.0, self.1)
    }

    fn trace(self, settings: &[(&str, &str)], from: u64, key: u64) -> Trace {
        let mut scenario = Scenario::parse(&self.text()).unwrap();
        settings.iter().for_each(|(path, value)| scenario.set(path, value).unwrap());
        scenario.lookup(&from.to_string(), &key.to_string()).unwrap()
    }

    /// In both styles, the lookup of `key` from the start of `path` takes it and gives `answer`.
    #[track_caller]
    fn goes(self, settings: &[(&str, &str)], key: u64, path: &[u64], answer: Result<u64, &str>) {
        let owner = self.1.iter().find(|&&member| member >= key).unwrap_or(&self.1[0]);
        let outcome = match answer {
            Ok(answer) if answer == *owner => Outcome::Correct,
            Ok(_) => Outcome::Wrong,
            Err(_) => Outcome::Unknown,
        };
        for style in STYLES {
            let trace = self.trace(&[settings, &[("routing.style", style)]].concat(), path[0], key);
            assert_eq!((trace.path(), trace.hops()), (spelt(path), path.len() - 1), "{style}");
            assert_eq!(trace.answer(), answer.ok().map(|answer| answer.to_string()), "{style}");
            assert_eq!((trace.outcome(), trace.cause()), (outcome, answer.err()), "{style}");
        }
    }

    fn node(self, settings: &[&str], id: u64) -> serde_json::Value {
        let args = [&["ring", "ring.ron", "--json"], settings].concat();
        let ring = Sandbox::new().write("ring.ron", self.text()).chordsim(&args).exits(0).json();
        ring["nodes"][self.1.binary_search(&id).unwrap()].clone()
    }

    #[track_caller]
    fn has_fingers<const BITS: usize>(self, tables: &[(u64, [u64; BITS])]) {
        for (id, fingers) in tables {
            assert_eq!(self.node(&[], *id)["fingers"], json!(spelt(fingers)), "node {id}");
        }
    }
}

#[test]
fn the_papers_finger_tables() {
    SIGCOMM.has_fingers(&[(0, [1, 3, 0]), (1, [3, 3, 0]), (3, [0, 0, 0])]);
    SIGCOMM_JOINED.has_fingers(&[(0, [1, 3, 6]), (1, [3, 3, 6]), (3, [6, 6, 0])]);
    TON.has_fingers(&[(8, [14, 14, 14, 21, 32, 42])]);
}

#[test]
fn the_textbooks_finger_tables() {
    VAN_STEEN.has_fingers(&[
        (1, [4, 4, 9, 9, 18]),
        (4, [9, 9, 9, 14, 20]),
        (9, [11, 11, 14, 18, 28]),
        (11, [14, 14, 18, 20, 28]),
        (14, [18, 18, 18, 28, 1]),
        (18, [20, 20, 28, 28, 4]),
        (20, [21, 28, 28, 28, 4]),
        (21, [28, 28, 28, 1, 9]),
        (28, [1, 1, 1, 4, 14]),
    ]);
    GUPTA.has_fingers(&[
        (16, [32, 32, 32, 32, 32, 80, 80]),
        (32, [45, 45, 45, 45, 80, 80, 96]),
        (45, [80, 80, 80, 80, 80, 80, 112]),
        (80, [96, 96, 96, 96, 96, 112, 16]),
        (96, [112, 112, 112, 112, 112, 16, 32]),
        (112, [16, 16, 16, 16, 16, 16, 80]),
    ]);
}

#[test]
fn the_example_rings_finger_tables() {
    FIVE_BITS.has_fingers(&[
        (1, [4, 4, 8, 14, 21]),
        (4, [8, 8, 8, 14, 21]),
        (8, [14, 14, 14, 21, 28]),
        (14, [21, 21, 21, 28, 1]),
        (21, [28, 28, 28, 1, 8]),
        (28, [1, 1, 1, 4, 14]),
    ]);
    FOUR_BITS.has_fingers(&[(2, [6, 6, 6, 13]), (6, [9, 9, 13, 2]), (9, [13, 13, 13, 2])]);
}

#[test]
fn fingers_cross_zero() {
    ACROSS_ZERO.has_fingers(&[(14, [1, 1, 5, 9])]);
}

#[test]
fn a_successor_list_stops_short_of_its_own_node() {
    let node = Ring(3, &[1, 5]).node(&["--set", "ring.successors=4"], 1);
    assert_eq!(node["successors"], json!(["5"]));
}

#[test]
fn the_papers_and_textbooks_lookups() {
    SIGCOMM.goes(&[], 1, &[3, 0], Ok(1));
    TON.goes(&[], 54, &[8, 42, 51], Ok(56));
    TON.goes(&[], 34, &[8, 32], Ok(38));
    VAN_STEEN.goes(&[], 26, &[1, 18, 20, 21], Ok(28));
    VAN_STEEN.goes(&[], 12, &[28, 4, 9, 11], Ok(14));
    GUPTA.goes(&[], 42, &[80, 16, 32], Ok(45));
    GUPTA.goes(&[], 42, &[96, 32], Ok(45));
    GUPTA.goes(&[], 42, &[45, 112, 16, 32], Ok(45));
}

#[test]
fn the_example_rings_lookups() {
    FIVE_BITS.goes(&[], 31, &[4, 21, 28], Ok(1));
    FIVE_BITS.goes(&[], 27, &[1, 21], Ok(28));
    FIVE_BITS.goes(&[], 0, &[28], Ok(1));
    FIVE_BITS.goes(&[], 14, &[14], Ok(14));
    FIVE_BITS.goes(&[], 3, &[8, 28, 1], Ok(4));
    FOUR_BITS.goes(&[], 5, &[2], Ok(6));
    FOUR_BITS.goes(&[], 12, &[2, 6, 9], Ok(13));
    Ring(5, &[0, 1, 16]).goes(&[], 15, &[0, 1], Ok(16));
}

#[test]
fn a_key_on_a_node_is_found_by_its_predecessor() {
    ACROSS_ZERO.goes(&[], 9, &[1, 5], Ok(9));
}

#[test]
fn a_key_just_after_the_origin_takes_no_hops() {
    TON.goes(&[], 10, &[8], Ok(14));
}

#[test]
fn a_long_successor_list_offers_hops_but_never_the_answer() {
    let long = ("ring.successors", "5");
    FIVE_BITS.goes(&[long], 31, &[4, 28], Ok(1));
    FIVE_BITS.goes(&[long, ("routing.via_successors", "false")], 31, &[4, 21, 28], Ok(1));
}

#[test]
fn missing_fingers_cost_hops() {
    FIVE_BITS.goes(&[("faults.missing_fingers", "1")], 31, &[4, 8, 14, 21, 28], Ok(1));
    ACROSS_ZERO.goes(&[("ring.overrides.1.fingers", "[]")], 12, &[1, 5, 9], Ok(14));
}

#[test]
fn a_wrong_successor_costs_the_answer() {
    FIVE_BITS.goes(&[("ring.overrides.28.successor", "4")], 0, &[28], Ok(4));
}

#[test]
fn a_lookup_out_of_hops_keeps_its_path() {
    FIVE_BITS.goes(&[("routing.max_hops", "1")], 31, &[4, 21], Err("hop_budget"));
    FIVE_BITS.goes(&[("routing.max_hops", "2")], 31, &[4, 21, 28], Ok(1));
}

#[test]
fn giving_up_at_a_silent_node_gives_no_answer() {
    // A recursive lookup sends no acknowledgements, so only its deadline tells.
    for (style, cause) in STYLES.into_iter().zip(["unreachable", "deadline"]) {
        let settings = [
            ("faults.unreachable_ids", "[21]"),
            ("routing.style", style),
            ("routing.on_timeout", "GiveUp"),
        ];
        let trace = FIVE_BITS.trace(&settings, 4, 31);
        assert_eq!((trace.path(), trace.cause()), (spelt(&[4]), Some(cause)));
        assert_eq!(trace.outcome(), Outcome::Unknown);
    }
}

#[test]
fn rerouting_goes_round_a_silent_node() {
    let settings = [("faults.unreachable_ids", "[21]"), ("routing.on_timeout", "Reroute")];
    FIVE_BITS.goes(&settings, 31, &[4, 14, 28], Ok(1));
}

#[test]
fn a_finger_is_never_taken_for_the_owner() {
    let damage = [("faults.crashed_ids", "[14, 21, 32]"), ("ring.successors", "1")];
    TON.goes(&damage, 30, &[8], Err("dead_end"));
    let trace = TON.trace(&[&damage[..], &[("ring.successors", "4")]].concat(), 8, 30);
    assert_eq!((trace.answer(), trace.outcome()), (Some("38".into()), Outcome::Correct));
}

#[test]
fn a_node_alone_owns_every_key() {
    (0..8).for_each(|key| Ring(3, &[5]).goes(&[], key, &[5], Ok(5)));
}

#[test]
fn the_worst_case_of_160_bits_takes_159_hops() {
    let scenario = Scenario::parse("(ring: (bits: 160, nodes: 160, layout: WorstCase))").unwrap();
    let trace = scenario.lookup("0", &format!("0x{}", "f".repeat(40))).unwrap();
    assert_eq!((trace.hops(), trace.answer()), (159, Some("0x0".into())));
}
