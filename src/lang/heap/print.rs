//! Values as text.

use super::Heap;
use crate::lang::fault::{Fault, Result};
use crate::lang::form::{Form, FormKind};
use crate::lang::value::{Handle, Value, Written};
use crate::lang::wording::collection;

/// The most characters in a value that is quoted in an error.
const MAX_BRIEF: usize = 60;

/// The fuel that writing one piece of text costs, besides its length.
const WRITE_COST: usize = 12;

/// The shortest text that reads back as the same number. Whole numbers have no fraction.
pub fn format_number(number: f64) -> String {
    if number == 0.0 {
        "0".to_owned()
    } else if (1e-5..1e16).contains(&number.abs()) {
        number.to_string()
    } else {
        format!("{number:e}")
    }
}

impl Heap {
    /// As it would be written in a script.
    pub fn print(&self, value: Value) -> Result<String> {
        self.written(value, PrintStyle::Source)
    }

    /// For people: strings have no quotes.
    pub fn display(&self, value: Value) -> Result<String> {
        self.written(value, PrintStyle::Plain)
    }

    /// For an error's message. It is cut short, costs nothing and never fails.
    pub fn brief(&self, value: Value) -> String {
        let mut printer = ValuePrinter { heap: self, style: PrintStyle::Brief, out: String::new() };
        // The only failure is that the text is already long enough to be cut.
        let _ = printer.value(&value, 0);
        match printer.out.char_indices().nth(MAX_BRIEF) {
            Some((end, _)) => format!("{}…", &printer.out[..end]),
            None => printer.out,
        }
    }

    /// What sort of value this is, to end "but this is …".
    pub fn noun(&self, value: Value) -> String {
        let counted = |kind| collection(kind, self.length(value).unwrap_or(0));
        let noun = match value {
            Value::Nil => "nil",
            Value::Bool(true) => "true",
            Value::Bool(false) => "false",
            Value::Num(_) | Value::Written(_) => "a number",
            Value::Keyword(_) => "a keyword",
            Value::Symbol(_) => "a symbol",
            Value::Str(_) => "a string",
            Value::List(_) => return counted("list"),
            Value::Vector(_) | Value::Vec3(_) => return counted("vector"),
            Value::Map(_) => "a map",
            Value::Set(_) => "a set",
            Value::Rotation(_) => "a rotation",
            Value::Object(at) => self.opaque(at).noun(),
            Value::Function(_) | Value::Word(_) => "a function",
            Value::Handle(handle) => return format!("a {}", handle.kind.noun()),
            Value::Variable(_) => "a variable",
        };
        noun.to_owned()
    }

    fn written(&self, value: Value, style: PrintStyle) -> Result<String> {
        let mut printer = ValuePrinter { heap: self, style, out: String::new() };
        printer.value(&value, 0)?;
        Ok(printer.out)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum PrintStyle {
    Source,
    Plain,
    /// As `Source`, but it stops early instead of heeding the limits.
    Brief,
}

struct ValuePrinter<'h> {
    heap: &'h Heap,
    style: PrintStyle,
    out: String,
}

impl ValuePrinter<'_> {
    fn put(&mut self, text: &str) -> Result<()> {
        if self.style == PrintStyle::Brief {
            let enough = (MAX_BRIEF + 2) * char::MAX_LEN_UTF8;
            self.out.push_str(&text[..text.floor_char_boundary(enough)]);
            return if self.out.len() < enough { Ok(()) } else { Err(Fault::new("")) };
        }
        self.heap.reserve(self.out.len() + text.len())?;
        self.heap.meter.charge(WRITE_COST + text.len() / 8)?;
        self.out.push_str(text);
        Ok(())
    }

    fn descend(&self, depth: usize) -> Result<usize> {
        if self.style == PrintStyle::Brief { Ok(depth) } else { self.heap.descend(depth) }
    }

    fn value(&mut self, value: &Value, depth: usize) -> Result<()> {
        let heap = self.heap;
        match value {
            Value::List(_) => self.items(["(", ")"], heap.items(*value), depth),
            Value::Vector(_) | Value::Vec3(_) => self.items(["[", "]"], heap.items(*value), depth),
            Value::Set(_) => self.items(["#{", "}"], heap.members(*value), depth),
            Value::Map(_) => self.map(value, self.descend(depth)?),
            _ => self.atom(value),
        }
    }

    fn items(
        &mut self,
        [open, close]: [&str; 2],
        items: Option<impl Iterator<Item = Value>>,
        depth: usize,
    ) -> Result<()> {
        let Some(items) = items else { return Ok(()) };
        let depth = self.descend(depth)?;
        self.put(open)?;
        let mut separator = "";
        for item in items {
            self.put(std::mem::replace(&mut separator, " "))?;
            self.value(&item, depth)?;
        }
        self.put(close)
    }

    fn map(&mut self, map: &Value, depth: usize) -> Result<()> {
        let Some(entries) = self.heap.entries(*map) else { return Ok(()) };
        self.put("{")?;
        let mut separator = "";
        for (key, value) in entries {
            self.put(std::mem::replace(&mut separator, ", "))?;
            self.value(&key, depth)?;
            self.put(" ")?;
            self.value(&value, depth)?;
        }
        self.put("}")
    }

    fn atom(&mut self, value: &Value) -> Result<()> {
        let heap = self.heap;
        match *value {
            Value::Nil => self.put("nil"),
            Value::Bool(value) => self.put(if value { "true" } else { "false" }),
            Value::Written(Written { value, unit, span }) if self.style != PrintStyle::Plain => {
                self.put(&Form { kind: FormKind::Number(value, unit), span }.to_string())
            }
            Value::Num(value) | Value::Written(Written { value, .. }) => self.put(&format_number(value)),
            Value::Keyword(name) => self.put(":").and_then(|()| self.put(heap.name(name))),
            Value::Symbol(symbol) => self.put(heap.name(symbol.name)),
            Value::Str(string) | Value::Handle(Handle { name: string, .. }) => match self.style {
                PrintStyle::Plain => self.put(heap.str(string)),
                PrintStyle::Source | PrintStyle::Brief => self.quoted(heap.str(string)),
            },
            Value::Rotation(at) => {
                // The positive `w` gives the shorter way round, so equal rotations print alike.
                let rotation = heap.quaternion(at);
                let (axis, angle) = (rotation * rotation.w.signum()).to_axis_angle();
                let [x, y, z, angle] = [axis.x, axis.y, axis.z, angle].map(format_number);
                self.put(&format!("(rot [{x} {y} {z}] {angle})"))
            }
            Value::Object(at) => self.put(&heap.opaque(at).show()),
            Value::Variable(_) => self.put("#<variable>"),
            _ => self.put("#<function>"),
        }
    }

    fn quoted(&mut self, text: &str) -> Result<()> {
        let needs_escape = |c: char| matches!(c, '"' | '\\') || c.is_control();
        self.put("\"")?;
        for piece in text.split_inclusive(needs_escape) {
            let last = piece.chars().next_back().filter(|c| needs_escape(*c));
            self.put(&piece[..piece.len() - last.map_or(0, char::len_utf8)])?;
            match last {
                Some(c @ ('"' | '\\' | '\n' | '\t' | '\r')) => self.put(&c.escape_default().to_string())?,
                Some(c) => self.put(&format!("\\u{:04x}", u32::from(c)))?,
                None => {}
            }
        }
        self.put("\"")
    }
}
