//! Settings that cannot be run.

use chordsim::Scenario;

use super::*;

#[track_caller]
fn refuses(text: &str, cause: &str) {
    let error = Scenario::parse(text).and_then(|scenario| scenario.run()).expect_err(text);
    assert!(error.to_string().contains(cause), "no `{cause}` in:\n{error}");
}

#[test]
fn bad_settings_name_their_cause() {
    for (topics, cause) in [
        ("replicas: 0", "from 1 to 64 replicas"),
        ("replicas: 65", "from 1 to 64 replicas"),
        ("replica: 2", "replicas"),
        (r#"repair: "0s""#, "stop the clock"),
        (r#"horizon: "5min""#, "10min is longer than the horizon of 5min"),
        (r#"lifetime: "0s""#, "above zero"),
        ("value_bytes: 5e9", "at most 4294967295 bytes"),
        ("workload: (topics: 0)", "expected 1 to"),
        ("workload: (clients: 0)", "expected 1 to"),
        ("workload: (extend_values: 1e9)", "expected 1 to"),
        ("workload: (per_second: (reads: -1))", "a rate from 0"),
        ("workload: (per_second: (writes: 1e9))", "a rate from 0"),
        (r#"workload: (extend_lifetime: "2h")"#, "longer than the horizon"),
        (r#"workload: (heartbeat: "0s")"#, "stop the clock"),
        (r#"workload: (quiet: "1min")"#, "needs a `duration`"),
    ] {
        refuses(&scripted(topics, "1s Read(200)"), cause);
    }
}

#[test]
fn bad_cues_name_their_cause() {
    for (cues, cause) in [
        ("1s Read(201)", "201 is not in the starting ring"),
        ("1s Crash(id: 200); 2s Repair(200)", "200 is gone by then"),
        ("1s Topics(Read(id: 200, topic: 256))", "256"),
        (r#"1s Extend(200, values: [1], lifetime: "101min")"#, "longer than the horizon"),
    ] {
        refuses(&scripted("", cues), cause);
    }
    refuses(&scripted("", "1s Read(200)").replace("topics: ()", ""), "needs a `rings.topics`");
}

#[test]
fn a_search_takes_no_workload() {
    let ring = "ring: (nodes: 4), maintenance: (), search: ()";
    refuses(&format!("({ring}, rings: (topics: (workload: ())))"), "cannot go with `search`");
}

#[test]
fn topics_need_the_corrected_protocol_and_one_id_a_machine() {
    refuses("(rings: (topics: ()))", "Zave2017");
    refuses("(maintenance: (protocol: Chord2003), rings: (topics: ()))", "Zave2017");
    refuses("(ring: (virtual_nodes: 2), maintenance: (), rings: (topics: ()))", "one id a machine");
    refuses("(ring: (bits: 1, nodes: 2), maintenance: (), rings: (topics: ()))", "1 to 2 replicas");
}
