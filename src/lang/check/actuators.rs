//! What only the text of an actuator shows: by the time it runs, `180deg` is just a number.

use super::fact::Measure;
use super::walk::Walk;
use crate::lang::diagnostic::Diagnostic;
use crate::lang::tree::{Expr, ExprKind, WordCall};
use crate::lang::units::Dimension;
use crate::lang::value::Value;
use crate::lang::word::Word;

/// The fields that are lengths along a profile's x.
const EXTENTS: &[&str] = &["offset", "period", "duration", "after", "time", "keys"];
/// The words whose first argument is one.
const CONSTRUCTORS: &[&str] = &["periodic", "pulse", "lasting", "delayed", "ramp", "curve"];

/// The fields whose dimension follows from the kind: the kind, its noun, the field and the dimension.
const SIZES: &[(&str, &str, &str, Dimension)] = &[
    ("force", "a force", "magnitude", Dimension::FORCE),
    ("impulse", "an impulse", "magnitude", Dimension::IMPULSE),
    ("torque", "a torque", "magnitude", Dimension::TORQUE),
    ("spin", "a spin", "speed", Dimension::ANGULAR_SPEED),
    ("spin", "a spin", "max-torque", Dimension::TORQUE),
];

type Fields<'e> = Vec<(&'e str, &'e Expr)>;

impl<'t> Walk<'t> {
    /// Checks a call before `walk` goes through its arguments.
    pub fn actuator_call<T>(&mut self, word: &Word, call: &WordCall, walk: impl FnOnce(&mut Self) -> T) -> T {
        if word.name == "actuator" {
            let mut fields = call.positional.get(1).map(|more| self.fields_of(more)).unwrap_or_default();
            fields.extend(call.options.iter().map(|(index, value)| (&*word.options[*index].name, value)));
            // A map of further fields could hold an `:over` that cannot be seen here.
            if call.positional.len() == 1 && fields.iter().all(|(key, _)| *key != "over") {
                self.check_offsets_are_times(&fields);
            }
            return self.actuator_fields(&fields, walk);
        }
        if self.is_over_angle && CONSTRUCTORS.contains(&&*word.name) {
            call.positional.iter().take(1).for_each(|extent| self.check_extent(extent));
        }
        walk(self)
    }

    /// The same for a map, which may be an actuator or a part of one.
    pub fn actuator_map<T>(&mut self, map: &Expr, walk: impl FnOnce(&mut Self) -> T) -> T {
        let fields = self.fields_of(map);
        self.actuator_fields(&fields, walk)
    }

    fn actuator_fields<T>(&mut self, fields: &Fields, walk: impl FnOnce(&mut Self) -> T) -> T {
        let field = |name: &str| fields.iter().find(|(key, _)| *key == name).map(|(_, value)| *value);
        let outer = self.is_over_angle;
        if let (Some(over), Some(_)) = (field("over"), field("node")) {
            self.is_over_angle = self.fields_of(over).iter().any(|(key, _)| *key == "angle");
        }
        if self.is_over_angle {
            EXTENTS.iter().filter_map(|name| field(name)).for_each(|extent| self.check_extent(extent));
        }
        let kind = field("node").and(field("kind")).and_then(|kind| self.keyword(kind));
        for &(_, noun, key, wanted) in SIZES.iter().filter(|size| Some(size.0) == kind) {
            field(key).into_iter().for_each(|size| self.check_size(noun, key, size, wanted));
        }
        let found = walk(self);
        self.is_over_angle = outer;
        found
    }

    pub fn keyword(&self, expr: &Expr) -> Option<&'t str> {
        if let ExprKind::Constant(Value::Keyword(name)) = expr.kind {
            Some(self.heap.name(name))
        } else {
            None
        }
    }

    fn fields_of<'e>(&self, map: &'e Expr) -> Fields<'e>
    where
        't: 'e,
    {
        let ExprKind::Map(parts) = &map.kind else { return Vec::new() };
        parts.as_chunks().0.iter().filter_map(|[key, value]| Some((self.keyword(key)?, value))).collect()
    }

    fn check_extent(&mut self, extent: &Expr) {
        if let ExprKind::Vector(keys) = &extent.kind {
            for key in keys {
                if let ExprKind::Vector(pair) = &key.kind {
                    pair.iter().take(1).for_each(|x| self.check_extent(x));
                }
            }
        } else if self.is_angle(extent) {
            let (place, written) = (self.place(extent), self.quote(self.place(extent)));
            let hint = match written.starts_with(|c: char| c.is_ascii_digit() || "-.".contains(c)) {
                true => format!("write it as a string: `\"{written}\"`"),
                false => format!("write it as a string, such as `\"180deg\"`, or as `{{:rad {written}}}`"),
            };
            let message = "over an angle a plain number counts cycles, so this angle would be misread";
            self.report(Diagnostic::error(place, message).label("an angle").hint(hint));
        } else if let found = self.known(extent).measure
            && !found.fits(Dimension::RATIO)
        {
            let message = format!("over an angle a plain number counts cycles, but this is {}", found.noun());
            let hint = "give cycles, as in `0.25`, or an angle as a string, as in `\"90deg\"`";
            self.report(Diagnostic::error(self.place(extent), message).hint(hint));
        }
    }

    fn is_angle(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Word(call) if matches!(&*self.library.dictionary[call.word].name, "+" | "-" | "*") => {
                call.positional.iter().any(|operand| self.is_angle(operand))
            }
            _ => self.known(expr).measure == Measure::Exact(Dimension::ANGLE),
        }
    }

    fn check_offsets_are_times(&mut self, fields: &Fields) {
        let mut fields = fields.clone();
        let instances = fields.iter().find(|(key, _)| *key == "instances").map(|&(_, list)| &list.kind);
        if let Some(ExprKind::Vector(instances)) = instances {
            fields.extend(instances.iter().flat_map(|instance| self.fields_of(instance)));
        }
        for (_, offset) in fields.into_iter().filter(|(key, _)| *key == "offset") {
            let found = self.known(offset).measure;
            if !found.fits(Dimension::TIME) {
                let message = format!("`:offset` must be a time, but this is {}", found.noun());
                let hint = "this actuator runs over time; `:over` changes that";
                self.report(Diagnostic::error(self.place(offset), message).hint(hint));
            }
        }
    }

    fn check_size(&mut self, kind: &str, key: &str, size: &Expr, wanted: Dimension) {
        let found = self.known(size).measure;
        if !found.fits(wanted) {
            let message = format!("this actuator is {kind}, but its `:{key}` is {}", found.noun());
            let hint = format!("give it in `{}`, or change the `:kind`", wanted.si_suffix());
            self.report(Diagnostic::error(self.place(size), message).hint(hint));
        }
    }
}
