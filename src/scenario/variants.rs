//! A scenario's `variants`: named sets of overrides, which are the first axis of its sweep.

use super::assign::{Refusal, assigned};
use super::document::Document;
use super::source::{Source, overlaps};
use super::sweep::{self, Param, PlannedPoint};
use super::syntax::{self, Raw};
use crate::base::{Entries, Error, Result, suggest};

/// The path of that axis. As a field, it picks one variant, and as a swept field several.
pub(crate) const VARIANT: &str = "variant";

pub(super) type Variants = Entries<String, Overrides>;
type Overrides = Entries<String, Raw>;

/// The points of each variant, with a parameter for each axis that any of them has. Without variants
/// there is one.
pub(super) fn expand(document: &Document, source: &Source) -> Result<Vec<PlannedPoint>> {
    let mut grid = Vec::new();
    for (position, (name, overrides)) in chosen(document, source)?.into_iter().enumerate() {
        let mut start =
            PlannedPoint::of(Document { variant: Some(name.clone()), ..document.settings() });
        let written = syntax::read::<Raw>(&syntax::write(name)).expect("a string is RON");
        start.params.push(Param {
            path: VARIANT.to_owned(),
            value: name.as_str().into(),
            position,
        });
        start.at.push((VARIANT.to_owned(), written));
        let mut points = vec![start];
        for (path, value) in overrides.iter() {
            let blame = |error| source.at_variant(error, name, path);
            check_path(path, document).map_err(blame)?;
            sweep::check_size(grid.len() + points.len()).map_err(blame)?;
            let applied = points.iter().map(|point| apply(point, path, value, source));
            points = applied.collect::<Result<Vec<_>>>().map_err(blame)?.concat();
        }
        grid.extend(points);
    }
    if grid.is_empty() {
        return Ok(vec![PlannedPoint::of(document.settings())]);
    }
    share_axes(&mut grid);
    Ok(grid)
}

fn chosen<'a>(document: &'a Document, source: &Source) -> Result<Vec<&'a (String, Overrides)>> {
    let all = &document.variants;
    let swept = document.sweep.iter().find(|(path, _)| path == VARIANT);
    let read =
        |value: &Raw| syntax::read::<String>(value.text()).unwrap_or(value.text().to_owned());
    let names = match (swept, &document.variant) {
        (Some((_, values)), _) => values.iter().map(read).collect(),
        (None, Some(name)) => vec![name.clone()],
        (None, None) => return Ok(all.iter().collect()),
    };
    let named = |name: &String| {
        all.iter().find(|(own, _)| own == name).ok_or_else(|| {
            let error = Error::new(format!("no variant is called `{name}`"));
            source.at_key(error.help(suggest(name, all.iter().map(|it| &it.0))), VARIANT, name)
        })
    };
    let wanted = names.iter().map(named).collect::<Result<Vec<_>>>()?;
    Ok(all.iter().filter(|variant| wanted.contains(variant)).collect())
}

fn check_path(path: &str, document: &Document) -> Result<()> {
    if !sweep::can_vary(path) || path == VARIANT {
        return Err(Error::new(format!("`{path}` cannot differ between variants")));
    }
    let overwrites = |axis: &&String| overlaps(axis, path) && axis.len() <= path.len();
    document.sweep.iter().map(|(axis, _)| axis).find(overwrites).map_or(Ok(()), |axis| {
        let error = Error::new(format!("the sweep of `{axis}` would overwrite `{path}`"));
        Err(error.help("give each variant a list of its own".to_owned()))
    })
}

/// A list for a field that holds one value is an axis.
fn apply(
    point: &PlannedPoint,
    path: &str,
    value: &Raw,
    source: &Source,
) -> Result<Vec<PlannedPoint>> {
    let mut point = point.clone();
    point.overridden.push(path.to_owned());
    match (assigned(&point.settings, path, value), syntax::read::<Vec<Raw>>(value.text())) {
        (Ok(settings), _) => Ok(vec![PlannedPoint { settings, ..point }]),
        (Err(Refusal::Value(_)), Ok(values)) if !values.is_empty() => {
            sweep::check_size(values.len())?;
            sweep::along(&point, path, &values, source)
        }
        (Err(refusal), _) => Err(refusal.into()),
    }
}

/// Gives every point the same axes, and each value of an axis one position.
fn share_axes(grid: &mut [PlannedPoint]) {
    let mut axes: Vec<(String, Vec<serde_json::Value>)> = Vec::new();
    for Param { path, value, position } in grid.iter_mut().flat_map(|point| &mut point.params) {
        let axis = axes.iter().position(|(known, _)| known == path).unwrap_or(axes.len());
        axes.resize(axes.len().max(axis + 1), (path.clone(), Vec::new()));
        let values = &mut axes[axis].1;
        *position = values.iter().position(|known| known == value).unwrap_or(values.len());
        values.resize(values.len().max(*position + 1), value.clone());
    }
    for point in grid {
        let own = |path: &String| point.params.iter().find(|it| it.path == *path).cloned();
        point.params =
            axes.iter().map(|(path, _)| own(path).unwrap_or(Param::absent(path))).collect();
    }
}
