//! Draws small scenarios that mix every section, and favours the ends of each field's range.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

/// The ids of every ring that names its members, and ids that are free on it.
const MEMBERS: [u64; 7] = [0, 9, 10, 22, 40, 51, 63];
const FREE: [u64; 4] = [5, 11, 30, 62];

pub struct Draw(Pcg64);

/// What the sections of one scenario have to agree on.
struct Shape {
    has_ids: bool,
    protocol: Option<&'static str>,
    has_layers: bool,
}

impl Draw {
    pub fn new(case: u64) -> Self {
        Self(Pcg64::seed_from_u64(case))
    }

    pub fn timed_scenario(&mut self) -> String {
        if self.chance(0.1) {
            return self.kademlia_scenario();
        }
        let protocol = self.one(&[None, Some("Chord2001"), Some("Chord2003"), Some("Zave2017")]);
        let has_layers = protocol == Some("Zave2017") && self.chance(0.6);
        let shape = Shape { has_ids: self.chance(0.5), protocol, has_layers };
        let mut sections = vec![
            format!("seed: {}", self.0.random_range(0..1_000)),
            self.field("repeats", &["1", "2", "3"]),
            self.field("duration", &["\"1ms\"", "\"20s\"", "\"20s\"", "\"90s\"", "\"3min\""]),
            self.fields(&[
                ("warmup", &["\"1us\"", "\"10s\""]),
                ("keys", &["(count: 1)", "(count: 50)"]),
            ]),
            format!("ring: ({})", self.ring(&shape)),
            format!("network: ({})", self.network()),
            format!("routing: ({})", self.routing()),
            format!("lookups: ({})", self.lookups(&shape)),
            format!("faults: ({})", self.faults(&shape)),
            self.fields(&[("sweep", SWEEPS)]),
        ];
        if let Some(protocol) = protocol {
            sections.push(format!("maintenance: ({})", self.maintenance(protocol, has_layers)));
            sections.push(self.churn());
        }
        if has_layers {
            sections.push(format!("rings: ({})", self.layers(WORKLOADS)));
        } else if self.chance(0.3) {
            sections
                .push(format!("store: ({})", self.store(sections.concat().contains("offline"))));
        }
        if !sections[2].contains("1ms") {
            sections.push(format!("script: [{}]", self.script(&shape)));
        }
        join(sections)
    }

    pub fn search_scenario(&mut self) -> String {
        let protocol = self.one(&["Chord2001", "Chord2003", "Zave2017"]);
        let has_layers = protocol == "Zave2017" && self.chance(0.4);
        let search = self.fields(&[
            ("faults", &["[Crash, Leave, Rejoin]", "[Crash, FalseSuspicion]", "[]"]),
            ("grain", &["Operations", "Messages"]),
        ]);
        let layers = if has_layers { self.layers([&[""]; 3]) } else { String::new() };
        join(vec![
            format!("seed: {}", self.0.random_range(0..1_000)),
            format!("ring: (bits: 6, members: [0, 22, 40, 51], successors: {})", self.one(&[1, 2])),
            format!("routing: ({})", self.routing()),
            format!("maintenance: ({})", self.maintenance(protocol, has_layers)),
            format!("rings: ({layers})"),
            format!("churn: (same_address: {})", search.contains("Rejoin") && !has_layers),
            format!("search: (joiners: {FREE:?}, steps: 20, schedules: 4, {search})"),
        ])
    }

    fn kademlia_scenario(&mut self) -> String {
        let shape =
            Shape { has_ids: false, protocol: self.one(&[None, Some("")]), has_layers: false };
        let fields =
            self.fields(&[("k", &["1", "3"]), ("alpha", &["1", "9"]), ("refresh", PERIODS)]);
        let mut sections = vec![
            format!("seed: {}, duration: \"90s\"", self.0.random_range(0..1_000)),
            format!("overlay: Kademlia({fields})"),
            self.field("ring", &["(nodes: 1)", "(bits: 3, nodes: 8)", "(bits: 160, nodes: 20)"]),
            format!("network: ({})", self.network()),
            self.fields(&[("routing", &["(retries: 2)", "(deadline: \"150ms\")"])]),
            format!("lookups: ({})", self.lookups(&shape)),
            self.fields(&[("faults", &["(crashed: 0.4)"])]),
            format!("script: [{}]", self.script(&shape)),
        ];
        if shape.protocol.is_some() {
            sections.extend(["maintenance: ()".to_owned(), self.churn()]);
        }
        join(sections)
    }

    fn ring(&mut self, shape: &Shape) -> String {
        let successors = [
            self.field("base", &["2", "2", "2", "3", "256"]),
            self.field("nearest_among", &["1", "1", "1", "1", "1", "2"]),
        ]
        .join(", ")
            + self.one(&["", ", successors: 1", ", successors: 2", ", successors: 4"]);
        if shape.has_ids {
            let bits = self.field("bits", &["6", "7", "64", "65", "160"]);
            let rest = self.fields(&[("overrides", OVERRIDES)]);
            return format!("{bits}, members: {MEMBERS:?}, {successors}, {rest}");
        }
        let sizes: &[_] = match shape.protocol {
            Some("Zave2017") => &["bits: 3, nodes: 8", "bits: 160, nodes: 5", "nodes: 20"],
            _ => &["bits: 1, nodes: 2", "nodes: 1", "bits: 4, nodes: 15", "bits: 160, nodes: 20"],
        };
        let size = self.one(sizes);
        let mut choices: Vec<(_, &[_])> = vec![("layout", &["Sha1", "Even"])];
        if size.ends_with("20") {
            choices.push(("start", &["Split(rings: 2)", "Loopy(laps: 3)"]));
            choices.push(("virtual_nodes", if shape.has_layers { &["1"] } else { &["3"] }));
        }
        format!("{size}, {successors}, {}", self.fields(&choices))
    }

    fn network(&mut self) -> String {
        format!(
            "{}, {}",
            self.field("latency", LATENCIES),
            self.fields(&[
                ("loss", &["0.01", "0.3", "1"]),
                ("id_bytes", &["0", "26"]),
                ("cut_pairs", &["0", "0", "0.2"]),
                ("undialable", &["0", "0", "0.3", "1"]),
                ("uplink", &["\"2kbit/s\"", "\"1Gbit/s\"", "\"1kB/s\", queue_bytes: 90"]),
                ("processing", &["Constant(\"0s\")", "Exponential(mean: \"30ms\")"]),
                ("nat_timeout", &["\"0s\"", "\"5s\""]),
            ])
        )
    }

    fn routing(&mut self) -> String {
        let style = self.field("style", &["Iterative", "Recursive"]);
        let on_timeout = self.one(&["", "on_timeout: GiveUp,", "on_timeout: Reroute,"]);
        let proximity = self.chance(0.05);
        let rest = self.fields(&[
            ("timeout", &["\"20ms\"", "\"100ms\"", "\"30s\""]),
            ("deadline", &["\"150ms\"", "\"3s\""]),
            ("max_hops", &["0", "1", "3"]),
            ("via_successors", &["false"]),
            ("confirm", &["false"]),
            ("paths", &["2", "100"]),
            ("retries", &["0", "1", "3"]),
            ("restart_after", &["\"90ms\"", "\"2s\""]),
        ]);
        let rest =
            if self.chance(0.05) { format!("timeout_round_trips: 1.5, {rest}") } else { rest };
        format!("{style}, {on_timeout} proximity: {proximity}, {rest}")
    }

    fn lookups(&mut self, shape: &Shape) -> String {
        let list = r#"[(from: 10, key: 40), (from: 22, key: 22, at: "999us"), (from: 9, key: 8)]"#;
        let rate = self.field("per_second", &["0.05", "2", "2"]);
        let rest = self.fields(&[
            ("count", &["0", "1", "150"]),
            (
                "keys",
                &[
                    "Farthest",
                    "Every",
                    "Zipf(keys: 1, exponent: 0.9)",
                    "Zipf(keys: 9, exponent: 3)",
                ],
            ),
            ("judge", &["OriginalOwner"]),
            ("list", &[if shape.has_ids { list } else { "[]" }]),
        ]);
        format!("{rate}, {rest}")
    }

    fn faults(&mut self, shape: &Shape) -> String {
        self.fields(&[
            ("crashed", &[if shape.has_ids { "0" } else { "0.4" }]),
            ("crashed_ids", &[if shape.has_ids { "[51]" } else { "[]" }]),
            ("unreachable_ids", &[if shape.has_ids { "[63]" } else { "[]" }]),
            ("missing_fingers", &["0.5", "1"]),
            ("dead_fingers", &["0.5", "1"]),
            ("levels", &["[]", "[0, 2]"]),
            ("liars", &["0.01", "0.4"]),
            ("newcomers", &["0.5", "1"]),
            ("successors_repaired", &["true"]),
        ])
    }

    fn maintenance(&mut self, protocol: &str, has_layers: bool) -> String {
        let without: &[_] = match protocol {
            "Chord2001" => &["[]"],
            "Chord2003" => &[
                "[RepeatUntilSettled]",
                "[FallBackOnFingers]",
                "[RepeatUntilSettled, CheckJoinSuccessor, FallBackOnFingers]",
            ],
            _ => &["[JoinRecheck]", "[AdoptOnlyIfAlive]", "[PrincipalGuard]"],
        };
        let ranges = if has_layers { "Ranges" } else { "OnePerRound" };
        let rest = self.fields(&[
            ("stabilize", PERIODS),
            ("fix_fingers", PERIODS),
            ("check_predecessor", PERIODS),
            ("strong_stabilize", PERIODS),
            ("sample", PERIODS),
            (
                "fingers",
                &["RandomOne", "All", "CheckAll", "OnFailure", "OnJoin", "Off", ranges, ranges],
            ),
            ("learn", &["true"]),
            ("evict", &["false"]),
            ("timers", &["false"]),
            ("stable_base", &["false", "false", "true"]),
            ("judge_false_suspicion", &["true"]),
            ("without", without),
        ]);
        format!("protocol: {protocol}, {rest}")
    }

    fn churn(&mut self) -> String {
        let kind = match self.0.random_range(0..4) {
            0 => self.field("per_second", &["0", "0.05", "0.5"]),
            1 => format!(
                "{}, {}",
                self.field("session", SESSIONS),
                match self.fields(&[("offline", SESSIONS)]) {
                    offline if offline.is_empty() => offline,
                    offline => format!("{offline}, same_address: {}", self.chance(0.5)),
                }
            ),
            _ => return String::new(),
        };
        format!(
            "churn: ({})",
            [kind.trim_end_matches(", "), &self.field("graceful", &["0", "0.5", "1"])].join(", ")
        )
    }

    fn store(&mut self, has_returns: bool) -> String {
        let sizes = [self.field("values", &["1", "300"]), self.field("replicas", &["1", "2", "3"])];
        let rest = self.fields(&[
            ("repair", &[PERIODS, &["None"]].concat()),
            ("reads_per_second", &["0", "5"]),
            ("writes_per_second", &["0.5", "5"]),
            ("write_copies", &["1"]),
            ("read_copies", &["1"]),
            ("keep_on_return", &[if has_returns { "true" } else { "false" }]),
            ("without", &["[AcknowledgedHandOver]"]),
        ]);
        format!("{}, {rest}", sizes.join(", "))
    }

    /// `workloads` has the choices of delivery, of topics and of the inbox.
    fn layers(&mut self, workloads: [&[&str]; 3]) -> String {
        let [delivery, topics, inbox] = workloads.map(|choices| self.one(choices));
        let links = self.fields(&[
            ("linked", &["0.3"]),
            ("leaves", &["0.3"]),
            ("handshake_failure", &["0.3", "1"]),
            ("liveness", &["\"3s\""]),
            ("hop_budget", &["1"]),
        ]);
        let replicas = self.field("replicas", &["1", "2", "9"]);
        let delivery =
            if delivery.is_empty() { String::new() } else { format!(", delivery: ({delivery})") };
        let layers = [
            format!("links: ({links}){delivery}"),
            format!("topics: ({replicas}, {topics})"),
            format!("inbox: ({replicas}, {inbox})"),
        ];
        let kept = self.0.random_range(1..8);
        let kept = (0..3).filter(|layer| kept >> layer & 1 == 1).map(|layer| &*layers[layer]);
        format!(
            "{}, {}",
            Vec::from_iter(kept).join(", "),
            self.fields(&[("clock_skew", &["\"3s\""])])
        )
    }

    fn script(&mut self, shape: &Shape) -> String {
        let mut actions = vec![
            "Crash(count: 1)",
            "Crash(fraction: 0.5)",
            "Leave(count: 100)",
            "Partition(fraction: 0.4)",
            "Partition(count: 1, arc: (1, 0))",
            "Heal",
            "StopChurn",
            "StartLookups",
            r#"Suspend(count: 2, lasting: "7s")"#,
            r#"Suspend(fraction: 0.5, lasting: "90ms")"#,
            r#"Suspend(fraction: 1, lasting: "1h")"#,
        ];
        if shape.protocol.is_some() {
            actions.extend(["Join(count: 2)", "FlashCrowd(count: 5, over: \"0s\")", "StartTimers"]);
        }
        if shape.has_ids {
            actions.extend(["Crash(id: 10)", "Leave(id: 9)", "Partition(ids: [22, 40])"]);
        }
        if shape.has_ids && shape.protocol.is_some() {
            actions.extend(["Join(id: 11, via: 0)", "Update(0)", "Flush(22)", "Sample(40)"]);
        }
        let step = |_| {
            let action = actions.swap_remove(self.0.random_range(0..actions.len()));
            let at = self.one(&["0s", "0s", "1s", "1050ms", "5s", "19s"]);
            format!("(at: \"{at}\", action: {action}),")
        };
        (0..5).map(step).collect::<Vec<_>>()[..self.0.random_range(0..=5)].concat()
    }

    /// Each field is set once in four times.
    fn fields(&mut self, fields: &[(&str, &[&str])]) -> String {
        let set =
            |&(name, values): &(&str, &[&str])| self.chance(0.25).then(|| self.field(name, values));
        fields.iter().filter_map(set).collect::<Vec<_>>().join(", ")
    }

    fn field(&mut self, name: &str, values: &[&str]) -> String {
        format!("{name}: {}", self.one(values))
    }

    fn one<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.random_range(0..choices.len() as u64) as usize]
    }

    fn chance(&mut self, of: f64) -> bool {
        self.0.random_bool(of)
    }
}

fn join(mut sections: Vec<String>) -> String {
    sections.retain(|section| !section.is_empty());
    format!("(\n{}\n)", sections.join(",\n"))
}

const OVERRIDES: &[&str] =
    &["{10: (successor: 40)}", "{22: (fingers: [])}", "{0: (successors: [0]), 9: (successor: 0)}"];
const SWEEPS: &[&str] = &[
    r#"{"routing.style": [Iterative, Recursive]}"#,
    r#"{"routing.timeout": ["99ms", "2s"]}"#,
    r#"{"network.loss": [0, 1]}"#,
];
const LATENCIES: &[&str] = &[
    r#"Constant("0s")"#,
    r#"Constant("50ms")"#,
    r#"Constant("50ms")"#,
    r#"Constant("4s")"#,
    r#"Uniform(min: "0s", max: "400ms")"#,
    r#"LogNormal(median: "40ms", sigma: 3)"#,
    r#"Pareto(shape: 1.1, scale: "5ms", max: "1min")"#,
    r#"PerLink(Exponential(mean: "80ms"))"#,
    r#"Euclidean(dimensions: 1, sites: 2)"#,
    r#"TransitStub(transit_routers: 2, routers_per_stub: 1)"#,
];
const PERIODS: &[&str] =
    &[r#"Constant("2s")"#, r#"Uniform(min: "0s", max: "20s")"#, r#"Exponential(mean: "1h")"#];
const SESSIONS: &[&str] = &[
    r#"Constant("10s")"#,
    r#"Exponential(mean: "2min")"#,
    r#"Weibull(shape: 0.4, scale: "30s")"#,
    r#"Pareto(shape: 1.5, scale: "10s")"#,
];
const WORKLOADS: [&[&str]; 3] = [
    &["", "per_second: 1, gone: 0.5"],
    &[
        "",
        "workload: (topics: 2, clients: 2)",
        "max_elements: 1, workload: (topics: 1, registries: 1)",
    ],
    &[
        "mail: (per_second: 0)",
        r#"settle: "10s", storeless: 0.5, mail: (per_second: 0.5, recipients: 2)"#,
    ],
];
