//! `sweep --plot`: each measure against one parameter or two, as its mean over the seeds.

use super::variation::{ParamGrid, Variation};
use super::{Experiment, RunResult};
use crate::cli::failure::{CommandError, Outcome};
use crate::cli::run::{OutputFile, Picture};
use crate::cli::streams;
use crate::lang::read::parse_quantity;
use crate::lang::units::{Dimension, Unit};
use crate::output::plot::{
    Chart, Field, HeatMap, HeatMapAxis, Panel, PlotCurve, labelled, shortened, unit_label,
};
use crate::runtime::Error;

/// More than a picture has pixels for.
const MAX_POINTS: usize = 250_000;

pub struct SweepPlot<'a> {
    grid: &'a ParamGrid<'a>,
    /// The variations along x, and for a heat map along y.
    axes: Vec<usize>,
    measures: Vec<MeasureSums<'a>>,
}

struct MeasureSums<'a> {
    name: &'a str,
    dimension: Option<Dimension>,
    /// For each point, with x changing slowest: the sum of its numbers, and their count.
    sums: Vec<(f64, f64)>,
}

impl<'a> SweepPlot<'a> {
    pub fn new(study: &Experiment<'a>, grid: &'a ParamGrid) -> Outcome<Self> {
        let count = |which: &usize| grid.variations[*which].count();
        let mut axes: Vec<usize> = (0..grid.variations.len()).filter(|which| count(which) > 1).collect();
        if axes.len() > 1 {
            axes.retain(|which| Some(*which) != grid.seed);
        }
        let points = axes.iter().map(count).product();
        let refuse = |message: &str, hint: &str| Err(CommandError::usage(message, hint));
        match axes[..] {
            [] | [_, _, _, ..] => {
                return refuse(
                    "`--plot` needs one or two parameters that vary",
                    "fix the others with `--set`",
                );
            }
            _ if points > MAX_POINTS => {
                return refuse("these are too many runs to plot", "take fewer values");
            }
            [only] if numbers(&grid.variations[only]).is_none() => {
                return refuse("a curve needs a parameter whose values are numbers", "leave out `--plot`");
            }
            _ => {}
        }
        let measure =
            |&(name, _): &(&'a str, _)| MeasureSums { name, dimension: None, sums: vec![(0.0, 0.0); points] };
        Ok(Self { grid, axes, measures: study.measures.iter().map(measure).collect() })
    }

    pub fn add(&mut self, run: usize, run_result: &RunResult) {
        let (places, variations) = (self.grid.places(run), self.grid.variations);
        let point =
            self.axes.iter().fold(0, |point, &which| point * variations[which].count() + places[which]);
        for (measure, measurement) in self.measures.iter_mut().zip(run_result.measurements.iter().flatten()) {
            measure.dimension = measurement.dimension;
            if let Some(number) = measurement.cell.as_number() {
                let (sum, count) = &mut measure.sums[point];
                (*sum, *count) = (*sum + number, *count + 1.0);
            }
        }
    }

    pub fn draw(&self, picture: Picture, output_file: &OutputFile) -> Result<(), Error> {
        let (measures, others): (Vec<_>, Vec<_>) =
            self.measures.iter().partition(|measure| measure.means().any(|mean| mean.is_some()));
        for measure in others.iter().filter(|_| !measures.is_empty()) {
            streams::note(&format!("the plot leaves out `{}`: no numbers", measure.name));
        }
        match self.axes[..] {
            _ if measures.is_empty() => Err(Error::new(
                "there are no numbers to plot",
                "measure a number, such as `(height \"Ball\")`",
            )),
            [x, y] => picture.write(&self.heat_map(x, y, &measures), output_file),
            _ => picture.write(&self.chart(self.axes[0], &measures), output_file),
        }
    }

    fn chart(&self, x: usize, measures: &[&MeasureSums]) -> Chart {
        let variation = &self.grid.variations[x];
        let (along, unit) = numbers(variation).unwrap_or_default();
        let panel = |measure: &&MeasureSums| {
            let mut points: Vec<_> = along.iter().copied().zip(measure.means()).collect();
            let mut curve = PlotCurve::new(measure.name);
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            points.into_iter().for_each(|(x, y)| curve.push(y.map(|y| (x, y))));
            Panel { unit: unit_label(measure.dimension), curves: vec![curve] }
        };
        let x_label = labelled(&variation.name, unit);
        Chart { x_label, panels: measures.iter().map(panel).collect() }
    }

    fn heat_map(&self, x: usize, y: usize, measures: &[&MeasureSums]) -> HeatMap {
        let [x, y] = [x, y].map(|which| side(&self.grid.variations[which]));
        let field = |measure: &&MeasureSums| Field {
            title: labelled(measure.name, &unit_label(measure.dimension)),
            values: measure.means().collect(),
        };
        HeatMap { x, y, fields: measures.iter().map(field).collect() }
    }
}

impl MeasureSums<'_> {
    fn means(&self) -> impl Iterator<Item = Option<f64>> {
        self.sums.iter().map(|(sum, count)| Some(sum / count).filter(|mean| mean.is_finite()))
    }
}

/// The values in the first unit that any of them has, and that unit's suffix, if all are numbers.
fn numbers(variation: &Variation) -> Option<(Vec<f64>, &'static str)> {
    let quantities = (0..variation.count()).map(|place| parse_quantity(&variation.text(place)));
    let quantities: Vec<_> = quantities.collect::<Option<_>>()?;
    let unit = quantities.iter().find_map(|(_, unit)| *unit);
    let numbers = quantities.iter().map(|&(si, _)| unit.map_or(si, |unit| unit.convert_from_si(si)));
    Some((numbers.collect(), unit.map_or("", Unit::suffix)))
}

fn side(variation: &Variation) -> HeatMapAxis {
    match numbers(variation) {
        Some((numbers, unit)) => {
            HeatMapAxis::new(&labelled(&variation.name, unit), shortened(&numbers).into_iter())
        }
        None => HeatMapAxis::new(&variation.name, (0..variation.count()).map(|place| variation.text(place))),
    }
}
