//! Users' protocols, as the programs that `cargo test` builds from the examples.

use crate::support::Sandbox;

fn awkward(settings: &str) -> Sandbox {
    let sandbox = Sandbox::of_example("awkward");
    sandbox.write("s.ron", format!("(ring: (bits: 6, members: [0, 20, 40]), {settings})"));
    sandbox
}

#[test]
fn the_examples_hold_their_expectations() {
    for (program, scenario) in [("koorde", "koorde"), ("location_cache", "location-cache")] {
        let path = format!("{}/examples/scenarios/{scenario}.ron", env!("CARGO_MANIFEST_DIR"));
        Sandbox::of_example(program).chordsim(&["run", "--strict", &path]).exits(0);
        Sandbox::new().chordsim(&["check", &path]).exits(2).notes("Kademlia");
    }
}

#[test]
fn koorde_finds_every_owner_and_refuses_to_live() {
    let sandbox = Sandbox::of_example("koorde");
    sandbox.write("s.ron", "(overlay: Koorde, ring: (bits: 5, members: [1, 4, 8, 14, 21, 28]))");
    let result = sandbox.run("run s.ron --json --set overlay.best_start=[true,false]").json();
    for point in result["points"].as_array().unwrap() {
        assert_eq!(point["metrics"]["failure_rate"], 0.0);
        assert!(point["metrics"]["koorde.de_bruijn_hops.max"].as_f64() <= Some(5.0));
    }
    sandbox.run("lookup s.ron --from 4 --key 31").exits(0).prints("answer 1");
    sandbox.run("run s.ron --set maintenance=()").exits(2).notes("only on a frozen ring");
    sandbox.run("run s.ron --set overlay.best_strat=true").exits(2).notes("best_start");
}

#[test]
fn a_protocol_that_never_answers_meets_the_deadline() {
    for habit in ["Nothing", "RearmEachSecond"] {
        let sandbox = awkward(&format!("overlay: Awkward(does: {habit}), lookups: (count: 9)"));
        let result = sandbox.run("run s.ron --json").exits(0).json();
        assert_eq!(result["points"][0]["metrics"]["lookups.unknown.deadline"], 9.0);
    }
}

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn a_protocol_that_never_rests_is_stopped() {
    for (habit, why) in [("RearmAtOnce", "set again at once"), ("DoubleMessages", "under way")] {
        let sandbox = awkward(&format!("overlay: Awkward(does: {habit}), lookups: (count: 1)"));
        sandbox.run("run s.ron").exits(2).notes(why);
    }
}

#[test]
fn its_invariant_is_judged_in_a_run_and_in_a_search() {
    let sandbox = awkward(r#"overlay: Awkward, maintenance: (), duration: "2min""#);
    sandbox.run("run s.ron").exits(0);
    sandbox.run("run s.ron --set duration=4min").exits(1).prints("a node has had three ticks");

    let sandbox = awkward("overlay: Awkward, maintenance: (), search: (joiners: [7])");
    let found = sandbox.run("search s.ron --schedules 50 --json").exits(1).json();
    assert_eq!(found["violations"][0]["invariant"], "FewTicks");
    sandbox.chordsim(&["run", found["violations"][0]["scenario"].as_str().unwrap()]).exits(0);
}

#[test]
fn a_users_layer_runs_with_a_store() {
    let sandbox = Sandbox::of_example("location_cache");
    let text = r#"(overlay: LocationCache, ring: (nodes: 50), store: (values: 500), duration: "5min",
        churn: (session: Exponential(mean: "2h")), lookups: (per_second: 20))"#;
    let result = sandbox.write("s.ron", text).run("run s.ron --json").exits(0).json();
    let metric = |name: &str| result["points"][0]["metrics"][name].as_f64().unwrap();
    assert!(metric("cache.hit.mean") > 0.1 && metric("store.reads") > 200.0);
    assert_eq!([metric("store.lost"), metric("violations.total")], [0.0; 2]);
}
