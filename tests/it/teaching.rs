//! Names as ids, a ring at a given time, and the frames of a join.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_refused};

/// FIPS 180 gives a9993e36...9cd0d89d for "abc".
#[test]
fn a_name_is_its_sha1_modulo_the_rings_size() {
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", r#"(ring: (bits: 8, members: ["sha1:abc", 3]))"#);
    for (bits, id) in
        [(8, "157"), (16, "55453"), (160, "0xa9993e364706816aba3e25717850c26c9cd0d89d")]
    {
        let ring = sandbox.run(&format!("ring s.ron --set ring.bits={bits} --json")).json();
        assert_eq!(
            (&ring["nodes"][1]["id"], &ring["nodes"][1]["name"]),
            (&json!(id), &json!("abc"))
        );
    }
    let lookup = "lookup --bits 8 --members sha1:abc,3 --from 3 --key sha1:abc";
    sandbox.run(lookup).exits(0).prints("key 157 (abc)").prints("owner 157 (abc)");
    sandbox.run(&format!("{lookup} --set faults.crashed_ids=[sha1:abc]")).prints("owner 3");
    sandbox.run("lookup s.ron --from 3 --key abc.txt").exits(2).notes("`sha1:abc.txt`");
}

#[test]
fn names_work_in_scripts_traces_and_sweeps_and_survive_a_rerun() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "time,node,event\n2,sha1:bob,crash\n");
    sandbox.write(
        "s.ron",
        r#"(ring: (members: ["sha1:ann", "sha1:bob", "sha1:c \"d\""], successors: 2), sweep: {"ring.bits": [16, 99]},
            maintenance: (protocol: Chord2003), churn: (trace: "t.csv"),
            script: [(at: "1s", action: Join(id: "sha1:eve", via: "sha1:ann"))],
            lookups: (list: [(from: "sha1:eve", key: "sha1:file", at: "5min")]),
            expect: [(metric: "population.end", min: 3, max: 3), (metric: "lookups.correct", min: 1)])"#,
    );
    let first = sandbox.run("run s.ron --json").exits(0).json();
    assert!(first["scenario"].as_str().unwrap().contains("sha1:eve"));
    assert_eq!(sandbox.run("run results/s/result.json --json --out again").json(), first);
}

#[test]
fn names_that_collide_are_named() {
    assert_refused(
        r#"(ring: (bits: 1, members: ["sha1:abc", 1]))"#,
        "`sha1:abc` is 1 on this ring",
    );
}

#[test]
fn at_gives_the_ring_as_it_stands_then() {
    let sandbox = Sandbox::new();
    let answer =
        |at: &str| sandbox.run(&format!("lookup examples/join --from 8 --key 24{at}")).exits(0);
    answer("").notes("this is the starting ring").prints("owner 32 outcome correct");
    answer(" --at 3s").prints("answer 32 owner 26 outcome wrong");
    answer(" --at 7s --explain").prints("answer 26 owner 26 outcome correct");
    let node = |at: &str, place: usize| {
        let ring = sandbox.run(&format!("ring examples/join --json --at {at}")).json();
        json!([
            ring["nodes"][place]["id"],
            ring["nodes"][place]["predecessor"],
            ring["nodes"][place]["successors"]
        ])
    };
    assert_eq!(node("3s", 4), json!(["26", null, ["32"]]));
    assert_eq!(node("5s", 5), json!(["32", "26", ["38"]]));
    assert_eq!(node("7s", 3), json!(["21", "14", ["26"]]));
    sandbox.run("ring examples/join --at 1h").exits(2).notes("the run has ended");
}

#[test]
fn at_follows_the_run_through_its_warm_up_and_its_churn() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "s.ron",
        r#"(ring: (nodes: 30, successors: 5), maintenance: (), churn: (per_second: 0.05), warmup: "5min", duration: "5min")"#,
    );
    let end =
        sandbox.run("run s.ron --json").json()["points"][0]["metrics"]["population.end"].clone();
    let ring = sandbox.run("ring s.ron --json --at 599999ms").json();
    assert_eq!(end, ring["nodes"].as_array().unwrap().len());
    let early = sandbox.run("ring s.ron --json --at 1min").json();
    let from = early["nodes"][0]["id"].as_str().unwrap();
    sandbox
        .run(&format!("lookup s.ron --at 1min --from {from} --key {from}"))
        .prints("outcome correct");
}

#[test]
fn the_join_has_a_frame_for_each_step_and_lookup_with_its_messages() {
    let sandbox = Sandbox::new();
    sandbox.run("explore examples/join").exits(0);
    let page = sandbox.read("explorer.html");
    let data = page.split(r#"id="data">"#).nth(1).unwrap().split("</script>").next().unwrap();
    let frames = serde_json::from_str::<Value>(data).unwrap()["history"].take();
    let outcomes =
        frames.as_array().unwrap().iter().map(|frame| frame["lookup"]["outcome"].clone());
    let expected = json!([null, "correct", null, "wrong", null, "wrong", null, "correct"]);
    assert_eq!(Value::from_iter(outcomes), expected);
    let causes = json!([
        "21 asks 32 for its predecessor and successors",
        "32 tells 21 its predecessor and successors: predecessor 26; successors 38",
        "21 notifies 26 that it may be its predecessor",
    ]);
    assert_eq!(frames[6]["causes"], causes);
}
