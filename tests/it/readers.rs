//! Damaged latency tables and churn logs are read or refused, and never cause a panic.
//!
//! `CHORDSIM_MUTATIONS=1000000 cargo test --test it readers` tries more of them.

use chordsim::Scenario;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::support::Sandbox;

const PIECES: [&str; 30] = [
    ",",
    ";",
    "\t",
    " ",
    "|",
    "\n",
    "\r",
    "\"",
    "#",
    "-",
    "--",
    ".",
    ":",
    "0",
    "1",
    "1e308",
    "-1",
    "NA",
    "a",
    "é",
    "**",
    "(",
    "time",
    "date",
    "node",
    "up",
    "down",
    "2024-02-30",
    "\u{feff}",
    "topology",
];

fn survives(sections: &[&str], samples: &[&str]) {
    let cases = std::env::var("CHORDSIM_MUTATIONS").map_or(300, |count| count.parse().unwrap());
    let (sandbox, mut read) = (Sandbox::new(), 0);
    let scenarios = sections.iter().map(|section| {
        sandbox.write(
            "s.ron",
            format!("(ring: (nodes: 3), lookups: (count: 2), duration: \"1s\", {section})"),
        );
        Scenario::load(sandbox.path("s.ron")).unwrap()
    });
    let scenarios: Vec<_> = scenarios.collect();
    for case in 0..cases {
        let mut rng = Pcg64Mcg::seed_from_u64(case);
        let mut pick = |count: usize| rng.random_range(0..count);
        let mut bytes = samples[pick(samples.len())].as_bytes().to_vec();
        for _ in 0..pick(6) {
            let (at, from) = (pick(bytes.len() + 1), pick(bytes.len() + 1));
            let copied = bytes[from..].iter().take(pick(20)).copied().collect();
            let piece =
                [Vec::new(), copied, PIECES[pick(PIECES.len())].into(), vec![pick(256) as u8]];
            bytes.splice(at..(at + pick(4)).min(bytes.len()), piece[pick(4)].clone());
        }
        sandbox.write("f.csv", &bytes);
        let scenario = &scenarios[pick(scenarios.len())];
        let outcome =
            std::panic::catch_unwind(|| scenario.run().map_err(|error| error.to_string()));
        read += u64::from(outcome.unwrap_or_else(|_| panic!("{}", bytes.escape_ascii())).is_ok());
    }
    assert!(read > cases / 20 && read < cases, "{read} of {cases} were read");
}

#[test]
fn a_damaged_latency_table_is_read_or_refused() {
    survives(
        &[
            r#"network: (latency: Matrix(file: "f.csv"))"#,
            r#"network: (latency: Matrix(file: "f.csv", unit: "s"))"#,
            r#"network: (latency: Matrix(file: "f.csv", columns: ["x", 2, "z"]))"#,
            r#"network: (latency: Coordinates(file: "f.csv"))"#,
        ],
        &[
            "0,10.5,20,40\n10.5,0,30,50\n20,30,0,60\n40,50,60,0\n",
            "Title\n;a;b;d\na;0;1,5;2\nb;1,5;0;3\nc;2;3;0",
            "| | 1 | 2 |\n|--|--|--|\n| 1 | 0 | 5 |\n| 2 | 5 | 0 |",
            "x,y,z\n1,2,10\n1,3,20\n2,3,30\n1,2,11",
            "x,y,z,sd\na,b,10,1\na,c,20,1\nb,c,30,1",
            "topology E2EGraph\nnode 1\nnode 2\n1,2 5",
        ],
    );
}

#[test]
fn a_damaged_churn_log_is_read_or_refused() {
    survives(
        &[
            r#"maintenance: (protocol: Chord2003), churn: (trace: "f.csv")"#,
            r#"maintenance: (protocol: Chord2003), churn: (trace: "f.csv", trace_columns: [1, "node", 3], trace_unit: "ms")"#,
        ],
        &[
            "time,node,event\n0,a,join\n0.5,b,join\n0.7,a,crash",
            ",Zeit (ms),node,was\n0,0,a,down\n1,5,a,down\n2,9,a,up",
            "date;time;node;event\n2024-05-17;23:59:00;a;up\n2024-05-18;00:01:00;a;down",
            "2024-03-31T01:59:00+01:00 add a\n2024-03-31T03:01+0200 remove a",
        ],
    );
}
