//! From a host's list of what touches, to the contacts that begin and end.

use super::adapter::Adapter;
use super::body_registry::BodyRegistry;
use super::{HostWorld, Touch};
use crate::physics::{Contact, StepReport, Unsupported};
use crate::runtime::prelude::*;

/// Each body with each that it touches, sorted. `None` stands for those that scripts do not know.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct HostContacts(Vec<(BodyId, Option<BodyId>)>);

/// Every contact of two bodies that scripts know, once from each side, sorted by the bodies.
pub fn list_contacts(
    world: &(impl HostWorld + ?Sized),
    registry: &BodyRegistry,
) -> Result<Vec<Contact>, Unsupported> {
    let mut contacts = Vec::new();
    HostContacts::default().fill(
        world,
        registry,
        |[first, second], Touch { point, normal, impulse, .. }| {
            let (point, normal) = (point.into(), DVec3::from(normal));
            contacts.push(Contact {
                body: first,
                other: second,
                point,
                normal: DVec3::ZERO - normal,
                impulse,
            });
            contacts.push(Contact { body: second, other: first, point, normal, impulse });
        },
    )?;
    merge(&mut contacts);
    Ok(contacts)
}

/// Two bodies may touch in several places. That is one contact, at the hardest of them.
fn merge(contacts: &mut Vec<Contact>) {
    let pair = |contact: &Contact| (contact.body, contact.other);
    contacts.sort_by(|a, b| pair(a).cmp(&pair(b)).then(b.impulse.total_cmp(&a.impulse)));
    contacts.dedup_by(|next, kept| {
        let is_same = pair(next) == pair(kept);
        kept.impulse += if is_same { next.impulse } else { 0.0 };
        is_same
    });
}

impl HostContacts {
    pub fn has(&self, body: BodyId, other: Option<BodyId>) -> bool {
        let first = self.0.get(self.0.partition_point(|pair| *pair < (body, other)));
        first.is_some_and(|pair| pair.0 == body && (other.is_none() || pair.1 == other))
    }

    pub fn forget(&mut self, body: BodyId) {
        self.0.retain(|&(first, second)| first != body && second != Some(body));
    }

    pub fn read(world: &(impl HostWorld + ?Sized), registry: &BodyRegistry) -> Result<Self, Unsupported> {
        let mut touches = Self::default();
        touches.fill(world, registry, |_, _| {}).map(|()| touches)
    }

    fn fill(
        &mut self,
        world: &(impl HostWorld + ?Sized),
        registry: &BodyRegistry,
        mut visit: impl FnMut([BodyId; 2], Touch),
    ) -> Result<(), Unsupported> {
        self.0.clear();
        let result = world.contacts(&mut |touch| match touch.bodies.map(|key| registry.find_key(key)) {
            [Some(first), Some(second)] if first != second => {
                self.0.extend([(first, Some(second)), (second, Some(first))]);
                visit([first, second], touch);
            }
            [Some(body), None] | [None, Some(body)] => self.0.push((body, None)),
            _ => {}
        });
        self.0.sort_unstable();
        self.0.dedup();
        result
    }

    /// Reads the world again, and reports what differs from `before`, in an order that is not the host's.
    pub fn update(
        &mut self,
        before: &Self,
        world: &(impl HostWorld + ?Sized),
        registry: &BodyRegistry,
        report: &mut StepReport,
    ) -> Result<(), Unsupported> {
        // As in Jounce's own world, an event is about the earlier body, unless that one is fixed.
        let rank = |body| (registry.key(body).is_some_and(|key| world.is_fixed(key)), body);
        self.fill(world, registry, |[first, second], Touch { point, normal, impulse, .. }| {
            if !before.has(first, Some(second)) {
                let (point, normal) = (point.into(), DVec3::from(normal));
                report.contacts.push(match rank(first) < rank(second) {
                    true => {
                        Contact { body: first, other: second, point, normal: DVec3::ZERO - normal, impulse }
                    }
                    false => Contact { body: second, other: first, point, normal, impulse },
                });
            }
        })?;
        merge(&mut report.contacts);
        let ended =
            before.0.iter().filter_map(|&(body, other)| Some((body, other?))).filter(|&(body, other)| {
                let both_remain = registry.key(body).and(registry.key(other)).is_some();
                both_remain && !self.has(body, Some(other)) && rank(body) < rank(other)
            });
        report.separations.extend(ended);
        Ok(())
    }
}

impl<W: HostWorld + ?Sized> Adapter<'_, W> {
    /// The rest of the impulse of an impact at the very end of a step, which the host's solver will give in the next.
    pub(super) fn impulse_to_come(&self, &Contact { body, other, point, normal, .. }: &Contact) -> f64 {
        let (mut closing, mut inverse_mass) = (0.0, 0.0);
        for (body, inwards) in [(body, -normal), (other, normal)] {
            let arm = point - self.center_of_mass(body);
            closing += inwards.dot(self.velocity(body) + self.angular_velocity(body).cross(arm));
            if let Some(key) = self.state.registry.key(body).filter(|_| !self.is_fixed(body)) {
                let lever = arm.cross(normal);
                inverse_mass += self.world.mass(key).ok().filter(|mass| *mass > 0.0).map_or(0.0, f64::recip)
                    + self.inverse_inertia(key, lever.normalize_or_zero()) * lever.length_squared();
            }
        }
        if closing > 0.0 && inverse_mass > 0.0 { closing / inverse_mass } else { 0.0 }
    }
}
