//! A program as the store: the example, and faults that are planted in it one at a time.

use super::{NODE, with_program};
use crate::support::Finished;

const STORE: &str = include_str!("../../../examples/store.py");

/// Runs `line` on the example store, with each second text in place of the first.
#[track_caller]
fn with_store(line: &str, changes: &[(&str, &str)]) -> Option<Finished> {
    let sandbox = with_program(NODE)?;
    let change = |source: String, &(old, new): &(&str, &str)| {
        assert_eq!(source.matches(old).count(), 1, "`{old}` is not in the example once");
        source.replace(old, new)
    };
    sandbox.write("store.py", changes.iter().fold(STORE.to_owned(), change));
    Some(sandbox.run(&format!("{line} -- python3 store.py")))
}

#[track_caller]
fn assert_caught(scenario: &str, changes: &[(&str, &str)], clue: &str) {
    with_store(&format!("run storage/{scenario}"), changes).map(|it| it.exits(1).prints(clue));
}

const COPY: &str = "if (yield from self.copy(arc, holders)) and self.me not in holders:";
const KEEP: &str = "max(entry, self.values.get(key, entry))";

#[test]
fn the_example_keeps_its_values() {
    let scenarios = if cfg!(thorough) { "storage" } else { "storage/join" };
    with_store(&format!("run {scenarios} --strict"), &[]).map(|it| it.exits(0));
}

#[test]
fn no_hand_over_at_a_join() {
    let own_only = "if holders[0] == self.me and (yield from self.copy(arc, holders)) and False:";
    let clue =
        r#"read key 100 at 70 s, and got nothing; it should have had "fir" (put by 10 at 1 s"#;
    assert_caught("join", &[(COPY, own_only)], clue);
}

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn no_hand_over_at_a_leave() {
    assert_caught(
        "leave",
        &[(r#"case "leave""#, r#"case "never""#)],
        "nothing is left; 10 should hold it",
    );
}

#[test]
fn the_wrong_arc_handed_over() {
    let wrong = ("between(int(k), before, holders[0])", "between(int(k), holders[0], self.me)");
    let only = ("if k == first or ", "if (k == first and holders[0] == self.me) or ");
    let goes_on = (
        "arc = {key: left.pop(key) for key in keys}",
        "arc = {key: left.pop(key) for key in keys}; left.pop(first, 0)",
    );
    assert_caught("join", &[wrong, only, goes_on], "A read missed its value");
}

#[test]
fn an_old_copy_that_overwrites_a_newer_one() {
    let never_deletes = ("and self.me not in holders:", "and False:");
    let clue = r#"and got "old" (put by 10 at 1 s"#;
    assert_caught("overwrite", &[never_deletes, (KEEP, "entry")], clue);
    assert_caught(
        "overwrite",
        &[never_deletes, (KEEP, "self.values.get(key, entry)")],
        r#"it should have had "new""#,
    );
}

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn replicas_never_repaired() {
    assert_caught(
        "crash",
        &[("self.copy(arc, holders)", "self.copy(arc, holders[:1])")],
        "170, 202, 0 should hold it",
    );
}

#[test]
fn a_value_that_nobody_put_is_invented() {
    assert_caught(
        "put-get",
        &[("entry[-1]}", "entry[-1].upper()}")],
        r#"got "YEW", which nobody had put there"#,
    );
}

#[test]
fn an_answer_of_the_wrong_kind_is_an_error() {
    for (old, new, clue) in [
        (r#""stored": is_stored"#, r#""owner": "10""#, "is a put's, whose answer has `stored`"),
        (r#""value": entry[-1]"#, r#""value": 7"#, "is a get's, whose answer has `value`"),
    ] {
        with_store("run storage/put-get", &[(old, new)]).map(|it| it.exits(2).notes(clue));
    }
    let line = "run storage/put-get --set store.read_copies=1";
    with_store(line, &[]).map(|it| it.exits(2).notes("is for the built-in store"));
}

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn a_search_finds_the_write_that_a_program_loses() {
    let search =
        "search operations/search-store --schedules 30 --set store.values=2 --set search.steps=12";
    let changes = [(COPY, "if self.me not in holders:")];
    let line = format!("{search} --set store.replicas=1 --set search.faults=[]");
    with_store(&line, &changes).map(|it| it.exits(1).prints("NoLostWrite"));
    with_store(&line, &[]).map(|it| it.exits(0));
}

#[test]
fn a_put_that_is_never_answered() {
    let step = "reply = nodes[event[\"node\"]].step(event)";
    let ignoring = super::changed(step, &format!("{step} if event[\"type\"] != \"put\" else {{}}"));
    let Some(sandbox) = with_program(&ignoring) else { return };
    sandbox.write("store.py", STORE);
    let finished = sandbox.run("run storage/put-get -- python3 store.py");
    finished.exits(1).prints("A write was not acknowledged").prints(" put key ");
}
