//! Churn from a file.

use serde_json::Value;

use super::column;
use crate::support::{Finished, Sandbox};

const CLEAN: &str = "time,node,event\n0,ann,join\n0,bob,join\n30,ann,crash\n90.5,cy,join\n\
                     120,bob,leave\n1500,ann,join\n";
const NAMES: &str = "nodes: 8";
const IDS: &str = "bits: 6, members: [10, 20, 30]";

fn sandbox(ring: &str, trace: impl AsRef<[u8]>) -> Sandbox {
    let scenario = format!(
        r#"(ring: ({ring}, successors: 2), maintenance: (protocol: Chord2003), plots: [],
            churn: (trace: "data/churn.csv"), lookups: (per_second: 0.1), duration: "2000s")"#
    );
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", scenario).write("data/churn.csv", trace);
    sandbox
}

fn run(ring: &str, trace: impl AsRef<[u8]>) -> Finished {
    sandbox(ring, trace).run("run s.ron --json")
}

#[track_caller]
fn point(ring: &str, trace: impl AsRef<[u8]>) -> Value {
    run(ring, trace).exits(0).json()["points"][0].take()
}

#[test]
fn each_event_happens_at_its_time_and_the_result_reruns_from_its_copy() {
    let sandbox = sandbox(NAMES, CLEAN);
    let result = sandbox.run("run s.ron --json").exits(0).json();
    let metrics = &result["points"][0]["metrics"];
    let counts =
        ["joins", "crashes", "leaves", "refused"].map(|it| &metrics[format!("churn.{it}")]);
    assert_eq!(counts, [2, 1, 1, 0]);
    // A row is 20 s long.
    let members = column(&sandbox.read("results/s/timeline.csv"), "population.mean");
    assert_eq!(
        [0, 1, 2, 5, 6, 74, 76].map(|row| members[row]),
        [8.0, 7.5, 7.0, 8.0, 7.0, 7.0, 8.0]
    );

    assert_eq!(sandbox.read("results/s/churn.csv"), CLEAN);
    assert_eq!(sandbox.run("run results/s/result.json --out again --json").exits(0).json(), result);
    sandbox.run("check s.ron").exits(0).prints("events 6, nodes 3, the last at 1500 s; 6 of the 8");
}

#[test]
fn a_trace_reads_the_same_in_every_form() {
    let clean = point(NAMES, CLEAN);
    for text in [
        "0 ann join\n0 bob join\n30 ann crash\n90.5 cy join\n120 bob leave\n1,500 ann join",
        "\u{feff}Churn, May;;\r\n;;\r\nZeit;Knoten;Ereignis\r\n0;Ann;JOIN\r\n0;Bob;Join\r\n\r\n\
         30;ann;Crash\r\n90,5;Cy;join\r\n120;BOB;leave\r\n1.500;ANN;join;\r\n",
        "\tEvent\tPeer ID\tTime (ms)\n0\tup\t7\t0\n1\tup\t3\t0\n2\tfailed\t7\t30000\n\
         3\tup\t9\t90500\n4\tleft\t3\t120000\n5\tup\t7\t1.5e6",
        ",ts,node,event\n0,0,a,join\n1,0,b,join\n2,30,a,crash\n3,90.5,c,join\n4,120,b,leave\n\
         5,1500,a,join",
        "date,time,node,event\n2024-05-17,23:59:00,a,join\n2024-05-17,23:59:00,b,join\n\
         2024-05-17,23:59:30,a,crash\n2024-05-18,00:00:30.5,c,join\n2024-05-18,00:01,b,leave\n\
         2024-05-18,00:24:00,a,join",
        "0,add,a\n0,add,b\n30,crash,a\n90.5,add,c\n120,leave,b\n1500,add,a",
        // Sorted by node, and two files end to end.
        "node,t,action\na,0s,join\na,30s,fail\na,25min,join\nnode,t,action\n\
         b,0:00:00,join\nb,0:02:00,leave\nc,0:01:30.5,join",
        "1700000000,a,join\n1700000000,b,join\n1700000030,a,crash\n1700000090.5,c,join\n\
         1700000120,b,leave\n1700001500,a,join",
        "2024-05-17 23:59:00,a,join\n2024-05-17T23:59:00Z,b,join\n2024-05-17 23:59:30,a,crash\n\
         2024-05-18 00:00:30.5,c,join\n2024-05-18 00:01:00,b,leave\n2024-05-18 00:24:00,a,join",
    ] {
        assert_eq!(point(NAMES, text), clean, "{text}");
    }
}

#[test]
fn the_scenario_says_how_a_node_goes_down() {
    for (graceful, counted) in [(0, "churn.crashes"), (1, "churn.leaves")] {
        let line = format!("run s.ron --json --set churn.graceful={graceful}");
        let result = sandbox(NAMES, "0,a,up\n9,a,down").run(&line).exits(0).json();
        assert_eq!(result["points"][0]["metrics"][counted], 1);
    }
}

#[test]
fn with_fixed_members_the_nodes_are_ids() {
    let sandbox = sandbox(IDS, "0,10,join\n5,0x14,crash\n100,25,join\n200,20,join\n300,30,leave");
    let lookups =
        r#"lookups=(list: [(from: 25, key: 15, at: "30min"), (from: 20, key: 26, at: "31min")])"#;
    sandbox.chordsim(&["run", "s.ron", "--trace", "--set", lookups]).exits(0);
    let answer = |line| serde_json::from_str::<Value>(line).unwrap()["answer"].take();
    let traces = sandbox.read("results/s/trace.jsonl");
    assert_eq!(traces.lines().map(answer).collect::<Vec<_>>(), ["20", "10"]);
}

#[test]
fn a_row_that_cannot_be_names_its_line() {
    for (ring, text, line, cause) in [
        (NAMES, "time,node,event\n\n5,a,crash", 3, "`a` cannot depart: it has not joined"),
        (NAMES, "9,a,leave\n1,a,join\n5,a,crash", 1, "`a` cannot depart: it is gone by then"),
        (NAMES, "0,a,join\n0,a,join", 2, "already in the ring"),
        (NAMES, "time,node,event\nNA,node1,join\n10,node2,join", 2, "`NA` is not a time"),
        (NAMES, "row,tick,node,event\n0,5,a,join", 1, "trace_columns"),
        (NAMES, "start time,end time,node,event\n0,5,a,join", 1, "several columns may be the time"),
        (NAMES, "time node event\n1 0 a join", 1, "an index"),
        (NAMES, "date,time,node,event\n05/06/2024,1:00:00,a,join", 2, "is not a time"),
        (NAMES, "1,a,jion\n2,b,join", 1, "`jion` is not an event"),
        (NAMES, "soon,a,join\n2,b,join", 1, "`soon` is not a time"),
        (NAMES, "1,a,join\n1:30,b,join", 2, "`1:30` is not a time"),
        (NAMES, "1,a\n2,b,join", 1, "the event is missing"),
        (NAMES, "1,a,join\n2,,join", 2, "the node is missing"),
        (NAMES, "1,a,join\n-2,b,join", 2, "before the start"),
        (NAMES, "1700000000000,a,join", 1, "`time_ms`"),
        (NAMES, "0,a,join\n1700000000,b,join", 2, "date"),
        ("nodes: 1", "0,a,join\n1,a,crash", 2, "empties the ring"),
        (IDS, "1,10,crash\n2,11,crash", 2, "`11` cannot depart"),
        (IDS, "1,10,join", 1, "already in the ring"),
        (IDS, "1,64,join", 1, "not an id on a ring of 6 bits"),
        (IDS, "1,ann,join", 1, "not an id"),
    ] {
        run(ring, text).exits(2).notes(cause).notes(&format!("churn.csv:{line}:"));
    }
    run(NAMES, "time,node,event\n").exits(2).notes("holds no events");
    sandbox(NAMES, "").run("run s.ron --set churn.trace=none.csv").exits(2).notes("cannot read");
}

#[test]
fn check_says_what_it_made_of_a_log() {
    for (text, settings, fact) in [
        (&b"Zeit (min);Knoten;Ereignis\n0;a;join\n2;b;join"[..], "", "the last at 120 s"),
        (b"0,add,a\n0,add,b\n60000,remove,a", " --set churn.trace_unit=ms", "the last at 60 s"),
        (
            b"n,a,b,c\n1,up,x,7\n2,down,x,9",
            r#" --set churn.trace_columns=["c","b",2]"#,
            "last at 9 s",
        ),
        (b"0,Jos\xe9,join\n0,Jos\xe8,join\n1,JOS\xe9,leave", "", "nodes 2"),
        (b"node,time,event\n#1,0,join\nb,1,join", "", "passed over 1"),
    ] {
        sandbox(NAMES, text).run(&format!("check s.ron{settings}")).exits(0).prints(fact);
    }
    sandbox(NAMES, "Zeit (Minuten),node,event\n1,a,join").run("check s.ron").notes("no known unit");
    sandbox(NAMES, "45304,a,join\n45304.5,b,join").run("check s.ron").notes("a spreadsheet's days");
    sandbox(NAMES, "0;a;up\n900;b;up\n1.200;c;up")
        .run("check s.ron")
        .notes("taken to have decimals");
    sandbox(NAMES, b"\x1f\x8b\x08\x00").run("check s.ron").exits(2).notes("this is compressed");
    sandbox("bits: 32", CLEAN).run("check s.ron").exits(0).prints("ring.nodes = 2; the machines");
}

#[test]
fn a_log_of_outages_starts_with_its_nodes_up() {
    let outages = "10,a,down\n20,b,down\n30,a,down\n40,a,up\n50,a,up\n60,b,up";
    let result = run(NAMES, outages).exits(0).json();
    sandbox(NAMES, outages).run("check s.ron --strict").exits(0).prints("read as a log of outages");
    let plain = "0,a,join\n0,b,join\n10,a,down\n20,b,down\n40,a,up\n60,b,up";
    assert_eq!(result["points"][0], point(NAMES, plain));
}

#[test]
fn in_a_polled_log_a_host_is_absent_until_it_is_up() {
    let polled = "time,host,state\n0,ant,up\n0,bee,up\n900,cat,down\n1000,ant,up\n1200,cat,up";
    let plain = "0,ant,join\n0,bee,join\n1200,cat,join";
    assert_eq!(point(NAMES, polled), point(NAMES, plain));
    sandbox(NAMES, polled).run("check s.ron --strict").exits(0).prints("read as a polled log");

    let from_nothing = "0,ant,down\n0,bee,down\n60,ant,up\n60,bee,down\n120,bee,up";
    assert_eq!(point(NAMES, from_nothing), point(NAMES, "60,ant,join\n120,bee,join"));
    sandbox(NAMES, "0,ant,down\n9,ant,down").run("check s.ron").exits(2).notes("is ever up");
}

#[test]
fn states_may_be_truth_values() {
    let worded = point(NAMES, "0,ant,up\n0,bee,up\n1,bee,down\n90,bee,up");
    for text in [
        "time,host,state\n0,ant,True\n0,bee,True\n1,bee,False\n90,bee,True",
        "0,ant,1\n0,bee,1\n1,bee,0\n90,bee,1",
        "up,host,time\n1,ant,0\n1,bee,0\n0,bee,1\n1,bee,90",
        ",time,host,ok\n0,0,0,1\n1,0,1,1\n2,1,1,0\n3,90,1,1",
        "time,host,is_down\n0,ant,no\n0,bee,no\n1,bee,yes\n90,bee,no",
    ] {
        assert_eq!(point(NAMES, text), worded, "{text}");
    }
    let two = sandbox(NAMES, "time,host,a,b\n0,ant,0,1\n0,bee,0,1\n1,bee,1,0\n90,bee,0,1");
    two.run("check s.ron").exits(2).notes("several columns may be the event");
    let named = two.run(r#"run s.ron --json --set churn.trace_columns=["time","host","b"]"#);
    assert_eq!(named.json()["points"][0], worded);
}
