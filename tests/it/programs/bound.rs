//! `bound` and `lookup`, on a program.

use super::{NODE, changed, with_program};

#[test]
fn the_example_keeps_the_bound() {
    let Some(sandbox) = with_program(NODE) else { return };
    let found = sandbox.with_node("bound --bits 2 --json").exits(0).json();
    assert!(found["exhaustive"] == true && found["rings"] == 15 && found["lookups"] == 128);
    let found = sandbox.with_node("bound --bits 4 --lookups 100 --json").exits(0).json();
    assert!(found["exhaustive"] == false && found["lookups"].as_u64() >= Some(100));
}

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn so_it_does_on_wide_rings() {
    let Some(sandbox) = with_program(NODE) else { return };
    for size in ["3", "64 --lookups 1000", "160 --rings 2"] {
        sandbox.with_node(&format!("bound --bits {size}")).exits(0).prints("The bound holds");
    }
}

#[test]
fn a_last_step_to_the_owner_is_not_counted() {
    let old = r#"return ruling["node"]"#;
    let new = format!("yield ruling[\"node\"], \"ping\", None\n                {old}");
    let Some(sandbox) = with_program(&changed(old, &new)) else { return };
    let lookup = "lookup --bits 5 --members 1,4,8,14,21,28 --from 4 --key 31";
    sandbox.with_node(lookup).exits(0).prints("path 4 -> 21 -> 28 -> 1");
    sandbox.with_node("bound --bits 2").exits(0);
}

#[test]
fn routing_by_the_farthest_slots_only_is_shrunk_to_a_command_that_shows_it() {
    let source = changed("{*self.fingers,", "{*self.fingers[-16:],");
    let Some(sandbox) = with_program(&source) else { return };
    let bound = "bound --bits 64 --rings 1";
    let breach = &sandbox.with_node(&format!("{bound} --json")).exits(1).json()["counterexample"];
    assert_eq!(breach["check"], "halving");
    assert!(breach["members"].as_array().unwrap().len() <= 4, "{breach}");

    let text = sandbox.with_node(bound).exits(1).stdout;
    let command = text.split_once("chordsim ").unwrap().1.trim().replace(" -- ", " --json -- ");
    assert_eq!(sandbox.run(&command).exits(0).json()["path"], breach["path"]);
}

#[test]
fn a_program_that_goes_wrong_is_reported_with_its_inputs() {
    let Some(sandbox) = with_program(&changed(r#"event["key"]"#, r#"event["kye"]"#)) else {
        return;
    };
    sandbox.with_node("bound --bits 3").exits(2).notes("KeyError").notes("inputs.jsonl");
    let lookup = "lookup --bits 3 --members 1,4 --from 1 --key 3";
    sandbox.with_node(lookup).exits(2).notes("KeyError");
    sandbox.with_node(&format!("{lookup} --explain")).exits(2).notes("for Chord alone");
}
