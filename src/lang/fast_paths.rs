//! The switch by which a differential test compares every optimisation with the unoptimised path.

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
