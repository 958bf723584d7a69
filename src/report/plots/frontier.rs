//! Two metrics against each other: every point faintly, and each variant's lower convex hull, as in
//! Li et al. 2005, *A performance vs. cost framework for evaluating DHT design tradeoffs under churn*.

use super::words;
use crate::experiment::Results;
use crate::report::chart::{Axis, Chart, MOST_SERIES, Mark, Panel, Scale, Series, Style};
use crate::report::csv;
use crate::report::number::brief;
use crate::report::summary::distinct;
use crate::scenario::VARIANT;

/// `None` if none of the `picked` points has both metrics.
pub(super) fn chart(
    results: &Results,
    [cost, metric]: [&str; 2],
    picked: &[usize],
) -> Option<Chart> {
    let variant_at = |at: usize| results.points[at].param(VARIANT);
    let mark = |&at: &usize| {
        let (x, y) = (results.points[at].metric(cost)?, results.points[at].metric(metric)?);
        let label = results.plan.points[at].label();
        let reading = format!("{label}: {cost} = {}, {metric} = {}", brief(x), brief(y));
        Some(Mark { settings: csv::settings(&results.points[at]), ..Mark::new(x, y, reading) })
    };
    let panel = |variants: &[Option<String>]| {
        let mut series = Vec::new();
        for (pen, variant) in variants.iter().enumerate() {
            let own = picked.iter().filter(|&&at| variant_at(at) == *variant);
            let mut marks = Vec::from_iter(own.filter_map(mark));
            marks.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
            let (hull, all) = match variant {
                Some(name) => (name.clone(), format!("{name}: every setting")),
                None => ("Lower convex hull".to_owned(), "Every setting".to_owned()),
            };
            series.push(Series {
                pen,
                ..Series::new(hull, metric, Style::Joined, lower_hull(&marks))
            });
            series.push(Series { pen, ..Series::new(all, metric, Style::Faint, marks) });
        }
        Panel { series, ..Panel::default() }
    };
    let variants = distinct(picked.iter().map(|&at| variant_at(at)));
    let mut panels = Vec::from_iter(variants.chunks(MOST_SERIES).map(panel));
    let marks = panels.iter().flat_map(Panel::marks);
    marks.clone().next()?;
    let catalog = results.plan.catalog();
    let x = Axis::new(
        words::metric(catalog, cost),
        Scale::for_measurements(marks.clone().map(|it| it.x)),
    );
    let (label, scale) =
        (words::metric(catalog, metric), Scale::for_measurements(marks.map(|it| it.y)));
    panels.iter_mut().for_each(|panel| panel.y = Axis::new(&label, scale.clone()));
    let title = format!("The frontier of {}", words::lowered(&words::against(&label, &x.label)));
    Some(Chart { title, x, x_name: cost.to_owned(), panels, ..Chart::default() })
}

/// Of `marks` from left to right. It stops at the lowest, since to pay more for worse is no trade.
fn lower_hull(marks: &[Mark]) -> Vec<Mark> {
    let mut hull: Vec<&Mark> = Vec::new();
    for next in marks {
        if hull.last().is_some_and(|last| next.y >= last.y) {
            continue;
        }
        while let [.., a, b] = hull[..]
            && (b.x - a.x) * (next.y - a.y) <= (b.y - a.y) * (next.x - a.x)
        {
            hull.pop();
        }
        hull.push(next);
    }
    hull.into_iter().cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hull_leaves_out_what_a_mix_of_two_others_beats() {
        let points = [(1, 9), (1, 12), (2, 8), (3, 3), (4, 5), (5, 2), (9, 1), (10, 4)];
        let marks = points.map(|(x, y)| Mark::new(x.into(), y.into(), String::new()));
        assert_eq!(Vec::from_iter(lower_hull(&marks).iter().map(|it| it.x)), [1.0, 3.0, 5.0, 9.0]);
    }
}
