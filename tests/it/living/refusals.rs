//! Living rings that cannot be run.

use chordsim::Scenario;

use super::script;

#[track_caller]
fn assert_refused(fields: &str, cause: &str) {
    let text = format!("(ring: (bits: 6, members: [10, 20, 30], successors: 2), {fields})");
    let error = Scenario::parse(&text).and_then(|scenario| scenario.run()).map(drop).unwrap_err();
    assert!(error.to_string().contains(cause), "{fields}: {error}");
}

#[test]
fn settings_that_would_hang_or_mean_nothing_name_their_cause() {
    for (fields, cause) in [
        (r#"maintenance: (stabilize: Constant("0s"))"#, "a period of zero"),
        (r#"maintenance: (fix_fingers: Uniform(min: "0s", max: "0s"))"#, "a period of zero"),
        (r#"maintenance: (), churn: (session: Constant("0s"))"#, "a period of zero"),
        ("maintenance: (), lookups: (count: 0)", "this run has no end"),
        (r#"maintenance: (stabilize: Constant("1us")), duration: "9d""#, "rounds of maintenance"),
        ("maintenance: (), churn: (per_second: 1e9)", "joins are over the limit"),
        ("maintenance: (), churn: (per_second: -1)", "cannot be negative"),
        ("maintenance: (), churn: ()", "exactly one of"),
        (r#"maintenance: (), churn: (per_second: 1, session: Constant("1s"))"#, "exactly one of"),
        (
            r#"maintenance: (), churn: (per_second: 1, offline: Constant("1s"))"#,
            "needs a `session`",
        ),
        ("churn: (per_second: 1), maintenance: None", "joins need a protocol"),
        ("maintenance: (protocol: Chord2003, without: [JoinRecheck])", "only `Zave2017`"),
        ("maintenance: (without: [FallBackOnFingers])", "only `Chord2003`"),
        ("maintenance: (), search: (joiners: [5]), routing: (proximity: true)", "a frozen ring"),
        (r#"maintenance: (), sweep: {"ring.successors": [3]}"#, "`Chord2003` can grow a ring"),
        (r#"maintenance: (), plots: [(metrics: ["load.max"], against: "time")]"#, "against time"),
    ] {
        assert_refused(fields, cause);
    }
}

#[test]
fn a_script_that_cannot_happen_names_its_cause() {
    for (steps, cause) in [
        (&[("1s", "Crash(id: 11)")][..], "11 is not in the starting ring"),
        (&[("1s", "Stabilize(11)")], "11 is not in the starting ring"),
        (&[("1s", "Join(id: 5, via: 11)")], "11 is not in the starting ring"),
        (&[("1s", "Join(id: 64)")], "past the end of a ring of 6 bits"),
        (&[("2s", "Leave(id: 10)"), ("1s", "Crash(id: 10)")], "10 is gone by then"),
        (&[("1s", "Crash(ids: [10, 20, 30])")], "this empties the ring"),
        (&[("1s", "Crash(fraction: 1)")], "leaves no node behind"),
        (&[("1s", "Crash()")], "say which nodes"),
        (&[("1s", "Join(count: 1e9)")], "over the limit"),
        (&[("1min", "Heal")], "the run ends at 1min"),
    ] {
        assert_refused(&format!(r#"maintenance: (), duration: "1min", {}"#, script(steps)), cause);
    }
    let crash = script(&[("1s", "Crash(id: 10)")]);
    assert_refused(&format!("maintenance: (stable_base: true), {crash}"), "in the stable base");
    assert_refused(&script(&[("1s", "Join(id: 5)")]), "this needs a protocol");
}
