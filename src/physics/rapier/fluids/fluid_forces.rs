//! Applies buoyancy and drag to the awake bodies in each step. These loads neither count as a body's work nor keep it
//! awake. A sleeping body remembers the flow that it lay in, and wakes when that changes.

use std::sync::Arc;

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

use crate::physics::media::{BodyPose, FluidLoads, ImmersedBody, ShapeVolume, default_drag};
use crate::physics::rapier::RapierWorld;
use crate::physics::{BodyId, Screw, World, Wrench, fits};

/// How long, in seconds, a body creeps undisturbed before it is brought to rest. A heavy hull gathers its speed
/// from many small pushes, and must keep it between them.
const SETTLING_DELAY: f64 = 10.0;

/// The velocity of a fluid where a body last sampled it.
#[derive(Clone, Serialize, Deserialize)]
struct FlowSample {
    medium: Option<Arc<str>>,
    at: DVec3,
    velocity: DVec3,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct FluidRecord {
    body: Option<BodyId>,
    /// The volumes of its shapes, each with its usual drag coefficient.
    solids: Vec<(ShapeVolume, f64)>,
    felt: Vec<FlowSample>,
    /// What the fluids did to it when it was last awake.
    load: Screw,
    /// How long it has crept on still water, undisturbed.
    idle_for: f64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FluidForces {
    /// By the index of the body.
    records: Vec<FluidRecord>,
    /// Whether in the last step there was any fluid, whether any flowed, and the air's density.
    was_wet: bool,
    was_flowing: bool,
    air: Option<f64>,
    /// Kept between steps only for its capacity.
    loads: FluidLoads,
}

impl FluidForces {
    #[inline]
    pub fn load_on(&self, body: BodyId) -> Screw {
        let record =
            self.records.get(body.index as usize).filter(|record| self.was_wet && record.body == Some(body));
        record.map(|record| record.load).unwrap_or_default()
    }

    /// Drops the cached volumes of a body whose shapes have changed.
    pub fn forget(&mut self, body: BodyId) {
        if let Some(record) = self.records.get_mut(body.index as usize) {
            *record = FluidRecord::default();
        }
    }
}

impl RapierWorld {
    pub(in crate::physics::rapier) fn pose_of(&self, body: BodyId) -> BodyPose {
        BodyPose { at: self.position(body), rotation: self.rotation(body) }
    }

    /// Finds the buoyancy and drag on each awake body. A sleeping body keeps those it had.
    pub(in crate::physics::rapier) fn load_with_fluids(&mut self) {
        let air = self.air_density();
        let is_wet = air.is_some() || self.media.table.len() > 0;
        // One step after the last fluid has gone takes its loads back.
        if !std::mem::replace(&mut self.fluid_forces.was_wet, is_wet) && !is_wet {
            return;
        }
        let mut state = std::mem::take(&mut self.fluid_forces);
        if std::mem::replace(&mut state.air, air) != air {
            self.wake_all();
        }
        let is_flowing = self.flows.is_flowing();
        if std::mem::replace(&mut state.was_flowing, is_flowing) || is_flowing {
            self.wake_where_flows_changed(&state.records);
        }
        state.records.resize_with(self.states.len(), FluidRecord::default);
        let densest = self.media.greatest_density();
        for place in 0..self.awake.len() {
            let body = self.awake[place];
            if self.state(body).is_dynamic() {
                let record = &mut state.records[body.index as usize];
                self.load_immersed_body(body, record, &mut state.loads, air, densest);
            }
        }
        self.fluid_forces = state;
    }

    fn wake_where_flows_changed(&mut self, records: &[FluidRecord]) {
        for record in records {
            let Some(body) = record.body.filter(|&body| self.contains(body)) else { continue };
            let differs = |felt: &FlowSample| {
                self.flows.velocity_for(body, felt.medium.as_deref(), felt.at) != felt.velocity
            };
            if !self.state(body).awake && record.felt.iter().any(differs) {
                self.wake(body);
            }
        }
    }

    fn immersed(&self, body: BodyId) -> ImmersedBody {
        let (settings, pose) = (self.settings(body), self.pose_of(body));
        let turn = DMat3::from_quat(pose.rotation);

        ImmersedBody {
            pose,
            center: self.state(body).local_center,
            reach: self.state(body).reach,
            mass: self.mass_of(body),
            inertia: turn * self.local_inertia(body) * turn.transpose(),
            velocity: Screw { linear: self.velocity(body), angular: self.angular_velocity(body) },
            gravity: self.gravity * settings.gravity_scale,
            damping: (settings.damping, settings.angular_damping),
            free: self.state(body).inertia.free,
            dt: self.dt,
        }
    }

    /// Whether nothing pushes, tows or holds a body, or has just given it an impulse.
    fn is_left_alone(&self, body: BodyId) -> bool {
        let state = self.state(body);
        !state.loaded
            && !state.jointed
            && state.contacts == 0
            && !self.softs.holds(body)
            && state.motion == state.outcome.end
    }

    fn load_immersed_body(
        &mut self,
        body: BodyId,
        record: &mut FluidRecord,
        loads: &mut FluidLoads,
        air: Option<f64>,
        densest: f64,
    ) {
        if record.body != Some(body) {
            let solids = self
                .shapes(body)
                .iter()
                .filter_map(|shape| Some((ShapeVolume::of(shape)?, default_drag(shape.geometry()))));
            *record = FluidRecord { body: Some(body), solids: solids.collect(), ..FluidRecord::default() };
        }
        let (immersed, state, drag) = (self.immersed(body), self.state(body), self.settings(body).drag);
        loads.clear();
        record.felt.clear();
        for (solid, usual) in &record.solids {
            self.media.each_submerged(solid, immersed.pose, air, |submerged| {
                let at = state.motion.center + immersed.arm(submerged.centroid);
                let velocity = self.flows.velocity_for(body, submerged.medium.map(|name| &**name), at);
                loads.add(&immersed, &submerged, drag.unwrap_or(*usual), velocity);
                record.felt.push(FlowSample { medium: submerged.medium.cloned(), at, velocity });
            });
        }
        let mut is_wet = !record.felt.is_empty();
        if immersed.skims(densest) {
            let sunk = BodyPose { at: immersed.pose.at + immersed.step_fall(), ..immersed.pose };
            for (solid, _) in &record.solids {
                self.media.each_submerged(solid, sunk, None, |submerged| {
                    loads.add_cushion(&immersed, &submerged);
                    is_wet = true;
                });
            }
        }
        let in_still_water = loads.afloat && record.felt.iter().all(|felt| felt.velocity == DVec3::ZERO);
        let is_idle = in_still_water && immersed.creeps() && self.is_left_alone(body);
        record.idle_for = if is_idle { record.idle_for + self.dt } else { 0.0 };
        if record.idle_for > SETTLING_DELAY {
            loads.add_settling(&immersed);
        }
        // The last step's constraint reaction is the best guess for the next. Without that, a tethered buoy would be
        // dragged as if it were rising.
        let held =
            if state.contacts > 0 || state.jointed { state.outcome.reaction } else { Screw::default() };
        let towed = self.softs.load_on(body).unwrap_or_default().mean;
        let load =
            is_wet.then(|| loads.settle(&immersed, state.load.ramp.mean + state.load.pulses + held + towed));
        record.load = load.filter(|load| fits(load.linear) && fits(load.angular)).unwrap_or_default();
        self.state_mut(body).in_still_water = in_still_water;
    }

    /// The load of the fluids on a body in the last step, and the names of the media that it was in.
    pub(in crate::physics::rapier) fn fluid_load(&self, body: BodyId) -> Option<(Vec<Arc<str>>, Wrench)> {
        let record = self.fluid_forces.records.get(body.index as usize);
        let record = record.filter(|record| record.body == Some(body) && self.fluid_forces.was_wet)?;
        let mut media: Vec<_> = record.felt.iter().filter_map(|felt| felt.medium.clone()).collect();
        media.sort();
        media.dedup();
        Some((media, Wrench::new(record.load.linear, record.load.angular)))
    }
}
