//! Puts and gets on the built-in store, and what the oracle makes of them.

use chordsim::Point;

use super::assert_refused;
use crate::living::{PROTOCOLS, assert_metrics, script, value};
use crate::support::{Sandbox, measure};

const NO_FAULT: [(&str, f64); 4] = [
    ("store.reads.stale", 0.0),
    ("store.reads.missing", 0.0),
    ("store.reads.invented", 0.0),
    ("store.lost_writes", 0.0),
];

fn busy(protocol: &str, store: &str, rest: &str) -> Point {
    measure(&format!(
        r#"(ring: (nodes: 24, successors: 6), lookups: (count: 0),
            maintenance: (protocol: {protocol}, stabilize: Constant("5s")),
            store: (values: 20, writes_per_second: 3, reads_per_second: 3, repair: Constant("10s"), {store}),
            duration: "8min", {rest})"#
    ))
}

/// Key 31 belongs to node 40, and then to 50 and 60. A message takes 50 ms.
fn scripted(store: &str, steps: &[(&str, &str)]) -> String {
    format!(
        r#"(ring: (bits: 6, members: [10, 20, 30, 40, 50, 60], successors: 4), lookups: (count: 0),
            maintenance: (stabilize: Constant("2s")), duration: "2min",
            store: (values: 0, repair: Constant("5s"), {store}), {})"#,
        script(steps)
    )
}

#[test]
fn quorums_that_overlap_give_no_stale_read_on_a_healthy_ring() {
    for loss in [0.0, 0.05] {
        for quorums in ["", "write_copies: 1", "write_copies: 3", "replicas: 5", "replicas: 1"] {
            let network = format!(r#"network: (loss: {loss}, latency: Exponential(mean: "50ms"))"#);
            let point = busy("Zave2017", quorums, &network);
            assert_metrics(&point, &NO_FAULT);
            assert_metrics(
                &point,
                &[("store.write_failure_rate", 0.0), ("store.read_failure_rate", 0.0)],
            );
            assert!(value(&point, "store.writes") > 1_000.0);
        }
    }
}

#[test]
fn joins_and_leaves_one_at_a_time_lose_no_write() {
    let times = Vec::from_iter((1..8).map(|minute| format!("{minute}min")));
    for protocol in PROTOCOLS {
        for action in ["Join(count: 4)", "Leave(count: 1)"] {
            for replicas in [1, 3] {
                let steps = Vec::from_iter(times.iter().map(|at| (at.as_str(), action)));
                let point = busy(protocol, &format!("replicas: {replicas}"), &script(&steps));
                assert_metrics(&point, &[("store.lost_writes", 0.0), ("store.lost", 0.0)]);
            }
        }
    }
}

#[test]
fn a_hand_over_of_written_values_ends_with_the_right_number_of_copies() {
    let point = busy("Chord2003", "", &script(&[("1min", "Join(count: 24)")]));
    assert_metrics(&point, &[("store.copies.min", 3.0), ("store.copies.max", 3.0)]);
}

/// A message that has been sent outlives its sender, so the owner's copies are cut off before it crashes.
#[test]
fn a_write_that_only_its_owner_has_is_lost_with_the_owner() {
    let steps = [
        ("1s", r#"Put(from: 30, key: 31, value: "a")"#),
        ("10s", r#"Put(from: 30, key: 31, value: "b")"#),
        ("10.06s", "Partition(ids: [50, 60])"),
        ("10.07s", "Crash(id: 40)"),
        ("10.2s", "Heal"),
        ("1min", "Get(from: 10, key: 31)"),
    ];
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", scripted("write_copies: 1", &steps));
    let history = r#"node 10 read key 31 at 60 s, and got "a" (put by 30 at 1 s, acknowledged at 1.1 s); it should have had "b" (put by 30 at 10 s, acknowledged at 10.1 s); 50, 60, 10 replied; 50, 60, 10 should hold it"#;
    let told = sandbox
        .run("run s.ron")
        .exits(0)
        .prints("A read was stale at")
        .prints(r#"key 31 has lost "b""#);
    told.prints(history.split("; 50").next().unwrap()).prints("replied; 50, 60, 10 should hold it");
    let alone = measure(&scripted("write_copies: 1", &steps));
    assert_metrics(&alone, &[("store.lost_writes", 1.0), ("store.reads.stale", 1.0)]);
    assert_metrics(&measure(&scripted("", &steps)), &NO_FAULT);
}

#[test]
fn a_partition_gives_stale_or_missing_reads_whatever_the_quorums() {
    let point = busy(
        "Chord2003",
        "write_copies: 3, read_copies: 3",
        &script(&[("1min", "Partition(fraction: 0.5)")]),
    );
    assert!(value(&point, "store.reads.stale") + value(&point, "store.reads.missing") > 0.0);
}

#[test]
fn a_key_that_was_never_put_is_rightly_empty_and_one_whose_holder_crashed_is_missing() {
    let put = ("1s", r#"Put(from: 10, key: 31, value: "a")"#);
    let point = measure(&scripted("", &[put, ("5s", "Get(from: 20, key: 32)")]));
    assert_metrics(&point, &NO_FAULT);
    assert_metrics(&point, &[("store.reads", 1.0), ("store.read_failure_rate", 0.0)]);
    let point = measure(&scripted(
        "replicas: 1",
        &[put, ("5s", "Crash(id: 40)"), ("1min", "Get(from: 20, key: 31)")],
    ));
    let lost =
        ["store.reads.missing", "store.read_failure_rate", "store.lost_writes", "store.lost"];
    assert_metrics(&point, &lost.map(|metric| (metric, 1.0)));
}

#[test]
fn a_write_fails_with_too_few_copies_and_goes_round_a_dead_owner() {
    let failed = |copies: &str, crashed: u32| {
        let steps = [
            ("1s", &*format!("Crash(id: {crashed})")),
            ("1s", r#"Put(from: 30, key: 31, value: "a")"#),
        ];
        value(&measure(&scripted(copies, &steps)), "store.write_failure_rate")
    };
    assert_eq!([failed("write_copies: 3", 50), failed("", 50), failed("", 40)], [1.0, 0.0, 0.0]);
}

#[test]
fn of_two_puts_at_one_time_that_of_the_higher_id_wins() {
    let sandbox = Sandbox::new();
    let steps = [
        ("1s", r#"Put(from: 20, key: 31, value: "high")"#),
        ("1s", r#"Put(from: 10, key: 31, value: "low")"#),
        ("9s", "Crash(id: 40)"),
    ];
    sandbox
        .write("s.ron", scripted("replicas: 1", &steps))
        .run("run s.ron")
        .prints(r#"has lost "high""#);
}

#[test]
fn the_timeline_shows_when_reads_were_stale_and_a_stored_result_keeps_its_faults() {
    let sandbox = Sandbox::new();
    sandbox.run("run operations/split-store --set repeats=1").exits(0);
    let folder = "results/operations/split-store";
    let csv = sandbox.read(&format!("{folder}/store.stale_read_rate.timeline.csv"));
    let rows = csv.lines().filter_map(|line| line.split_once("store.stale_read_rate,"));
    let rows = rows
        .map(|(_, rest)| Vec::from_iter(rest.split(',').map_while(|it| it.parse::<f64>().ok())));
    let stale = Vec::from_iter(rows.filter(|row| row[1] > 0.0).map(|row| row[0]));
    assert!(stale.len() > 10 && stale.iter().all(|&at| at > 280.0), "{stale:?}");
    sandbox.run(&format!("plot {folder} --out again")).exits(0);
    assert!(sandbox.read("again/operations/split-store/report.html").contains("A read was stale"));
}

#[test]
fn a_lost_write_is_shrunk_and_the_explorer_replays_it() {
    let sandbox = Sandbox::new();
    let search = "search operations/search-store --schedules 1500 --json --set store.without=[AcknowledgedHandOver]";
    let found = sandbox.run(search).exits(1).json();
    let lost = found["violations"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["invariant"] == "NoLostWrite")
        .unwrap();
    assert!(lost["steps"].as_u64() <= Some(12), "{lost}");
    sandbox.run(&format!("explore {}", lost["scenario"].as_str().unwrap())).exits(0);
    let page = sandbox.read("explorer.html");
    assert!(page.contains(r#""invariant":"NoLostWrite""#) && page.contains("under key"));
}

#[test]
fn tune_takes_the_metrics_of_writes() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "s.ron",
        r#"(repeats: 5, ring: (nodes: 20), lookups: (count: 0), duration: "200s", store: (values: 9, writes_per_second: 2),
            sweep: {"store.write_copies": [2, 1]},
            expect: [(metric: "store.stale_read_rate", max: 0.05), (metric: "store.lost_writes", max: 0)])"#,
    );
    sandbox
        .run("tune s.ron --minimize store.write_ms.mean")
        .exits(0)
        .prints("store.write_copies = 1");
}

#[test]
fn bad_quorums_rates_and_keys_are_refused() {
    assert_refused(
        "(store: (write_copies: 4))",
        "from 1 to `store.replicas`, which is 3, and not 4",
    );
    assert_refused("(store: (read_copies: 0))", "from 1 to `store.replicas`");
    assert_refused("(store: (writes_per_second: -1))", "cannot be negative");
    assert_refused("(store: (values: 0, writes_per_second: 1))", "at least one value");
    let get = |key: u32| {
        scripted(
            "",
            &[
                ("1s", r#"Put(from: 10, key: 1, value: "")"#),
                ("1s", &format!("Get(from: 10, key: {key})")),
            ],
        )
    };
    assert_refused(&get(64), "64 is past the end of a ring of 6 bits");
    let storeless =
        format!("(ring: (bits: 6, members: [10]), {})", script(&[("1s", "Get(from: 10, key: 1)")]));
    assert_refused(&storeless, "needs a `store` section");
}
