//! The library, as the docs show it.

mod protocols;

use std::error::Error as StdError;

use chordsim::{Error, Histogram, Outcome, Point, Results, Scenario, Trace};

use crate::support::Sandbox;

/// The five-bit ring of the README.
const RING: &str = "(ring: (bits: 5, members: [1, 4, 8, 14, 21, 28]), lookups: (count: 200))";

#[test]
fn a_scenario_is_parsed_loaded_or_bundled() -> Result<(), Error> {
    let sandbox = Sandbox::new();
    sandbox.write("mine.ron", RING);
    assert_eq!(Scenario::parse(RING)?.name(), "scenario");
    assert_eq!(Scenario::load(sandbox.path("mine.ron"))?.name(), "mine");
    assert_eq!(Scenario::bundled("examples/starter")?.name(), "examples/starter");
    Ok(())
}

#[test]
fn results_give_points_metrics_and_histograms() -> Result<(), Error> {
    let mut scenario = Scenario::parse(RING)?;
    scenario.set("repeats", "3")?;
    scenario.set("routing.style", "[Iterative, Recursive]")?;
    let results: Results = scenario.run()?;
    let points: &[Point] = results.points();
    assert!(results.passed());
    assert_eq!(points[1].param("routing.style"), Some("Recursive".to_owned()));

    let mean: f64 = points[0].metric("hops.mean").unwrap();
    let [low, high]: [f64; 2] = points[0].ci95("hops.mean").unwrap();
    assert!(low < mean && mean < high);
    assert!(points[0].metrics().any(|metric: (String, f64)| metric == ("hops.mean".into(), mean)));

    let hops: &Histogram = points[0].histogram("hops").unwrap();
    let buckets: Vec<(f64, u64)> = hops.buckets().collect();
    assert_eq!((hops.samples(), hops.mean()), (600u64, mean));
    assert_eq!(buckets.iter().map(|(_, samples)| samples).sum::<u64>(), 600);
    assert_eq!([hops.min(), hops.max()], [buckets[0].0, hops.percentile(100.0)]);
    Ok(())
}

#[test]
fn a_lookup_is_traced() -> Result<(), Error> {
    let mut scenario = Scenario::parse(RING)?;
    let trace: Trace = scenario.lookup("4", "31")?;
    assert_eq!((trace.path(), trace.hops()), (["4", "21", "28"].map(String::from).into(), 2usize));
    assert_eq!((trace.answer(), trace.owner()), (Some("1".to_owned()), "1".to_owned()));
    assert_eq!((trace.outcome(), trace.cause()), (Outcome::Correct, None::<&'static str>));
    assert_eq!(serde_json::to_value(&trace).unwrap()["outcome"], "correct");

    scenario.set("faults.crashed_ids", "[21]")?;
    scenario.set("routing.on_timeout", "GiveUp")?;
    let unanswered = scenario.lookup("4", "31")?;
    assert_eq!((unanswered.outcome(), unanswered.cause()), (Outcome::Unknown, Some("unreachable")));
    assert_eq!(scenario.lookup("14", "20")?.outcome(), Outcome::Wrong);
    Ok(())
}

#[test]
fn an_error_has_a_message_and_a_place() {
    let error: Error = Scenario::parse("(rign: ())").unwrap_err();
    assert_eq!(error.message(), "unknown field `rign`");
    let boxed: Box<
        dyn StdError + Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe,
    > = Box::new(error);
    assert!(boxed.to_string().contains("scenario:1:2"));
}

/// Checked by the compiler.
const _: () = {
    const fn can_be_shared<
        T: Clone
            + std::fmt::Debug
            + Send
            + Sync
            + std::panic::UnwindSafe
            + std::panic::RefUnwindSafe
            + 'static,
    >() {
    }
    can_be_shared::<(
        Scenario,
        Results,
        Point,
        Histogram,
        Trace,
        Outcome,
        Error,
        chordsim::overlay::Protocols,
    )>();
};
