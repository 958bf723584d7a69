//! `verify`, and a dump as a ring.

use serde_json::{Value, json};

use crate::support::Sandbox;

fn six_nodes(sandbox: &Sandbox, settings: &str) -> Value {
    sandbox.run(&format!("ring --bits 5 --members 1,4,8,14,21,28 --json{settings}")).json()
}

#[test]
fn what_ring_prints_of_a_true_ring_is_right() {
    let sandbox = Sandbox::new();
    for ring in [
        "--bits 160 --set ring.nodes=30",
        "--bits 1 --members 1",
        "--bits 8 --members 1,9,77 --set ring.base=3",
    ] {
        let dump = sandbox.run(&format!("ring {ring} --set ring.successors=4 --json")).stdout;
        sandbox.write("d.json", dump).run("verify d.json").exits(0).prints("0 wrong pointers");
    }
}

#[test]
fn each_wrong_pointer_and_broken_invariant_is_listed() {
    let sandbox = Sandbox::new();
    let mut dump = six_nodes(&sandbox, "");
    dump["nodes"][4]["fingers"][3] = json!(28);
    dump["nodes"][0]["predecessor"] = json!("0x1e");
    sandbox.write("d.json", dump.to_string());
    sandbox.run("verify d.json").exits(1).prints("node 21, finger 3 is 28 and should be 1");
    let wrong = json!([
        {"node": "1", "pointer": "predecessor", "index": null, "is": "30", "should_be": "28"},
        {"node": "21", "pointer": "fingers", "index": 3, "is": "28", "should_be": "1"},
    ]);
    assert_eq!(
        sandbox.run("verify d.json --json").json(),
        json!({"nodes": 6, "wrong": wrong, "invariants": []})
    );

    for (successors, broken) in [
        ([9, 1, 5], "OrderedRing"),
        ([1, 9, 5], "AtMostOneRing"),
        ([5, 1, 2], "ConnectedAppendages"),
    ] {
        let nodes = [1, 5, 9]
            .into_iter()
            .zip(successors)
            .map(|(id, next)| json!({"id": id, "successor": next}));
        sandbox.write("d.json", json!({"bits": 4, "nodes": Value::from_iter(nodes)}).to_string());
        assert_eq!(sandbox.run("verify d.json --json").exits(1).json()["invariants"][0], broken);
    }
}

#[test]
fn ids_are_read_whole_however_they_are_written() {
    let (sandbox, wide) = (Sandbox::new(), (1u128 << 100) + 1);
    for [a, b] in [
        [format!("{wide}"), format!("\"{wide:#x}\"")],
        [format!("\"{wide}\""), format!("\"{wide:#X}\"")],
    ] {
        let nodes =
            format!(r#"{{"id": {a}, "successors": [7]}}, {{"id": "7", "successors": [{b}]}}"#);
        sandbox.write("d.json", format!("\u{feff}{{\"bits\": 160,\r\n\"nodes\": [{nodes}]}}"));
        sandbox.run("verify d.json").exits(0);
    }
    sandbox.write(
        "d.json",
        r#"{"bits": 8, "nodes": [{"id": "a0", "successor": "10"}, {"id": 16, "successor": 160}]}"#,
    );
    sandbox.run("verify d.json").exits(0).notes("read as hexadecimal");
}

#[test]
fn a_dump_that_cannot_be_read_says_why() {
    for (nodes, why) in [
        (r#"{"id": 1}"#, "nothing to judge"),
        (r#"{"id": 1, "successors": [1]}, {"id": "1", "successors": [1]}"#, "listed twice"),
        (r#"{"id": 1, "successors": [16]}"#, "past the end"),
        (r#"{"id": 1, "successors": [1], "fingers": [1, 1, 1, 1, 1]}"#, "has 4 slots"),
        (r#"{"id": "host", "successors": []}"#, "`sha1:host`"),
        (r#"{"id": 1.5, "successors": [1]}"#, "1.5"),
        ("", "and a node"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("d.json", format!(r#"{{"bits": 4, "nodes": [{nodes}]}}"#));
        sandbox.run("verify d.json").exits(2).notes(why);
    }
}

#[test]
fn a_dump_is_a_ring_whose_lookups_go_as_the_originals_do() {
    let sandbox = Sandbox::new();
    let damage = " --set ring.successors=1 --set faults.crashed_ids=[21] --set ring.overrides.28.successor=4";
    sandbox.write("d.json", six_nodes(&sandbox, damage).to_string());
    for (from, key) in [(28, 30), (4, 31), (8, 20), (1, 13)] {
        let lookup = |ring: &str| {
            sandbox.run(&format!("lookup {ring} --from {from} --key {key} --json")).json()
        };
        assert_eq!(lookup("d.json"), lookup(&format!("--bits 5 --members 1,4,8,14,21,28{damage}")));
    }
    sandbox.run("explore d.json").exits(0);
}

#[test]
fn finger_zero_is_the_successor_and_numbers_may_be_spelt_as_a_data_frame_does() {
    let sandbox = Sandbox::new();
    let dump = r#"{"bits": "4", "nodes": [{"id": 1.0, "fingers": [6, 6, 6, 12.0]},
        {"id": 6, "fingers": [12, 12, 12, 1]}, {"id": "12.0", "fingers": [1, 1, 1, 6]}]}"#;
    sandbox
        .write("d.json", dump)
        .run("verify d.json --strict")
        .exits(0)
        .prints("0 broken invariants");
    sandbox.run("lookup d.json --from 1 --key 11").prints("outcome correct");
    sandbox.write("d.json", dump.replace("[12, 12, 12, 1]", "[6, 12, 12, 1]"));
    sandbox.run("verify d.json").exits(1).prints("1 wrong pointer").prints("node 6, finger 0 is 6");
    sandbox
        .write("d.json", r#"{"bits": 64, "nodes": [{"id": 9007199254740994.0, "successor": 1}]}"#);
    sandbox.run("verify d.json").exits(2);
}

#[test]
fn what_a_dump_gives_is_judged_and_shown_and_the_rest_is_not_given() {
    let sandbox = Sandbox::new();
    let dump = r#"{"bits": 4, "nodes": [{"id": 1, "successor": 6, "fingers": [6, 6]}, {"id": 6},
        {"id": 12, "successor": 1, "predecessor": 6, "fingers": [1, 1, 1, 6]}]}"#;
    let verified = sandbox.write("d.json", dump).run("verify d.json").exits(0);
    verified
        .prints("0 wrong pointers, invariants not judged, 9 pointers not given")
        .notes("1 node");
    sandbox.run("verify d.json --strict").exits(1);

    sandbox.write("d.json", dump.replace("[1, 1, 1, 6]", "[1, 6, 1, 6]"));
    sandbox.run("verify d.json").exits(1).prints("node 12, finger 1 is 6 and should be 1");
    let shown = sandbox.run("ring d.json").exits(0).prints("1 14 6 0 stale: should be 1");
    shown
        .prints("node 6: successor not given predecessor not given")
        .prints("1 3 6 1 2 5 not given");
    sandbox.write("again.json", sandbox.run("ring d.json --json").stdout);
    let [first, again] = ["d", "again"].map(|it| sandbox.run(&format!("verify {it}.json")).stdout);
    assert_eq!(first, again);
}
