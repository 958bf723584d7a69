//! `chordsim bound`.

use serde_json::{Value, json};

use crate::support::Sandbox;

fn bound(args: &[&str], status: i32) -> Value {
    Sandbox::new().chordsim(&[&["bound", "--json"], args].concat()).exits(status).json()
}

#[track_caller]
fn exhausts(bits: u32, rings: u64, lookups: u64, hops: &[u64]) {
    let expected = json!({
        "bits": bits, "exhaustive": true, "rings": rings, "lookups": lookups, "wrong": 0, "hops": hops,
    });
    assert_eq!(bound(&["--bits", &bits.to_string()], 0), expected);
}

/// Four bits take a release build, so `.ci/run` checks those.
#[test]
fn every_ring_of_up_to_three_bits_gives_the_known_counts() {
    exhausts(1, 3, 8, &[8]);
    exhausts(2, 15, 128, &[88, 40]);
    exhausts(3, 255, 8_192, &[3_056, 3_888, 1_248]);
}

#[test]
fn larger_rings_are_sampled_and_reach_the_bound_exactly() {
    for bits in [5, 64, 65, 160] {
        let findings = bound(&["--bits", &bits.to_string(), "--rings", "20"], 0);
        assert_eq!((&findings["exhaustive"], &findings["rings"]), (&json!(false), &json!(20)));
        assert_eq!(findings["hops"].as_array().unwrap().len(), bits);
    }
}

#[test]
fn the_findings_follow_the_seed_and_not_the_jobs() {
    let with = |seed, jobs| bound(&["--bits=20", "--rings=30", "--seed", seed, "--jobs", jobs], 0);
    assert_eq!(with("1", "1"), with("1", "3"));
    assert_ne!(with("1", "1"), with("2", "1"));
}

#[test]
fn a_breach_exits_1_with_a_command_that_replays_it() {
    let args = ["--bits", "8", "--rings", "50", "--missing-fingers", "0.5"];
    let breach = &bound(&args, 1)["counterexample"];
    let text = Sandbox::new().chordsim(&[&["bound"], &args[..]].concat()).exits(1).stdout;
    let (_, command) = text.split_once("chordsim ").unwrap();
    let words: Vec<_> =
        command.split_whitespace().map(|word| word.replace("explain", "json")).collect();
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    assert_eq!(Sandbox::new().chordsim(&words).exits(0).json()["path"], breach["path"]);
}

#[test]
fn bits_out_of_range_are_bad_input() {
    for bits in ["0", "161"] {
        assert!(
            Sandbox::new().chordsim(&["bound", "--bits", bits]).exits(2).stderr.contains("160")
        );
    }
}
