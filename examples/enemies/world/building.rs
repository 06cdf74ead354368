//! Making and changing Rapier's bodies as scripts ask.

use jounce::{BodyKind, Geometry, NewBody, Setting, Shape, Unsupported};
use rapier3d::prelude::{
    CoefficientCombineRule, Collider, ColliderBuilder, LockedAxes, PhysicsWorld, Pose, RigidBodyBuilder,
    RigidBodyHandle, RigidBodyType, SharedShape, Vector,
};

use super::{quaternion, vector};

const LOCKS: [LockedAxes; 6] = [
    LockedAxes::TRANSLATION_LOCKED_X,
    LockedAxes::TRANSLATION_LOCKED_Y,
    LockedAxes::TRANSLATION_LOCKED_Z,
    LockedAxes::ROTATION_LOCKED_X,
    LockedAxes::ROTATION_LOCKED_Y,
    LockedAxes::ROTATION_LOCKED_Z,
];

pub(super) fn create(physics: &mut PhysicsWorld, new: &NewBody) -> Result<RigidBodyHandle, Unsupported> {
    let body = RigidBodyBuilder::new(body_type(new.kind)?).pose(pose(new.pose));
    let colliders = colliders(&new.shapes, new.kind == BodyKind::Dynamic)?;
    let handle = physics.insert_body(body);
    attach(physics, handle, colliders);
    Ok(handle)
}

pub(super) fn set(
    physics: &mut PhysicsWorld,
    handle: RigidBodyHandle,
    setting: &Setting,
) -> Result<(), Unsupported> {
    let body = &mut physics.bodies[handle];
    match *setting {
        Setting::Kind(kind) => body.set_body_type(body_type(kind)?, true),
        Setting::Position(at) => body.set_translation(vector(at), true),
        Setting::Rotation(rotation) => body.set_rotation(quaternion(rotation), true),
        // Rapier works out the velocities of such a body from its poses.
        Setting::Velocity(_) | Setting::AngularVelocity(_)
            if body.body_type() == RigidBodyType::KinematicPositionBased =>
        {
            return Err(Unsupported);
        }
        Setting::Velocity(velocity) => body.set_linvel(vector(velocity), true),
        Setting::AngularVelocity(spin) => body.set_angvel(vector(spin), true),
        Setting::Damping(rate) => body.set_linear_damping(rate as f32),
        Setting::AngularDamping(rate) => body.set_angular_damping(rate as f32),
        Setting::GravityScale(scale) => body.set_gravity_scale(scale as f32, true),
        Setting::Ccd(is_on) => body.enable_ccd(is_on),
        Setting::Lock(locks) => {
            let locked =
                LOCKS.into_iter().zip(locks).filter_map(|(axis, is_locked)| is_locked.then_some(axis));
            body.set_locked_axes(locked.collect(), true);
        }
        Setting::Shapes(ref shapes) => {
            let (old, new) = (body.colliders().to_vec(), colliders(shapes, body.is_dynamic())?);
            for collider in old {
                physics.remove_collider(collider);
            }
            attach(physics, handle, new);
        }
        Setting::Mass(mass) => {
            let volume: f32 = body.colliders().iter().map(|&part| physics.colliders[part].volume()).sum();
            if !volume.is_normal() {
                return Err(Unsupported);
            }
            each_collider(physics, handle, |part| part.set_density(mass as f32 / volume));
        }
        Setting::Density(density) => each_collider(physics, handle, |part| part.set_density(density as f32)),
        Setting::Friction(friction) => {
            each_collider(physics, handle, |part| part.set_friction(friction as f32))
        }
        Setting::Restitution(share) => {
            each_collider(physics, handle, |part| part.set_restitution(share as f32))
        }
        // This game draws nothing, and has no layers. A script that asks for the like gets an error.
        _ => return Err(Unsupported),
    }
    Ok(())
}

fn body_type(kind: BodyKind) -> Result<RigidBodyType, Unsupported> {
    match kind {
        BodyKind::Dynamic => Ok(RigidBodyType::Dynamic),
        BodyKind::Fixed => Ok(RigidBodyType::Fixed),
        BodyKind::Kinematic => Ok(RigidBodyType::KinematicVelocityBased),
        _ => Err(Unsupported),
    }
}

fn pose(pose: jounce::Pose) -> Pose {
    Pose::from_parts(vector(pose.position), quaternion(pose.rotation))
}

/// As in Jounce's own world, a contact takes the lesser friction and the greater restitution.
fn colliders(shapes: &[Shape], is_dynamic: bool) -> Result<Vec<Collider>, Unsupported> {
    let collider = |shape: &Shape| {
        let builder = ColliderBuilder::new(solid(shape, is_dynamic).ok_or(Unsupported)?)
            .position(pose(shape.pose))
            .friction_combine_rule(CoefficientCombineRule::Min)
            .restitution_combine_rule(CoefficientCombineRule::Max);
        Ok(builder.build())
    };
    shapes.iter().map(collider).collect()
}

fn solid(shape: &Shape, is_dynamic: bool) -> Option<SharedShape> {
    let half = |length: f64| length as f32 / 2.0;
    Some(match shape.geometry {
        Geometry::Ball { radius } => SharedShape::ball(radius as f32),
        Geometry::Box { size: [x, y, z] } => SharedShape::cuboid(half(x), half(y), half(z)),
        Geometry::Capsule { radius, height } => {
            SharedShape::capsule_y(half(height) - radius as f32, radius as f32)
        }
        Geometry::Cylinder { radius, height } => SharedShape::cylinder(half(height), radius as f32),
        Geometry::Cone { radius, height } => SharedShape::cone(half(height), radius as f32),
        Geometry::Plane => SharedShape::halfspace(Vector::Y),
        Geometry::Mesh(ref mesh) => {
            let vertices: Vec<Vector> = mesh.vertices.iter().copied().map(Vector::from).collect();
            match (shape.is_convex, is_dynamic) {
                (true, _) => SharedShape::convex_hull(&vertices)?,
                (false, true) => SharedShape::convex_decomposition(&vertices, &mesh.triangles),
                (false, false) => SharedShape::trimesh(vertices, mesh.triangles.clone()).ok()?,
            }
        }
        _ => return None,
    })
}

fn attach(physics: &mut PhysicsWorld, handle: RigidBodyHandle, colliders: Vec<Collider>) {
    for collider in colliders {
        physics.insert_collider(collider, Some(handle));
    }
    physics.bodies[handle].recompute_mass_properties_from_colliders(&physics.colliders);
}

fn each_collider(physics: &mut PhysicsWorld, handle: RigidBodyHandle, change: impl Fn(&mut Collider)) {
    let body = &mut physics.bodies[handle];
    body.colliders().iter().for_each(|&part| change(&mut physics.colliders[part]));
    // Rapier would wait for its next step, but a script may ask for the mass at once.
    body.recompute_mass_properties_from_colliders(&physics.colliders);
}
