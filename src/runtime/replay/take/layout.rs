//! JSON laid out for a person: what is short has one line, and a text has a line for each of its own.

use serde_json::Value as Json;

const WIDTH: usize = 110;

pub fn lay_out(json: &Json) -> String {
    let mut out = String::new();
    write(json, 0, &mut out);
    out + "\n"
}

fn write(json: &Json, depth: usize, out: &mut String) {
    let (brackets, items): (_, Vec<_>) = match json {
        Json::Array(items) => (['[', ']'], items.iter().map(|item| (None, item)).collect()),
        Json::Object(fields) => (['{', '}'], fields.iter().map(|(key, item)| (Some(key), item)).collect()),
        _ => return out.push_str(&json.to_string()),
    };
    let is_broken = !items.is_empty() && (depth == 0 || width(json) + 2 * depth > WIDTH);
    let new_line = |depth| format!("\n{}", "  ".repeat(depth));
    out.push(brackets[0]);
    for (index, (key, item)) in items.into_iter().enumerate() {
        match (index > 0, is_broken) {
            (false, false) => {}
            (true, false) => out.push_str(", "),
            (false, true) => out.push_str(&new_line(depth + 1)),
            (true, true) => out.extend([",", &new_line(depth + 1)]),
        }
        out.extend(key.map(|key| format!("{}: ", Json::from(key.as_str()))));
        write(item, depth + 1, out);
    }
    out.extend(is_broken.then(|| new_line(depth)));
    out.push(brackets[1]);
}

/// About how long it is on one line.
fn width(json: &Json) -> usize {
    match json {
        Json::Array(items) => items.iter().map(|item| width(item) + 2).sum(),
        Json::Object(fields) => fields.iter().map(|(key, item)| key.len() + width(item) + 6).sum(),
        Json::String(text) => text.len() + 2,
        _ => json.to_string().len(),
    }
}
