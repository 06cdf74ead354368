//! Sampling winds and currents.
//!
//! A flow's field is a script function, which the physics cannot call. So before each step it is sampled wherever it
//! will be felt, and the physics gets those numbers and the flow's gain.

use crate::lang::fault::Result;
use crate::physics::FieldSample;
use crate::runtime::prelude::*;
use crate::words::field_velocity;

impl Executor<'_> {
    #[inline]
    pub(super) fn prepare_flows(&mut self) {
        if !self.cx.scene.flow_states().sources.is_empty() {
            self.prepare_each_flow();
        }
    }

    fn prepare_each_flow(&mut self) {
        let clock = self.schedule().clock;
        // The midpoint rule is exact for a gain that changes linearly.
        let middle = clock.start.midpoint(clock.end);
        let mut spots = None;
        let mut next = self.cx.scene.flow_states().sources.first_key_value();
        while let Some((&key, &source)) = next {
            let gain = self.cx.flow_gain(&source, middle);
            let mut samples = BTreeMap::new();
            if let Some(field) = source.field.filter(|_| gain != 0.0) {
                let spots = spots.get_or_insert_with(|| self.sample_points());
                self.sample(key, field, middle, spots.get(&key).map_or(&[], Vec::as_slice), &mut samples);
            }
            self.cx.world.own.flows.prepare(key, gain, samples);
            next = self.cx.scene.flow_states().sources.range(key..).nth(1);
        }
    }

    /// Everywhere that each flow is felt in the coming step.
    fn sample_points(&self) -> BTreeMap<Key, Vec<(FieldSample, DVec3)>> {
        let world = &self.cx.world;
        let bodies = world.bodies().into_iter().filter(|&body| !world.is_fixed(body));
        let centers = bodies.map(|body| (FieldSample::Body(body), world.center_of_mass(body)));
        let blades = self.cx.scene.actuators().blade_points(world, self.cx.host);
        let points = blades.into_iter().chain(world.own.soft_points());
        let mut spots = BTreeMap::<Key, Vec<_>>::new();

        for spot in centers.chain(points.map(|point| (FieldSample::at(point), point))) {
            world.own.flows.each_at(spot.1, |key| spots.entry(key).or_default().push(spot));
        }
        spots
    }

    /// A field adds nothing where it fails. That is reported once, and one that passes a limit is dropped.
    fn sample(
        &mut self,
        key: Key,
        field: Closure,
        time: Tick,
        spots: &[(FieldSample, DVec3)],
        samples: &mut BTreeMap<FieldSample, DVec3>,
    ) {
        for &(spot, point) in spots {
            let fault = match self.read_field(field, point, time) {
                Ok(velocity) => {
                    samples.insert(spot, velocity);
                    continue;
                }
                Err(fault) => fault,
            };
            let is_over = matches!(fault.kind, FaultKind::Limit) || !fault.can_be_caught();
            let Some(source) = self.cx.scene.flow_states_mut().sources.get_mut(&key) else { return };
            source.field = source.field.filter(|_| !is_over);
            if !std::mem::replace(&mut source.has_failed, true) || is_over {
                self.cx.here.time = self.schedule().clock.start;
                self.blame_maker(Thing::Flow(key), fault);
            }
            if is_over {
                self.has_passed_a_limit = true;
                return self.refuel_after_overrun();
            }
        }
    }

    fn read_field(&mut self, field: Closure, point: DVec3, time: Tick) -> Result<DVec3> {
        self.cx.here = CallContext { time, permissions: Permissions::Reading, ..CallContext::default() };
        let args = [point.into(), self.cx.now().into()];
        let value = *self.scratch.vm.evaluate(self.cx.loaded, &mut self.cx, field, &args)?;
        field_velocity(value).map_err(|mut fault| {
            fault.span = Some(self.cx.loaded.code[field.function].span);
            fault
        })
    }
}
