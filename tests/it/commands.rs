//! `check`, `list`, `show`, `ring` and `lookup`, and how every command treats a terminal.

use std::io::Read;
use std::process::Stdio;

use serde_json::json;

use crate::support::{Finished, Sandbox};

const RING: &str = "--bits 5 --members 1,4,8,14,21,28";

fn on_the_ring(command: &str) -> Finished {
    Sandbox::new().run(&format!("{command} {RING}"))
}

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn every_listed_scenario_can_be_shown_and_checked_as_a_file() {
    let sandbox = Sandbox::new();
    let list = sandbox.run("list").exits(0).prints("paper/mass-failure Do lookups survive");
    for name in list.stdout.lines().filter_map(|line| line.split(' ').next()) {
        sandbox.write("mine.ron", sandbox.chordsim(&["show", name]).exits(0).stdout);
        sandbox.run("check mine.ron").exits(0);
    }
    sandbox.run("show paper/mass-falure").exits(2).notes("did you mean `paper/mass-failure`?");
}

#[test]
fn check_prints_a_scenario_that_checks_to_itself_and_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ron", r#"(repeats: 3, sweep: {"ring.nodes": [8, 16]})"#);
    let checked = sandbox.run("check a.ron --seed 7").exits(0);
    let checked = checked.prints("a: 2 points, 6 runs, about").prints("seed: 7").stdout;
    assert_eq!(sandbox.write("a.ron", &checked).run("check a.ron").exits(0).stdout, checked);
    assert_eq!(sandbox.files(".").len(), 1);
}

#[test]
fn ring_gives_every_slot_of_every_table() {
    let ring = on_the_ring("ring --json --set ring.successors=2").exits(0).json();
    assert_eq!((&ring["bits"], ring["nodes"].as_array().unwrap().len()), (&json!(5), 6));
    let first = json!({"id": "1", "successors": ["4", "8"], "predecessor": "28", "fingers": ["4", "4", "8", "14", "21"]});
    assert_eq!(ring["nodes"][0], first);
    on_the_ring("ring")
        .prints("node 28: successor 1 predecessor 21 finger start node level 0 29 1 2 1 30 1 2 2 0 1 2 3 4 4 1");
}

#[test]
fn ring_marks_what_is_amiss() {
    let with = |set| on_the_ring(&format!("ring --set ring.successors=1 --set {set}")).exits(0);
    with("faults.crashed_ids=[8]")
        .prints("node 4: successor 8 (crashed)")
        .prints("2 5 8 2 crashed");
    with("faults.unreachable_ids=[8]").prints("node 8: unreachable").prints("2 5 8 2 unreachable");
    with("ring.overrides={28:(successor:4)}").prints("successor 4 (wrong: should be 1)");
    with("ring.overrides={1:(fingers:[14])}")
        .prints("2 5 14 1 stale: should be 8 3 9 14 1 4 17 - missing");
}

#[test]
fn wide_ids_are_hexadecimal_and_equal_fingers_share_a_row() {
    let (sandbox, far) = (Sandbox::new(), format!("0x8{}", "0".repeat(39)));
    let ring = format!("--bits 160 --members {far},0");
    sandbox.run(&format!("ring {ring}")).exits(0).prints(&format!("0-159 0x1 {far}"));
    let lookup = sandbox.run(&format!("lookup {ring} --from 0 --key 255 --json")).exits(0).json();
    assert_eq!(lookup["answer"], far);
}

#[test]
fn lookup_exits_0_whatever_the_outcome() {
    let lookup = |more| on_the_ring(&format!("lookup --from 4 --key 31 {more}")).exits(0);
    let found = lookup("--json").json();
    let fields = ["path", "hops", "answer", "owner", "outcome", "cause"].map(|name| &found[name]);
    assert_eq!(json!(fields), json!([["4", "21", "28"], 2, "1", "1", "correct", null]));
    lookup("--set ring.overrides={28:(successor:4)}").prints("answer 4 owner 1 outcome wrong");
    lookup("--set routing.max_hops=1").prints("path 4 -> 21 hops 1").prints("unknown: hop_budget");
}

#[test]
fn an_explanation_gives_each_table_test_choice_and_distance() {
    on_the_ring("lookup --from 4 --key 31 --explain")
        .exits(0)
        .prints("hop 0, at node 4: distance 24 to the key's predecessor, 28")
        .prints("21 0 finger 4 chosen 14 1 finger 3 8 2 successor, fingers 0-2 short of the key")
        .prints("31 is not in (4, 8], so it chooses 21, the farthest node that it knows in (4, 31)")
        .prints("8 0 finger 4 not before the key 1 1 finger 3 not before the key 28 2 successor")
        .prints("31 is in (28, 1], so it answers with its successor, 1")
        .prints("examined 6 table entries");
}

#[test]
fn an_explanation_follows_a_detour_round_a_silent_node() {
    let faults = "--set faults.unreachable_ids=[21] --set ring.successors=1";
    let lookup = on_the_ring(&format!("lookup --from 4 --key 31 --explain --json {faults}")).json();
    let steps = lookup["steps"].as_array().unwrap();
    let choices: Vec<_> = steps.iter().map(|step| json!([step["node"], step["chosen"]])).collect();
    assert_eq!(json!(choices[..2]), json!([["4", ["21"]], ["4", ["14"]]]));
    assert!(steps[0]["reason"].as_str().unwrap().ends_with("no reply comes"));
    assert_eq!(steps[1]["table"][0]["finding"], "silent");
}

#[test]
fn a_bad_ring_or_id_is_refused_with_the_reason() {
    on_the_ring("lookup --from 5 --key 1").exits(2).notes("no live node is there");
    on_the_ring("lookup --from 4 --key 32").exits(2).notes("32 is past the end");
    on_the_ring("lookup --from 4 --key x").exits(2).notes("`x` is not an id");
    on_the_ring("ring paper/mass-failure").exits(2).notes("cannot be used with");
    let sandbox = Sandbox::new();
    sandbox.run("ring --bits 3 --members 1,1").exits(2).notes("the id 1 is repeated");
    sandbox.write("two/a.ron", "()").write("two/b.ron", "()");
    sandbox.run("ring two").exits(2).notes("holds 2 scenarios");
}

#[test]
fn the_man_page_and_the_completions_know_every_command() {
    let sandbox = Sandbox::new();
    let help = sandbox.run("-h").exits(0).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> = listed.map_while(|line| line.split_whitespace().next()).collect();
    assert!(commands.contains(&"merge"));
    let man = sandbox.run("man").exits(0).prints(".TH chordsim 1").prints("shard").stdout;
    let fish = sandbox.run("completions fish").exits(0).prints("-l shard").stdout;
    for command in commands.into_iter().filter(|&command| command != "help") {
        assert!(man.contains(&format!(".SS chordsim {command}")), "{command}");
        assert!(fish.contains(&format!("-a \"{command}\"")), "{command}");
    }
}

#[test]
fn a_reader_that_leaves_early_is_no_error() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&["ring", "--bits", "64"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn colour_is_dropped_in_a_pipe_and_under_no_color() {
    let is_coloured = |variables: &[&str]| {
        let sandbox = Sandbox::new();
        let mut command = sandbox.command(&["list"]);
        command.env_remove("NO_COLOR").envs(variables.iter().map(|name| (name, "1")));
        command.output().unwrap().stdout.contains(&0x1b)
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}
