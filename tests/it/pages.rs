//! `report.html` and `index.html`, as far as that takes no browser.

use crate::support::Sandbox;

const SCENARIO: &str = r#"(
    about: "</title><script>about",
    lookups: (count: 100),
    sweep: {"ring.nodes": [8, 16]},
    expect: [(metric: "hops.mean", near: 1.75, within: 1, source: "<script>source")],
)"#;

#[test]
fn a_report_holds_everything_and_keeps_the_scenarios_text_as_text() {
    let sandbox = Sandbox::new();
    let result = sandbox.write("a.ron", SCENARIO).run("run a.ron --json").exits(0).json();
    let page = sandbox.read("results/a/report.html");
    let mean = &result["points"][1]["metrics"]["hops.mean"];
    for part in [
        "2 expectations held",
        r#"<td data-heading="reference">1.75"#,
        &format!("<title>ring.nodes = 16, hops.mean = {mean},"),
        "Mean path length against nodes",
        "chordsim run result.json",
        "via_successors: true",
        "&lt;script&gt;source",
    ] {
        assert!(page.contains(part), "{part}");
    }
    assert!(!page.contains("src=") && !page.contains("//www") && !page.contains("https:"));
    for (name, text) in sandbox.files("results") {
        assert!(
            name.ends_with(".json") || name.ends_with(".csv") || !text.contains("<script>"),
            "{name}"
        );
    }
}

#[test]
fn the_command_in_a_report_gives_the_same_bytes() {
    let sandbox = Sandbox::new();
    sandbox.write("group/a.ron", SCENARIO);
    sandbox.run("run group --seed 5 --set ring.nodes=16 --jobs 1 --out first").exits(0);
    let before = sandbox.files("first");
    let mut rerun = sandbox.command(&["run", "result.json"]);
    assert!(rerun.current_dir(sandbox.path("first/group/a")).output().unwrap().status.success());
    assert_eq!(sandbox.files("first/group/a/results"), before);
}

#[test]
fn the_index_lists_what_earlier_commands_wrote_too() {
    let sandbox = Sandbox::new();
    sandbox.write("group/a.ron", SCENARIO).write("b #&.ron", SCENARIO);
    sandbox.write("results/mine/result.json", "somebody else's");
    sandbox.run("run group --set ring.nodes=4096").exits(1);
    sandbox.chordsim(&["run", "b #&.ron"]).exits(0);
    let index = sandbox.read("results/index.html");
    for part in [
        r#"href="b%20%23%26/report.html">b #&amp;</a>"#,
        r#"href="group/a/report.html""#,
        "1 of 2 results FAILED",
    ] {
        assert!(index.contains(part), "{part} in {index}");
    }
}

#[test]
fn the_index_lists_searches() {
    let sandbox = Sandbox::new();
    sandbox.run("search zave/search-corrected --schedules 5").exits(0);
    sandbox.run("search zave/search-original --schedules 300").exits(1);
    let index = sandbox.read("results/index.html");
    for part in [r#"href="zave/search-corrected/search/report.html""#, "1 of 2 results FAILED"] {
        assert!(index.contains(part), "{part} in {index}");
    }
}

#[test]
fn somebody_elses_index_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ron", SCENARIO).write("results/index.html", "mine");
    sandbox.run("run a.ron").exits(0).notes("chordsim did not write it");
    assert_eq!(sandbox.read("results/index.html"), "mine");
}

#[test]
fn a_failure_is_at_the_top_of_its_report_and_on_the_index() {
    let sandbox = Sandbox::new();
    sandbox.run("run zave/ordered-ring --set expect=[]").exits(1);
    sandbox.write("a.ron", SCENARIO).run("run a.ron --set expect.0.near=9").exits(1);
    let index = sandbox.read("results/index.html");
    for (name, failure) in [
        ("zave/ordered-ring", "OrderedRing broke"),
        ("a", "and should be 9 ±1, where ring.nodes = 8"),
    ] {
        let page = sandbox.read(&format!("results/{name}/report.html"));
        let top = page.split("<figure").next().unwrap().split("<nav>").next().unwrap();
        assert!(top.contains(failure) && index.contains(failure), "{top}");
        assert!(!top.contains("1 of 1 expectation"));
    }
    sandbox.run("run zave/ordered-ring").exits(0).prints("As expected, OrderedRing broke");
}

#[test]
fn a_note_stands_beside_its_verdict_and_failures_come_first() {
    let sandbox = Sandbox::new();
    let expect =
        r#"[(metric: "hops.max", max: 99, note: "A <caveat>."), (metric: "hops.mean", max: 0)]"#;
    sandbox.write("a.ron", format!("(lookups: (count: 9), expect: {expect})"));
    let printed = sandbox
        .run("run a.ron")
        .exits(1)
        .prints("held (note 1) hops.max")
        .prints("Note 1: A <caveat>.");
    assert!(printed.stdout.find("FAILED") < printed.stdout.find("held"));
    assert!(sandbox.read("results/a/report.html").contains("Note 1: A &lt;caveat&gt;."));
    assert_eq!(sandbox.run("run a.ron --json").json()["expectations"][0]["note"], "A <caveat>.");
}

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn the_index_counts_only_the_experiments_that_were_reproduced_as_written() {
    let sandbox = Sandbox::new();
    sandbox.run("run paper/wide-area-latency examples/four-bit-ring").exits(0);
    let index = sandbox.read("results/index.html");
    let parts = [
        "1 of 9 published experiments reproduced",
        "Stoica et al. 2001, Figure 13",
        "<h2>Examples",
    ];
    assert!(parts.map(|part| index.find(part).expect(part)).is_sorted());
    sandbox.run("run paper/wide-area-latency --set repeats=20").exits(0);
    assert!(sandbox.read("results/index.html").contains("0 of 9 published"));
}
