//! Dimensions that a word's declaration cannot state, since they depend on another argument or are none at all.

use super::fact::Fact;
use super::mismatch::Taker;
use super::mismatch::factor_hint;
use super::walk::Walk;
use crate::lang::diagnostic::Diagnostic;
use crate::lang::tree::{Expr, ExprKind, WordCall};
use crate::lang::units::{Dimension, Unit};

impl Walk<'_> {
    pub fn check_particulars(&mut self, taker: Taker, call: &WordCall, facts: &[Fact]) {
        match (&*taker.word.name, &call.positional[..], facts) {
            ("in-unit", [quantity, unit], [fact, _]) => self.check_conversion(quantity, *fact, unit),
            ("passes", [count], [fact]) => self.check_count(count, *fact),
            ("param*", [_, default], [_, fact]) => self.check_range(taker, call, (default, *fact)),
            _ => {}
        }
    }

    fn check_conversion(&mut self, quantity: &Expr, fact: Fact, unit: &Expr) {
        let Some(unit) = self.keyword(unit).and_then(Unit::from_suffix) else { return };
        if !fact.fits(unit.dimension()) {
            let (suffix, wanted) = (unit.suffix(), unit.dimension().noun());
            let message = format!("`:{suffix}` is a unit of {wanted}, but this is {}", fact.measure.noun());
            let hint = "`in-unit` takes a quantity in SI, and a unit of the same dimension";
            self.report(Diagnostic::error(self.place(quantity), message).hint(hint));
        }
    }

    fn check_count(&mut self, count: &Expr, fact: Fact) {
        if !fact.fits(Dimension::RATIO) {
            let (place, written) = (self.place(count), self.quote(self.place(count)));
            let hint = match fact.fits(Dimension::TIME) {
                true => format!("to go on for a time, write `(during {written} (forever …))`"),
                false => {
                    factor_hint(&written, fact.measure.dimension().unwrap_or_default(), &[Dimension::RATIO])
                }
            };
            let message = format!("the number of passes cannot be {}", fact.measure.noun());
            self.report(Diagnostic::error(place, message).hint(hint));
        }
    }

    fn check_range(&mut self, taker: Taker, call: &WordCall, default: (&Expr, Fact)) {
        let range = call.options.iter().find(|(index, _)| taker.word.options[*index].name == "range");
        if let Some((_, Expr { kind: ExprKind::Vector(ends), .. })) = range {
            let ends = ends.iter().map(|end| (end, self.known(end)));
            let quantities: Vec<_> = std::iter::once(default).chain(ends).collect();
            self.check_agreement(taker, quantities.into_iter());
        }
    }
}
