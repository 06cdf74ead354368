//! Parry builds a BVH of one or two leaves as if their indices were 0 and 1, and panics or loses them otherwise.

use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};

/// A BVH of any number of leaves, each with its index.
pub fn build_bvh(leaves: impl Iterator<Item = (usize, Aabb)> + Clone) -> Bvh {
    if leaves.clone().nth(2).is_some() {
        return Bvh::from_iter(BvhBuildStrategy::Binned, leaves);
    }
    let mut tree = Bvh::new();
    leaves.for_each(|(index, bounds)| tree.insert(bounds, index as u32));
    tree
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn parry_panics_on_one_leaf_that_is_not_the_first() {
        let leaves = [(3, Aabb::new(Vec3::ZERO, Vec3::ONE))];
        assert!(std::panic::catch_unwind(|| Bvh::from_iter(BvhBuildStrategy::Binned, leaves)).is_err());
        assert!(build_bvh(leaves.into_iter()).intersect_aabb(&leaves[0].1).eq([3]));
    }
}
