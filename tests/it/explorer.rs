//! What `explore` puts in its page. `tests/browser` tests what the page does with it.

use std::collections::BTreeSet;

use std::collections::BTreeMap;

use chordsim::{Outcome, Scenario};
use serde_json::{Value, json};

use crate::support::{Sandbox, measure};

/// Zave's counterexample to `ConnectedAppendages`, after an idle step, and written out of order.
const STRANDED: &str = r#"(
    ring: (bits: 5, members: [5, 9, 22], successors: 2),
    maintenance: (protocol: Chord2001, timers: false, fingers: Off, evict: false),
    lookups: (count: 0),
    script: [
        (at: "40s", action: Update(5)),
        (at: "10s", action: Stabilize(22)),
        (at: "20s", action: Crash(id: 9)),
        (at: "30s", action: Join(id: 7, via: 5)),
    ],
)"#;

/// The data in the page of a scenario.
#[track_caller]
fn explored(scenario: &str) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("ring.ron", scenario).run("explore ring.ron").exits(0).prints("explorer.html");
    data_in(&sandbox.read("explorer.html"))
}

fn data_in(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"id="data">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn picked<'a>(pool: &'a Value, position: &Value) -> &'a Value {
    &pool[position.as_u64().unwrap() as usize]
}

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn an_arc_stands_for_every_key_in_it() {
    let ring = "ring: (bits: 6, nodes: 12, successors: 3)";
    let mut outcomes = Vec::new();
    for rest in [
        "faults: (crashed: 0.25)",
        "faults: (crashed: 0.4, missing_fingers: 0.3), routing: (on_timeout: Reroute)",
        "faults: (newcomers: 0.3), routing: (style: Recursive, max_hops: 1)",
        "faults: (crashed: 0.25, successors_repaired: true), lookups: (judge: OriginalOwner)",
    ] {
        let text = format!("({ring}, {rest})");
        let (scenario, all) = (Scenario::parse(&text).unwrap(), &explored(&text)["lookups"]);
        let nodes = list(&all["nodes"]).iter();
        let ids: Vec<u64> =
            nodes.map(|node| node["id"].as_str().unwrap().parse().unwrap()).collect();
        let id = |position: &Value| position.as_u64().map(|at| ids[at as usize].to_string());
        for (origin, routes) in ids.iter().zip(list(&all["routes"])) {
            for key in 0..64 {
                let Ok(trace) = scenario.lookup(&origin.to_string(), &key.to_string()) else {
                    assert_eq!(routes, &json!([]), "{origin} has crashed");
                    break;
                };
                let ends = BTreeSet::from_iter(ids.iter().copied().chain([(origin + 63) % 64]));
                let route = &routes[ends.iter().position(|&end| key <= end).unwrap_or(0)];
                let ending = picked(&all["endings"], &route[2]);
                let path: Vec<_> = list(&route[0]).iter().filter_map(id).collect();
                assert_eq!(path, trace.path(), "{key} from {origin} in {text}");
                assert_eq!(id(&ending["answer"]), trace.answer());
                assert_eq!(id(&ending["owner"]), Some(trace.owner()));
                assert_eq!(ending["outcome"], format!("{:?}", trace.outcome()).to_lowercase());
                outcomes.push(trace.outcome());
            }
        }
    }
    assert!(
        [Outcome::Correct, Outcome::Wrong, Outcome::Unknown].iter().all(|it| outcomes.contains(it))
    );
}

#[test]
fn pointers_are_judged() {
    let data = explored(
        "(ring: (bits: 4, members: [2, 6, 9, 11, 13], successors: 1, overrides: {2: (successor: 9, fingers: [6])}),
          faults: (crashed_ids: [11], unreachable_ids: [13]))",
    );
    let nodes = &data["lookups"]["nodes"];
    let each =
        |all: &Value, field: &str| Value::from_iter(list(all).iter().map(|it| it[field].clone()));
    assert_eq!(
        each(nodes, "standing"),
        json!(["member", "member", "member", "gone", "unreachable"])
    );
    assert_eq!(nodes[0]["successors"], json!([{"to": "9", "fault": "stale", "truth": "6"}]));
    assert_eq!(each(&nodes[0]["fingers"], "fault"), json!([null, null, null, "missing"]));
    assert_eq!(each(&nodes[2]["fingers"], "start"), json!(["10", "11", "13", "1"]));
    assert_eq!(each(&nodes[2]["fingers"], "fault"), json!(["dead", "dead", "unreachable", null]));
}

#[test]
fn each_step_of_a_script_is_a_frame() {
    let data = explored(STRANDED);
    let frames = list(&data["history"]);
    let titles: Vec<_> = frames.iter().map(|frame| frame["title"].as_str().unwrap()).collect();
    let update = "5 checks its successor";
    assert_eq!(
        titles,
        ["The starting ring", "22 stabilizes", "9 crashes", "7 joins through 5", update]
    );
    assert_eq!(frames[1]["nodes"], json!([]));
    assert_eq!(frames[4]["changes"], json!([["5", "5's successors: 22 (before: 9, 22)"]]));
    let findings: Vec<_> = frames.iter().map(|frame| list(&frame["findings"]).len()).collect();
    assert_eq!(findings, [0, 0, 0, 1, 0]);
    assert_eq!(frames[3]["findings"][0]["invariant"], "ConnectedAppendages");
}

#[test]
fn a_counterexample_breaks_in_its_history() {
    let sandbox = Sandbox::new();
    let found = sandbox.run("search zave/search-original --schedules 200 --json").exits(1).json();
    assert!(!list(&found["violations"]).is_empty());
    for violation in
        list(&found["violations"]).iter().filter(|it| it["invariant"] != "EventuallyIdeal")
    {
        let text = sandbox.read(violation["scenario"].as_str().unwrap());
        let data = explored(&text);
        let frames = list(&data["history"]);
        assert!(frames.len() > text.matches("action:").count());
        let mut findings = frames.iter().flat_map(|frame| list(&frame["findings"]));
        assert!(findings.any(|finding| finding["invariant"] == violation["invariant"]), "{text}");
    }
}

#[test]
fn a_history_is_that_of_the_run() {
    let text = r#"(
        ring: (nodes: 20, successors: 4), maintenance: (), churn: (per_second: 0.05),
        lookups: (per_second: 1), duration: "5min",
    )"#;
    let (data, point) = (explored(text), measure(text));
    let (mut ring, mut departures) = (BTreeMap::new(), 0.0);
    for node in list(&data["history"]).iter().flat_map(|frame| list(&frame["nodes"])) {
        ring.insert(node["id"].as_str(), &node["standing"]);
        departures += f64::from(node["standing"] == "gone");
    }
    let members = ring.values().filter(|&&standing| standing == "member").count();
    assert!(departures > 0.0);
    assert_eq!(Some(departures), point.metric("churn.crashes"));
    assert_eq!(Some(members as f64), point.metric("population.end"));
}

#[test]
fn a_history_says_where_it_stops() {
    let sandbox = Sandbox::new();
    let cues: String = (1..1100).map(|at| format!(r#"(at: "{at}s", action: Heal),"#)).collect();
    sandbox.write("long.ron", format!("(ring: (nodes: 3), lookups: (count: 0), script: [{cues}])"));
    let notice = "stops at 999 s, at the limit of 1000 frames";
    sandbox.run("explore long.ron").exits(0).notes(notice);
    let page = sandbox.read("explorer.html");
    assert!(page.contains(notice));
    assert_eq!(list(&data_in(&page)["history"]).len(), 1000);

    let crowd =
        r#"(ring: (nodes: 3), maintenance: (), script: [(at: "1s", action: Join(count: 300))])"#;
    sandbox.write("crowd.ron", crowd).run("explore crowd.ron").exits(0).notes("limit of 256 nodes");
}

#[test]
fn a_large_ring_is_refused_with_advice() {
    let sandbox = Sandbox::new();
    let refused = sandbox.run("explore --bits 64 --set ring.nodes=257").exits(2);
    refused.notes("up to 256 nodes, and this ring has 257").notes("lookup --explain");
    let refused = sandbox.run("explore --bits 64 --set ring.nodes=40 --set ring.successors=33");
    refused.exits(2).notes("up to 32 successors");
    assert!(sandbox.files(".").is_empty());
}

#[test]
fn it_writes_the_same_bytes_and_replaces_only_its_own_pages() {
    let sandbox = Sandbox::new();
    sandbox.write("ring.ron", STRANDED).run("explore ring.ron --out new/folder/a.html").exits(0);
    for _ in 0..2 {
        sandbox.run("explore ring.ron --out b.html").exits(0);
    }
    assert_eq!(sandbox.read("new/folder/a.html"), sandbox.read("b.html"));
    for out in ["ring.ron", "new"] {
        sandbox.run(&format!("explore ring.ron --out {out}")).exits(2).notes("not a page that");
    }
    assert_eq!(sandbox.read("ring.ron"), STRANDED);
}

#[test]
fn a_network_of_chance_is_owned_up_to() {
    let sandbox = Sandbox::new();
    for (set, is_chancy) in
        [("seed=1", false), ("network.loss=0.01", true), ("routing.timeout=60ms", true)]
    {
        sandbox.run(&format!("explore examples/four-bit-ring --set {set}")).exits(0);
        assert_eq!(sandbox.read("explorer.html").contains("one draw of many"), is_chancy, "{set}");
    }
}
