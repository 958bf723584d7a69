use std::mem::discriminant;

use super::*;
use crate::sim::random::{generator_of, index};

/// Every write there has been, with the steps at which it began and was acknowledged.
struct Remembered {
    number: u32,
    text: String,
    began: usize,
    acknowledged: Option<usize>,
}

/// The definitions, word for word. Only value 0 was there before the run.
fn by_brute_force(all: &[Remembered], number: u32, began: usize, got: Option<&str>) -> Verdict {
    let writes = || all.iter().filter(|it| it.number == number);
    let done_before = || writes().filter(|it| it.acknowledged.is_some_and(|at| at < began));
    let Some(text) = got else {
        let had_a_value = number == 0 || done_before().next().is_some();
        return if had_a_value { Verdict::Missing } else { Verdict::Right };
    };
    let is_stale =
        |a: &Remembered| done_before().any(|b| a.acknowledged.is_some_and(|at| at < b.began));
    let mut each = Vec::from_iter(writes().filter(|it| it.text == text).map(is_stale));
    each.extend((number == 0 && text == "v0").then(|| done_before().next().is_some()));
    match (each.is_empty(), each.contains(&false)) {
        (true, _) => Verdict::Invented,
        (_, true) => Verdict::Right,
        _ => Verdict::Stale(0),
    }
}

#[test]
fn it_agrees_with_brute_force_on_random_histories() {
    let mut seen = FxHashSet::default();
    for seed in 0..300 {
        let (rng, mut oracle) = (&mut generator_of([seed, 0]), Oracle::new(1));
        let (mut all, mut open) = (Vec::<Remembered>::new(), Vec::new());
        let most_open = 1 + index(rng, 6);
        for step in 0..200 {
            let (number, kind) = (index(rng, 2) as u32, index(rng, 4));
            if open.len() < most_open && kind == 0 {
                open.push((oracle.begin_read(number, (), Time::ZERO), step, 0));
            } else if open.len() < most_open && kind == 1 {
                let chosen = ["a", "b", "v0"].get(index(rng, 9)).copied();
                let (ticket, version) = oracle.begin_write(number, (), Time::ZERO, chosen);
                open.push((ticket, step, all.len()));
                let text = oracle.text(number, version);
                all.push(Remembered { number, text, began: step, acknowledged: None });
            } else if !open.is_empty() {
                let (ticket, began, write) = open.swap_remove(index(rng, open.len()));
                match oracle.end(ticket).unwrap() {
                    Operation { kind: Kind::Write { .. }, .. } if index(rng, 4) == 0 => {}
                    Operation { number, kind: Kind::Write { version }, .. } => {
                        oracle.acknowledge(number, version, Time::ZERO);
                        all[write].acknowledged = Some(step);
                    }
                    Operation { number, kind: Kind::Read { latest }, .. } => {
                        let texts =
                            all.iter().map(|it| &*it.text).chain(["v0", "v1", "v0.99", "v0.01"]);
                        for got in texts.map(Some).chain([None]) {
                            let ours = discriminant(&oracle.judge(number, latest, got));
                            let expected = by_brute_force(&all, number, began, got);
                            assert_eq!(
                                ours,
                                discriminant(&expected),
                                "seed {seed}, step {step}, {got:?}"
                            );
                            seen.insert(ours);
                        }
                    }
                }
            }
        }
    }
    assert_eq!(seen.len(), 4);
}

#[test]
fn it_remembers_no_more_after_many_writes_than_after_a_few() {
    let mut oracle = Oracle::new(1);
    for _ in 0..1_000 {
        let (ticket, version) = oracle.begin_write(0, (), Time::ZERO, None);
        oracle.end(ticket);
        oracle.acknowledge(0, version, Time::ZERO);
        assert!(oracle.log.len() <= 2 && oracle.written[&0].known.len() <= 3);
    }
    assert_eq!(oracle.judge(0, 1_000, Some("v0.7")), Verdict::Stale(7));
}
