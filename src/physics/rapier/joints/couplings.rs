//! Couplings: adding, changing, reading and removing them. `step::coupling_rows` turns them into rows for the solver.

use std::collections::BTreeMap;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::JointMemory;
use super::changes::Reel;
use super::ropes::Rope;
use crate::physics::invalid::InvalidField;
use crate::physics::rapier::RapierWorld;
use crate::physics::{
    BodyId, CouplingId, CouplingLaw, CouplingSettings, DriveLaw, Effort, JointId, JointLoad, Shaft,
    SlotTable, World, Wrench,
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Couplings {
    pub(super) table: SlotTable<CouplingRecord>,
    pub(super) of_joint: BTreeMap<JointId, Vec<CouplingId>>,
    /// The ropes that end on each body, or run over it.
    pub(super) of_body: BTreeMap<BodyId, Vec<CouplingId>>,
    /// The inertia that each coupled joint has to move beside its own, and whether that is out of date.
    pub(super) reflected: BTreeMap<JointId, f64>,
    pub is_stale: bool,
    /// The drives of the coming step, and what they gave in the last.
    pub drives: BTreeMap<CouplingId, Vec<DriveLaw>>,
    pub efforts: BTreeMap<CouplingId, Effort>,
    /// Those that have gone with a joint or a body, until the scene has been told.
    vanished: Vec<CouplingId>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CouplingRecord {
    pub settings: CouplingSettings,
    pub rope: Rope,
    pub memory: CouplingMemory,
    /// That of each leg of its rope.
    pub legs: Vec<JointMemory>,
    /// An estimate of the inverse of the inertia along its sum.
    pub inverse_inertia: f64,
    /// Its mean loads in the last step. A body may have several.
    pub loads: Vec<(BodyId, Wrench)>,
    /// The last island search that visited it.
    pub visited_in: u64,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct CouplingMemory {
    /// The recent force of each of its rows, for warm starting.
    pub forces: [f64; 6],
    /// Its elastic deflection when the last step ended.
    pub stretch: f64,
    pub reel: Reel,
    /// For how many steps in a row it has failed to hold.
    pub failed_steps: u32,
}

impl Couplings {
    pub fn len(&self) -> usize {
        self.table.len()
    }

    pub fn get(&self, id: CouplingId) -> &CouplingRecord {
        &self.table.get(id.key()).expect("callers check that a coupling exists").item
    }

    pub fn get_mut(&mut self, id: CouplingId) -> &mut CouplingRecord {
        &mut self.table.get_mut(id.key()).expect("callers check that a coupling exists").item
    }
}

fn unlist<K: Ord>(lists: &mut BTreeMap<K, Vec<CouplingId>>, key: K, id: CouplingId) {
    let Some(list) = lists.get_mut(&key) else { return };
    if let Some(place) = list.iter().rposition(|&listed| listed == id) {
        list.remove(place);
    }
    if list.is_empty() {
        lists.remove(&key);
    }
}

impl RapierWorld {
    /// Makes a coupling. Without a name, it gets one such as `gear-3`.
    pub fn add_coupling(
        &mut self,
        name: Option<&str>,
        mut settings: CouplingSettings,
    ) -> Result<CouplingId, InvalidField> {
        settings.sum.simplify();
        settings.check()?;
        self.couplings.table.check_free(name)?;
        self.carry_mechanisms();
        let (kind, rope) = (settings.kind_name(), self.lay_rope(&settings.sum));
        let record = CouplingRecord {
            legs: settings.sum.leg_weights().map(|_| JointMemory::default()).collect(),
            settings: settings.clone(),
            rope,
            memory: CouplingMemory::default(),
            inverse_inertia: 0.0,
            loads: Vec::new(),
            visited_in: 0,
        };
        let id = CouplingId::from_key(self.couplings.table.insert(name, kind, record));
        for &(joint, _) in settings.sum.joints() {
            self.couplings.of_joint.entry(joint).or_default().push(id);
        }
        for body in settings.sum.path().iter().filter_map(|point| point.body) {
            let ropes = self.couplings.of_body.entry(body).or_default();
            ropes.extend((ropes.last() != Some(&id)).then_some(id));
            self.state_mut(body).jointed = true;
        }
        self.settle_coupling(id);
        Ok(id)
    }

    /// Changes a coupling's weights or its law. Its joints and its points must stay the same.
    pub fn set_coupling(&mut self, id: CouplingId, settings: CouplingSettings) -> Result<(), InvalidField> {
        settings.check()?;
        let (steps, record) = (self.steps, self.couplings.get_mut(id));
        if record.settings != settings {
            // With other weights the sum is another quantity, so its old range says nothing of a motion.
            if record.settings.sum == settings.sum && settings.law != CouplingLaw::Held(None) {
                record.memory.reel.note(record.settings.law.range(), settings.law.range(), steps);
            }
            record.settings = settings;
            self.settle_coupling(id);
        }
        Ok(())
    }

    fn settle_coupling(&mut self, id: CouplingId) {
        if self.coupling_settings(id).law == CouplingLaw::Held(None) {
            self.couplings.get_mut(id).settings.law = CouplingLaw::Held(Some(self.read_coupling(id).angle));
        }
        self.couplings.is_stale = true;
        self.wake_coupling(id);
    }

    /// Removes a coupling, if it is still there.
    pub fn remove_coupling(&mut self, id: CouplingId) {
        if self.coupling_name(id).is_none() {
            return;
        }
        self.wake_coupling(id);
        let Some(entry) = self.couplings.table.remove(id.key()) else { return };
        for &(joint, _) in entry.item.settings.sum.joints() {
            unlist(&mut self.couplings.of_joint, joint, id);
        }
        for body in entry.item.settings.sum.path().iter().filter_map(|point| point.body) {
            unlist(&mut self.couplings.of_body, body, id);
            self.state_mut(body).jointed = self.is_jointed(body);
        }
        self.couplings.drives.remove(&id);
        self.couplings.efforts.remove(&id);
        self.couplings.is_stale = true;
    }

    /// Removes couplings whose joint or body is about to go.
    pub(super) fn drop_couplings(&mut self, ids: Vec<CouplingId>) {
        ids.iter().rev().for_each(|&id| self.remove_coupling(id));
        self.couplings.vanished.extend(ids);
    }

    /// The couplings that have gone with a joint or a body since this was last asked.
    pub fn take_vanished_couplings(&mut self) -> Vec<CouplingId> {
        std::mem::take(&mut self.couplings.vanished)
    }

    pub(super) fn is_jointed(&self, body: BodyId) -> bool {
        !self.joints_of(body).is_empty() || !self.ropes_on(body).is_empty()
    }

    pub fn find_coupling(&self, name: &str) -> Option<CouplingId> {
        self.couplings.table.find(name).map(CouplingId::from_key)
    }

    /// `None` once the coupling is gone.
    pub fn coupling_name(&self, id: CouplingId) -> Option<&str> {
        self.couplings.table.get(id.key()).map(|entry| &*entry.name)
    }

    /// Every coupling, in the order made.
    pub fn couplings(&self) -> Vec<CouplingId> {
        self.couplings.table.keys().into_iter().map(CouplingId::from_key).collect()
    }

    pub fn coupling_count(&self) -> usize {
        self.couplings.len()
    }

    #[inline]
    pub fn couplings_of(&self, joint: JointId) -> &[CouplingId] {
        self.couplings.of_joint.get(&joint).map_or(&[], Vec::as_slice)
    }

    #[inline]
    pub fn ropes_on(&self, body: BodyId) -> &[CouplingId] {
        self.couplings.of_body.get(&body).map_or(&[], Vec::as_slice)
    }

    pub fn coupling_settings(&self, id: CouplingId) -> &CouplingSettings {
        &self.couplings.get(id).settings
    }

    /// A hinge's angle or a slider's travel.
    pub fn joint_reading(&self, joint: JointId) -> f64 {
        self.joint(joint).memory.reading
    }

    /// Its sum, and the rate of that.
    pub fn read_coupling(&self, id: CouplingId) -> Shaft {
        let sum = &self.coupling_settings(id).sum;
        let joints =
            sum.joints().iter().map(|&(joint, weight)| (self.joint_shaft(self.joint(joint)), weight));
        let legs = self.legs(id).map(|leg| (self.read_leg(&leg), leg.weight));
        joints.chain(legs).fold(Shaft::default(), |sum, (term, weight)| Shaft {
            angle: sum.angle + weight * term.angle,
            speed: sum.speed + weight * term.speed,
        })
    }

    /// The bodies that it acts on, some perhaps more than once.
    pub(in crate::physics::rapier) fn coupled_bodies(&self, id: CouplingId) -> Vec<BodyId> {
        let sum = &self.coupling_settings(id).sum;
        let jointed = sum.joints().iter().flat_map(|&(joint, _)| self.joint(joint).bodies());
        jointed.chain(sum.path().iter().filter_map(|point| point.body)).collect()
    }

    pub(in crate::physics::rapier) fn wake_coupling(&mut self, id: CouplingId) {
        self.coupled_bodies(id).into_iter().for_each(|body| self.wake(body));
    }

    /// Wakes what is coupled to a body that is not dynamic, and so has no island through which to do it.
    pub(in crate::physics::rapier) fn wake_coupled_to(&mut self, body: BodyId) {
        if self.couplings.len() > 0 {
            self.couplings_on(body).into_iter().for_each(|id| self.wake_coupling(id));
        }
    }

    /// The couplings that act on a body, through its joints or by a rope.
    pub(in crate::physics::rapier) fn couplings_on(&self, body: BodyId) -> Vec<CouplingId> {
        let jointed = self.joints_of(body).iter().flat_map(|&joint| self.couplings_of(joint));
        let mut all: Vec<CouplingId> = jointed.chain(self.ropes_on(body)).copied().collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    /// The mean load of a coupling on one of its bodies in the last step.
    pub(in crate::physics::rapier) fn coupling_load_on(&self, id: CouplingId, body: BodyId) -> Wrench {
        let own = self.couplings.get(id).loads.iter().filter(|(loaded, _)| *loaded == body);
        own.fold(Wrench::default(), |sum, (_, load)| sum.plus(*load))
    }

    /// What its first term exerted on its first body through the last step.
    pub fn coupling_load(&self, id: CouplingId) -> JointLoad {
        let load = self.couplings.get(id).loads.first().map(|(_, load)| *load).unwrap_or_default();
        // A rope or a rack pulls at a point, and so has no moment about it.
        let torque = if load.force == DVec3::ZERO { load.torque } else { DVec3::ZERO };
        JointLoad { force: load.force, torque }
    }

    /// Drives a coupling along its sum through the coming step, if it is still there. Several laws add up.
    pub fn drive_coupling(&mut self, id: CouplingId, law: DriveLaw) {
        if self.coupling_name(id).is_some() {
            self.couplings.drives.entry(id).or_default().push(law);
            if let Some(body) = self.driven_body(id) {
                self.mark_loaded(body);
            }
        }
    }

    /// Whether it had a drive in the last step.
    pub fn was_driven(&self, id: CouplingId) -> bool {
        self.couplings.efforts.contains_key(&id)
    }

    /// What its drives gave in the last step.
    pub fn coupling_effort(&self, id: CouplingId) -> Effort {
        self.couplings.efforts.get(&id).copied().unwrap_or_default()
    }

    /// The body that gets its work.
    pub(in crate::physics::rapier) fn driven_body(&self, id: CouplingId) -> Option<BodyId> {
        self.coupled_bodies(id).into_iter().find(|&body| self.state(body).is_dynamic())
    }

    /// Credits the work of the step's drives to their bodies, and ends those drives.
    pub(in crate::physics::rapier) fn credit_coupling_drives(&mut self) {
        let drives = std::mem::take(&mut self.couplings.drives);
        self.couplings.efforts.retain(|id, _| drives.contains_key(id));
        for id in drives.into_keys() {
            if let Some(body) = self.driven_body(id) {
                self.add_work(body, self.coupling_effort(id).work);
            }
        }
    }
}
