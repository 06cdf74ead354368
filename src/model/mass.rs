//! The mass of geoms, and the repair of links whose mass no real body could have.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DMat3, DQuat, DVec3};

use super::Files;
use super::description::{Form, JointKind, Link, MeshSource, Model, Transform, WORLD};
use super::problem::{Place, Result, Topic, Warnings, quoted};
use crate::physics::{Hull, MassProperties, Mesh, outer};

/// The density of water, which is MuJoCo's default.
pub const DENSITY: f64 = 1000.0;

/// What stands in for a link with no shape: a ball of 1 cm radius, which weighs 4 g at that density.
const TOKEN_RADIUS: f64 = 0.01;

/// In metres. A smaller radius of gyration is an exporter's rounding of zero.
const LEAST_GYRATION: f64 = 1e-6;
/// In kg·m², and a little more than the least that a body may have.
const LEAST_MOMENT: f64 = 1e-17;

pub const MASS_GUESSED: Topic = Topic(
    "these links move but have no mass, so they get that of their shapes in water",
    "give each an `<inertial>` with a mass",
);
const INERTIA_GUESSED: Topic = Topic(
    "these links have an inertia that is zero or impossible, so they get that of their shapes",
    "give each principal moments that are greater than 0",
);

/// What a mesh is taken to be, as MJCF's `inertia` chooses.
#[derive(Clone, Copy, PartialEq)]
pub enum Filling {
    Exact,
    Convex,
    Shell,
    /// MuJoCo's default. Each triangle adds its cone from the centre, so a hollow is counted as if it were full.
    Legacy,
}

/// Of a solid of unit density, in its own frame. Meshes are left to [`of_mesh`].
pub fn of_primitive(form: &Form) -> MassProperties {
    let along_z = |solid: MassProperties| {
        solid.placed(DVec3::ZERO, DQuat::from_xyzw(FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2))
    };
    match *form {
        Form::Sphere { radius } => MassProperties::ball(radius),
        Form::Box { size } => MassProperties::cuboid(size),
        Form::Capsule { radius, length } => along_z(MassProperties::capsule(radius, length + 2.0 * radius)),
        Form::Cylinder { radius, length } => along_z(MassProperties::cylinder(radius, length)),
        Form::Ellipsoid { radii } => {
            let mass = MassProperties::ball(1.0).mass * radii.element_product();
            about(DVec3::ZERO, mass, DMat3::from_diagonal(radii * radii * (mass / 5.0)))
        }
        Form::Plane | Form::Mesh { .. } | Form::Heightfield { .. } => MassProperties::ZERO,
    }
}

/// From the second moment ∫x xᵀ dm about the centre of mass.
fn about(center: DVec3, mass: f64, second: DMat3) -> MassProperties {
    let inertia = DMat3::from_diagonal(DVec3::splat(second.diagonal().element_sum())) - second;
    MassProperties { mass, center, inertia }
}

pub fn of_mesh(mesh: &Mesh, scale: DVec3, filling: Filling) -> MassProperties {
    let vertices: Vec<DVec3> = mesh.vertices.iter().map(|vertex| vertex.as_dvec3() * scale).collect();
    match filling {
        Filling::Exact => return MassProperties::polyhedron(&vertices, &mesh.triangles),
        Filling::Convex => {
            return Hull::of(&vertices).map_or(MassProperties::ZERO, |hull| hull.mass_properties());
        }
        Filling::Shell | Filling::Legacy => {}
    }
    // Sums over the triangles, or over their cones from `apex`: the measure, the centroid, and the second moment
    // about `apex`. A simplex of n corners, whose sum is s, has ∫x xᵀ = V (Σ v vᵀ + s sᵀ) / n (n + 1).
    let integrate = |apex: DVec3, is_solid: bool| {
        let (mut total, mut first, mut second) = (0.0, DVec3::ZERO, DMat3::ZERO);
        for triangle in &mesh.triangles {
            let [a, b, c] = triangle.map(|index| vertices[index as usize] - apex);
            let (normal, sum) = ((b - a).cross(c - a), a + b + c);
            let (part, corners) =
                if is_solid { (a.dot(normal).abs() / 6.0, 4.0) } else { (normal.length() / 2.0, 3.0) };
            total += part;
            first += sum * (part / corners);
            second += (outer(a, a) + outer(b, b) + outer(c, c) + outer(sum, sum))
                * (part / (corners * (corners + 1.0)));
        }
        (total, if total > 0.0 { apex + first / total } else { apex }, second)
    };
    let is_solid = filling == Filling::Legacy;
    let center = integrate(integrate(DVec3::ZERO, false).1, is_solid).1;
    let (mass, _, second) = integrate(center, is_solid);
    about(center, mass, second)
}

pub fn placed(mass: MassProperties, frame: Transform) -> MassProperties {
    mass.placed(frame.at, frame.rotation)
}

pub fn scaled(mass: MassProperties, factor: f64) -> MassProperties {
    mass.with_mass(mass.mass * factor)
}

pub fn triangles(source: &MeshSource, files: &mut dyn Files) -> Result<std::sync::Arc<Mesh>> {
    match source {
        MeshSource::Inline(mesh) => Ok(mesh.clone()),
        MeshSource::File(file) => files
            .mesh(&file.path)
            .map_err(|message| file.place.problem(message, "export the mesh again, as STL or OBJ")),
    }
}

/// Weighs links by their shapes. A file may use one large mesh many times, so the work is bounded.
pub struct Scales<'a> {
    files: &'a mut dyn Files,
    triangles_left: usize,
}

impl<'a> Scales<'a> {
    pub fn new(files: &'a mut dyn Files) -> Self {
        Self { files, triangles_left: 5_000_000 }
    }

    /// Of the shapes that collide, or else of those that are drawn, or else of a small ball.
    pub fn weigh(&mut self, link: &Link) -> Result<MassProperties> {
        let collides = link.geoms.iter().any(|geom| geom.surface.is_some());
        let mut parts = Vec::new();
        for geom in link.geoms.iter().filter(|geom| geom.surface.is_some() == collides) {
            let solid = match &geom.form {
                Form::Mesh { source, scale, .. } => {
                    let mesh = triangles(source, self.files)?;
                    let left = self.triangles_left.checked_sub(mesh.triangles.len());
                    self.triangles_left = left.ok_or_else(|| too_many_triangles(&geom.place))?;
                    of_mesh(&mesh, *scale, Filling::Legacy)
                }
                form => of_primitive(form),
            };
            parts.push(placed(solid, geom.origin));
        }
        let whole = MassProperties::sum(parts.into_iter());
        Ok(scaled(
            if least_moment(&whole) > negligible_moment(&whole) {
                whole
            } else {
                MassProperties::ball(TOKEN_RADIUS)
            },
            DENSITY,
        ))
    }
}

pub fn too_many_triangles(place: &Place) -> super::Problem {
    place.problem(
        "there are too many triangles to find the model's mass from",
        "give each link an `<inertial>`",
    )
}

fn least_moment(mass: &MassProperties) -> f64 {
    mass.principal_axes().0.min_element()
}

/// A principal moment below this counts as zero. The last term allows for the rounding of the greater ones.
fn negligible_moment(mass: &MassProperties) -> f64 {
    let greatest = mass.inertia.diagonal().abs().max_element();
    (mass.mass * LEAST_GYRATION * LEAST_GYRATION).max(LEAST_MOMENT).max(1e-12 * greatest)
}

/// For each link, the first link of those that it is welded to. That is the world for a link that cannot move.
pub fn welded_groups(model: &Model) -> Vec<usize> {
    let mut groups = vec![WORLD];
    for (index, link) in model.links.iter().enumerate().skip(1) {
        let moves = model.joints[link.joints.clone()].iter().any(|joint| joint.kind != JointKind::Fixed);
        groups.push(if moves { index } else { groups[link.parent] });
    }
    groups
}

/// Keeps the promise of [`Link::mass`].
pub fn repair(model: &mut Model, scales: &mut Scales, warnings: &mut Warnings) -> Result<()> {
    let (groups, frames) = (welded_groups(model), model.reference_frames());
    let links = &mut model.links;
    let (mut parts, mut carries_mass) = (vec![Vec::new(); links.len()], vec![false; links.len()]);
    let guess_inertia = |link: &mut Link, scales: &mut Scales, warnings: &mut Warnings| {
        link.mass.inertia = scales.weigh(link)?.with_mass(link.mass.mass).inertia;
        warnings.add(INERTIA_GUESSED, quoted(&link.name), &link.place);
        Ok(())
    };
    // Children come first, so a group is whole when its first link is reached.
    for index in (1..links.len()).rev() {
        let (link, group) = (&mut links[index], groups[index]);
        if link.mass.mass == 0.0 {
            link.mass = MassProperties::ZERO;
        } else {
            if group != WORLD && least_moment(&link.mass) < -negligible_moment(&link.mass) {
                guess_inertia(link, scales, warnings)?;
            }
            carries_mass[index] = true;
            parts[group].push((index, placed(link.mass, frames[group].inverse() * frames[index])));
        }
        if index == group {
            let whole = MassProperties::sum(parts[group].iter().map(|(_, part)| *part));
            if !carries_mass[index] {
                link.mass = scales.weigh(link)?;
                warnings.add(MASS_GUESSED, quoted(&link.name), &link.place);
                carries_mass[index] = true;
            } else if least_moment(&whole) <= negligible_moment(&whole) {
                for (member, _) in &parts[group] {
                    guess_inertia(&mut links[*member], scales, warnings)?;
                }
            }
        }
        carries_mass[links[index].parent] |= carries_mass[index];
    }
    // A point mass may be welded to a sound link, but it is a body of its own, and needs some inertia.
    for link in links.iter_mut().filter(|link| link.mass.mass > 0.0) {
        let shortfall = negligible_moment(&link.mass) - least_moment(&link.mass);
        link.mass.inertia += DMat3::IDENTITY * shortfall.max(0.0);
    }
    Ok(())
}
