//! How a flat plate resists its motion through a fluid.

use std::f64::consts::PI;

use glam::{DMat3, DVec3};

/// The slope of lift in attached flow: 2π for a thin foil, times Λ/(Λ + 2) for a span of Λ = 4 chords.
const LIFT_SLOPE: f64 = 2.0 * PI * 4.0 / 6.0;
/// The drag coefficient of such a plate, broadside.
const BROADSIDE: f64 = 1.2;
/// The sine of the angle of attack, about 20°, around which the flow leaves the plate's back.
const STALL: f64 = 0.35;
/// The friction coefficient of the two faces together.
const FRICTION: f64 = 0.015;

/// Cₙ / sin α, where Cₙ is the coefficient of the force along the normal, at an angle of attack α.
///
/// While the flow is attached, Cₙ is the lift slope times sin α. Once it has separated, free-streamline
/// theory gives Cₙ ∝ sin α / (4 + π sin α); that theory leaves out the suction of the wake, so it is scaled
/// to the broadside drag. The attached part of the flow falls smoothly from 1 to 0 about the stall.
fn normal_slope(sine: f64) -> f64 {
    let separated = BROADSIDE * (4.0 + PI) / (4.0 + PI * sine);
    let square = (sine / STALL) * (sine / STALL);
    separated + (LIFT_SLOPE - separated) * libm::exp(-square * square)
}

/// The matrix C for which the force is −C·u, on a plate that moves at u through the fluid.
///
/// Pressure acts along the normal n, with a force of ½ρA|u|²·Cₙ, and |u|·sin α is u·n. Friction acts on what
/// is left of u. So C = ½ρA|u|·(Cₙ/sin α · nnᵀ + friction · (1 − nnᵀ)). It is positive, so the plate only
/// ever takes energy from the relative motion. Lift and drag are the force's parts across and along u.
pub(super) fn resistance(density: f64, area: f64, normal: DVec3, velocity: DVec3) -> DMat3 {
    let sine = velocity.normalize_or_zero().dot(normal).abs();
    let across = DMat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z);
    (across * normal_slope(sine) + (DMat3::IDENTITY - across) * FRICTION)
        * (0.5 * density * area * velocity.length())
}
