//! Turns time constants and damping ratios into gains. They are relative to the effective mass 1 / (J M⁻¹ Jᵀ) that a
//! joint or an actuator meets, where M is the model's joint-space mass matrix with each joint at its reference.

use glam::DVec3;

use crate::model::description::*;
use crate::model::mass::placed;
use crate::model::problem::Result;
use crate::physics::MassProperties;

/// The matrix is dense, and its factorisation takes cubic time.
const MAX_FREEDOMS: usize = 500;

/// `springs` has joints with a time constant and a damping ratio, and `servos` has actuators with a damping ratio.
pub fn tune(model: &mut Model, springs: &[(usize, [f64; 2])], servos: &[(usize, f64)]) -> Result<()> {
    let of_spring = springs.first().map(|(joint, _)| &model.joints[*joint].place);
    let Some(place) = of_spring.or(servos.first().map(|(actuator, _)| &model.actuators[*actuator].place))
    else {
        return Ok(());
    };
    let freedoms = freedoms(model);
    if freedoms.len().max(servos.len()) > MAX_FREEDOMS {
        let message = format!(
            "`springdamper` and `dampratio` need a model of at most {MAX_FREEDOMS} degrees of freedom"
        );
        return Err(place.problem(message, "give `stiffness`, `damping` or `kv` instead"));
    }
    let factor = cholesky(mass_matrix(model, &freedoms));
    for &(joint, [time, ratio]) in springs {
        // A ball or a free joint takes the mean over its axes.
        let own: Vec<usize> = (0..freedoms.len()).filter(|&index| freedoms[index].joint == joint).collect();
        let inverse: f64 =
            own.iter().map(|&axis| inverse_mass(&factor, |index| f64::from(index == axis))).sum();
        let (mass, passive) = (own.len() as f64 / inverse, &mut model.joints[joint].passive);
        (passive.stiffness, passive.damping) = (mass / (time * time * ratio * ratio), 2.0 * mass / time);
    }
    for &(actuator, ratio) in servos {
        let Actuator { transmission, gain, bias, .. } = &mut model.actuators[actuator];
        let terms = if let Transmission::Joints(terms) = transmission { &terms[..] } else { &[] };
        let weight = |index: usize| {
            terms.iter().find(|(joint, _)| *joint == freedoms[index].joint).map_or(0.0, |term| term.1)
        };
        let inverse = inverse_mass(&factor, weight);
        bias[2] = if inverse > 0.0 { -2.0 * ratio * (gain.abs() / inverse).sqrt() } else { 0.0 };
    }
    Ok(())
}

/// A degree of freedom, as the twist that it gives at unit speed.
struct Freedom {
    joint: usize,
    angular: DVec3,
    /// The velocity of the point at the world's origin.
    linear: DVec3,
}

fn freedoms(model: &Model) -> Vec<Freedom> {
    let (frames, mut freedoms) = (model.reference_frames(), Vec::new());
    for (index, joint) in model.joints.iter().enumerate() {
        let (frame, own) = (frames[joint.link], [joint.axis]);
        let (slides, turns): (&[DVec3], &[DVec3]) = match joint.kind {
            JointKind::Hinge => (&[], &own),
            JointKind::Slide => (&own, &[]),
            JointKind::Ball => (&[], &DVec3::AXES),
            JointKind::Free => (&DVec3::AXES, &DVec3::AXES),
            JointKind::Fixed => (&[], &[]),
        };
        for &axis in slides {
            freedoms.push(Freedom { joint: index, angular: DVec3::ZERO, linear: frame.rotation * axis });
        }
        for angular in turns.iter().map(|&axis| frame.rotation * axis) {
            freedoms.push(Freedom {
                joint: index,
                angular,
                linear: frame.point(joint.anchor).cross(angular),
            });
        }
    }
    freedoms
}

/// The lower triangle, by the composite rigid body algorithm.
fn mass_matrix(model: &Model, freedoms: &[Freedom]) -> Vec<Vec<f64>> {
    let links = &model.links;
    let mut composites: Vec<_> =
        links.iter().zip(model.reference_frames()).map(|(link, frame)| placed(link.mass, frame)).collect();
    // Links are numbered depth first, so those below a link follow it, up to its `last`.
    let mut last: Vec<usize> = (0..links.len()).collect();
    for (index, link) in links.iter().enumerate().skip(1).rev() {
        composites[link.parent] =
            MassProperties::sum([composites[link.parent], composites[index]].into_iter());
        last[link.parent] = last[link.parent].max(last[index]);
    }
    let mut matrix = Vec::new();
    for (index, own) in freedoms.iter().enumerate() {
        let joint = &model.joints[own.joint];
        let MassProperties { mass, center, inertia } = composites[joint.link];
        let velocity = |freedom: &Freedom| freedom.linear + freedom.angular.cross(center);
        let entry = |other: &Freedom| {
            let moves_it = joint.link <= last[model.joints[other.joint].link];
            f64::from(moves_it)
                * (mass * velocity(own).dot(velocity(other)) + other.angular.dot(inertia * own.angular))
        };
        let mut row: Vec<f64> = freedoms[..=index].iter().map(entry).collect();
        row[index] += joint.armature;
        matrix.push(row);
    }
    matrix
}

/// L, for which L Lᵀ is the matrix.
fn cholesky(matrix: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    let mut factor = Vec::new();
    for row in matrix {
        let mut solved = solve(&factor, |index| row[index]);
        let pivot = row[factor.len()] - solved.iter().map(|x| x * x).sum::<f64>();
        solved.push(pivot.max(1e-15).sqrt());
        factor.push(solved);
    }
    factor
}

/// L⁻¹ b, by forward substitution.
fn solve(factor: &[Vec<f64>], b: impl Fn(usize) -> f64) -> Vec<f64> {
    let mut solved = Vec::new();
    for (index, row) in factor.iter().enumerate() {
        solved.push((b(index) - row.iter().zip(&solved).map(|(l, x)| l * x).sum::<f64>()) / row[index]);
    }
    solved
}

/// J M⁻¹ Jᵀ, which is the squared length of L⁻¹ Jᵀ.
fn inverse_mass(factor: &[Vec<f64>], jacobian: impl Fn(usize) -> f64) -> f64 {
    solve(factor, jacobian).iter().map(|x| x * x).sum()
}
