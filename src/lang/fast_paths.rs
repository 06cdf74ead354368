//! The switch by which a test compares every fast path with the plain way.

#[cfg(test)]
thread_local! {
    pub static ARE_ON: std::cell::Cell<bool> = const { std::cell::Cell::new(true) };
}

#[inline(always)]
pub fn are_on() -> bool {
    #[cfg(test)]
    return ARE_ON.get();
    #[cfg(not(test))]
    true
}
