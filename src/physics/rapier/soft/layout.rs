//! Builds a soft body's particles and constraints. A rope is a chain of distance constraints, a cloth is a grid of
//! them with shear and bending, and a solid is corotational tetrahedra.

use glam::{DQuat, DVec3, Vec3};
use rapier3d::prelude::{Ray, SoftBodyBuilder, SoftBodyCellModel, SpringCoefficients};

use crate::physics::invalid::{InvalidField, Violation};
use crate::physics::{Shape, SoftForm, SoftPart, SoftSettings};

/// Natural frequencies, in hertz. At Rapier's own 30 a rope stretches by a tenth under its weight.
const THREAD: f32 = 1000.0;
const SHEAR: f32 = 30.0;
const BEND: f32 = 3.0;
/// The rate at which a cloth's ripples die away, in 1/s. With none, a wind slowly sets a taut sail humming.
const RIPPLE_DAMPING: f32 = 3.0;

/// The maximum collision radius of the vertices of cloth and solids, in metres.
const SKIN: f32 = 0.01;
/// The density of a cloth's fibres, in kg/m³: about that of cotton.
const FIBRE_DENSITY: f64 = 1500.0;
/// Rapier gives no stiffness to a cell much smaller than this, in m³.
const MIN_CELL_VOLUME: f32 = 1.3e-7;

/// The time, in seconds, over which a load is smoothed before it tears anything. The solver's overshoots for a step
/// or two when a thread comes taut.
pub(super) const TEAR_SMOOTHING: f32 = 0.02;

pub(super) struct SoftLayout {
    pub builder: SoftBodyBuilder,
    /// For each vertex, the smallest part that it is in.
    pub places: Vec<SoftPart>,
    /// What it displaces, in m³.
    pub volume: f64,
}

impl SoftLayout {
    /// A slack rope hangs towards `sag`.
    pub fn new(settings: &SoftSettings, sag: DVec3) -> Result<Self, InvalidField> {
        let grid = settings.form.grid();
        let mut layout = match settings.form {
            SoftForm::Rope { from, to, length, segments, radius } => {
                rope(slack_line(from, to, length, segments, sag), length, radius)
            }
            SoftForm::Cloth { at, rotation, size, cells } => {
                cloth(at, rotation.normalize(), size, cells, settings.mass)
            }
            SoftForm::Solid { ref shape, at, rotation, stiffness, .. } => {
                let mut layout = solid(shape, grid)?;
                for position in &mut layout.builder.positions {
                    *position = (at + rotation.normalize() * (shape.pose() * *position).as_dvec3()).as_vec3();
                }
                // A cube of side L has k = E·L, and its weight squeezes it by mg/2k: by default, L/20.
                let side = libm::cbrt(layout.volume);
                let stiffness = stiffness.unwrap_or(100.0 * settings.mass / side);
                let material = &mut layout.builder.material;
                material.young_modulus = (stiffness / side) as f32;
                // Rapier tears cells by strain alone, and reads no strain above 1.
                material.tear_strain = settings.tear.map(|tear| (tear / (stiffness * side)).min(0.99) as f32);
                layout
            }
        };
        let builder = &mut layout.builder;
        let shares: f64 = builder.masses.iter().copied().map(f64::from).sum();
        builder.masses.iter_mut().for_each(|mass| *mass *= (settings.mass / shares) as f32);
        builder.pinned = settings.pins.iter().flat_map(|&part| vertices_in(&layout.places, part)).collect();
        builder.material.edge_softness = SpringCoefficients::new(THREAD, 1.0);
        builder.material.bend_softness = SpringCoefficients::new(BEND, 1.0);
        builder.material.tear_force = settings.tear.map(|tear| tear as f32);

        builder.material.tear_smoothing = TEAR_SMOOTHING;
        builder.material.min_piece = Some(1);
        builder.particle_settings.linear_damping = settings.damping as f32;
        Ok(layout)
    }
}

pub(super) fn vertices_in(places: &[SoftPart], part: SoftPart) -> impl Iterator<Item = u32> {
    let is_in = move |place: &SoftPart| (0..3).all(|axis| part[axis] == 0 || part[axis] == place[axis]);
    (0..).zip(places).filter(move |(_, place)| is_in(place)).map(|(vertex, _)| vertex)
}

/// −1 and 1 for the ends of a row of `cells`, and 0 between.
fn end(vertex: usize, cells: usize) -> i8 {
    i8::from(vertex == cells) - i8::from(vertex == 0)
}

/// Half a cell's mass at the ends of a row, and a whole one's between.
fn share(end: i8) -> f32 {
    if end == 0 { 1.0 } else { 0.5 }
}

/// Rapier takes lengths from the layout, so a slack rope starts as a V of its true length. An odd segment
/// lies across the bottom.
fn slack_line(from: DVec3, to: DVec3, length: f64, segments: usize, sag: DVec3) -> Vec<Vec3> {
    let along = (to - from).try_normalize().unwrap_or(DVec3::X);
    let down = Some(sag.reject_from_normalized(along))
        .filter(|down| down.length() > 1e-6 * sag.length())
        .map_or_else(|| along.any_orthonormal_vector(), DVec3::normalize);
    let (segment, arm) = (length / segments as f64, (segments / 2) as f64);
    let advance = (from.distance(to) - segment * (segments % 2) as f64) / (2.0 * arm);
    let drop = (segment * segment - advance * advance).max(0.0).sqrt();
    let place = |vertex: usize| match 2 * vertex <= segments {
        true => from + (down * drop + along * advance) * vertex as f64,
        false => to + (down * drop - along * advance) * (segments - vertex) as f64,
    };
    (0..=segments).map(|vertex| place(vertex).as_vec3()).collect()
}

fn rope(positions: Vec<Vec3>, length: f64, radius: f64) -> SoftLayout {
    let segments = positions.len() - 1;
    let places: Vec<SoftPart> = (0..=segments).map(|vertex| [end(vertex, segments), 0, 0]).collect();
    let edges: Vec<[u32; 2]> = (0..segments as u32).map(|vertex| [vertex, vertex + 1]).collect();
    let mut builder = SoftBodyBuilder::new(positions)
        .masses(places.iter().map(|place| share(place[0])).collect())
        .wire(edges.clone())
        .edges(edges)
        .tension_only()
        .particle_radius(radius as f32);
    // Every segment bears the same load, but the first to tear relieves the others.
    builder.material.max_tears_per_step = 1;
    SoftLayout { builder, places, volume: std::f64::consts::PI * radius * radius * length }
}

/// Its vertices go row by row from the top left.
fn cloth(at: DVec3, rotation: DQuat, size: [f64; 2], [across, down]: [usize; 2], mass: f64) -> SoftLayout {
    let (width, height) = (rotation * DVec3::X * size[0], rotation * DVec3::NEG_Y * size[1]);
    let corner = (at - (width + height) / 2.0).as_vec3();
    let (column, row) = ((width / across as f64).as_vec3(), (height / down as f64).as_vec3());
    let places: Vec<SoftPart> =
        (0..=down).flat_map(|y| (0..=across).map(move |x| [end(x, across), -end(y, down), 0])).collect();
    let [thread, shear] = [THREAD, SHEAR].map(|frequency| SpringCoefficients::new(frequency, 1.0));
    let mut builder =
        SoftBodyBuilder::cloth_anisotropic(corner, row, column, down + 1, across + 1, thread, thread, shear)
            .masses(places.iter().map(|place| share(place[0]) * share(place[1])).collect())
            .particle_radius(SKIN.min(row.length().min(column.length()) / 4.0));
    builder.material.deformation_damping = RIPPLE_DAMPING;
    SoftLayout { builder, places, volume: mass / FIBRE_DENSITY }
}

/// A cube's grid of tetrahedra, drawn in along each ray from its centre until it fills a convex shape.
fn solid(shape: &Shape, [nx, ny, nz]: [usize; 3]) -> Result<SoftLayout, InvalidField> {
    let collider = &shape.collider;
    if !collider.is_convex() {
        return Err(Violation::NotConvex.of("shape"));
    }
    let cube = SoftBodyBuilder::cuboid(Vec3::ZERO, Vec3::ONE, nx + 1, ny + 1, nz + 1);
    let (center, half) = (shape.centroid().as_vec3(), collider.compute_local_aabb().half_extents());
    let fit = |point: &Vec3| {
        let (outward, far) = ((*point * half).normalize_or(Vec3::X), 2.5 * half.length());
        let gap = collider.cast_local_ray(&Ray::new(center + outward * far, -outward), far, true);
        center + outward * (far - gap.unwrap_or(far)) * point.abs().max_element()
    };
    let fitted: Vec<Vec3> = cube.positions.iter().map(fit).collect();
    let volume_of = |cell: &[u32; 4]| {
        let [before, after] = [&cube.positions, &fitted].map(|positions| {
            let [a, b, c, d] = cell.map(|vertex| positions[vertex as usize]);
            (b - a).cross(c - a).dot(d - a) / 6.0
        });
        after * before.signum()
    };
    let mean = cube.cells.iter().map(volume_of).sum::<f32>() / cube.cells.len() as f32;
    if mean < 2.0 * MIN_CELL_VOLUME {
        return Err(Violation::CellsTooSmall.of("shape"));
    }

    // Cells at the cube's edges can be pressed flat against a face. They are left out.
    let mut builder = SoftBodyBuilder::default().cell_model(SoftBodyCellModel::Corotational);
    let kept: Vec<_> =
        cube.cells.iter().filter(|cell| volume_of(cell) > MIN_CELL_VOLUME.max(0.05 * mean)).collect();
    let mut shares = vec![0.0; fitted.len()];
    for cell in &kept {
        cell.iter().for_each(|&vertex| shares[vertex as usize] += volume_of(cell) / 4.0);
    }
    let (mut places, mut renumbered) = (Vec::new(), Vec::new());
    for (vertex, &share) in shares.iter().enumerate() {
        renumbered.push(places.len() as u32);
        if share > 0.0 {
            places.push(cube.positions[vertex].to_array().map(|part| (part * 1.0001) as i8));
            builder.positions.push(fitted[vertex]);
            builder.masses.push(share);
        }
    }
    builder.cells = kept.iter().map(|cell| cell.map(|vertex| renumbered[vertex as usize])).collect();
    builder.particle_radius = SKIN.min(libm::cbrtf(5.0 * mean) / 10.0);
    Ok(SoftLayout { builder, places, volume: shares.into_iter().map(f64::from).sum() })
}
