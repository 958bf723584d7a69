//! Programs that hang, die, babble or flood.

use super::{changed, with_program};
use crate::support::Sandbox;

/// A program that does `deed` at its first lookup, and has begun by starting a child.
fn misbehaving(deed: &str) -> Option<Sandbox> {
    let sandbox = with_program(&format!(
        r#"
import json, os, subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"], stdin=subprocess.DEVNULL)
print(os.getpid(), child.pid, file=open("pids", "a"), flush=True)
for line in sys.stdin:
    event, reply = json.loads(line), {{}}
    if event["type"] in ("lookup", "message"):
        print("my last words", file=sys.stderr, flush=True)
        {deed}
    print(json.dumps(reply), flush=True)
"#
    ))?;
    sandbox.write(
        "s.ron",
        r#"(ring: (bits: 4, members: [1, 9]), lookups: (list: [(from: 9, key: 3, at: "2s")]))"#,
    );
    Some(sandbox)
}

#[test]
#[cfg_attr(not(thorough), ignore = "a long sweep")]
fn each_fault_is_named_with_its_node_time_input_and_log() {
    for (deed, what) in [
        ("child.kill(); sys.exit(3)", "it exited"),
        ("os._exit(4)", "it exited"),
        ("time.sleep(100)", "no reply in 3s"),
        ("print('debugging', flush=True)", "not a JSON object"),
        ("reply = {'send': 5}", "its reply is not valid"),
        ("reply = {'send': [{'to': '16'}]}", "past the end of a ring of 4 bits"),
        ("reply = {'timers': [{'after_ms': -1}]}", "in the past"),
        ("reply = {'answers': [{'ticket': 99, 'owner': '1'}]}", "which no lookup has had"),
        ("reply = {'state': {'fingers': ['1'] * 5}}", "5 fingers"),
        ("reply = {'send': [{'to': '1'}] * 4000}", "over 1000 messages and timers pending"),
    ] {
        let Some(sandbox) = misbehaving(deed) else { return };
        let finished = sandbox.with_node("run s.ron --patience 3s").exits(2).notes(what);
        finished.notes("at node 9, at 2s").notes(r#""type":"lookup""#).notes("my last words");
        assert_eq!(sandbox.read("results/s/inputs.jsonl").lines().count(), 4);
        #[cfg(target_os = "linux")]
        for pid in sandbox.read("pids").split_whitespace() {
            let command = std::fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
            assert!(command.is_empty(), "{deed} left process {pid} behind");
        }
    }
}

#[test]
fn only_the_origin_may_answer() {
    let deed = "reply = {'send': [{'to': '1'}]} if 'key' in event else {'answers': [{'ticket': 1, 'owner': '9'}]}";
    let Some(sandbox) = misbehaving(deed) else { return };
    sandbox.with_node("run s.ron").exits(2).notes("only node 9 may answer");
}

#[test]
fn a_program_that_is_not_there_is_named() {
    Sandbox::new().run("run conformance -- ./absent").exits(2).notes("cannot run `./absent`");
}

#[test]
fn a_program_with_chance_of_its_own_is_found_out() {
    let source = changed("self.calls = random", "self.calls = __import__('os').getpid()");
    let Some(sandbox) = with_program(&source) else { return };
    sandbox.with_node("run conformance/hops").exits(2).notes("not deterministic: at line ");
}

#[test]
fn of_two_runs_that_go_wrong_the_first_is_reported() {
    let deed = "time.sleep(event['now_ms'] == 2000); sys.exit(3)";
    let Some(sandbox) = misbehaving(deed) else { return };
    let line = "run s.ron --jobs 2 --set lookups.list.0.at=[2s,7s]";
    sandbox.with_node(line).exits(2).notes("at node 9, at 2s");
    assert!(sandbox.read("results/s/inputs.jsonl").contains(r#""now_ms":2000"#));
}

#[test]
fn an_earlier_result_does_not_pass_for_a_run_that_went_wrong() {
    let Some(sandbox) = misbehaving("sys.exit(3)") else { return };
    sandbox.run("run s.ron").exits(0);
    let earlier = sandbox.read("results/s/result.json");
    sandbox.with_node("run s.ron").exits(2);
    let index = sandbox.read("results/index.html");
    assert!(index.contains("1 of 1 result FAILED") && index.contains("it exited"), "{index}");
    assert_eq!(sandbox.read("results/s/result.json"), earlier);
    sandbox.run("compare results results").exits(2).notes("the last run there went wrong");
    sandbox.run("run s.ron").exits(0);
    assert!(sandbox.read("results/index.html").contains("none failed"));
}

#[test]
fn a_joiner_that_never_becomes_a_member_is_not_called_dead() {
    const ONE_SIDED: &str = r#"
import json, sys
for line in sys.stdin:
    event, reply = json.loads(line), {}
    if event["type"] == "join":
        reply = {"send": [{"to": event["via"]}]}
    elif event["type"] == "message":
        reply = {"state": {"predecessor": event["from"]}}
    print(json.dumps(reply), flush=True)
"#;
    let Some(sandbox) = with_program(ONE_SIDED) else { return };
    let text = r#"(ring: (bits: 4, members: [1, 9]), maintenance: (), lookups: (count: 0), duration: "5s",
        script: [(at: "1s", action: Join(id: 5, via: 9))], expect: [(metric: "health.ideal_at_end", min: 1)])"#;
    sandbox.write("s.ron", text).with_node("run s.ron").exits(1).prints("is 5 (still joining)");
}
