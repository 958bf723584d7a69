//! Faults that other implementations shipped, planted in the example node one at a time.

use super::{changed, with_program};

/// The scenario fails, with a message that has `clue`, and leaves inputs that the program takes.
#[track_caller]
fn assert_caught(scenario: &str, old: &str, new: &str, clue: &str) {
    let Some(sandbox) = with_program(&changed(old, new)) else { return };
    let fewer = if scenario == "hops" { " --set lookups.count=300" } else { "" };
    let finished = sandbox.with_node(&format!("run conformance/{scenario}{fewer}"));
    let said = format!("{}{}", finished.stdout, finished.stderr);
    assert!(finished.status > 0 && said.contains(clue), "no `{clue}` in:\n{said}");
    let inputs = sandbox.read(&format!("results/conformance/{scenario}/inputs.jsonl"));
    assert!(inputs.starts_with(r#"{"type":"begin""#) && inputs.lines().count() > 2);
}

const INTERVAL: &str = "a < x < b if a < b else x > a or x < b";

#[test]
fn an_interval_that_does_not_cross_zero() {
    assert_caught("lookups", INTERVAL, "a < x < b or a == b != x", "in closest_preceding_node");
}

#[test]
fn the_interval_from_a_node_to_itself_taken_as_empty() {
    assert_caught("rush", "if a < b else", "if a <= b else", "in closest_preceding_node");
}

#[test]
fn a_key_on_a_node_given_to_the_next() {
    let new = "self.find_successor((key + 1) % 2**self.bits, self.me)";
    let clue = "node 3 was asked for key 3, and answered 20 (path 3); the owner is 3";
    assert_caught("lookups", "self.find_successor(key, self.me)", new, clue);
}

#[test]
fn ids_held_as_floating_point() {
    assert_caught("wide", r#"int(event["key"])"#, r#"int(float(event["key"]))"#, "the owner is 0x");
}

#[test]
fn a_finger_taken_for_the_owner() {
    assert_caught("lookups", r#""is_owner": False"#, r#""is_owner": True"#, "; the owner is");
}

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn fingers_never_used() {
    let clue = "that is right, but took 63 hops";
    assert_caught("hops", "{*self.fingers, *self.successors}", "self.successors", clue);
}

#[test]
fn forwarding_to_oneself() {
    let old = "self.closest_preceding_node(key, silent)}";
    let source = changed(old, "self.me}").replace("if target == self.me:", "if False:");
    let Some(sandbox) = with_program(&source) else { return };
    sandbox
        .with_node("run conformance/lookups")
        .exits(2)
        .notes("going round in circles")
        .notes("which has been to ");
}

#[test]
fn a_misspelt_field_of_a_reply() {
    assert_caught("lookups", r#""owner": "#, r#""onwer": "#, "fields that were ignored: `onwer`");
}

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn fingers_off_by_one_slot() {
    let new = "self.fingers[slot - 1] = yield";
    assert_caught("return", "self.fingers[slot] = yield", new, ", finger ");
}

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn fingers_that_do_not_wrap_across_zero() {
    let old = "(self.me + 2**slot) % 2**self.bits";
    assert_caught("crashes", old, "min(self.me + 2**slot, 2**self.bits - 1)", ", finger 15 is ");
}

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn a_list_that_loses_its_last_entry() {
    let clue = "entry 3 of the successor list is missing";
    assert_caught("crashes", "candidates[: self.r]", "candidates[: self.r - 1]", clue);
}

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn a_dead_predecessor_never_cleared() {
    let old = "            self.predecessor = None\n";
    assert_caught("crashes", old, "            pass\n", "the predecessor is 977 (dead)");
}

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn a_dead_successor_never_dropped() {
    let old = "[n for n in self.successors if n != successor] or [self.me]";
    assert_caught(
        "crashes",
        old,
        "self.successors",
        "the successor is 61234 (dead) and should be 3120",
    );
}

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn notify_believed_without_a_check() {
    let old = "if self.predecessor is None or between(other, self.predecessor, self.me):";
    assert_caught("rush", old, "if self.predecessor is None:", "and should be");
}

#[test]
fn the_last_survivor_left_with_no_successor() {
    let old = "if n != successor] or [self.me]";
    let new = "if n != successor] or [successor]";
    assert_caught("last", old, new, "node 1000, the successor is 50000 (dead) and should be 1000");
}

#[test]
fn a_joiner_that_takes_its_earlier_life_for_its_successor() {
    let clue = "(still joining) and should be";
    assert_caught("restart", " and successor != self.me", "", clue);
}

#[test]
fn a_lookup_that_gives_up_at_a_silent_finger() {
    assert_caught("detour", "silent.append(path.pop())", "return None", "and gave up (path ");
}

#[test]
fn a_handler_for_leaving_that_had_never_run() {
    let new = "case \"leave\":\n                self.hand_over()\n            case \"tick\":";
    assert_caught("leave", r#"case "tick":"#, new, "no attribute 'hand_over'");
}

#[test]
fn a_join_that_is_ignored() {
    let step = "reply = nodes[event[\"node\"]].step(event)";
    let ignoring = format!("{step} if event[\"type\"] != \"join\" else {{}}");
    assert_caught("rush", step, &ignoring, "too few are members");
}
