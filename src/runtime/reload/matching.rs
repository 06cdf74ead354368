//! Which old form each new one succeeds.

use std::collections::{BTreeMap, VecDeque};

use crate::lang::compile::Outline;

/// For each new form, the index of an old one: one that is the same, or else one of the same head and name.
/// Duplicates pair up in order.
pub fn pair(old: &[&Outline], new: &[&Outline]) -> Vec<Option<usize>> {
    let mut pairs = vec![None; new.len()];
    pair_by(old, new, &mut pairs, |form| Some(form.digest));
    pair_by(old, new, &mut pairs, |form| form.is_named.then_some(&form.label));
    pairs
}

fn pair_by<'a, K: Ord>(
    old: &[&'a Outline],
    new: &[&'a Outline],
    pairs: &mut [Option<usize>],
    key: impl Fn(&'a Outline) -> Option<K>,
) {
    let mut is_taken = vec![false; old.len()];
    pairs.iter().flatten().for_each(|index| is_taken[*index] = true);
    let mut free: BTreeMap<K, VecDeque<usize>> = BTreeMap::new();
    for (index, form) in old.iter().enumerate().filter(|(index, _)| !is_taken[*index]) {
        if let Some(key) = key(form) {
            free.entry(key).or_default().push_back(index);
        }
    }
    for (form, pair) in new.iter().zip(pairs).filter(|(_, pair)| pair.is_none()) {
        *pair = key(form).and_then(|key| free.get_mut(&key)?.pop_front());
    }
}
