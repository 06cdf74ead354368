//! Drag and buoyancy on the vertices of soft bodies. Each vertex stands for its share of the surface, and has one
//! drag coefficient across that and another along it.

use glam::{DVec3, Vec3};
use rapier3d::prelude::{SoftBody, SoftBodyHandle};
use serde::{Deserialize, Serialize};

use crate::physics::rapier::RapierWorld;
use crate::physics::{SoftForm, SoftId};

/// The drag coefficient of a flat plate, or of a long cylinder, perpendicular to the flow.
const ACROSS: f64 = 1.2;
/// The friction of a flow along it, for the same area.
const ALONG: f64 = 0.02;
/// A change in a vertex's load of this many m/s² wakes a sleeping piece.
const WAKE_ACCELERATION: f32 = 0.01;
/// The time over which drag and drift are averaged, in seconds.
const STEADY: f64 = 0.05;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Drag {
    /// The version of the piece that `vertices` are those of. A tear makes a new one.
    topology: Option<u32>,
    vertices: Vec<VertexDrag>,
    /// The greatest rate, in 1/s, at which drag alone would bring a vertex to the speed of the fluid.
    pub rate: f64,
    /// Kept only for its capacity.
    spans: Vec<DVec3>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct VertexDrag {
    /// The velocity that drag alone would have left it with in the last step.
    coasting: DVec3,
    /// What all else has lately added to its velocity in a step.
    drift: DVec3,
    /// What its drag has lately been.
    steady: DVec3,
    /// The density and the velocity of the fluid where it began this step.
    fluid: Option<(f64, DVec3)>,
}

impl Drag {
    /// Gives each vertex its share of the surface as a normal, or of a rope's outline as a tangent.
    fn measure(&mut self, piece: &SoftBody, form: &SoftForm) {
        let position = |vertex: u32| piece.particle_position(vertex as usize).as_dvec3();
        self.spans.clear();
        self.spans.resize(piece.num_particles(), DVec3::ZERO);
        let mut spread = |vertices: &[u32], span: DVec3| {
            for &vertex in vertices {
                self.spans[vertex as usize] += span / vertices.len() as f64;
            }
        };
        if let SoftForm::Rope { radius, .. } = form {
            for ends in piece.edges().iter().map(|edge| edge.vertices) {
                spread(&ends, (position(ends[1]) - position(ends[0])) * 2.0 * radius);
            }
        } else {
            // A solid covers its silhouette twice: with its front and with its back.
            let sides = if matches!(form, SoftForm::Solid { .. }) { 2.0 } else { 1.0 };
            for corners in piece.boundary() {
                let [a, b, c] = corners.map(position);
                spread(corners, (b - a).cross(c - a) / (2.0 * sides));
            }
        }
    }
}

impl VertexDrag {
    /// The drag for a step h, where the fluid passes at `flow` and `resistance` is ½ρA|flow|.
    ///
    /// Drag is k·u, with k = C·resistance. Explicit drag would make light cloth unstable, so it is implicit: F = k(u
    /// − δ − Fh/m), where δ is the drift. So F = k(u − δ)/(1 + kh/m), which is the true drag on cloth that is held or
    /// falls steadily. A drift counts only against u, and at most for as much, so that a wrong one can never add
    /// energy.
    fn drag(&self, coefficient: f64, resistance: f64, flow: DVec3, inverse_mass: f64) -> DVec3 {
        let held = (-self.drift.dot(flow) / flow.length_squared().max(1e-30)).clamp(0.0, 1.0);
        flow * (1.0 + held) * coefficient * resistance / (1.0 + coefficient * resistance * inverse_mass)
    }
}

impl RapierWorld {
    /// Where the soft bodies will feel the fluid in the coming step.
    pub fn soft_points(&self) -> impl Iterator<Item = DVec3> {
        let pieces = self.softs.iter().flat_map(|soft| &soft.pieces);
        let particles = pieces.flat_map(|&piece| self.softs.engine.world.soft_bodies[piece].particles());
        particles.map(|particle| particle.position().as_dvec3())
    }

    /// Loads every vertex with its drag and buoyancy for `time`. Flows are read only at the start of a step.
    pub(super) fn immerse_softs(&mut self, time: f64, starts_step: bool) {
        for place in 0..self.softs.order.len() {
            let id = self.softs.order[place];
            for index in 0..self.softs.get(id).pieces.len() {
                let mut memory = std::mem::take(&mut self.softs.get_mut(id).drags[index]);
                self.immerse_piece(id, self.softs.get(id).pieces[index], &mut memory, time, starts_step);
                self.softs.get_mut(id).drags[index] = memory;
            }
        }
    }

    /// A force that is held for a whole step pumps any vibration that is faster than the step, as in a taut
    /// sail. So only the steady part of the drag is a force, and the rest is an impulse.
    fn immerse_piece(
        &mut self,
        id: SoftId,
        handle: SoftBodyHandle,
        memory: &mut Drag,
        dt: f64,
        starts_step: bool,
    ) {
        let (soft, piece) = (self.softs.get(id), &self.softs.engine.world.soft_bodies[handle]);
        let bulk = soft.volume / soft.settings.mass;
        let is_rope = matches!(soft.settings.form, SoftForm::Rope { .. });
        memory.measure(piece, &soft.settings.form);
        if memory.topology != Some(piece.topology_version()) || memory.vertices.len() != piece.num_particles()
        {
            let fresh =
                |velocity: Vec3| VertexDrag { coasting: velocity.as_dvec3(), ..VertexDrag::default() };
            memory.vertices = piece.particle_velocities().map(fresh).collect();
            memory.topology = Some(piece.topology_version());
        }
        let blend = dt / (dt + STEADY);
        memory.rate = 0.0;
        for (index, (&span, vertex)) in memory.spans.iter().zip(&mut memory.vertices).enumerate() {
            let particle = &self.softs.engine.world.soft_bodies[handle].particles()[index];
            let (mass, velocity) = (f64::from(particle.mass()), particle.velocity().as_dvec3());
            vertex.drift = vertex.drift.lerp(velocity - vertex.coasting, blend);
            let (mut lift, mut drag) = (DVec3::ZERO, DVec3::ZERO);
            if starts_step {
                let fluid = self.fluid_at(particle.position().as_dvec3());
                vertex.fluid = fluid.map(|fluid| (fluid.density, fluid.velocity));
            }
            if let Some((density, flow)) = vertex.fluid {
                let flow = flow - velocity;
                let resistance = 0.5 * density * span.length() * flow.length();
                memory.rate = memory.rate.max(ACROSS * resistance / mass);
                let axial = flow.project_onto_normalized(span.normalize_or(DVec3::X));
                let (across, along) = if is_rope { (flow - axial, axial) } else { (axial, flow - axial) };
                drag = vertex.drag(ACROSS, resistance, across, dt / mass)
                    + vertex.drag(ALONG, resistance, along, dt / mass);
                lift = -self.gravity * density * bulk * mass;
            }
            vertex.coasting = velocity + drag * dt / mass;
            vertex.steady = vertex.steady.lerp(drag, blend);
            let change = (lift + vertex.steady).as_vec3() - particle.force();
            let should_wake = change.length() * particle.inv_mass() > WAKE_ACCELERATION;
            let piece = &mut self.softs.engine.world.soft_bodies[handle];
            if should_wake || !piece.is_sleeping() {
                piece.add_particle_force(index, change, piece.is_sleeping());
                piece.apply_particle_impulse(index, ((drag - vertex.steady) * dt).as_vec3(), false);
            }
        }
    }
}
