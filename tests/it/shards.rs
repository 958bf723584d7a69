//! Resuming, shards and `merge`: however the runs are split, the bytes are the same.

use std::fs;
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use crate::support::Sandbox;

/// Six runs, with latencies and failure rates that differ in each.
const SCENARIO: &str = r#"(
    repeats: 3,
    ring: (nodes: 60),
    keys: (count: 500),
    network: (latency: Exponential(mean: "50ms")),
    lookups: (count: 300),
    sweep: {"faults.crashed": [0, 0.2]},
    expect: [(metric: "hops.max", max: 20)],
)"#;

fn with_scenario() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.ron", SCENARIO);
    sandbox
}

#[test]
fn shards_merge_to_the_bytes_of_one_run_in_any_order() {
    let sandbox = with_scenario();
    let whole = sandbox.run("run a.ron --out whole").exits(0).stdout;
    for number in 1..=4 {
        sandbox.run(&format!("run a.ron --shard {number}/4 --out {number}")).exits(0);
    }
    for order in ["1 2 3 4", "3 1 4 2"] {
        assert_eq!(sandbox.run(&format!("merge {order} --out merged")).exits(0).stdout, whole);
        assert_eq!(sandbox.files("merged"), sandbox.files("whole"));
    }
}

#[test]
fn a_living_rings_timeline_and_findings_come_through_its_shards() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.ron",
        r#"(repeats: 3, ring: (nodes: 12), maintenance: (), churn: (per_second: 0.1),
            warmup: "7s", duration: "301s", lookups: (per_second: 1))"#,
    );
    let whole = sandbox.run("run a.ron --out whole");
    for number in 1..=2 {
        sandbox.run(&format!("run a.ron --shard {number}/2 --out parts")).exits(0);
    }
    let shard = sandbox.read("parts/a/shards/shard-1-of-2.jsonl");
    assert!(shard.contains(r#""rows":[{"#) && shard.contains(r#""findings":[{"#));
    assert_eq!(sandbox.run("merge parts --out merged").exits(whole.status).stdout, whole.stdout);
    assert_eq!(sandbox.files("merged"), sandbox.files("whole"));
}

#[test]
fn shards_may_share_a_folder_outnumber_the_runs_and_outlive_their_input_files() {
    let sandbox = Sandbox::new();
    sandbox.write("in/rtt.csv", "0,10,20\n10,0,30\n20,30,0\n").write(
        "in/measured.ron",
        r#"(repeats: 2, ring: (nodes: 9), lookups: (count: 50),
            network: (latency: Matrix(file: "rtt.csv", unit: "ms", round_trip: true)))"#,
    );
    sandbox
        .write("in/broken.ron", r#"(lookups: (count: 9), expect: [(metric: "hops.max", max: 0)])"#);
    sandbox.run("run in --out whole").exits(1);
    for number in 1..=3 {
        sandbox.run(&format!("run in --shard {number}/3 --out parts")).exits(0);
    }
    fs::remove_dir_all(sandbox.path("in")).unwrap();
    sandbox.run("merge parts --out merged").exits(1);
    assert_eq!(sandbox.files("merged"), sandbox.files("whole"));

    sandbox.write("parts/in/measured/shards/rtt.csv", "0,1,2\n1,0,3\n2,3,0\n");
    sandbox.run("merge parts --out merged").exits(2).notes("rtt.csv`: it has changed");
}

#[test]
fn a_shard_that_is_missing_repeated_or_foreign_is_refused_by_name() {
    let sandbox = with_scenario();
    sandbox.write("b.ron", SCENARIO).write("empty/notes.txt", "");
    for run in [
        "a.ron --shard 1/2 --out one",
        "a.ron --shard 2/2 --out two",
        "a.ron --shard 2/2 --out again",
        "a.ron --shard 2/3 --out third",
        "a.ron --shard 2/2 --out seed --seed 9",
        "a.ron --shard 2/2 --out larger --set ring.nodes=61",
        "b.ron --shard 2/2 --out other",
    ] {
        sandbox.run(&format!("run {run}")).exits(0);
    }
    let second = sandbox.read("two/a/shards/shard-2-of-2.jsonl");
    let doctor = |folder, text: &str| sandbox.write(&format!("{folder}/shard-2-of-2.jsonl"), text);
    doctor("old", &second.replacen(env!("CARGO_PKG_VERSION"), "0.0.1", 1));
    doctor("cut", &second[..second.len() - 9]);
    doctor("odd", &second.replace("\"hops\"", "\"hips\""));

    for (folders, why) in [
        ("one", "shard 2/2 of `a` is missing"),
        ("third", "shards 1/3, 3/3 of `a` are missing"),
        ("one two again", "it is repeated in `two"),
        ("one one two", "cannot merge shard 1/2 of `a`"),
        ("one third", "from another split"),
        ("one seed", "has `seed: 9` where that of shard 1/2 has `seed: 1`"),
        ("one larger", "`nodes: 61`"),
        ("one other", "shards of `a`, `b`"),
        ("one old", "from version 0.0.1"),
        ("one cut", "only 2 of its 3 runs"),
        ("one odd", "it is damaged"),
        ("one two empty", "`empty` holds no shard"),
    ] {
        sandbox.run(&format!("merge {folders} --out merged")).exits(2).notes(why);
        assert!(!sandbox.path("merged/a/result.json").exists());
    }
    for shard in ["0/2", "3/2", "2", "1/0"] {
        sandbox.run(&format!("run a.ron --shard {shard}")).exits(2).notes("I from 1 to N");
    }
}

#[test]
fn a_shard_that_was_cut_short_does_only_the_runs_that_it_lacks() {
    let (sandbox, file) = (with_scenario(), "results/a/shards/shard-1-of-2.jsonl");
    let run = || sandbox.run("run a.ron --shard 1/2 --jobs 1").exits(0);
    run();
    let whole = sandbox.read(file);
    sandbox.write(file, &whole[..whole.len() - 9]);
    run().notes("resuming from 2 finished runs");
    assert_eq!(sandbox.read(file), whole);
}

#[test]
fn a_run_that_is_killed_resumes_and_ends_with_the_same_bytes() {
    let (sandbox, journal) = (with_scenario(), "results/b/.unfinished.jsonl");
    sandbox.write("b.ron", "(repeats: 12, ring: (nodes: 200), lookups: (count: 2000))");
    // With a table too long for a pipe that nobody reads, the command cannot end before the kill.
    sandbox.write("c.ron", format!(r#"(about: "{}", lookups: (count: 1))"#, "?".repeat(1 << 21)));
    let mut command = sandbox.command(&["run", "a.ron", "b.ron", "c.ron"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    while fs::read_to_string(sandbox.path(journal)).map_or(0, |text| text.lines().count()) < 4 {
        assert_eq!(child.try_wait().unwrap(), None);
        thread::sleep(Duration::from_millis(2));
    }
    child.kill().unwrap();
    child.wait().unwrap();

    let resumed = sandbox.run("run a.ron b.ron c.ron").exits(0);
    resumed.notes("a: resuming from 6 finished runs").notes("b: resuming from");
    sandbox.run("run a.ron b.ron c.ron --out whole").exits(0);
    assert!(sandbox.files("results") == sandbox.files("whole"));
}

#[test]
fn finished_runs_of_other_settings_are_not_used() {
    let sandbox = with_scenario();
    sandbox.run("run a.ron --shard 1/1 --seed 2 --out other").exits(0);
    sandbox.write("results/a/.unfinished.jsonl", sandbox.read("other/a/shards/shard-1-of-1.jsonl"));
    sandbox.run("run a.ron").exits(0).notes("starting afresh");
    sandbox.run("run a.ron --out whole").exits(0);
    assert_eq!(sandbox.files("results"), sandbox.files("whole"));
}
