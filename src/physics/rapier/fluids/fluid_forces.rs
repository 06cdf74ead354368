//! The media's part in a step. Their loads neither count as a body's work nor keep it awake.

use std::sync::Arc;

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

use crate::physics::media::{BodyPose, ImmersedBody, Loads, Solid, usual_drag};
use crate::physics::rapier::RapierWorld;
use crate::physics::{BodyId, Screw, World, Wrench, fits};

/// How long, in seconds, a body creeps undisturbed before it is brought to rest. A heavy hull gathers its speed
/// from many small pushes, and must keep it between them.
const PATIENCE: f64 = 10.0;

/// A flow as a body last felt it.
#[derive(Clone, Serialize, Deserialize)]
struct Felt {
    medium: Option<Arc<str>>,
    at: DVec3,
    velocity: DVec3,
}

/// What is kept of a body from one step to the next.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Record {
    body: Option<BodyId>,
    /// The volumes of its shapes, each with its usual drag coefficient.
    solids: Vec<(Solid, f64)>,
    felt: Vec<Felt>,
    /// What the fluids did to it when it was last awake.
    load: Screw,
    /// How long it has crept on still water, undisturbed.
    adrift: f64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct FluidForces {
    /// By the index of the body.
    records: Vec<Record>,
    /// Whether in the last step there was any fluid, whether any flowed, and the air's density.
    was_wet: bool,
    was_blowing: bool,
    air: Option<f64>,
    /// Kept between steps only for its capacity.
    loads: Loads,
}

impl FluidForces {
    /// The load of the fluids on a body in this step.
    #[inline]
    pub fn load_on(&self, body: BodyId) -> Screw {
        let record =
            self.records.get(body.index as usize).filter(|record| self.was_wet && record.body == Some(body));
        record.map(|record| record.load).unwrap_or_default()
    }

    /// Call when a body has new shapes.
    pub fn forget(&mut self, body: BodyId) {
        if let Some(record) = self.records.get_mut(body.index as usize) {
            *record = Record::default();
        }
    }
}

impl RapierWorld {
    pub(in crate::physics::rapier) fn stance(&self, body: BodyId) -> BodyPose {
        BodyPose { at: self.position(body), rotation: self.rotation(body) }
    }

    fn screw_of(&self, body: BodyId) -> Screw {
        Screw { linear: self.velocity(body), angular: self.angular_velocity(body) }
    }

    /// Finds the buoyancy and drag on each awake body. A sleeper keeps those it had.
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
        let is_blowing = self.flows.is_blowing();
        if std::mem::replace(&mut state.was_blowing, is_blowing) || is_blowing {
            self.wake_where_flows_changed(&state.records);
        }
        state.records.resize_with(self.states.len(), Record::default);
        let densest = self.media.greatest_density();
        for place in 0..self.awake.len() {
            let body = self.awake[place];
            if self.state(body).is_dynamic() {
                self.load_swimmer(
                    body,
                    &mut state.records[body.index as usize],
                    &mut state.loads,
                    air,
                    densest,
                );
            }
        }
        self.fluid_forces = state;
    }

    fn wake_where_flows_changed(&mut self, records: &[Record]) {
        for record in records {
            let Some(body) = record.body.filter(|&body| self.contains(body)) else { continue };
            let differs =
                |felt: &Felt| self.flows.velocity_for(body, felt.medium.as_deref(), felt.at) != felt.velocity;
            if !self.state(body).awake && record.felt.iter().any(differs) {
                self.wake(body);
            }
        }
    }

    fn swimmer(&self, body: BodyId) -> ImmersedBody {
        let (settings, stance) = (self.settings(body), self.stance(body));
        let turn = DMat3::from_quat(stance.rotation);

        ImmersedBody {
            stance,
            center: self.state(body).local_center,
            reach: self.state(body).reach,
            mass: self.mass_of(body),
            inertia: turn * self.local_inertia(body) * turn.transpose(),
            velocity: self.screw_of(body),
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

    fn load_swimmer(
        &mut self,
        body: BodyId,
        record: &mut Record,
        loads: &mut Loads,
        air: Option<f64>,
        densest: f64,
    ) {
        if record.body != Some(body) {
            let solids = self
                .shapes(body)
                .iter()
                .filter_map(|shape| Some((Solid::of(shape)?, usual_drag(shape.geometry()))));
            *record = Record { body: Some(body), solids: solids.collect(), ..Record::default() };
        }
        let (swimmer, state, drag) = (self.swimmer(body), self.state(body), self.settings(body).drag);
        loads.clear();
        record.felt.clear();
        for (solid, usual) in &record.solids {
            self.media.share_out(solid, swimmer.stance, air, |share| {
                let at = state.motion.center + swimmer.arm(share.centroid);
                let velocity = self.flows.velocity_for(body, share.medium.map(|name| &**name), at);
                loads.add(&swimmer, &share, drag.unwrap_or(*usual), velocity);
                record.felt.push(Felt { medium: share.medium.cloned(), at, velocity });
            });
        }
        let mut is_wet = !record.felt.is_empty();
        if swimmer.skims(densest) {
            let sunk = BodyPose { at: swimmer.stance.at + swimmer.step_fall(), ..swimmer.stance };
            for (solid, _) in &record.solids {
                self.media.share_out(solid, sunk, None, |share| {
                    loads.add_cushion(&swimmer, &share);
                    is_wet = true;
                });
            }
        }
        let becalmed = loads.afloat && record.felt.iter().all(|felt| felt.velocity == DVec3::ZERO);
        let is_adrift = becalmed && swimmer.creeps() && self.is_left_alone(body);
        record.adrift = if is_adrift { record.adrift + self.dt } else { 0.0 };
        if record.adrift > PATIENCE {
            loads.add_settling(&swimmer);
        }
        // What held it in the last step is the best guess for the next. Without that, a tethered buoy would be dragged as
        // if it were rising.
        let held =
            if state.contacts > 0 || state.jointed { state.outcome.reaction } else { Screw::default() };
        let towed = self.softs.load_on(body).unwrap_or_default().mean;
        let load =
            is_wet.then(|| loads.settle(&swimmer, state.load.ramp.mean + state.load.pulses + held + towed));
        record.load = load.filter(|load| fits(load.linear) && fits(load.angular)).unwrap_or_default();
        self.state_mut(body).becalmed = becalmed;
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
