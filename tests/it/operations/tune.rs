//! `chordsim tune`.

use serde_json::json;

use crate::support::Sandbox;

/// A fifth of the round trips fail, so about 0.2^(retries + 1) of the lookups do.
const LOSSY: &str = r#"(
    repeats: 4,
    ring: (nodes: 50, successors: 4),
    network: (loss: 0.1),
    routing: (on_timeout: Reroute),
    lookups: (count: 2000),
    sweep: {"routing.retries": [0, 1, 3], "network.id_bytes": [26, 4]},
    expect: [(metric: "failure_rate", max: 0.01)],
)"#;
const TUNE: &str = "tune s.ron --minimize bytes.per_node_s";

fn sandbox(text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s.ron", text);
    sandbox
}

#[test]
fn the_cheapest_feasible_candidate_wins_and_is_confirmed_on_other_repeats() {
    let sandbox = sandbox(LOSSY);
    let tuned = sandbox.run(&format!("{TUNE} --all --json")).exits(0).json();
    assert_eq!([&tuned["points"], &tuned["feasible"]], [6, 2]);
    let best = &tuned["best"];
    assert_eq!(best["params"], json!({"routing.retries": 3, "network.id_bytes": 4}));
    assert_ne!(best["metrics"]["hops.mean"], best["confirmation"]["metrics"]["hops.mean"]);

    let line = "--set routing.retries=3 --set network.id_bytes=4";
    let shown = sandbox.run(&format!("{TUNE} --all")).prints(line).stdout;
    let row = shown.lines().find(|row| row.trim_start().starts_with("best")).unwrap();
    assert!(row.split_whitespace().nth(2).unwrap().starts_with('±'), "no cost's interval: {row}");
    let rerun = sandbox.run(&format!("run s.ron --json {line}")).exits(0).json();
    assert_eq!(rerun["points"][0]["metrics"], best["metrics"]);
    assert!(sandbox.read("results/s/tune/failure_rate.svg").contains(">Best<"));
    assert!(sandbox.read("results/index.html").contains("2 of 6 candidates feasible"));
}

#[test]
fn candidates_that_are_clearly_out_get_fewer_repeats_and_the_winner_is_the_same() {
    let sandbox = sandbox(LOSSY);
    let [all, raced] = [" --all", ""]
        .map(|all| sandbox.run(&format!("{TUNE} --json --set repeats=12{all}")).exits(0).json());
    assert_eq!(raced["best"], all["best"]);
    for candidate in raced["candidates"].as_array().unwrap() {
        let is_best = candidate["params"] == all["best"]["params"];
        assert_eq!(candidate["repeats"] == 12, is_best, "{candidate}");
        assert_eq!(candidate["feasible"], is_best);
    }
    sandbox.run(TUNE).prints("costs more").prints("`--all` would judge");
}

#[test]
fn the_same_command_gives_the_same_bytes() {
    let sandbox = sandbox(LOSSY);
    let [one, two] =
        [1, 2].map(|jobs| sandbox.run(&format!("{TUNE} --jobs {jobs} --out {jobs}")).stdout);
    assert_eq!((one, sandbox.files("1")), (two, sandbox.files("2")));
}

#[test]
fn a_value_inside_its_limit_is_not_enough() {
    let sandbox = sandbox(LOSSY);
    let fixed = "--set routing.retries=1 --set network.id_bytes=4";
    let point = &sandbox.run(&format!("run s.ron --json {fixed}")).json()["points"][0];
    let (value, high) = (&point["metrics"]["failure_rate"], &point["ci95"]["failure_rate"][1]);
    let between = (value.as_f64().unwrap() + high.as_f64().unwrap()) / 2.0;
    let options = format!("{fixed} --set expect.0.max={between}");
    sandbox.run(&format!("run s.ron {options}")).exits(0);
    sandbox.run(&format!("{TUNE} {options}")).exits(1).prints("none is feasible");
    assert!(sandbox.run(&format!("{TUNE} {options} --json")).exits(1).json()["best"].is_null());
}

#[test]
fn with_none_feasible_it_names_what_the_nearest_missed() {
    sandbox(&LOSSY.replace("0.01", "1e-9"))
        .run(TUNE)
        .exits(1)
        .prints("where routing.retries = 3")
        .prints("missed: failure_rate");
}

#[test]
fn a_winner_that_fails_on_fresh_repeats_gives_way() {
    // Each repeat of the cheaper candidate has about an even chance of a failure.
    let sandbox = sandbox(
        r#"(repeats: 2, ring: (bits: 2, members: [0, 2]), lookups: (list: [(from: 0, key: 3)]),
            routing: (on_timeout: GiveUp, retries: 0),
            sweep: {"network": [(loss: 0.2, header_bytes: 1), (loss: 0, header_bytes: 1000)]},
            expect: [(metric: "lookups.unknown", max: 0)])"#,
    );
    let mut outcomes = Vec::from_iter((0..30).map(|seed| {
        let tuned = sandbox.run(&format!("{TUNE} --json --seed {seed}")).exits(0).json();
        let cheap = &tuned["candidates"][0];
        let met = |targets: &str| cheap[targets][0]["met"].as_bool();
        (met("targets"), met("confirmation"), tuned["best"]["params"] == cheap["params"])
    }));
    outcomes.sort();
    outcomes.dedup();
    let (yes, no) = (Some(true), Some(false));
    assert_eq!(outcomes, [(no, None, false), (yes, no, false), (yes, yes, true)]);
}

#[test]
fn a_count_is_met_by_every_repeat_and_shows_its_rate() {
    let sandbox = sandbox(
        r#"(repeats: 3, ring: (nodes: 10), lookups: (count: 100), duration: "8h",
            expect: [(metric: "lookups.correct", min: 100, max: 100), (metric: "lookups.wrong", max: 0)])"#,
    );
    // Three runs of eight hours are a day, in which 3 events have one chance in 20 of not showing.
    sandbox.run(TUNE).exits(0).prints("0 (under 3 times a day)");
}

#[test]
fn a_broken_invariant_rules_a_candidate_out_even_if_it_is_expected() {
    let tune = "tune zave/same-address --set repeats=2 --minimize bytes.total --json";
    let tuned = Sandbox::new().run(tune).exits(0).json();
    assert_eq!(tuned["best"]["params"], json!({"churn.same_address": false}));
    assert_eq!(tuned["feasible"], 1);
}

#[test]
fn the_engineers_question_can_be_answered_in_small() {
    let small = "--set ring.nodes=100 --set store.values=1000 --set duration=20min --set repeats=3 \
                 --set store.replicas=[1,4] --set store.repair=Constant(30s) --set expect.0.max=0.003";
    let sandbox = sandbox(include_str!("../../../scenarios/tune.ron"));
    let tuned = sandbox.run(&format!("{TUNE} --json {small}")).exits(0).json();
    assert_eq!(tuned["best"]["params"]["store.replicas"], 4);
}

#[test]
fn what_cannot_be_tuned_is_refused_before_any_run() {
    sandbox("(repeats: 2)").run(TUNE).exits(2).notes("has no target");
    sandbox(LOSSY).run(&format!("{TUNE} --set repeats=1")).exits(2).notes("two repeats");
    sandbox(LOSSY).run("tune s.ron --minimize hops").exits(2).notes("hops.mean");
}

#[test]
fn a_run_too_short_to_show_a_loss_does_not_meet_a_limit_on_losses() {
    let sandbox = sandbox(
        r#"(repeats: 3, ring: (nodes: 10), maintenance: (), store: (values: 10), duration: "8h",
            expect: [(metric: "store.lost_per_day", max: 1)])"#,
    );
    sandbox.run(TUNE).exits(1).prints("0 (0 to 3)");
    sandbox.run(&format!("{TUNE} --set expect.0.max=4")).exits(0);
}

#[test]
fn a_winner_that_was_overloaded_says_so() {
    let sandbox = sandbox(
        r#"(repeats: 2, ring: (nodes: 10), lookups: (count: 500, per_second: 500),
            network: (uplink: "8kbit/s"), expect: [(metric: "lookups.wrong", max: 0)])"#,
    );
    sandbox.run(TUNE).exits(0).prints("Overloaded from");
}
