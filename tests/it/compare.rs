//! `compare`.

use serde_json::{Value, json};

use crate::support::Sandbox;

/// A result with a point for each mean, whose ten repeats have a standard error of 1.
fn made_up(means: &[f64]) -> String {
    const T_95: f64 = 2.262157;
    let point = |(position, mean): (usize, &f64)| {
        json!({"params": {"seed": position}, "repeats": 10, "metrics": {"hops.mean": mean},
               "ci95": {"hops.mean": [mean - T_95, mean + T_95]}})
    };
    let points: Value = means.iter().enumerate().map(point).collect();
    json!({"format": 1, "name": "a", "scenario": "()", "points": points, "expectations": []})
        .to_string()
}

fn after_running(runs: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.ron", "(repeats: 10, ring: (nodes: 256), lookups: (count: 1000))");
    sandbox.write("b.ron", "(lookups: (count: 10))");
    runs.iter().for_each(|run| drop(sandbox.run(&format!("run {run}")).exits(0)));
    sandbox
}

#[test]
fn another_seed_passes_and_missing_fingers_do_not() {
    let worse = "a.ron --out worse --set faults.missing_fingers=0.2";
    let sandbox = after_running(&["a.ron --out old", "a.ron --out new --seed 2", worse]);
    for pair in ["old new", "old/a new/a", "old/a/result.json new/a", "old old"] {
        let passed = sandbox.run(&format!("compare {pair}")).exits(0);
        assert_eq!(passed.prints("no difference beyond noise").stderr, "");
    }
    sandbox.run("compare old worse").exits(1).prints("ROSE hops.p");
    sandbox.run("compare old new --strict").exits(0);
    let changes = &sandbox.run("compare worse old --json").exits(1).json()["changes"];
    let hops = changes.as_array().unwrap().iter().find(|it| it["metric"] == "hops.mean").unwrap();
    assert_eq!(hops["verdict"], "fell");
}

#[test]
fn the_interval_is_students_and_widens_with_the_number_of_comparisons() {
    let sandbox = Sandbox::new();
    // From the printed table: 99.9% of t with 18 degrees of freedom is within 3.922.
    sandbox.write("old.json", made_up(&[100.0])).write("new.json", made_up(&[106.0]));
    let alone = sandbox.run("compare old.json new.json --json").exits(1).json();
    let low = alone["changes"][0]["interval"][0].as_f64().unwrap();
    assert!((low - (6.0 - 3.922 * 2f64.sqrt())).abs() < 0.002, "{low}");

    let mut means = [100.0; 20];
    sandbox.write("old.json", made_up(&means));
    means[7] = 106.0;
    sandbox.write("new.json", made_up(&means));
    sandbox.run("compare old.json new.json").exits(0).prints("in 20 comparisons");
}

#[test]
fn too_few_repeats_are_said_to_be_so() {
    let sandbox =
        after_running(&["b.ron --out old", "b.ron --out new --set faults.missing_fingers=1"]);
    let compared = sandbox.run("compare old old").exits(0).notes("too few to judge");
    compared.prints("too few repeats").prints("nothing judged");
    sandbox.run("compare old new").exits(2).notes("went from").notes("--set repeats=10");
    sandbox.run("compare old old --strict").exits(1);
}

#[test]
fn a_value_that_no_repeat_varies_is_judged_exactly_given_enough_of_them() {
    for (repeats, status) in [(4, 2), (5, 1)] {
        let even =
            format!("b.ron --set ring.layout=Even --set repeats={repeats} --set lookups.count=0");
        let runs = [format!("{even} --out old"), format!("{even} --out new --set ring.nodes=2048")];
        let sandbox = after_running(&[&runs[0], &runs[1]]);
        sandbox.run("compare old new").exits(status).prints("table_entries.mean 10 11 +1");
    }
}

#[test]
fn points_pair_by_their_values_and_the_rest_are_named() {
    let sandbox = after_running(&[
        "b.ron --out old --set ring.nodes=[8,16] --set network.loss=[0]",
        "b.ron --out new --set network.loss=[0.0] --set ring.nodes=[32,16]",
        "a.ron --out new --set repeats=1",
    ]);
    let compared = sandbox.run("compare old new").exits(1).prints("NEW lacks 1 of OLD's");
    let compared =
        compared.prints("ring.nodes = 16 hops.mean").prints("only OLD has ring.nodes = 8");
    compared.prints("ring.nodes = 32").prints("a no partner: only NEW has this result");
    let unpaired = &sandbox.run("compare old new --json").json()["unpaired"];
    assert_eq!(unpaired.as_array().unwrap().len(), 3);
    sandbox.run("compare old/b new/a").exits(1).notes("no point has a partner");
}

#[test]
fn what_is_not_a_result_is_refused() {
    let sandbox = Sandbox::new();
    let good = made_up(&[1.0]);
    sandbox.write("good.json", format!("\u{feff}{good}\r\n")).write("cut.json", &good[..40]);
    sandbox.write("newer.json", good.replace(r#""format":1"#, r#""format":3"#));
    sandbox.run("compare good.json good.json").exits(0);
    sandbox.run("compare good.json cut.json").exits(2).notes("`cut.json`: it is not a result");
    sandbox.run("compare good.json newer.json").exits(2).notes("format 3 is newer");
    sandbox.run("compare good.json nowhere").exits(2).notes("cannot read `nowhere`");
    sandbox.run("compare good.json .").exits(2).notes("holds no result.json");
}

fn verdict_on(metric: &str, scenario: &str, old: &str, new: &str) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", scenario).run(format!("run s.ron --out old {old}").trim()).exits(0);
    sandbox.run(&format!("run s.ron --out new {new}")).exits(0);
    let changes = sandbox.run("compare old new --json").json()["changes"].take();
    changes.as_array().unwrap().iter().find(|it| it["metric"] == metric).unwrap()["verdict"].clone()
}

#[test]
fn a_longer_tail_is_a_difference() {
    let scenario = r#"(repeats: 6, ring: (nodes: 200, successors: 12), faults: (crashed: 0.02),
        network: (latency: Uniform(min: "10ms", max: "90ms")), routing: (on_timeout: Reroute),
        lookups: (count: 2000))"#;
    // About one lookup in 14 meets a silent node, so the timeout is in p95 and not in the median.
    let verdict = |metric| verdict_on(metric, scenario, "", "--set routing.timeout=3s");
    assert_eq!(["latency_ms.p50", "latency_ms.p95"].map(verdict), ["within_noise", "rose"]);
}

#[test]
fn a_metric_that_few_repeats_have_is_judged_by_those_alone() {
    let scenario = r#"(repeats: 20, ring: (nodes: 8, successors: 3), maintenance: (),
        network: (latency: Uniform(min: "10ms", max: "90ms")), churn: (per_second: 0.002),
        lookups: (count: 0), duration: "1min")"#;
    assert_ne!(verdict_on("join.messages", scenario, "--seed 63", "--seed 163"), "fell");
}

#[test]
fn a_change_at_a_point_with_few_repeats_is_not_passed_because_another_has_many() {
    for few in [1, 2] {
        let scenario = |damage: &str| {
            format!(
                r#"(ring: (nodes: 64, successors: 1), routing: (on_timeout: GiveUp), lookups: (count: 3000),
                    variants: {{"a": {{"repeats": {few}, {damage}}}, "b": {{"repeats": 10}}}})"#
            )
        };
        let sandbox = Sandbox::new();
        sandbox.write("s.ron", scenario("")).run("run s.ron --out old").exits(0);
        sandbox.run("compare old old").exits(0).notes("too few to judge");
        sandbox.run("compare old old --strict").exits(1);
        sandbox
            .write("s.ron", scenario(r#""faults.crashed": 0.5"#))
            .run("run s.ron --out new")
            .exits(0);
        let compared = sandbox.run("compare old new");
        assert_ne!(compared.status, 0, "{}", compared.stdout);
        if few == 1 {
            compared.notes("where variant = a").notes("repeats=10");
        }
    }
}

#[test]
fn a_share_whose_interval_no_change_could_leave_is_not_passed() {
    let result = |rate: f64, error: f64| {
        let point = json!({"params": {}, "repeats": 6, "metrics": {"failure_rate": rate},
                           "noise": {"failure_rate": [rate, error, 5]}, "ci95": {}});
        json!({"format": 2, "name": "a", "scenario": "()", "points": [point], "expectations": []})
            .to_string()
    };
    let sandbox = Sandbox::new();
    let compare = |new: f64, error: f64| {
        sandbox.write("old.json", result(0.15, 0.0)).write("new.json", result(new, error));
        sandbox.run("compare old.json new.json")
    };
    // 99.9% of t with 5 degrees of freedom is within 6.869, and the rate can rise by 0.85 at most.
    compare(0.45, 0.12).exits(0).prints("within noise");
    compare(0.45, 0.13).exits(2).notes("from 0.15 to 0.45").notes("--set repeats=12");
    compare(0.15, 0.13).exits(0).prints("nothing judged");
}

#[test]
fn a_point_that_only_new_has_is_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("old.json", made_up(&[1.0])).write("new.json", made_up(&[1.0, 2.0]));
    sandbox.run("compare old.json new.json").exits(0).notes("OLD lacks 1");
    sandbox.run("compare old.json new.json --strict").exits(1);
    sandbox.run("compare new.json old.json").exits(1);
    sandbox.run("compare new.json new.json --strict").exits(0);
}
