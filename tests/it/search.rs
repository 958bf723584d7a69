//! `chordsim search`, and the scripts that it writes.

use serde_json::Value;

use crate::support::{Sandbox, measure, search_for_breaches};

const RING: &str = "ring: (bits: 6, members: [0, 20, 40], successors: 2)";

fn violations(found: &Value) -> &[Value] {
    found["violations"].as_array().unwrap()
}

fn names(found: &Value) -> Vec<&str> {
    violations(found).iter().map(|it| it["invariant"].as_str().unwrap()).collect()
}

/// A ring of three under `protocol`, whose nodes do the `actions` and nothing else.
fn scripted(protocol: &str, members: &str, actions: &[&str]) -> String {
    let cue = |(at, action): (usize, &&str)| format!("(at: \"{}s\", action: {action})", 10 * at);
    let script: Vec<_> = actions.iter().enumerate().map(cue).collect();
    format!(
        "(ring: (bits: 6, members: [{members}], successors: 2), lookups: (count: 0), \
         maintenance: (protocol: {protocol}, timers: false), script: [{}])",
        script.join(", ")
    )
}

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn the_original_breaks_four_ways_and_no_step_of_a_counterexample_can_go() {
    let sandbox = Sandbox::new();
    let found = sandbox.run("search zave/search-original --schedules 15000 --json").exits(1).json();
    let four = ["AtLeastOneRing", "AtMostOneRing", "OrderedRing", "ConnectedAppendages"];
    assert_eq!(names(&found)[..4], four);
    for violation in &violations(&found)[..4] {
        let file = violation["scenario"].as_str().unwrap();
        sandbox.chordsim(&["run", file]).exits(0);

        let (text, metric) = (sandbox.read(file), violation["invariant"].as_str().unwrap());
        let steps: Vec<_> = text.lines().filter(|line| line.contains("action:")).collect();
        assert!(violation["steps"] == steps.len() && steps.len() <= 20, "{text}");
        for step in steps {
            // A script that names a node which never joined is refused.
            let Ok(results) = chordsim::Scenario::parse(&text.replace(step, "")).unwrap().run()
            else {
                continue;
            };
            let count = results.points()[0].metric(&format!("violations.{metric}"));
            assert_eq!(count, Some(0.0), "{step} can go from {text}");
        }
    }
}

#[test]
fn the_corrected_protocol_survives_every_hard_case() {
    let found = Sandbox::new().run("search zave/search-corrected --schedules 2000 --json");
    let found = found.exits(0).json();
    assert_eq!((&found["schedules"], violations(&found).len()), (&2000.into(), 0));
    assert!(found["met"].as_object().unwrap().values().all(|count| count != 0), "{found}");
    assert!(found["healed"].as_u64() > Some(1990), "{found}");
}

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn each_safeguard_is_missed() {
    let sandbox = Sandbox::new();
    for (name, invariant) in [
        ("join-recheck", "OrderedSuccessorLists"),
        ("adopt-only-if-alive", "OneLiveSuccessor"),
        ("principal-guard", "AtMostOneRing"),
    ] {
        let found = sandbox.run(&format!("search zave/without-{name} --json")).exits(1).json();
        assert!(names(&found).contains(&invariant), "{found}");
        sandbox.run(&format!("run results/zave/without-{name}/search")).exits(0);
    }
}

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn the_journal_protocol_breaks_only_in_a_race() {
    let search = |grain, schedules| {
        let faults = "search.faults=[Crash,Leave,Rejoin]";
        let settings = ["maintenance.protocol=Chord2003", faults, grain];
        search_for_breaches("zave/search-corrected", schedules, &settings)
    };
    assert_eq!(search("search.grain=Operations", 1000), [""; 0]);
    assert!(search("search.grain=Messages", 3000).contains(&"ConnectedAppendages".to_owned()));
}

#[test]
fn the_number_of_jobs_changes_no_byte() {
    let sandbox = Sandbox::new();
    let search = |jobs| {
        let line = format!("search zave/search-original --schedules 600 --seed 7 --jobs {jobs}");
        (sandbox.run(&line).exits(1).prints("joins through").stdout, sandbox.files("results"))
    };
    assert_eq!(search(1), search(3));
}

#[test]
fn a_run_plays_the_same_schedules_and_only_counts() {
    let sandbox = Sandbox::new();
    let found = sandbox.run("search zave/search-original --schedules 300 --json").json();
    let run = sandbox.run("run zave/search-original --set repeats=300 --json").json();
    let metrics = &run["points"][0]["metrics"];
    assert_eq!(metrics["search.steps"].as_f64(), found["steps"].as_f64());
    let hits = violations(&found).iter().find(|it| it["invariant"] == "ConnectedAppendages");
    assert_eq!(metrics["violations.ConnectedAppendages"].as_f64(), hits.unwrap()["hits"].as_f64());
    assert!(sandbox.path("results/zave/search-original/search/ConnectedAppendages.ron").exists());
}

#[test]
fn a_clean_search_says_what_it_never_met() {
    let line = "search zave/search-corrected --schedules 50 --set search.grain=Operations";
    Sandbox::new().run(line).exits(0).prints("never met: a failure in mid-stabilization");
}

#[test]
fn false_suspicion_breaks_even_the_corrected_protocol() {
    let sandbox = Sandbox::new();
    let line = "search zave/search-corrected --schedules 200 --set search.faults=[FalseSuspicion]";
    sandbox.run(line).exits(1).prints("OneLiveSuccessor breaks").prints("times out");
    sandbox.run("run results/zave/search-corrected/search").exits(0);
}

#[test]
fn a_search_that_cannot_work_is_refused() {
    let sandbox = Sandbox::new();
    for (fields, message) in [
        ("maintenance: (), search: (joiners: [1])", "too large to search"),
        ("RING, maintenance: ()", "no `search` section"),
        ("RING, search: (joiners: [1])", "needs a protocol"),
        ("RING, maintenance: (), search: ()", "assumptions let no member fail"),
        ("RING, maintenance: (protocol: Chord2003), search: (faults: [])", "nothing can happen"),
        ("RING, maintenance: (), search: (joiners: [20])", "20 is already in the starting ring"),
        ("RING, maintenance: (), search: (joiners: [1, 1])", "the id 1 is repeated"),
        ("RING, maintenance: (), search: (joiners: [64])", "past the end"),
        ("RING, maintenance: (), search: (stable_base: [1])", "1 is not in the starting ring"),
        ("RING, maintenance: (), search: (joiners: [1], steps: 0)", "from 1 to 1000 steps"),
        ("RING, maintenance: (), search: (joiners: [1], schedules: 0)", "schedules, not 0"),
        ("RING, maintenance: (), churn: (per_second: 1), search: ()", "`churn` cannot go with"),
        ("RING, maintenance: (), search: (joiners: [1]), sweep: {\"seed\": [1, 2]}", "takes one"),
    ] {
        sandbox.write("it.ron", format!("({})", fields.replace("RING", RING)));
        sandbox.run("search it.ron").exits(2).notes(message);
    }
    assert!(!sandbox.path("results").exists());
}

#[test]
fn a_held_message_arrives_only_when_the_script_says() {
    let after = |more: &[&str]| {
        let actions = [&["HoldMessages", "Stabilize(0)"], more].concat();
        let point = measure(&scripted("Zave2017", "0, 20, 40", &actions));
        ["messages.total", "churn.refused", "assumptions_broken"]
            .map(|it| point.metric(it).unwrap())
    };
    let ask = "Deliver(message: AskView, from: 0, to: 20)";
    assert_eq!(after(&[]), [0.0, 0.0, 0.0]);
    assert_eq!(after(&[ask]), [1.0, 0.0, 0.0]);
    assert_eq!(after(&[ask, ask]), [1.0, 1.0, 0.0]);
    // The question, the answer and the notification.
    assert_eq!(after(&["ReleaseMessages"]), [3.0, 0.0, 0.0]);
    assert_eq!(after(&["TimeOut(message: AskView, from: 0, to: 20)"]), [0.0, 0.0, 1.0]);
}

/// 20 is promised [40, 20], by which 40 may fail. It gives up on the reply, and keeps [40, 0].
#[test]
fn a_failure_that_counted_on_an_abandoned_reply_breaks_an_assumption() {
    let race = [
        "HoldMessages",
        "Stabilize(40)",
        "Stabilize(20)",
        "Deliver(message: AskView, from: 20, to: 40)",
        "Crash(id: 0)",
        "TimeOut(message: AskView, from: 40, to: 0)",
        "Crash(id: 40)",
        "Deliver(message: Pending, from: 40, to: 20)",
    ];
    let ending_in = |last| {
        let text = scripted(
            "Zave2017, without: [PrincipalGuard]",
            "0, 20, 40",
            &[&race[..], &[last]].concat(),
        );
        let point = measure(&text);
        ["violations.total", "assumptions_broken"].map(|name| point.metric(name).unwrap())
    };
    assert_eq!(ending_in("TimeOut(message: AskView, from: 20, to: 40)"), [0.0, 1.0]);
    assert_eq!(ending_in("Deliver(message: View, from: 40, to: 20)"), [0.0, 0.0]);
}

/// 0 still names the old 14, and will drop it. So the new 14 is no principal, and 40 is needed.
#[test]
fn a_node_that_rejoins_is_no_principal_while_a_list_names_its_old_self() {
    let actions = [
        "Join(id: 14, via: 0)",
        "Join(id: 7, via: 0)",
        "Stabilize(14)",
        "Stabilize(0)",
        "Crash(id: 14)",
        "Stabilize(40)",
        "Join(id: 14, via: 7)",
        "Crash(id: 7)",
        "Crash(id: 40)",
        "Stabilize(0)",
    ];
    let point = measure(&scripted("Zave2017", "0, 20, 40", &actions));
    assert_eq!(point.metric("violations.total"), Some(0.0));
    assert_eq!(point.metric("assumptions_broken"), Some(1.0));
}

#[test]
fn a_script_that_cannot_hold_its_messages_is_refused() {
    let sandbox = Sandbox::new();
    let held = scripted("Zave2017", "0, 20, 40", &["HoldMessages"]);
    for (text, message) in [
        (held.replace("HoldMessages", "Wake(id: 0)"), "needs a `HoldMessages`"),
        (held.replace("timers: false", "timers: true"), "`maintenance.timers` off"),
        (held.replace("count: 0", "count: 5"), "lookups cannot run"),
    ] {
        sandbox.write("it.ron", text).run("check it.ron").exits(2).notes(message);
    }
}
