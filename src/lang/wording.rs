//! Counts as messages write them.

/// As in "1 file" and "2,000 files".
pub fn counted(count: usize, noun: &str) -> String {
    counted_as(count, noun, &format!("{noun}s"))
}

/// The same for a noun whose plural takes more than an s.
pub fn counted_as(count: usize, one: &str, many: &str) -> String {
    format!("{} {}", grouped(count as u64), if count == 1 { one } else { many })
}

/// As in "an empty list" and "a list of 3 items".
pub fn collection(kind: &str, length: usize) -> String {
    match length {
        0 => format!("an empty {kind}"),
        _ => format!("a {kind} of {}", counted(length, "item")),
    }
}

/// With a comma between thousands.
pub fn grouped(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}
