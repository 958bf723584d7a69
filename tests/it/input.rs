//! Scenario files as people write them, well and badly.

use std::fs;

use chordsim::Scenario;

use crate::support::Sandbox;

const CLEAN: &str = r#"// Zürich
(
    about: "Où?",
    ring: (nodes: 50),
    network: (latency: Constant("40ms"), loss: 0.0),
    lookups: (count: 2000),
    sweep: {"ring.successors": [1, 20], "routing": [(
        timeout: "1s",
    )]},
)
"#;

/// What `run` says of a file that it refuses.
#[track_caller]
fn refusal(text: impl AsRef<[u8]>) -> String {
    let sandbox = Sandbox::new();
    let finished = sandbox.write("bad.ron", text).chordsim(&["run", "bad.ron"]).exits(2);
    assert_eq!(finished.stdout, "");
    assert!(!sandbox.path("results").exists());
    finished.stderr
}

/// Each text is refused with those words, and with carets under the part between `«` and `»`.
#[track_caller]
fn refuses(cases: &[(&str, &str)]) {
    for (marked, words) in cases {
        let (start, end) = (marked.find('«').unwrap(), marked.find('»').unwrap() - '«'.len_utf8());
        let said = refusal(format!("// A comment.\n{}", marked.replace(['«', '»'], "")));
        let carets = format!("| {}{}\n", " ".repeat(start), "^".repeat(end - start));
        for part in [words, &*format!("bad.ron:2:{}", start + 1), &*carets] {
            assert!(said.contains(part), "no `{part}` in:\n{said}");
        }
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let result = |bytes: &[u8]| {
        Sandbox::new().write("a.ron", bytes).chordsim(&["run", "a.ron", "--json"]).exits(0).json()
    };
    let windows = format!("\u{feff}{}", CLEAN.replace('\n', "\r\n"));
    let utf16 = |order: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(order).collect();
    let clean = result(CLEAN.as_bytes());
    let saved: [Vec<u8>; 7] = [
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        windows.clone().into(),
        CLEAN.replace('\n', "\r").into(),
        CLEAN.replace("2000", "2e3").replace("0.0", "0").into(),
        CLEAN.replace("40ms", "40 ms").replace("2000", "2_000").into(),
        format!("{CLEAN}// No newline follows.").into(),
    ];
    for (case, bytes) in saved.iter().enumerate() {
        assert_eq!(result(bytes), clean, "case {case}");
    }
}

#[test]
fn a_misspelling_gets_a_suggestion() {
    refuses(&[
        ("(ring: («nodse»: 5))", "did you mean `nodes`?"),
        ("(routing: (style: «recursive»))", "did you mean `Recursive`?"),
        (r#"(network: (latency: «Exponental»(mean: "5ms")))"#, "did you mean `Exponential`?"),
        (r#"(network: (latency: Exponential(«maen»: "5ms")))"#, "did you mean `mean`?"),
        (r#"(expect: [(metric: «"hops.maen"», max: 1)])"#, "did you mean `hops.mean`?"),
        (r#"(expect: [(metric: «"hops"», max: 1)])"#, "did you mean `hops.mean`?"),
        (r#"(sweep: {«"ring.nodse"»: [1]})"#, "did you mean `nodes`?"),
        (r#"(sweep: {«"nodes"»: [1]})"#, "did you mean `ring.nodes`?"),
        ("(«nodes»: 5)", "did you mean `ring.nodes`?"),
    ]);
    let said = Sandbox::new().chordsim(&["run", "paper/path-lenght"]).exits(2).stderr;
    assert!(said.contains("did you mean `paper/path-length`?"), "{said}");
}

#[test]
fn a_value_that_cannot_be_meant_is_pointed_at() {
    refuses(&[
        (r#"(routing: (timeout: «"500"»))"#, "no unit"),
        ("(routing: (timeout: «500»))", "with a unit"),
        (r#"(routing: (deadline: «"5M"»))"#, "ambiguous"),
        ("(network: (loss: «NaN»))", "from 0 to 1"),
        ("(faults: (crashed: «20»))", "from 0 to 1"),
        ("(lookups: (per_second: «inf»))", "above 0"),
        ("(lookups: (per_second: «0»))", "above 0"),
        (r#"(expect: [(metric: "hops.max", max: «NaN»)])"#, "finite"),
        ("(ring: (nodes: «2.5»))", "whole number"),
        ("(ring: (nodes: «-1»))", "whole number"),
        ("(ring: (bits: «161»))", "from 1 to 160 bits"),
        ("(ring: (bits: 3, nodes: «9»))", "9 nodes do not fit"),
        ("(ring: (bits: 3, members: [1, «8»]))", "past the end"),
        ("(ring: (members: [1]), lookups: (list: [(from: «2», key: 0)]))", "not a member"),
        ("(format: «3», quantum: true)", "newer"),
    ]);
}

#[test]
fn habits_from_other_formats_get_plain_words() {
    for (text, words) in [
        ("# A comment.\n()", "starts with `//`"),
        ("ring: (nodes: 5)", "expected `(`"),
        ("(ring.nodes: 5)", "write `ring: (nodes: 8)`"),
        ("(ring: (nodes: 1,000))", "a number has no commas"),
        ("(ring: (nodes: many))", "found a word"),
        ("(ring: (nodes: -1))", "found `-1`"),
        ("(ring: (nodes: 5)", "a closing bracket"),
        ("(seed: 1))", "more text after the end"),
        ("(about: “Why?”)", "straight double quotes"),
        ("(routing: (via_successors: True))", "`true` or `false`"),
    ] {
        let said = refusal(text);
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn nothing_repeated_silently_wins() {
    refuses(&[
        ("(ring: (members: [1, 5, «1»]))", "the id 1 is repeated"),
        (r#"(ring: (members: [16, «"0x10"»]))"#, "the id 16 is repeated"),
        ("(seed: 1, «seed»: 2)", "`seed` is repeated"),
        ("(ring: (members: [1], overrides: {1: (), «1»: ()}))", "`1` is repeated"),
        (r#"(sweep: {"seed": [1], «"seed"»: [2]})"#, "`seed` is repeated"),
        (r#"(sweep: {"seed": [1000, «1e3»]})"#, "repeats the value 1000"),
    ]);
}

#[test]
fn faults_must_leave_a_node_alive() {
    refuses(&[
        ("(faults: (crashed: «1»))", "none alive"),
        ("(ring: (nodes: 2), faults: (crashed: «0.8»))", "none alive"),
        ("(ring: (members: [1, 2]), faults: «(crashed_ids: [1], unreachable_ids: [2])»)", "alive"),
    ]);
}

#[test]
fn an_expectation_must_be_able_to_fail() {
    refuses(&[
        (r#"(expect: [«(metric: "hops.max")»])"#, "expects nothing"),
        (r#"(expect: [(metric: "hops.max", max: «[1, 2]»)])"#, "2 values for 1 point"),
        (r#"(expect: [(metric: "hops.max", max: 1, at: «{"seed": 2}»)])"#, "no point"),
    ]);
}

#[test]
fn every_point_of_every_scenario_is_checked_before_the_first_runs() {
    refuses(&[(r#"(sweep: {"faults.crashed": [0, «1»]})"#, "where faults.crashed = 1")]);
    let sandbox = Sandbox::new();
    sandbox.write("a.ron", "()").write("b.ron", r#"(sweep: {"ring.bits": [64, 3]})"#);
    assert_eq!(sandbox.chordsim(&["run", "a.ron", "b.ron"]).exits(2).stdout, "");
    assert!(!sandbox.path("results").exists());
}

#[test]
fn an_empty_or_broken_file_is_an_error() {
    for text in ["", "\u{feff}\r\n", "// Nothing yet."] {
        assert!(refusal(text).contains("is empty"));
    }
    assert!(refusal(b"\x89PNG\r\n\x1a\n\0\0\xff").contains("`bad.ron`: this is binary"));
    let starts = CLEAN.trim_end().char_indices().map(|(end, _)| &CLEAN[..end]);
    starts.for_each(|start| assert!(!Scenario::parse(start).unwrap_err().to_string().is_empty()));
}

#[test]
fn limits_are_stated_when_they_are_passed() {
    let axis = format!("{:?}", Vec::from_iter(1..=101));
    for (text, limit) in [
        ("(ring: (nodes: 1e9))".to_owned(), "limit of 50000000"),
        ("(repeats: 1e7)".to_owned(), "limit of 1000000 runs"),
        ("(lookups: (count: 1e13))".to_owned(), "limit of 1e12"),
        (format!(r#"(sweep: {{"seed": {axis}, "ring.nodes": {axis}}})"#), "limit of 10000 points"),
        (format!(r#"(sweep: {{"seed": {}"#, "[".repeat(100_000)), "nested"),
        (format!(r#"(sweep: {{"seed": [{}"#, "(".repeat(100_000)), "nested"),
    ] {
        let said = refusal(text);
        assert!(said.contains(limit) && said.len() < 1000, "{said}");
    }
    let sandbox = Sandbox::new();
    fs::File::create(sandbox.path("huge.ron")).unwrap().set_len(65 << 20).unwrap();
    assert!(sandbox.chordsim(&["run", "huge.ron"]).exits(2).stderr.contains("limit of 64 MiB"));
}

#[test]
fn a_ring_too_large_for_memory_is_refused_with_its_estimate() {
    let said = refusal("(ring: (nodes: 5e7, bits: 160, successors: 4096))");
    assert!(said.contains("TB of memory"), "{said}");
}

#[test]
fn an_override_replaces_a_field_or_an_axis() {
    let mut scenario = Scenario::parse(CLEAN).unwrap();
    scenario.set("ring.successors", "[2, 3, 4]").unwrap();
    scenario.set("network.latency", "Constant(1ms)").unwrap();
    scenario.set("routing.max_hops", "1").unwrap();
    let error = scenario.set("ring.nodes", "many").unwrap_err().to_string();
    assert!(error.contains("ring.nodes=many"), "{error}");

    let results = scenario.run().unwrap();
    let points = results.points();
    let lengths: Vec<_> = points.iter().map(|at| at.param("ring.successors").unwrap()).collect();
    assert_eq!(lengths, ["2", "3", "4"]);
    assert_eq!(points[0].metric("latency_ms.max"), Some(2.0));
}
