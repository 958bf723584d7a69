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
fn each_fault_is_named_with_its_node_time_input_and_log() {
    for (deed, what) in [
        ("child.kill(); sys.exit(3)", "it exited"),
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
