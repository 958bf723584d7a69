//! A grid whose rows and columns are not the same hosts in the same order. Its cells go by label.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{Cells, MISSING, check_hosts, delay_in};
use crate::base::Result;
use crate::base::delimited::Sheet;

pub(super) fn are_alike(rows: &[String], columns: &[String]) -> bool {
    rows.iter().map(|it| it.to_lowercase()).eq(columns.iter().map(|it| it.to_lowercase()))
}

/// With no label in common, the columns are taken to spell the rows' hosts in another way.
pub(super) fn differ_in_part(rows: &[String], columns: &[String]) -> bool {
    let in_rows: FxHashSet<_> = rows.iter().map(|it| it.to_lowercase()).collect();
    !are_alike(rows, columns) && columns.iter().any(|it| in_rows.contains(&it.to_lowercase()))
}

/// The rows start at `top`, each with its label. `columns` stand over the cells after that.
pub(super) fn read(sheet: &Sheet, top: usize, columns: &[String]) -> Result<Cells> {
    let mut hosts = BTreeMap::new();
    let mut number = |label: &str| {
        let next = hosts.len();
        hosts.entry(label.to_lowercase()).or_insert((next, label.to_owned())).0
    };
    let rows: Vec<_> = sheet.rows().skip(top).map(|row| number(row.cell(0))).collect();
    let columns: Vec<_> = columns.iter().map(|label| number(label)).collect();
    check_hosts(hosts.len(), sheet)?;
    let mut delays = vec![MISSING; hosts.len() * hosts.len()];
    for (nth, row) in sheet.rows().skip(top).enumerate() {
        if rows[..nth].contains(&rows[nth]) {
            return Err(row.error_in(0, format!("the row `{}` is repeated", row.cell(0))));
        } else if row.width() > columns.len() + 1 || row.len() <= columns.len() {
            let (found, headed) = (row.width() - 1, columns.len());
            return Err(
                row.error(format!("this row has {found} delays, and the header has {headed}"))
            );
        }
        for (column, to) in (1..).zip(&columns) {
            delays[rows[nth] * hosts.len() + to] = delay_in(&row, column)?;
        }
    }
    if FxHashSet::from_iter(&columns).len() < columns.len() {
        let header = sheet.rows().nth(top - 1).expect("the labels came from it");
        return Err(header.error("a column's label is repeated"));
    }
    let one_sided =
        hosts.values().filter(|(host, _)| rows.contains(host) != columns.contains(host));
    let one_sided = one_sided.map(|(_, label)| label.clone()).collect();
    Ok(Cells { hosts: hosts.len(), delays, repeated: 0, one_sided })
}
