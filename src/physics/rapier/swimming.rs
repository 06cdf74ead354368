//! The media's part in a step. Their loads neither count as a body's work nor keep it awake.

use std::sync::Arc;

use glam::{DMat3, DVec3};
use serde::{Deserialize, Serialize};

use super::RapierWorld;
use crate::physics::media::{Loads, Outcome, Screw, Solid, Stance, Swimmer, usual_drag};
use crate::physics::{BodyId, World, Wrench, fits};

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
    /// The load of its contacts and joints in the last step, which is the best guess for the next. Without it
    /// a tethered buoy would be dragged as if it were rising.
    held: Screw,
    expected: Option<Outcome>,
    /// Its velocity at the end of the last step. If the next starts with another, it was given an impulse.
    coasting: Screw,
    /// How long it has crept on still water, undisturbed.
    adrift: f64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Swimming {
    /// By the index of the body.
    records: Vec<Record>,
    /// Whether in the last step there was any fluid, whether any flowed, and the air's density.
    was_wet: bool,
    was_blowing: bool,
    air: Option<f64>,
    /// Kept between steps only for its capacity.
    loads: Loads,
}

impl Swimming {
    /// Call when a body has new shapes.
    pub fn forget(&mut self, body: BodyId) {
        if let Some(record) = self.records.get_mut(body.index as usize) {
            *record = Record::default();
        }
    }
}

impl RapierWorld {
    pub(super) fn stance(&self, body: BodyId) -> Stance {
        Stance { at: self.position(body), rotation: self.rotation(body) }
    }

    fn screw_of(&self, body: BodyId) -> Screw {
        Screw { linear: self.velocity(body), angular: self.angular_velocity(body) }
    }

    /// Adds buoyancy and drag to the loads that Rapier has been handed. A sleeper keeps those it had.
    pub(super) fn load_with_media(&mut self) {
        let air = self.air_density();
        let is_wet = air.is_some() || self.media.table.len() > 0;
        // One step after the last fluid has gone takes its loads back.
        if !std::mem::replace(&mut self.swimming.was_wet, is_wet) && !is_wet {
            return;
        }
        let mut state = std::mem::take(&mut self.swimming);
        if std::mem::replace(&mut state.air, air) != air {
            self.wake_all();
        }
        let is_blowing = self.flows.is_blowing();
        if std::mem::replace(&mut state.was_blowing, is_blowing) || is_blowing {
            self.wake_where_flows_changed(&state.records);
        }
        state.records.resize_with(self.motions.len(), Record::default);
        for place in 0..self.awake.len() {
            let body = self.awake[place];
            if self.motion(body).is_dynamic() {
                self.load_swimmer(body, &mut state.records[body.index as usize], &mut state.loads, air);
            }
        }
        self.swimming = state;
    }

    fn wake_where_flows_changed(&mut self, records: &[Record]) {
        for record in records {
            let Some(body) = record.body.filter(|&body| self.contains(body)) else { continue };
            let differs =
                |felt: &Felt| self.flows.velocity_for(body, felt.medium.as_deref(), felt.at) != felt.velocity;
            if !self.motion(body).awake && record.felt.iter().any(differs) {
                self.wake(body);
            }
        }
    }

    fn swimmer(&self, body: BodyId) -> Swimmer {
        let (settings, stance) = (self.settings(body), self.stance(body));
        let turn = DMat3::from_quat(stance.rotation);
        let free = settings.locks.map(|locked| f64::from(!locked));
        Swimmer {
            stance,
            center: self.body(body).mass.local_com.as_dvec3(),
            reach: self.motion(body).reach.into(),
            mass: self.mass_of(body),
            inertia: turn * self.local_inertia(body) * turn.transpose(),
            velocity: self.screw_of(body),
            gravity: self.gravity * settings.gravity_scale,
            damping: (settings.damping, settings.angular_damping),
            free: Screw { linear: DVec3::from_slice(&free[..3]), angular: DVec3::from_slice(&free[3..]) },
            dt: self.dt,
        }
    }

    /// Whether nothing pushes, tows or holds a body.
    fn is_left_alone(&self, body: BodyId) -> bool {
        let motion = self.motion(body);
        !motion.loaded
            && !motion.jointed
            && motion.contacts == 0
            && (self.softs.is_empty() || !self.softs.holds(&self.engine.world, motion))
    }

    fn load_swimmer(&mut self, body: BodyId, record: &mut Record, loads: &mut Loads, air: Option<f64>) {
        if record.body != Some(body) {
            let solids = self
                .shapes(body)
                .iter()
                .filter_map(|shape| Some((Solid::of(shape)?, usual_drag(shape.geometry()))));
            *record = Record { body: Some(body), solids: solids.collect(), ..Record::default() };
        }
        let (swimmer, motion, drag) = (self.swimmer(body), self.motion(body), self.settings(body).drag);
        loads.clear();
        record.felt.clear();
        for (solid, usual) in &record.solids {
            self.media.share_out(solid, swimmer.stance, air, |share| {
                let at = motion.center.as_dvec3() + swimmer.arm(share.centroid);
                let velocity = self.flows.velocity_for(body, share.medium.map(|name| &**name), at);
                loads.add(&swimmer, &share, drag.unwrap_or(*usual), velocity);
                record.felt.push(Felt { medium: share.medium.cloned(), at, velocity });
            });
        }
        let mut is_wet = !record.felt.is_empty();
        if swimmer.skims(self.media.greatest_density()) {
            let sunk = Stance { at: swimmer.stance.at + swimmer.step_fall(), ..swimmer.stance };
            for (solid, _) in &record.solids {
                self.media.share_out(solid, sunk, None, |share| {
                    loads.add_cushion(&swimmer, &share);
                    is_wet = true;
                });
            }
        }
        let becalmed = loads.afloat && record.felt.iter().all(|felt| felt.velocity == DVec3::ZERO);
        let is_adrift =
            becalmed && swimmer.creeps() && swimmer.velocity == record.coasting && self.is_left_alone(body);
        record.adrift = if is_adrift { record.adrift + self.dt } else { 0.0 };
        if record.adrift > PATIENCE {
            loads.add_settling(&swimmer);
        }
        let own = Screw { linear: motion.force, angular: motion.torque };
        let outcome = is_wet.then(|| loads.settle(&swimmer, own + record.held));
        record.expected = outcome.filter(|outcome| fits(outcome.load.linear) && fits(outcome.load.angular));
        record.load = record.expected.map(|outcome| outcome.load).unwrap_or_default();
        let total = own + record.load;

        self.motion_mut(body).becalmed = becalmed;
        let rigid = self.rigid_mut(body);
        rigid.reset_forces(false);
        rigid.reset_torques(false);
        rigid.add_force(total.linear.as_vec3(), false);
        rigid.add_torque(total.angular.as_vec3(), false);
    }

    /// The load of the fluids on a body in the last step, and the names of the media that it was in.
    pub(super) fn fluid_load(&self, body: BodyId) -> Option<(Vec<Arc<str>>, Wrench)> {
        let record = self.swimming.records.get(body.index as usize);
        let record = record.filter(|record| record.body == Some(body) && self.swimming.was_wet)?;
        let mut media: Vec<_> = record.felt.iter().filter_map(|felt| felt.medium.clone()).collect();
        media.sort();
        media.dedup();
        Some((media, Wrench::new(record.load.linear, record.load.angular)))
    }

    /// Learns from the step how hard each body was held.
    pub(super) fn follow_swimmers(&mut self) {
        if !self.swimming.was_wet {
            return;
        }
        for &body in &self.awake {
            let (velocity, motion) = (self.screw_of(body), &self.motions[body.index as usize]);
            if let Some(record) = self.swimming.records.get_mut(body.index as usize) {
                record.coasting = velocity;
                let expected = record.expected.take().filter(|_| motion.contacts > 0 || motion.jointed);
                record.held =
                    expected.map(|outcome| record.held + outcome.unforeseen(velocity)).unwrap_or_default();
            }
        }
    }
}
