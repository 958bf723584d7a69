//! Delays that are fixed for each pair of machines, and the files that hold measured ones.

use std::fs;

use serde_json::Value;

use crate::support::{Finished, Sandbox, measure};

const GRID: &str = "0,10.5,20,40\n10.5,0,30,50\n20,30,0,60\n40,50,60,0\n";

fn on_matrix(command: &str, fields: &str, matrix: impl AsRef<[u8]>) -> Finished {
    let scenario = format!(
        r#"(ring: (nodes: 12), lookups: (count: 200), plots: [],
            network: (latency: Matrix(file: "rtt.csv", {fields})))"#
    );
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", scenario).write("rtt.csv", matrix);
    sandbox.chordsim(&command.split(' ').chain(["s.ron"]).collect::<Vec<_>>())
}

#[track_caller]
fn points_on(fields: &str, matrix: impl AsRef<[u8]>) -> Value {
    on_matrix("run --json", fields, matrix).exits(0).json()["points"].take()
}

#[test]
fn a_matrix_reads_the_same_in_every_form() {
    let clean = points_on("", GRID);
    for text in [
        "0\t10.5\t20\t40\t\r\n\r\n10.5\t0\t30\t50\t\r\n20\t30\t0\t60\t\r\n40\t50\t60\t0\t\r\n",
        "Round trips, 2024\n  0 10,5 20 40\n10,5    0 30 50\n  20   30  0 60\n  40   50 60  0",
        "\u{feff}Pings;;;;\n;;;;\n;A a;É;C;D\nA a;0;10,5;20;40\nÉ;10,5;0;30;50\nC;20;30;0;60\nD;40;50;60;0",
        "a,b,c,d\n0,10.5,20,40\n10.5,0,30,50\n20,30,0,60\n40,50,60,0",
        "a,0,10.5,20,40\nb,10.5,0,30,50\nc,20,30,0,60\nd,40,50,60,0",
        // As pandas and R write them.
        ",0,1,2,3\n0,0,10.5,20,40\n1,10.5,0,30,50\n2,20,30,0,60\n3,40,50,60,0",
        "0,1,2,3\n0,10.5,20,40\n10.5,0,30,50\n20,30,0,60\n40,50,60,0",
        "id,7,3,9,5\n7,0,10.5,20,40\n3,10.5,0,30,50\n9,20,30,0,60\n5,40,50,60,0",
        "\"V1\" \"V2\" \"V3\" \"V4\"\n\"1\" NA 10.5 20 40\n\"2\" 10.5 NA 30 50\n\"3\" 20 30 NA 60\n\"4\" 40 50 60 NA",
        // A spreadsheet that was sorted, and a table in Markdown.
        ",d,c,B,a\na,40,20,10.5,0\nb,50,30,0,10.5\nc,60,0,30,20\nd,0,60,50,40",
        "# Delays\n\n| | a | b | c | d |\n|---|--:|--:|--:|--:|\n| **a** | | 10.5 | 20 | 40 |\n\
         | **b** | 10.5 | | 30 | 50 |\n| **c** | 20 | 30 | | 60 |\n| **d** | 40 | 50 | 60 | |",
        // A log of pings.
        "a b 9\na b 10.5\nA B 99\na b NA\na c 20\na d 40\nb c 30\nb d 50\nc d 60",
        // Gaps that the other direction fills.
        ",10.5,20,40\n10.5,,30,50\n20,30,,60\n40,50,60,",
        "0,,,\n10.5,0,,\n20,30,0,\n40,50,60,0",
        "0,10.5,20,40\n-1,0,30,50\nNaN,0,0,60\n-,n/a,60,0",
        "NaN,10.5,20,40\n10.5,0,30,50\n20,30,0,60\n40,50,60,0",
        "1.0e0 2.0e0 10.5\n1.0 3.0 20\n1 4 40\n2 3 30\n2 4 50\n3 4 60",
        "from,to,ms\na,b,10.5\na,c,20\nd,a,40\nb,c,30\nb,d,50\nc,d,60\nd,c,60",
    ] {
        assert_eq!(points_on("", text), clean, "{text}");
    }
    let meridian = "1\t2\t10500\n1\t3\t20000\n1\t4\t40000\n2\t3\t30000\n2\t4\t50000\n3\t4\t60000\n";
    assert_eq!(points_on(r#"unit: "us""#, meridian), clean);
    let king = "topology E2EGraph\n\nnode 1\nnode 2\nnode 3\nnode 4\n# i,j latency\n\
                1,2 5.25\n1,3 10\n1,4 20\n2,3 15\n2,4 25\n3,4 30\n";
    assert_eq!(points_on("round_trip: false", king), clean);
    assert_eq!(points_on("", king), clean);
    assert_ne!(points_on("round_trip: true", king), clean);
}

#[test]
fn named_columns_are_read_among_any_others() {
    let pairs = "Pings\n\n,Src,Dst,sd,Mean\n0,a,b,1,10.5\n1,a,c,1,20\n2,a,d,1,40\n\
                 ,Src,Dst,sd,Mean\n3,b,c,1,30\n4,b,d,,50\n5,c,d,1,60";
    assert_eq!(points_on(r#"columns: ["src", "dst", "mean"]"#, pairs), points_on("", GRID));
    let headed_once = pairs.replace("40\n,Src,Dst,sd,Mean", "40");
    assert_eq!(points_on("columns: [2, 3, 5]", headed_once), points_on("", GRID));
    let refused = on_matrix("check", r#"columns: ["src", "dst", "avg"]"#, pairs).exits(2);
    refused.notes("no column `avg`").notes("`sd`, `Mean`");
    on_matrix("check", "columns: [2, 3]", pairs).exits(2).notes("three columns");
    on_matrix("check", "", "a b 1\na b 3").exits(0).prints("repeated pairs 1").prints("trip 2 ms");
}

#[test]
fn a_row_and_a_column_of_different_hosts_go_by_their_labels() {
    let checked = on_matrix("check", "", "x,a,c\na,,10\nb,10,400").exits(0);
    checked.prints("3 hosts, median round trip 10 ms").notes("`b`, `c`");
}

#[test]
fn coordinates_give_round_trips_as_long_as_their_distances() {
    let points = |latency: &str, file: &str| {
        let sandbox = Sandbox::new();
        let scenario =
            format!("(ring: (nodes: 6), lookups: (count: 99), network: (latency: {latency}))");
        sandbox.write("s.ron", scenario).write("f.csv", file);
        sandbox.run("run s.ron --json").exits(0).json()["points"].take()
    };
    let as_matrix = points(r#"Matrix(file: "f.csv")"#, "0 50 40\n50 0 30\n40 30 0");
    assert_eq!(
        points(r#"Coordinates(file: "f.csv")"#, "name,x,y\na,0,0\nb,30,40\nc,0,40"),
        as_matrix
    );
    let in_seconds = r#"Coordinates(file: "f.csv", columns: [1, 3], unit: "s")"#;
    assert_eq!(points(in_seconds, "0;a;0\n0,03;b;0,04\n0;c;0,04"), as_matrix);
}

#[test]
fn an_override_moves_only_the_path_that_it_gives() {
    let sandbox = Sandbox::new();
    sandbox.write("d/delays.csv", GRID).write("old-delays.csv", "0,a,join").write(
        "d/s.ron",
        r#"(about: "./delays.csv", ring: (nodes: 4), maintenance: (), churn: (trace: "none.csv"),
        network: (latency: Matrix(file: "./delays.csv")))"#,
    );
    let checked = sandbox.run("check d/s.ron --set churn.trace=old-delays.csv").exits(0);
    checked.prints(r#"about: "./delays.csv""#).prints(r#"file: "delays.csv""#);
}

#[test]
fn an_index_and_totals_are_no_hosts() {
    let clean = points_on("", "0,20,40\n20,0,60\n40,60,0");
    for text in [
        ",From,ant,bee,cat\n0,ant,0,20,40\n1,bee,20,0,60\n2,cat,40,60,0",
        ",From,7,8,9\n1,7,0,20,40\n2,8,20,0,60\n3,9,40,60,0",
        ",src,dst,rtt\n0,ant,bee,20\n1,ant,cat,40\n2,bee,cat,60",
        ",ant,bee,cat\nant,0,20,40\nbee,20,0,60\ncat,40,60,0\nTotal,60,80,100\n,,,\n",
        ",ant,bee,cat,All\nant,0,20,40,60\nbee,20,0,60,80\ncat,40,60,0,100\nAll,60,80,100,240",
        ",From,ant,bee,cat\n0,ant,0,20,40\n1,bee,20,0,60\n2,cat,40,60,0\n3,Mean,20,27,33",
        "ant,bee,20\nant,cat,40\nbee,cat,60\nTOTAL,,120",
    ] {
        assert_eq!(points_on("", text), clean, "{text}");
    }
    let totalled = "ant,0,20\nbee,20,0\nTotal,20,20";
    on_matrix("check --strict", "", totalled).exits(0).prints("2 hosts").prints("no host: `Total`");
}

#[test]
fn three_columns_are_told_apart_as_a_grid_or_as_pairs() {
    let grid = points_on("", "0 1 2\n1 0 1\n2 1 0");
    assert_eq!(points_on("", "1 2 1\n1 3 2\n2 3 1"), grid);
    assert_eq!(points_on("", "0 1 2\n0 1 2\n1 0 1\n2 1 0"), grid);
}

#[test]
fn check_reports_the_hosts_the_median_and_the_flaws() {
    let flawed = "0 1 2 -1\n3 0 0 4\n2 5 0 6\nNA 4 6 0";
    let checked = on_matrix("check", r#"unit: "s""#, flawed).exits(0);
    for fact in ["4 hosts, median round trip 4000 ms", "missing cells 2, zero cells 1", "pairs 1"] {
        assert!(checked.stdout.contains(fact), "{}", checked.stdout);
    }
    checked.notes("no delay for 1 of 6 pairs").prints(r#"routing.timeout = "8s""#);
    assert_eq!(points_on("", flawed), points_on("", "0 1 2 4\n3 0 5 4\n2 5 0 6\n4 4 6 0"));
}

#[test]
fn a_bad_row_is_an_error_that_names_its_line() {
    for (text, words, place) in [
        (GRID.replace("0,30,50", "0,30"), "has 3 delays, and most have 4", "rtt.csv:2:"),
        (GRID.replace("20,40", "20,40,9"), "has 5 delays, and most have 4", "rtt.csv:1:"),
        (GRID.replace("20,40", "20"), "has 3 delays, and most have 4", "rtt.csv:1:"),
        (GRID.replace('\n', ",\n").replace("0,30,50", "0,30"), "has 3 delays", "rtt.csv:2:"),
        (GRID.replace("0,60\n", "0,6O\n"), "`6O` is not a number", "rtt.csv:3:9"),
        (GRID.replace("20,40", "x,40"), "`x` is not a number", "rtt.csv:1:8"),
        (GRID.replace("40,50,60,0\n", ""), "3 rows of 4 delays", "rtt.csv:3:"),
        (format!("{GRID}1,2,3,4\n"), "5 rows of 4 delays", "rtt.csv:5:"),
        ("1 2 x\n1 3 5\n2 3 5".into(), "`x` is not a number", "rtt.csv:1:5"),
        ("a b x\na c 5\nb c 5".into(), "`x` is not a number", "rtt.csv:1:5"),
        ("#REF! 2 5\n1 3 5\n2 3 5".into(), "two hosts and their delay", "rtt.csv:1:"),
        ("src,dst,mean,sd\nn,s,36,1.5\nn,e,70,2\ns,e,50,1".into(), "`mean`, `sd`", "rtt.csv:1:"),
        ("<!DOCTYPE html>\n<html>".into(), "<!DOCTYPE html>", "rtt.csv:1:"),
        (",from,to,ms\n0,1,2,10\n1,1,3,20\n2,2,3,30".into(), "an index, `from`", "rtt.csv:1:"),
        ("0,1,2,3\n1,0,10,20\n2,10,0,30\n3,20,30,0".into(), "like labels", "rtt.csv:1:"),
        (",a,b\nb,1,0\nb,0,1".into(), "the row `b` is repeated", "rtt.csv:3:"),
        ("[{\"from\": 1}]".into(), "this is JSON", "rtt.csv"),
        ("PK\x03\x04".into(), "spreadsheet", "rtt.csv"),
        ("1 2 5\n1 3\n2 3 5".into(), "two hosts and their delay", "rtt.csv:2:"),
        ("1 2 5\n3 4 5\n5 6 5".into(), "only 3 of the 15 pairs", "rtt.csv"),
        ("A title alone".into(), "holds no delays", "rtt.csv"),
        (String::new(), "holds no delays", "rtt.csv"),
        ((0..2501).map(|n| format!("{n} {} 1\n", n + 9000)).collect(), "5000 hosts", "rtt.csv"),
    ] {
        let said = on_matrix("check", "", &text).exits(2).stderr;
        assert!(said.contains(words) && said.contains(place), "{text}\n{said}");
    }
}

#[test]
fn a_bad_setting_is_an_error_at_its_place() {
    for (latency, words) in [
        (r#"Matrix(file: "absent.csv")"#, "cannot read `absent.csv`"),
        (r#"Matrix(file: "a", unit: "m")"#, "not a unit of delay"),
        ("Matrix", "`file` is missing"),
        ("Euclidean(dimensions: 9)", "from 1 to 8"),
        ("Euclidean(sites: 0)", "from 1 to 1000000"),
        ("Euclidean(site: 3)", "did you mean `sites`?"),
        ("TransitStub(transit_routers: 0)", "from 1 to 1000"),
        ("TransitStub(routers_per_stub: 1e9)", "from 1 to 6250"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("s.ron", format!("(\nnetwork: (latency: {latency}))"));
        let said = sandbox.chordsim(&["check", "s.ron"]).exits(2).stderr;
        assert!(said.contains(words) && said.contains("s.ron:2:"), "{said}");
    }
}

#[test]
fn a_result_reruns_from_its_own_copies_and_shows_no_path() {
    let sandbox = Sandbox::new();
    let absolute = sandbox.path("elsewhere/rtt.csv");
    let scenario = format!(
        r#"(ring: (nodes: 8), lookups: (count: 50), network: (latency: Matrix(file: "unused/a.csv")),
            sweep: {{"network.latency.file": ["data/rtt.csv", {absolute:?}, "points.csv"]}},
            expect: [(metric: "latency_ms.max", at: {{"network.latency.file": "points.csv"}}, max: 9)])"#
    );
    sandbox.write("work/s.ron", scenario).write("work/data/rtt.csv", GRID);
    sandbox.write("elsewhere/rtt.csv", "0 7\n7 0").write("work/points.csv", "0 1\n1 0");
    let first = sandbox.chordsim(&["run", "work/s.ron", "--json"]).exits(0);
    assert!(["elsewhere", "data/", "unused/"].iter().all(|part| !first.stdout.contains(part)));
    assert_eq!(fs::read_to_string(sandbox.path("results/s/rtt.csv")).unwrap(), GRID);

    fs::remove_dir_all(sandbox.path("work")).unwrap();
    fs::remove_file(absolute).unwrap();
    sandbox.write("results/s/s.ron", first.json()["scenario"].as_str().unwrap());
    assert_eq!(
        sandbox.chordsim(&["run", "results/s/s.ron", "--json"]).exits(0).stdout,
        first.stdout
    );
}

#[test]
fn a_path_on_the_command_line_starts_from_the_working_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("work/s.ron", r#"(network: (latency: Matrix(file: "a.csv")))"#);
    sandbox.write("data/b.csv", GRID);
    sandbox.chordsim(&["check", "work/s.ron", "--set=network.latency.file=data/b.csv"]).exits(0);
}

#[test]
fn each_direction_of_a_matrix_takes_half_of_its_own_cell() {
    let sandbox = Sandbox::new();
    sandbox.write("rtt.csv", "0 10\n30 0").write(
        "s.ron",
        r#"(ring: (nodes: 2), lookups: (count: 9, keys: Farthest),
            network: (latency: Matrix(file: "rtt.csv")))"#,
    );
    let result = sandbox.chordsim(&["run", "s.ron", "--json"]).exits(0).json();
    let metrics = &result["points"][0]["metrics"];
    assert_eq!([&metrics["latency_ms.min"], &metrics["latency_ms.max"]], [20, 20]);
}

#[test]
fn a_model_with_defaults_needs_no_brackets() {
    for name in ["Euclidean", "TransitStub"] {
        let median = |brackets| {
            let text = format!("(network: (latency: {name}{brackets}), lookups: (count: 99))");
            measure(&text).metric("latency_ms.p50").unwrap()
        };
        assert_eq!(median(""), median("()"));
    }
}

#[test]
fn stretch_is_the_latency_over_the_round_trip_to_the_owner() {
    let stretch = |latency: &str, style: &str| {
        let point = measure(&format!(
            "(ring: (bits: 5, members: [1, 4, 8, 14, 21, 28]), network: (latency: {latency}),
              routing: (style: {style}), lookups: (list: [(from: 4, key: 31), (from: 4, key: 4)]))"
        ));
        point.histogram("stretch").map(|stretch| (stretch.samples(), stretch.mean()))
    };
    // Two hops. The other lookup starts at its owner, and has no stretch.
    assert_eq!(stretch(r#"PerLink(Constant("7ms"))"#, "Iterative"), Some((1, 2.0)));
    assert_eq!(stretch(r#"PerLink(Constant("7ms"))"#, "Recursive"), Some((1, 1.5)));
    assert_eq!(stretch("Euclidean(sites: 1)", "Iterative"), None);
    assert_eq!(stretch(r#"Exponential(mean: "7ms")"#, "Iterative"), None);
}

#[test]
fn joiners_get_a_place_in_every_network() {
    let sandbox = Sandbox::new();
    sandbox.write("rtt.csv", GRID).write(
        "s.ron",
        r#"(ring: (nodes: 3, successors: 2), routing: (timeout: "2s"), maintenance: (),
            script: [(at: "1s", action: Join(count: 20))], warmup: "20min", lookups: (count: 200),
            sweep: {"network.latency": [PerLink(Uniform(min: "1ms", max: "99ms")), Euclidean,
                                        Euclidean(sites: 5), TransitStub, Matrix(file: "rtt.csv")]},
            expect: [(metric: "population.mean", near: 23, within: 0.001),
                     (metric: "failure_rate", max: 0),
                     // Joiners that all sat in one place would answer most lookups at once.
                     (metric: "latency_ms.p50", min: 10)])"#,
    );
    sandbox.run("run s.ron").exits(0);
}

#[test]
fn a_list_of_pairs_is_read_past_its_index_and_in_a_code_page() {
    let indexed = ",from,to,ms\n0,a,b,10\n1,a,c,20\n2,b,c,30";
    on_matrix("check", "", indexed).exits(0).prints("3 hosts, median round trip 20 ms");
    // Two of these names differ only in a byte that is no UTF-8.
    let sandbox = Sandbox::new();
    sandbox.write("rtt.csv", b"Andr\xe9,Andr\xe8,10\nAndr\xe9,Oslo,20\nAndr\xe8,Oslo,30\n");
    sandbox.write("s.ron", r#"(network: (latency: Matrix(file: "rtt.csv")))"#);
    sandbox.run("check s.ron").exits(0).prints("3 hosts, median round trip 20 ms");
}
