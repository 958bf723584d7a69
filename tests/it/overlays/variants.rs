//! `variants`, and the frontier that compares them.

use crate::living::{points, value};
use crate::support::{Sandbox, assert_refused};

const TWO: &str = r#"ring: (nodes: 200), lookups: (count: 300),
    variants: {"Plain": {}, "<Wide>": {"ring.base": [4, 8]}}"#;

#[test]
fn a_variant_has_axes_of_its_own_and_is_the_run_that_it_names() {
    let all = points(&format!("({TWO})"));
    let params = Vec::from_iter(all.iter().map(|it| (it.param("variant"), it.param("ring.base"))));
    let wide = |base: &str| (Some("<Wide>".to_owned()), Some(base.to_owned()));
    assert_eq!(params, [(Some("Plain".to_owned()), None), wide("4"), wide("8")]);
    let alone = points("(ring: (nodes: 200, base: 8), lookups: (count: 300))");
    assert_eq!(value(&all[2], "hops.mean"), value(&alone[0], "hops.mean"));
}

#[test]
fn every_overlay_meets_the_same_churn_and_lookups() {
    let all = points(
        r#"(ring: (nodes: 50), maintenance: (), churn: (session: Exponential(mean: "20min")),
            duration: "10min", lookups: (per_second: 1),
            variants: {"C": {"ring.successors": 6}, "K": {"overlay": Kademlia}})"#,
    );
    for metric in ["churn.crashes", "lookups.total"] {
        assert_eq!(value(&all[0], metric), value(&all[1], metric));
    }
}

#[test]
fn variants_are_named_in_tables_legends_and_csv_and_run_again() {
    let sandbox = Sandbox::new();
    let plot = r#"(metrics: ["hops.mean"], against: "table_entries.mean", frontier: true)"#;
    sandbox.write("s.ron", format!("({TWO}, plots: [{plot}])"));
    sandbox.run("run s.ron").exits(0).prints("<Wide>");
    let files = sandbox.files("results/s");
    assert!(files["points.csv"].starts_with("variant,ring.base,"));
    assert!(files.iter().any(|(name, text)| name.ends_with(".svg") && text.contains("&lt;Wide")));
    sandbox.run("run results/s/result.json --out again").exits(0);
    assert_eq!(sandbox.files("again/s"), files);
    let picked = sandbox.run("run s.ron --json --set variant=Plain").exits(0).json();
    assert_eq!(picked["points"].as_array().unwrap().len(), 1);
}

#[test]
fn mistakes_are_named() {
    assert_refused(r#"(variants: {"A": {"ring.bass": 4}})"#, "base");
    assert_refused(r#"(variants: {"Plain": {}}, variant: "Plane")"#, "did you mean `Plain`?");
    let swept = r#"(variants: {"A": {"ring.base": 4}}, sweep: {"ring.base": [2, 8]})"#;
    assert_refused(swept, "would overwrite");
    assert_refused(r#"(plots: [(metrics: ["hops.mean"], frontier: true)])"#, "`against` another");
}
