//! Two-way coupling of soft bodies and rigid bodies.
//!
//! Soft bodies live in a world of Rapier's. Each rigid body near one has a proxy there, which starts every step as
//! the body is, under all the body's other loads. Whatever more the proxy's motion then shows is the soft bodies'
//! load, and the body's island is given that. What the body's joints and contacts will do is not known yet, so the
//! proxy is given what they did last. For a jointed body that guess has to be renewed often, so its island and the
//! soft bodies take turns through the step.

use glam::{DVec3, Vec3};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::prelude::{
    CoefficientCombineRule, ColliderBuilder, Group, InteractionGroups, InteractionTestMode, LockedAxes,
    MassProperties, PhysicsWorld, Pose, RigidBody, RigidBodyBuilder, RigidBodyHandle, RigidBodyType,
};
use serde::{Deserialize, Serialize};

use super::{AttachmentFilter, GROUPS, STILL, SoftRecord, is_soft};
use crate::physics::rapier::RapierWorld;
use crate::physics::rapier::bodies::loads::LoadRamp;
use crate::physics::rapier::bodies::rigid::{BodyMotion, Inertia, turn_of};
use crate::physics::rapier::contacts::broad_phase::user_data;
use crate::physics::rapier::step::island::Island;
use crate::physics::rapier::workarounds::match_soft_iterations;
use crate::physics::{BodyId, BodyKind, Screw, SoftForm};

/// A body has a proxy while it is within this many metres of where a soft body may get to in a step.
const NEAR: f32 = 0.05;
/// How far a still proxy may lie from its body, in metres.
const MAX_DRIFT: f32 = 1e-4;
const SUBSTEPS: [u32; 2] = [4, 64];
/// The maximum radians of a cell's vibration in a substep.
const SOLID_TURN: f64 = 0.4;
const MAX_DRAG_STEPS: f64 = 32.0;
/// How often in a step a jointed body and the soft bodies alternate: the first count for up to so many vertices, and
/// the last for more.
const TURNS: (u32, usize, u32) = (32, 200, 4);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Proxy {
    pub handle: RigidBodyHandle,
    /// Whether the body's shapes or settings have changed since they were copied.
    pub is_stale: bool,
    /// The last step in which it was near a soft body.
    needed_at: u64,
    /// Whether it is attached to a soft body or lies against one, and whether that is awake.
    pub is_held: bool,
    pub is_held_awake: bool,
    /// The soft bodies' load on it through this step.
    pub load: LoadRamp,
    /// The load of its joints and contacts in the step before the last.
    earlier_reaction: Screw,
    /// The same in its last turn, if it takes turns.
    last_reaction: Screw,
    /// How it began its last run, and the load that it was given.
    start: BodyMotion,
    given: Screw,
}

fn motion_of(rigid: &RigidBody) -> BodyMotion {
    BodyMotion {
        center: rigid.center_of_mass().as_dvec3(),
        rotation: rigid.rotation().as_dquat().normalize(),
        velocity: rigid.linvel().as_dvec3(),
        spin: rigid.angvel().as_dvec3(),
    }
}

impl Proxy {
    fn launch(&mut self, world: &mut PhysicsWorld, motion: &BodyMotion, local_center: DVec3, load: Screw) {
        let rigid = &mut world.bodies[self.handle];
        let origin = motion.center - motion.rotation * local_center;
        let pose = Pose::from_parts(origin.as_vec3(), motion.rotation.as_quat());
        // To place a proxy wakes it, so one that is still is left where it is until it has drifted.
        let (apart, turned) =
            (rigid.translation().distance(pose.translation), *rigid.rotation() - pose.rotation);
        let is_still = motion.velocity.length().max(motion.spin.length() / 10.0) < 2.0 * f64::from(STILL);
        if apart.max(turned.length() / 10.0) > if is_still { MAX_DRIFT } else { 0.0 } {
            rigid.set_position(pose, false);
        }
        rigid.set_linvel(motion.velocity.as_vec3(), false);
        rigid.set_angvel(motion.spin.as_vec3(), false);
        rigid.reset_forces(false);
        rigid.reset_torques(false);
        rigid.add_force(load.linear.as_vec3(), false);
        rigid.add_torque(load.angular.as_vec3(), false);
        (self.start, self.given) = (motion_of(rigid), load);
    }

    /// The linear load that explains both the velocities and the pose that the proxy has after `time`.
    fn measure(&self, world: &PhysicsWorld, inertia: &Inertia, time: f64) -> LoadRamp {
        let (start, end) = (self.start, motion_of(&world.bodies[self.handle]));
        let momentum = |velocity, spin| inertia.momentum(&BodyMotion { velocity, spin, ..start });
        let turn = turn_of(end.rotation * start.rotation.conjugate(), start.spin.midpoint(end.spin) * time);
        let gained = momentum(end.velocity - start.velocity, end.spin - start.spin) * time.recip();
        let travelled =
            momentum((end.center - start.center) / time - start.velocity, turn / time - start.spin);
        // A load F + s(t/T − ½) gives an impulse FT, and adds FT/2 − sT/12 to the mean momentum.
        LoadRamp { mean: gained - self.given, change: gained * 6.0 - travelled * (12.0 / time) }
    }

    fn touches_soft(&self, world: &PhysicsWorld) -> bool {
        let colliders = world.bodies[self.handle].colliders().iter();
        let is_soft = |collider| world.colliders.get(collider).is_some_and(is_soft);
        let mut pairs = colliders.flat_map(|&collider| world.narrow_phase.contact_pairs_with(collider));
        pairs
            .any(|pair| pair.has_any_active_contact() && (is_soft(pair.collider1) || is_soft(pair.collider2)))
    }
}

/// As much of `latest` as `earlier` confirms, so that an impact is not extrapolated.
fn confirmed(latest: DVec3, earlier: DVec3) -> DVec3 {
    let direction = latest.normalize_or_zero();
    direction * earlier.dot(direction).clamp(0.0, latest.length())
}

impl RapierWorld {
    /// A body's proxy, which is made or brought up to date if need be, and is where the body is.
    pub(super) fn proxy_of(&mut self, body: BodyId) -> RigidBodyHandle {
        let locks = self.locks(body);
        let (state, world) = (&self.states[body.index as usize], &mut self.softs.engine.world);
        let proxy = self.softs.proxies.entry(body).or_insert_with(|| Proxy {
            handle: world
                .insert_body(RigidBodyBuilder::dynamic().allow_fast_rotation(true).gravity_scale(0.0)),
            is_stale: true,
            ..Proxy::default()
        });
        proxy.needed_at = self.steps;
        if !std::mem::take(&mut proxy.is_stale) {
            return proxy.handle;
        }
        let record = &self.bodies.get(body.key()).expect("callers check that a body exists").item;
        for collider in world.bodies[proxy.handle].colliders().to_vec() {
            world.remove_collider(collider);
        }
        // Proxies meet soft bodies only, and not each other.
        let groups = InteractionGroups::new(Group::GROUP_2, GROUPS.memberships, InteractionTestMode::And);
        for shape in record.shapes.iter().filter(|_| record.groups.test(GROUPS)) {
            let (friction, restitution) = shape.coefficients(&record.settings);
            let collider = ColliderBuilder::new(shape.contact_shape(state.is_dynamic()).clone())
                .position(shape.pose())
                .mass_properties(MassProperties::default())
                .collision_groups(groups)
                .friction(friction as f32)
                .restitution(restitution as f32)
                .friction_combine_rule(CoefficientCombineRule::Min)
                .restitution_combine_rule(CoefficientCombineRule::Max)
                .user_data(user_data(body));
            world.insert_collider(collider, Some(proxy.handle));
        }
        let (rigid, Inertia { mass, moments, axes, .. }) = (&mut world.bodies[proxy.handle], state.inertia);
        let kind = match state.kind {
            BodyKind::Dynamic if state.feels_softs() => RigidBodyType::Dynamic,
            BodyKind::Fixed => RigidBodyType::Fixed,
            BodyKind::Dynamic | BodyKind::Kinematic => RigidBodyType::KinematicVelocityBased,
        };
        rigid.set_body_type(kind, true);
        let locks = locks.iter().rev().fold(0, |bits, &locked| bits << 1 | u8::from(locked));
        rigid.set_locked_axes(LockedAxes::from_bits_truncate(locks), true);
        rigid.enable_gyroscopic_forces(false);
        let (center, moments) = (state.local_center.as_vec3(), moments.as_vec3());
        let mass = MassProperties::with_principal_inertia_frame(center, mass as f32, moments, axes.as_quat());
        rigid.set_additional_mass_properties(mass, true);
        rigid.recompute_mass_properties_from_colliders(&world.colliders);
        rigid.set_position(state.pose(), true);
        proxy.handle
    }

    /// Gives a proxy to each body that a soft body may meet in this step, and takes the others' away.
    fn renew_proxies(&mut self) {
        let mut near: Vec<BodyId> =
            self.softs.iter().flat_map(|soft| &soft.attachments).map(|tie| tie.body).collect();
        for piece in self.softs.all_pieces() {
            let speed = piece.particle_velocities().map(Vec3::length_squared).fold(0.0, f32::max).sqrt();
            let fall = (self.gravity.length() * self.dt) as f32;
            let margin = NEAR + piece.particle_radius() + 2.0 * (speed + fall) * self.dt as f32;
            let bounds = Aabb::from_points(piece.particle_positions()).loosened(margin);
            let parts = self.broad_phase.parts_near(|other| other.intersects(&bounds));
            near.extend(parts.filter(|(_, part)| part.swept.intersects(&bounds)).map(|(_, part)| part.body));
        }
        near.into_iter().for_each(|body| _ = self.proxy_of(body));
        let (steps, world) = (self.steps, &mut self.softs.engine.world);
        self.softs.proxies.retain(|_, proxy| {
            if proxy.needed_at != steps {
                world.remove_body(proxy.handle);
            }
            proxy.needed_at == steps
        });
    }

    /// Readies the soft bodies and the proxies for the coming step. Returns the jointed bodies that take turns with
    /// them.
    pub(in crate::physics::rapier) fn prepare_softs(&mut self) -> Vec<BodyId> {
        if self.softs.is_empty() {
            return Vec::new();
        }

        self.renew_proxies();
        let mut proxies = std::mem::take(&mut self.softs.proxies);
        let mut partners = Vec::new();
        for (&body, proxy) in &mut proxies {
            let state = &self.states[body.index as usize];
            let mut load = Screw::default();
            if state.feels_softs() {
                let (reaction, momentum) = (state.outcome.reaction, state.inertia.momentum(&state.motion));
                let earlier = std::mem::replace(&mut proxy.earlier_reaction, reaction);
                let linear = confirmed(reaction.linear, earlier.linear) - momentum.linear * state.damping[0];
                let angular =
                    confirmed(reaction.angular, earlier.angular) - momentum.angular * state.damping[1];
                load = self.mean_load_on(body) + Screw { linear, angular };
            }
            let is_disturbing = state.placed
                || (state.awake
                    && state.still_for == 0.0
                    && (state.feels_softs() || state.motion.is_moving()));
            let is_attached = self.softs.is_attached(body);
            let world = &mut self.softs.engine.world;
            proxy.launch(world, &state.motion, state.local_center, load);
            if state.kind == BodyKind::Kinematic || state.is_lent {
                match_soft_iterations(world, proxy.handle);
            }
            let (rigid, travel) = (&mut world.bodies[proxy.handle], state.motion.velocity.length() * self.dt);
            let is_fast = state.has_ccd && travel > (state.thickness / 2.0).max(0.01);
            rigid.set_soft_ccd_prediction(if is_fast { 2.0 * travel as f32 } else { 0.0 });
            if is_disturbing {
                rigid.wake_up(true);
            }
            if state.feels_softs() && state.jointed && (proxy.is_held || is_attached) && !rigid.is_sleeping()
            {
                proxy.load = LoadRamp::default();
                partners.push(body);
            }
            // Rapier has only dynamic bodies wake what is attached to them.
            if is_disturbing && !state.feels_softs() && is_attached {
                self.softs.wake_attached(body);
            }
        }
        self.softs.proxies = proxies;
        partners
    }

    /// An attachment stretches as the mass ratio times the square of the substep, and a solid as the square of the
    /// phase through which it vibrates in one.
    fn soft_substeps(&self) -> u32 {
        let can_move = |body: BodyId| self.state(body).awake && self.state(body).feels_softs();
        let held = self.softs.iter().flat_map(|soft| &soft.attachments).filter(|tie| can_move(tie.body));
        let ratio = held.map(|tie| self.mass_of(tie.body) / tie.mass).fold(0.0, f64::max);
        // A body that lands on a rope or a cloth loads it in the same way.
        let near = self.softs.proxies.keys().filter(|&&body| can_move(body));
        let heaviest = near.map(|&body| self.mass_of(body)).fold(0.0, f64::max);
        let ratio = self.softs.iter().map(|soft| heaviest / soft.settings.mass).fold(ratio, f64::max);
        let frequency = |soft: &SoftRecord| match soft.settings.form {
            SoftForm::Solid { stiffness: Some(stiffness), cells, .. } => {
                (stiffness / soft.settings.mass).sqrt() * cells as f64
            }
            _ => 0.0,
        };
        let for_solids = self.softs.iter().map(frequency).fold(0.0, f64::max) * self.dt / SOLID_TURN;
        let wanted = (f64::from(SUBSTEPS[0]) * (ratio / 10.0).sqrt()).max(for_solids).min(SUBSTEPS[1].into());
        (wanted.ceil() as u32).next_power_of_two().max(SUBSTEPS[0]).max(self.substeps)
    }

    /// Takes the soft bodies through the step, and with them the island of their jointed partners.
    pub(in crate::physics::rapier) fn step_softs(&mut self, island: Option<&mut Island>) {
        if self.softs.is_empty() {
            return;
        }
        let substeps = self.soft_substeps();
        let mut partners = Vec::new();
        match island {
            None => {
                // Drag is right only over a time in which the flow sweeps less than a vertex's own mass past it.
                let rates = self.softs.iter().flat_map(|soft| &soft.drags).map(|drag| drag.rate);
                let count = (rates.fold(0.0, f64::max) * self.dt).ceil().clamp(1.0, MAX_DRAG_STEPS) as u32;
                for part in 0..count {
                    self.run_softs(self.dt / f64::from(count), substeps.div_ceil(count), part == 0);
                }
            }
            Some(island) => partners = self.take_turns(island, substeps),
        }
        let mut proxies = std::mem::take(&mut self.softs.proxies);
        for (&body, proxy) in &mut proxies {
            let (world, state) = (&self.softs.engine.world, &self.states[body.index as usize]);
            proxy.is_held = self.softs.is_attached(body) || proxy.touches_soft(world);
            proxy.is_held_awake =
                proxy.is_held && state.feels_softs() && !world.bodies[proxy.handle].is_sleeping();
            if !proxy.is_held || !state.feels_softs() {
                proxy.load = LoadRamp::default();
            } else if proxy.is_held_awake {
                if !partners.contains(&body) {
                    proxy.load = proxy.measure(world, &state.inertia, self.dt);
                }
                self.list_as_awake(body);
            }
        }
        self.softs.proxies = proxies;
    }

    fn run_softs(&mut self, time: f64, substeps: u32, starts_step: bool) {
        self.immerse_softs(time, starts_step);
        let (gravity, softs) = (self.soft_gravity(), &mut self.softs);
        softs.hold_in(self.plane);
        let world = &mut softs.engine.world;
        world.gravity = gravity.as_vec3();
        world.integration_parameters.dt = time as f32;
        world.integration_parameters.num_solver_iterations = substeps as usize;
        world.step_with_events(&AttachmentFilter(&softs.table), &());
        softs.hold_in(self.plane);
    }

    /// Steps an island and the soft bodies alternately. Returns the island's bodies that have proxies.
    fn take_turns(&mut self, island: &mut Island, substeps: u32) -> Vec<BodyId> {
        let turns = if self.softs.vertex_count <= TURNS.1 { TURNS.0 } else { TURNS.2 };
        let time = self.dt / f64::from(turns);
        let loads: Vec<LoadRamp> = island
            .bodies
            .iter()
            .map(|body| if body.is_dynamic { self.load_on(body.id) } else { LoadRamp::default() })
            .collect();
        let places: Vec<usize> = (1..island.bodies.len())
            .filter(|&place| {
                let body = island.bodies[place].id;
                self.state(body).feels_softs() && self.softs.proxies.contains_key(&body)
            })
            .collect();
        let mut reactions: Vec<Screw> =
            places.iter().map(|&place| self.softs.proxies[&island.bodies[place].id].last_reaction).collect();
        let mut sums = vec![Screw::default(); places.len()];

        for turn in 0..turns {
            let part = (f64::from(turn) + 0.5) / f64::from(turns);
            for (body, load) in island.bodies.iter_mut().zip(&loads) {
                body.load = LoadRamp { mean: load.at(part), change: load.change * f64::from(turns).recip() };
            }
            for (&place, &reaction) in places.iter().zip(&reactions) {
                let (body, softs) = (&island.bodies[place], &mut self.softs);
                let proxy = softs.proxies.get_mut(&body.id).expect("it has just been found");
                let local_center = self.states[body.id.index as usize].local_center;
                proxy.launch(&mut softs.engine.world, &body.motion, local_center, body.load.mean + reaction);
            }
            self.run_softs(time, substeps.div_ceil(turns), turn == 0);

            let account = |island: &Island, place: usize| {
                let body = &island.bodies[place];
                body.inertia.momentum(&body.motion) - body.loaded
            };
            for ((&place, reaction), sum) in places.iter().zip(&mut reactions).zip(&mut sums) {
                *reaction = account(island, place);
                let (body, world) = (&mut island.bodies[place], &self.softs.engine.world);
                let proxy = &self.softs.proxies[&body.id];
                if self.softs.is_attached(body.id) || proxy.touches_soft(world) {
                    let load = proxy.measure(world, &self.states[body.id.index as usize].inertia, time);
                    (body.load, *sum) = (body.load.plus(&load), *sum + load.mean);
                }
            }
            let until = if turn + 1 == turns { self.dt } else { time * f64::from(turn + 1) };
            island.advance(until, &self.broad_phase);
            for (&place, reaction) in places.iter().zip(&mut reactions) {
                *reaction = (account(island, place) - *reaction) * time.recip();
            }
        }
        for ((&place, reaction), sum) in places.iter().zip(reactions).zip(sums) {
            let proxy = self.softs.proxies.get_mut(&island.bodies[place].id).expect("it has just been found");
            (proxy.last_reaction, proxy.load.mean) = (reaction, sum * f64::from(turns).recip());
        }
        places.into_iter().map(|place| island.bodies[place].id).collect()
    }
}
