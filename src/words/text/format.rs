//! `format`, with the directives of `printf`.

use super::plain;
use crate::words::prelude::*;

/// The largest width or precision.
const MAX_WIDTH: usize = 1000;

/// As in `%-8.2f`.
struct Directive<'t> {
    text: &'t str,
    flags: &'t str,
    width: usize,
    precision: Option<usize>,
    conversion: char,
}

words! { format }

/// The template, with a value in the place of each directive: `%s` for any value, `%d` for a whole number, `%x` for
/// one in hexadecimal, `%f` for fixed decimals and `%e` for an exponent. After the `%` may come flags, a width and a
/// precision, as in `%+8.2f`. The flags are `-` (align left), `0` (pad with zeros), `+` or a space (before a positive
/// number) and `,` (group thousands). `%%` is a percent sign, and `%n` a new line.
/// > (format "%s is at %.2f m" "Ball" 1.2345) ;=> "Ball is at 1.23 m"
#[word]
fn format(heap: &Heap, template: Arg, x: Rest) -> Result<String> {
    let mut rest = template.text(heap)?;
    heap.meter.charge(rest.len())?;
    let (mut values, mut out) = (x, String::new());
    while let Some(start) = rest.find('%') {
        out += &rest[..start];
        let directive = Directive::parse(&rest[start..], template)?;
        rest = &rest[start + directive.text.len()..];
        let text = match directive.conversion {
            '%' => "%".to_owned(),
            'n' => "\n".to_owned(),
            _ => directive.fill(heap, values.next().ok_or_else(|| directive.lacks_a_value(template))?)?,
        };
        heap.reserve(out.len() + text.len())?;
        heap.meter.charge(50 + text.len())?;
        out += &text;
    }
    if let Some(extra) = values.next() {
        return Err(extra
            .error("the template has no place for this value")
            .hint("add a directive such as `%s` to it"));
    }
    Ok(out + rest)
}

impl<'t> Directive<'t> {
    /// The directive that `text` starts with.
    fn parse(text: &'t str, template: Arg) -> Result<Self> {
        let take = |text: &'t str, wanted: &str| {
            text.split_at(text.find(|c| !wanted.contains(c)).unwrap_or(text.len()))
        };
        const DIGITS: &str = "0123456789";
        let (flags, rest) = take(&text[1..], "-+ 0,");
        let (width, rest) = take(rest, DIGITS);
        let (precision, rest) = match rest.strip_prefix('.').map(|rest| take(rest, DIGITS)) {
            Some((digits, rest)) => (Some(digits), rest),
            None => (None, rest),
        };
        let conversion = rest.chars().next();
        let text = &text[..text.len() - rest.len() + conversion.map_or(0, char::len_utf8)];
        let conversion = match (conversion, precision) {
            (Some(c @ ('s' | 'f' | 'e')), _) | (Some(c @ ('d' | 'x' | '%' | 'n')), None) => c,
            _ => {
                return Err(template
                    .error(format!("`format` has no directive `{text}`"))
                    .hint("use `%s`, `%d`, `%x`, `%f`, `%.2f` or `%e`, or `%%` for a percent sign"));
            }
        };
        let size = |digits: &str| match digits.parse() {
            _ if digits.is_empty() => Ok(0),
            Ok(size) if size <= MAX_WIDTH => Ok(size),
            _ => Err(template
                .error(format!("`{text}` is too wide"))
                .hint(format!("a width or a precision is at most {MAX_WIDTH}"))),
        };
        Ok(Self { text, flags, width: size(width)?, precision: precision.map(size).transpose()?, conversion })
    }

    fn lacks_a_value(&self, template: Arg) -> Fault {
        template
            .error(format!("`format` has no value for `{}`", self.text))
            .hint("give one value for each directive, or write `%%` for a percent sign")
    }

    fn fill(&self, heap: &Heap, arg: Arg) -> Result<String> {
        if self.conversion == 's' {
            let text = plain(heap, arg.value)?;
            let cut = self.precision.and_then(|most| text.char_indices().nth(most));
            let end = cut.map_or(text.len(), |(at, _)| at);
            return Ok(self.padded(&text[..end]));
        }
        let number = arg.value.number().ok_or_else(|| {
            arg.error(format!("`{}` takes a number", self.text)).found(arg.value).hint("`%s` takes any value")
        })?;
        let sign = match () {
            () if number < 0.0 => "-",
            () if self.flags.contains('+') => "+",
            () if self.flags.contains(' ') => " ",
            () => "",
        };
        if !number.is_finite() {
            return Ok(self.padded(&format!("{sign}{}", format_number(number.abs()))));
        }
        let digits = self.digits(number, arg)?;
        let zeros = if self.flags.contains('0') && !self.flags.contains('-') { self.width } else { 0 };
        Ok(self.padded(&format!("{sign}{digits:0>0$}", zeros.saturating_sub(sign.len()))))
    }

    /// A finite number, without its sign.
    fn digits(&self, number: f64, arg: Arg) -> Result<String> {
        let (size, precision) = (number.abs(), self.precision.unwrap_or(6));
        let refuse = |expected: &str| {
            arg.error(format!("`{}` takes {expected}, but this is {}", self.text, format_number(number)))
                .hint("`%.0f` rounds a number, and `%s` shows it as it is")
        };
        Ok(match self.conversion {
            'd' | 'x' if size.fract() != 0.0 => return Err(refuse("a whole number")),
            'x' if size >= u64::MAX as f64 => return Err(refuse("a number of at most 64 bits")),
            'x' => format!("{:x}", size as u64),
            'd' => self.grouped(format!("{size:.0}")),
            'f' => self.grouped(format!("{size:.precision$}")),
            _ => {
                let text = format!("{size:.precision$e}");
                let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
                format!("{mantissa}e{:+03}", exponent.parse().unwrap_or(0))
            }
        })
    }

    fn grouped(&self, mut digits: String) -> String {
        let mut end = digits.find('.').unwrap_or(digits.len());
        while self.flags.contains(',') && end > 3 {
            end -= 3;
            digits.insert(end, ',');
        }
        digits
    }

    fn padded(&self, text: &str) -> String {
        let width = self.width;
        if self.flags.contains('-') { format!("{text:<width$}") } else { format!("{text:>width$}") }
    }
}
