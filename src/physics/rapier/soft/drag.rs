//! What air and media do to the vertices of soft bodies.

use glam::DVec3;
use rapier3d::prelude::SoftBody;

use crate::physics::rapier::RapierWorld;
use crate::physics::{SoftForm, fits};

/// The drag coefficient of a flat plate, or of a long cylinder, square to the flow.
const ACROSS: f64 = 1.2;
/// The friction of a flow along it, for the same area.
const ALONG: f64 = 0.02;
/// A change in a vertex's load of this many m/s² wakes a sleeping piece.
const STIR: f32 = 0.01;

/// What the drag on a piece keeps between steps.
#[derive(Clone, Default)]
pub(super) struct Drag {
    /// Each vertex's velocity when the last step began.
    velocities: Vec<DVec3>,
    /// Kept only for its capacity.
    spans: Vec<DVec3>,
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
            // A solid shows its outline twice: with its front and with its back.
            let sides = if matches!(form, SoftForm::Solid { .. }) { 2.0 } else { 1.0 };
            for corners in piece.boundary() {
                let [a, b, c] = corners.map(position);
                spread(corners, (b - a).cross(c - a) / (2.0 * sides));
            }
        }
    }
}

impl RapierWorld {
    /// Where the soft bodies will feel the fluid in the coming step.
    pub fn soft_points(&self) -> impl Iterator<Item = DVec3> {
        let pieces = self.softs.iter().flat_map(|soft| &soft.pieces);
        let particles = pieces.flat_map(|&piece| self.engine.world.soft_bodies[piece].particles());
        particles.map(|particle| particle.position().as_dvec3())
    }

    /// Loads every vertex with its drag and buoyancy for the coming step.
    ///
    /// Drag is k·u, with u the fluid's velocity past the vertex and k = ½ρCA|u|. Taken at the start of a step
    /// h it would blow up light cloth, so it is taken at the end: F = k(u − δ − Fh/m), where δ is what all
    /// else adds to the velocity, as it did in the last step. So F = k(u − δ)/(1 + kh/m). That never
    /// overshoots, and is the true drag on cloth that is held or falls steadily.
    pub(super) fn immerse_softs(&mut self) {
        let dt = self.dt;
        for place in 0..self.softs.order.len() {
            let id = self.softs.order[place];
            for index in 0..self.softs.get(id).pieces.len() {
                let mut memory = std::mem::take(&mut self.softs.get_mut(id).drags[index]);
                let soft = self.softs.get(id);
                let (handle, bulk) = (soft.pieces[index], soft.volume / soft.settings.mass);
                let is_rope = matches!(soft.settings.form, SoftForm::Rope { .. });
                let piece = &self.engine.world.soft_bodies[handle];
                memory.measure(piece, &soft.settings.form);
                if memory.velocities.len() != piece.num_particles() {
                    memory.velocities =
                        piece.particle_velocities().map(|velocity| velocity.as_dvec3()).collect();
                }
                for (vertex, (&span, before)) in memory.spans.iter().zip(&mut memory.velocities).enumerate() {
                    let piece = &self.engine.world.soft_bodies[handle];
                    let particle = &piece.particles()[vertex];
                    let (mass, velocity) = (f64::from(particle.mass()), particle.velocity().as_dvec3());
                    let gained = velocity - std::mem::replace(before, velocity);
                    let force = self.fluid_at(particle.position().as_dvec3()).map_or(DVec3::ZERO, |fluid| {
                        let lift = -self.gravity * fluid.density * bulk * mass;
                        let drift = gained + (lift - particle.force().as_dvec3()) * dt / mass;
                        let flow = fluid.velocity - velocity;
                        let grip = 0.5 * fluid.density * span.length() * flow.length();
                        let drag = |coefficient: f64, past: DVec3| {
                            past * coefficient * grip / (1.0 + coefficient * grip * dt / mass)
                        };
                        let axial = (flow - drift).project_onto_normalized(span.normalize_or(DVec3::X));
                        let rest = flow - drift - axial;
                        let (across, along) = if is_rope { (rest, axial) } else { (axial, rest) };
                        lift + drag(ACROSS, across) + drag(ALONG, along)
                    });
                    let change = force.as_vec3() - particle.force();
                    let stirs = change.length() * particle.inv_mass() > STIR;
                    if fits(force) && (stirs || !piece.is_sleeping()) {
                        let wakes = stirs && piece.is_sleeping();
                        self.engine.world.soft_bodies[handle].add_particle_force(vertex, change, wakes);
                    }
                }
                self.softs.get_mut(id).drags[index] = memory;
            }
        }
    }
}
