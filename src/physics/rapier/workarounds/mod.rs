//! Ways round faults of Rapier and Parry. Each has a test that shows its fault, and fails once that is fixed.

pub(super) mod contact_clustering;
pub(super) mod convex_cast;
pub(super) mod triangle_ray;
