//! Choosing which of a table's columns to plot, and where.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Chart, Panel, PlotCurve, labelled, unit_label};
use crate::lang::diagnostic::nearest;
use crate::output::column_kinds::{Summary, TableError, each_row, listed, survey};
use crate::output::{Column, Table};

/// More colours than this cannot be told apart.
const MAX_CURVES: usize = 12;
const MAX_PANELS: usize = 8;

impl Chart {
    /// A panel for each unit, against the column named `x` or else the time, and notes on what is left out.
    pub fn of_table(table: &mut Table, x: Option<&str>) -> Result<(Self, Vec<String>), TableError> {
        let columns = survey(table)?;
        let x = x.map_or(Ok(0), |name| find(&columns, name))?;
        let (mut groups, mut numberless) = (IndexMap::<_, Vec<usize>, FxBuildHasher>::default(), Vec::new());
        for (index, (column, summary)) in
            columns.iter().enumerate().filter(|(index, _)| ![0, x].contains(index))
        {
            match summary {
                Some(_) => groups.entry(unit_label(column.dimension)).or_default().push(index),
                None => numberless.push(column.name.as_str()),
            }
        }
        if groups.is_empty() {
            let message = match numberless.is_empty() {
                true => "there is nothing to plot".to_owned(),
                false => format!("there are no numbers to plot in {}", listed(&numberless)),
            };
            return Err(TableError::columns(message, "record a number, such as `(height \"Ball\")`"));
        }

        let name = |index: &usize| columns[*index].0.name.as_str();
        let mut surplus: Vec<usize> =
            groups.drain(groups.len().min(MAX_PANELS)..).flat_map(|group| group.1).collect();
        for group in groups.values_mut().filter(|group| group.len() > MAX_CURVES) {
            group.sort_by_key(|&index| columns[index].1.is_some_and(|summary| summary.least == summary.most));
            surplus.extend(group.drain(MAX_CURVES..));
            group.sort_unstable();
        }
        let reasons = [(numberless, "no numbers"), (surplus.iter().map(name).collect(), "no room")];
        let reasons = reasons.iter().filter(|(names, _)| !names.is_empty());
        let notes =
            reasons.map(|(names, why)| format!("the plot leaves out {}: {why}", listed(names))).collect();

        let panel = |(unit, group): (&String, &Vec<usize>)| Panel {
            unit: unit.clone(),
            curves: group.iter().map(name).map(PlotCurve::new).collect(),
        };
        let mut panels: Vec<_> = groups.iter().map(panel).collect();
        each_row(table, |row| {
            let curves = panels.iter_mut().flat_map(|panel| &mut panel.curves);
            curves.zip(groups.values().flatten()).for_each(|(curve, &y)| curve.push(row[x].zip(row[y])));
        })?;
        let x_label = labelled(name(&x), &unit_label(columns[x].0.dimension));
        Ok((Self { x_label, panels }, notes))
    }
}

fn find(columns: &[(Column, Option<Summary>)], name: &str) -> Result<usize, TableError> {
    let names: Vec<_> = columns.iter().map(|(column, _)| column.name.as_str()).collect();
    let Some(index) = names.iter().position(|known| *known == name) else {
        let hint = match nearest(name, names.iter().copied()) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("the columns are {}", listed(&names)),
        };
        return Err(TableError::columns(format!("there is no column `{name}` for `--x`"), hint));
    };
    let numberless = || TableError::columns(format!("`{name}` has no numbers"), "give `--x` another column");
    columns[index].1.map(|_| index).ok_or_else(numberless)
}
