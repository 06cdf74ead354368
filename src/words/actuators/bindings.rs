//! Bindings, which connect a source, such as an input, a zone or an event, to an actuator's command.
//!
//! A binding holds its actuator by name, so either can be made again without the other. While the actuator or the
//! zone is missing, the binding does nothing, and warns once. A binding may also publish its actuator's state in
//! *channels*, which are numbers that a host animates with.

use crate::actuators::bindings::{Binding, BindingBlocker, BindingId, BindingInput, BindingOutput, Bindings};
use crate::actuators::run::Actuators;
use crate::actuators::{Animate, BindingDefinition, BindingSource, PlainData, StateField, network};
use crate::words::prelude::*;

words! { unbind, bindings, channel }

/// Takes a binding away. Its actuator keeps the command that it has.
/// > (body "Puck" (ball 10cm))
/// > (actuator "Jet" :node "Puck" :kind :force :dir [1 0 0] :magnitude 4N)
/// > (binding "Jet" :name "pedal" :action "throttle")
/// > (unbind "pedal")
/// > (bindings) ;=> []
#[word(Instant)]
fn unbind(cx: &mut Cx, name: Arg) -> Result<()> {
    cx.thing(name, &[HandleKind::Binding]).map(|binding| cx.remove(binding))
}

/// Every binding, in the order made.
/// > (body "Puck" (ball 10cm))
/// > (actuator "Jet" :node "Puck" :kind :force :dir [1 0 0] :magnitude 4N)
/// > (binding "Jet" :name "pedal" :action "throttle")
/// > (map name-of (bindings)) ;=> ["pedal"]
#[word(Sensor)]
fn bindings(cx: &mut Cx) -> Result<Vec<Value>> {
    cx.handles(HandleKind::Binding)
}

/// The number that a binding's `:animate` writes for this entity and parameter, or `nil` if none does.
/// > (body "Puck" (ball 10cm))
/// > (actuator "Jet" :node "Puck" :kind :force :dir [1 0 0] :magnitude 4N)
/// > (binding "Jet" :animate {:entity "Flame" :param "size" :from :command :scale 3})
/// > (channel "Flame" "size") ;=> 3
#[word(Sensor)]
fn channel(cx: &Cx, entity: Arg, param: Arg) -> Result<Option<f64>> {
    Ok(cx.scene.bindings().channels.get(name(cx.heap, entity)?, name(cx.heap, param)?))
}

impl Cx<'_> {
    /// Adds a binding, in place of any of its name, and gives its handle.
    pub fn add_binding(&mut self, definition: BindingDefinition, origin: Origin) -> Value {
        if let Some(former) = definition.name.as_ref().and_then(|name| self.scene.bindings().find(name)) {
            self.remove(Thing::Binding(former));
        }
        let id = self.scene.bindings_mut().add(definition, origin.span);
        self.set_origin(Thing::Binding(id), origin);
        // What was fed in for a step that has yet to begin is left for that step.
        if let Some(signal) = self.level(id, false) {
            self.scene.bindings_mut().signal(id, signal);
        }
        self.connect(id);
        Thing::Binding(id)
            .handle(self.heap, self.scene.bindings().get(id).map_or("", |binding| &binding.name))
    }

    /// Connects the bindings to a name with the actuator that has just been made under it.
    pub fn rebind(&mut self, actuator: &str) {
        let mut id = Bindings::START;
        while let Some(next) = self.scene.bindings().next_of_actuator(actuator, id) {
            id = next;
            self.connect(id);
        }
    }

    /// Lets the bindings of an input that a script has just set act at that very time.
    pub fn follow_input(&mut self, action: &str) {
        let mut id = Bindings::START;
        while let Some(next) = self.scene.bindings().next_of_action(action, id) {
            id = next;
            self.follow_source(id, false);
        }
    }

    /// Tells a binding the state of its source, if that has one.
    pub fn follow_source(&mut self, id: BindingId, is_from_host: bool) {
        if let Some(signal) = self.level(id, true) {
            self.signal_binding(id, signal, is_from_host);
        }
    }

    fn level(&mut self, id: BindingId, counts_unread: bool) -> Option<BindingInput> {
        let scene = &mut *self.scene;
        match scene.bindings().get(id)?.definition.source.as_ref()? {
            &BindingSource::Action { component, .. } => {
                let input = scene.input_of(id)?;
                let unread = if counts_unread { 0 } else { scene.inputs().unread_presses(&input, component) };
                let (value, presses) = (input.parts[component], input.presses[component] - unread);
                Some(BindingInput::Level { value, is_down: input.is_part_down(component), presses })
            }
            BindingSource::Zone { name, actor } => {
                let suits = |body| match actor.as_deref().map(|actor| (actor, actor.strip_prefix("tag:"))) {
                    Some((_, Some(tag))) => self.world.has_tag(body, tag),
                    Some((actor, None)) => self.world.name(body) == actor,
                    None => true,
                };
                let is_down = self
                    .world
                    .find_zone(name)
                    .is_some_and(|zone| self.world.bodies_in(zone).into_iter().any(suits));
                Some(BindingInput::Level { value: f64::from(is_down), is_down, presses: 0 })
            }
            BindingSource::Interactable { .. } | BindingSource::Event { .. } => None,
        }
    }

    /// An input or a use that came from the host is a player's, and its order goes through the network link.
    pub fn signal_binding(&mut self, id: BindingId, signal: BindingInput, is_from_host: bool) {
        if let Some(order) = self.scene.bindings_mut().signal(id, signal) {
            let source = self.scene.bindings().get(id).and_then(|binding| binding.definition.source.as_ref());
            let is_control =
                matches!(source, Some(BindingSource::Action { .. } | BindingSource::Interactable { .. }));
            self.carry_out(id, order, is_from_host && is_control);
        }
    }

    /// Connects a binding to the actuator that now has its name, if one does, and repeats its standing order.
    fn connect(&mut self, id: BindingId) {
        let Some((binding, actuators, _)) = self.scene.binding_with_actuators(id) else { return };
        binding.has_actuator = actuators.find(&binding.definition.actuator).is_some();
        if binding.has_actuator {
            binding.blocker = None;
            if let Some(order) = self.scene.bindings().resolved_command(id) {
                self.carry_out(id, order, false);
            }
        }
        self.write_channels(id);
    }

    /// Notices that a binding's actuator has gone or come. A script has until the next step to put one back.
    pub fn check_actuator(&mut self, id: BindingId) {
        let Some((binding, actuators, _)) = self.scene.binding_with_actuators(id) else { return };
        let name = &binding.definition.actuator;
        match (actuators.find(name).is_some(), binding.has_actuator) {
            (true, true) => {}
            (true, false) => self.connect(id),
            (false, false) if binding.blocker.is_some() => {}
            (false, _) => {
                let fault = actuators.unknown(name).hint("make the actuator again, or `unbind` this");
                binding.has_actuator = false;
                self.report_blocked(id, fault);
            }
        }
    }

    /// Notices that a binding's zone is missing, or has come.
    pub fn check_zone(&mut self, id: BindingId) {
        let Some(binding) = self.scene.bindings_mut().get_mut(id) else { return };
        let Some(BindingSource::Zone { name, .. }) = &binding.definition.source else { return };
        let world = &*self.world;
        if world.find_zone(name).is_some() {
            if std::mem::take(&mut binding.lacks_zone) && binding.has_actuator {
                binding.blocker = None;
            }
        } else if binding.blocker.is_none() {
            let names = world.zones().iter().filter_map(|&id| world.zone_name(id));
            let hint = match nearest(name, names) {
                Some(near) => format!("did you mean {near:?}?"),
                None => "make the zone, or `unbind` this".into(),
            };
            let fault = Fault::new(format!("there is no zone named {name:?}")).hint(hint);
            binding.lacks_zone = true;
            self.report_blocked(id, fault);
        }
    }

    fn carry_out(&mut self, id: BindingId, order: BindingOutput, is_players: bool) {
        let Some((binding, actuators, clock)) = self.scene.binding_with_actuators(id) else { return };
        let name = &binding.definition.actuator;
        if actuators.find(name).is_none() {
            return;
        }
        let give = if is_players { Actuators::issue } else { Actuators::order };
        let mut give = |order| give(actuators, name, order, clock);
        let outcome = match order {
            BindingOutput::Command(value) => give(network::ControlOp::Command(value)),
            BindingOutput::Fire(times) => (0..times).try_for_each(|_| give(network::ControlOp::Fire)),
        };
        match outcome {
            Ok(()) => binding.blocker = None,
            Err(fault) => self.report_blocked(id, fault),
        }
    }

    fn report_blocked(&mut self, id: BindingId, mut fault: Fault) {
        let Some(binding) = self.scene.bindings_mut().get_mut(id) else { return };
        fault.message = format!("this binding has no effect: {}", fault.message);
        fault.span = Some(binding.span);
        let blocker = BindingBlocker { message: fault.message.clone(), hint: fault.hint.clone() };
        if binding.blocker.replace(blocker).is_none() {
            self.report(Severity::Warning, fault);
        }
    }

    /// While its actuator is missing, a channel keeps its last value.
    pub fn write_channels(&mut self, id: BindingId) {
        let scene = &mut *self.scene;
        let animates = |binding: &&Binding| !binding.definition.animate.is_empty();
        let Some(definition) =
            scene.bindings().get(id).filter(animates).map(|binding| binding.definition.clone())
        else {
            return;
        };
        let state = scene.actuators().state(&definition.actuator, &scene.clock());
        for animate in &definition.animate {
            let Animate::Channel { entity, param, from, scale } = animate else { continue };
            let reading = state.as_ref().map(|state| match from {
                StateField::Phase => state.phase,
                StateField::Value => state.output.value,
                StateField::Power => state.output.power,
                StateField::Speed => state.spin.map_or(0.0, |spin| spin.speed),
                StateField::Command => state.command,
                StateField::Work => state.work,
            });
            let channels = &mut scene.bindings_mut().channels;
            let value = reading.map(|reading| reading * scale).or_else(|| channels.get(entity, param));
            channels.write(entity, param, value.unwrap_or(0.0), id);
        }
    }

    /// Whether an event of the type that a binding listens for is one that it wants.
    pub fn binding_wants(&mut self, id: BindingId, event: Value) -> bool {
        let Some(definition) = self.scene.bindings().get(id).map(|binding| binding.definition.clone()) else {
            return false;
        };
        let (name, actor, keys) = match &definition.source {
            Some(BindingSource::Interactable { name, actor, .. }) => (name, actor, ["name", "actor"]),
            Some(BindingSource::Zone { name, actor }) => (name, actor, ["zone", "body"]),
            Some(BindingSource::Event { filter, .. }) => return self.has_entries(event, filter),
            _ => return false,
        };
        let [thing, who] = keys.map(|key| self.heap.field(event, key).unwrap_or_default());
        self.heap.text(thing) == Some(name) && actor.as_ref().is_none_or(|actor| self.is_named(who, actor))
    }

    fn has_entries(&mut self, map: Value, entries: &[(String, PlainData)]) -> bool {
        entries.iter().all(|(key, wanted)| {
            let by_string = || self.heap.entries(map)?.find(|(found, _)| self.heap.text(*found) == Some(key));
            let found = self.heap.field(map, key).or_else(|| Some(by_string()?.1));
            self.agrees(found.unwrap_or_default(), wanted)
        })
    }

    /// This goes no deeper than `wanted`, whose nesting was limited when it was read.
    fn agrees(&mut self, found: Value, wanted: &PlainData) -> bool {
        match wanted {
            PlainData::Nil => found.is_nil(),
            PlainData::Bool(wanted) => matches!(found, Value::Bool(found) if found == *wanted),
            PlainData::Number(wanted) => found.number() == Some(*wanted),
            PlainData::Keyword(wanted) => {
                matches!(found, Value::Keyword(found) if self.heap.name(found) == wanted)
            }
            PlainData::Text(wanted) => self.is_named(found, wanted),
            PlainData::List(items) => {
                self.heap.length(found) == Some(items.len())
                    && items.iter().enumerate().all(|(index, item)| {
                        self.agrees(self.heap.nth(found, index).unwrap_or_default(), item)
                    })
            }
            PlainData::Map(entries) => {
                self.heap.entry_count(found) == Some(entries.len()) && self.has_entries(found, entries)
            }
        }
    }

    /// A string also stands for a keyword, as JSON has none, and `"tag:…"` for any body with that tag.
    fn is_named(&mut self, found: Value, wanted: &str) -> bool {
        wanted.strip_prefix("tag:").is_some_and(|tag| self.is_tagged(found, tag))
            || spelling(self.heap, found) == Some(wanted)
    }
}

fn spelling(heap: &Heap, name: Value) -> Option<&str> {
    match name {
        Value::Keyword(name) => Some(heap.name(name)),
        _ => heap.text(name),
    }
}

fn name<'h>(heap: &'h Heap, arg: Arg) -> Result<&'h str> {
    spelling(heap, arg.value).ok_or_else(|| arg.mismatch("a name"))
}
