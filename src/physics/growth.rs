//! How the tables that may hold an entry for every body or task grow.

/// The capacity to add to a full table. Doubling would leave up to half of a large one unused.
pub fn growth(length: usize) -> usize {
    length / 16 + 4
}

/// `Vec::push`, with that growth.
pub fn push_sparingly<T>(table: &mut Vec<T>, entry: T) {
    if table.len() == table.capacity() {
        table.reserve_exact(growth(table.len()));
    }
    table.push(entry);
}
