//! Making and changing a host's bodies.
//!
//! The host is told one [`Setting`] at a time, so whatever it does not know is declined, and becomes an error at that
//! option.

use glam::DMat3;
use rustc_hash::FxHashMap;

use super::adapter::Adapter;
use super::derived_sensors::HingeState;
use super::{HostWorld, NewBody, Setting};
use crate::physics::{
    BodyControl, BodyRequest, BodySettings, ClimbLimits, InvalidField, MassProperties, MassSpec, Placement,
    Role, Shape, Violation,
};
use crate::runtime::BodyKind;
use crate::runtime::api::{colliding_shapes, drawn_shapes, pose};
use crate::runtime::prelude::*;

/// A body as scripts have described it, with which a reload compares its new description.
#[derive(Clone, Serialize, Deserialize)]
pub struct MadeBody {
    pub shapes: Vec<Shape>,
    pub settings: BodySettings,
    pub is_character: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct MadeBodies {
    pub(super) described: FxHashMap<BodyId, MadeBody>,
    /// The tags that the host has declined to keep, on any body.
    tags: FxHashMap<BodyId, Vec<String>>,
    /// Those that scripts had made in a saved scene that has been restarted. A form takes one over by its name.
    pub unclaimed: BTreeSet<BodyId>,
}

impl MadeBodies {
    pub fn is_made_by_script(&self, body: BodyId) -> bool {
        self.described.contains_key(&body) || self.unclaimed.contains(&body)
    }

    pub fn tags(&self, body: BodyId) -> Option<&[String]> {
        self.tags.get(&body).map(Vec::as_slice)
    }

    pub fn forget(&mut self, body: BodyId) {
        self.described.remove(&body);
        self.tags.remove(&body);
    }
}

impl<W: HostWorld + ?Sized> Adapter<'_, W> {
    pub(super) fn create(
        &mut self,
        name: Option<&str>,
        request: BodyRequest,
    ) -> Result<BodyId, InvalidField> {
        let BodyRequest { settings, placement, climb, .. } = request;
        let shapes = request.shapes.unwrap_or_default();
        let mass = check(&request, Some(shapes))?;
        let body = match name.and_then(|name| self.state.registry.find(name)) {
            Some(body) if self.state.made.unclaimed.remove(&body) => body,
            Some(_) => return Err(Violation::NameTaken.of("name")),
            None => {
                let body = self.create_bare(name, &request)?;
                // The host has been told the kind and the pose.
                let is_given = &|option: &str| option != "type" && (request.is_given)(option);
                let placement = Placement { at: None, rotation: None, ..placement };
                if let Err(refusal) =
                    self.configure(body, BodyRequest { placement, is_given, ..request }, mass)
                {
                    // Scripts never see it, even if the host cannot remove it.
                    _ = self.key(body).map(|key| self.world.remove(key));
                    self.state.registry.forget(body);
                    self.forget(&[body]);
                    return Err(refusal);
                }
                body
            }
        };
        if !settings.tags.is_empty() {
            self.set_tags(body, &settings.tags);
        }
        let made =
            MadeBody { shapes: shapes.to_vec(), settings: settings.clone(), is_character: climb.is_some() };
        self.state.made.described.insert(body, made);
        Ok(body)
    }

    fn create_bare(&mut self, name: Option<&str>, request: &BodyRequest) -> Result<BodyId, InvalidField> {
        let Placement { at, rotation, .. } = request.placement;
        let (body, rotation) = (self.state.registry.reserve(name), rotation.unwrap_or_default().normalize());
        let new = NewBody {
            name: self.name(body).to_owned(),
            kind: BodyKind::of(request.settings.kind),
            shapes: colliding_shapes(request.shapes.unwrap_or_default()),
            drawn_shapes: drawn_shapes(request.shapes.unwrap_or_default().iter()),
            pose: pose((at.unwrap_or_default(), rotation)),
        };
        let Ok(key) = self.world.create(&new) else {
            self.state.registry.release(body);
            return Err(Violation::NeedsMethod("create").of("body"));
        };
        if let Some(former) = self.state.registry.find_key(key) {
            self.state.registry.remove(former);
            self.drop_bodies(&[former]);
        }
        self.state.registry.bind(body, key);
        if self.state.follows_all && new.kind != BodyKind::Fixed {
            self.state.histories.follow(body);
            self.note_placing(body, DQuat::IDENTITY);
        }
        Ok(body)
    }

    /// Gives a new body its options.
    fn configure(
        &mut self,
        body: BodyId,
        request: BodyRequest,
        mass: Option<MassProperties>,
    ) -> Result<(), InvalidField> {
        let new = request.settings;
        self.offer_defaults(body, new, request.is_given);
        let old = BodySettings {
            kind: new.kind,
            mass: new.mass,
            friction: new.friction,
            ..BodySettings::default()
        };
        changes(&old, &request, mass).iter().try_for_each(|setting| self.set(body, setting))
    }

    /// If the host declines a setting, the earlier ones are undone as far as their old values are known.
    pub(super) fn change(&mut self, body: BodyId, request: BodyRequest) -> Result<(), InvalidField> {
        let (old, made) = (self.known_settings(body), self.state.made.described.get(&body));
        let mass = check(&request, request.shapes.or(made.map(|made| &*made.shapes)))?;
        let shapes = request.shapes.filter(|shapes| *shapes != self.known_shapes(body));
        if let Some(shapes) = shapes {
            self.set(body, &Setting::Shapes(colliding_shapes(shapes)))?;
            if shapes.iter().any(|shape| shape.role() != Role::Both || shape.primitives().is_some()) {
                _ = self.set(body, &Setting::DrawnShapes(drawn_shapes(shapes.iter())));
            }
            self.state.made.described.entry(body).and_modify(|made| made.shapes = shapes.to_vec());
        }
        // New shapes need their mass and their surface again.
        let new = request.settings;
        let is_given =
            &|option: &str| (request.is_given)(option) || (shapes.is_some() && is_set(new, option));
        if shapes.is_some() {
            self.offer_defaults(body, new, is_given);
        }
        let rotation = self.rotation(body);
        let settings = changes(&old, &BodyRequest { is_given, ..request }, mass);
        let outcome = settings.iter().try_for_each(|setting| self.set(body, setting));
        self.note_placing(body, rotation);
        if outcome.is_err() && self.state.made.described.contains_key(&body) {
            let (placement, is_given) = (Placement::default(), &|_: &str| false);
            let undo = BodyRequest { shapes: None, settings: &old, placement, climb: None, is_given };
            changes(new, &undo, mass).iter().for_each(|setting| _ = self.set(body, setting));
        }
        outcome?;
        if (request.is_given)("tags") || old.tags != new.tags {
            self.set_tags(body, &new.tags);
        }
        if let Some(made) = self.state.made.described.get_mut(&body) {
            made.settings.clone_from(new);
            made.is_character |= request.climb.is_some();
        }
        Ok(())
    }

    /// Sets the mass and the friction, unless they are given. No script has asked for them, so the host may decline.
    fn offer_defaults(&mut self, body: BodyId, settings: &BodySettings, is_given: &dyn Fn(&str) -> bool) {
        for setting in [mass_setting(settings), Setting::Friction(settings.friction)] {
            if !is_given(setting.names().0) {
                _ = self.set(body, &setting);
            }
        }
    }

    pub(super) fn set(&mut self, body: BodyId, setting: &Setting) -> Result<(), InvalidField> {
        let (option, name) = setting.names();
        let outcome = self.key(body).and_then(|key| self.world.set(key, setting));
        outcome.map_err(|_| Violation::NeedsSetting(name).of(option))?;
        if *setting == Setting::Kind(BodyKind::Dynamic) {
            // It goes on at its move's velocities, which the host may not have been told yet.
            let linear = self.state.moves.velocity(body).map(|velocity| Setting::Velocity(velocity.into()));
            let angular = self.state.moves.spin(body).map(|spin| Setting::AngularVelocity(spin.into()));
            linear.iter().chain(&angular).for_each(|setting| _ = self.set(body, setting));
        }
        self.state.moves.note_setting(body, setting);
        Ok(())
    }

    fn set_tags(&mut self, body: BodyId, tags: &[String]) {
        match self.set(body, &Setting::Tags(tags.to_vec())) {
            Ok(()) => self.state.made.tags.remove(&body),
            Err(_) => self.state.made.tags.insert(body, tags.to_vec()),
        };
    }

    /// Keeps a body's history right after a script has placed it. It was turned as `before`.
    fn note_placing(&mut self, body: BodyId, before: DQuat) {
        let now = self.rotation(body);
        if let (Ok(key), Some(history)) = (self.key(body), self.state.histories.get_mut(body)) {
            history.note_turn(before, now, HingeState::of(self.world, key));
            history.note_impulse(self.world, key);
        }
    }
}

/// Validates a request as Jounce's own world does. Gives the body's mass properties, if its shapes are known.
fn check(request: &BodyRequest, shapes: Option<&[Shape]>) -> Result<Option<MassProperties>, InvalidField> {
    let settings = request.settings;
    let own_world_only = [
        ("fragile", settings.fragile.is_some()),
        ("pieces", (request.is_given)("pieces") || settings.pieces != BodySettings::default().pieces),
        ("drag", settings.drag.is_some()),
    ];
    if let Some((option, _)) = own_world_only.into_iter().find(|(_, is_asked)| *is_asked) {
        return Err(Violation::Unsupported.of(option));
    }
    let mut materials = shapes.unwrap_or_default().iter().map(Shape::material);
    if materials
        .any(|material| material.friction.or(material.restitution).or(material.rolling_friction).is_some())
    {
        return Err(Violation::ShapeMaterial.of("shapes"));
    }
    let is_only_drawn = shapes.is_some_and(|all| !all.is_empty() && !all.iter().any(Shape::collides));
    let is_spread = settings.inertia.is_none() || matches!(settings.mass, MassSpec::Density(_));
    if is_only_drawn && is_spread && BodyKind::of(settings.kind) == BodyKind::Dynamic {
        return Err(Violation::OnlyDrawn.of("shapes"));
    }
    request.placement.check()?;
    settings.check()?;
    shapes.map(|shapes| settings.checked_mass(shapes)).transpose()
}

fn mass_setting(settings: &BodySettings) -> Setting {
    match settings.mass {
        MassSpec::Mass(mass) => Setting::Mass(mass),
        MassSpec::Density(density) => Setting::Density(density),
        MassSpec::Massless => Setting::Mass(0.0),
    }
}

fn inertia_setting(tensor: DMat3) -> Setting {
    match tensor == DMat3::from_diagonal(tensor.diagonal()) {
        true => Setting::Inertia(tensor.diagonal().into()),
        false => Setting::InertiaTensor(tensor.to_cols_array_2d()),
    }
}

/// Whether an option that a host may keep with a body's shapes is other than its default.
fn is_set(settings: &BodySettings, option: &str) -> bool {
    match option {
        "inertia" => settings.inertia.is_some(),
        "center-of-mass" => settings.center_of_mass.is_some(),
        "restitution" => settings.restitution != 0.0,
        "rolling-friction" => settings.rolling_friction != 0.0,
        _ => false,
    }
}

/// What a request gives or changes, but for its shapes and tags. The placement comes last, so a body is not moved by a
/// request that fails for another reason.
fn changes(old: &BodySettings, request: &BodyRequest, mass: Option<MassProperties>) -> Vec<Setting> {
    let (new, mut all) = (request.settings, Vec::new());
    macro_rules! add {
        ($option:literal, $($field:ident).+, $setting:expr) => {
            if old.$($field).+ != new.$($field).+ || (request.is_given)($option) {
                all.extend(Option::<Setting>::from($setting));
            }
        };
    }
    add!("type", kind, Setting::Kind(BodyKind::of(new.kind)));
    all.extend(request.climb.map(|ClimbLimits { step, slope }| Setting::Character { step, slope }));
    if old.mass != new.mass || (request.is_given)("mass") || (request.is_given)("density") {
        all.push(mass_setting(new));
    }
    // When a reload drops one of these two, the shapes' own comes back.
    let inertia = new.inertia.or(mass.map(|mass| DMat3::from_diagonal(mass.inertia.diagonal())));
    let center = new.center_of_mass.or(mass.map(|mass| mass.center));
    add!("inertia", inertia, inertia.map(inertia_setting));
    add!("center-of-mass", center_of_mass, center.map(|center| Setting::CenterOfMass(center.into())));
    add!("friction", friction, Setting::Friction(new.friction));
    add!("restitution", restitution, Setting::Restitution(new.restitution));
    add!("rolling-friction", rolling_friction, Setting::RollingFriction(new.rolling_friction));
    add!("damping", damping, Setting::Damping(new.damping));
    add!("angular-damping", angular_damping, Setting::AngularDamping(new.angular_damping));
    add!("gravity-scale", gravity_scale, Setting::GravityScale(new.gravity_scale));
    add!("lock", locks, Setting::Lock(new.locks));
    add!("ccd", ccd, Setting::Ccd(new.ccd != Some(false)));
    add!("surface-velocity", surface_velocity, Setting::SurfaceVelocity(new.surface_velocity.into()));
    add!("one-way", one_way, Setting::OneWay(new.one_way.map(Into::into)));
    add!("layer", layer, Setting::Layer(new.layer.clone()));
    add!("hits", hits, Setting::Hits(new.hits.clone()));
    add!("group", group, Setting::Group(new.group.clone()));
    add!("color", appearance.color, Setting::Color(new.appearance.color.map(Into::into)));
    add!("opacity", appearance.opacity, Setting::Opacity(new.appearance.opacity));
    add!("scale", appearance.scale, Setting::Scale(new.appearance.scale.into()));
    let Placement { at, rotation, velocity, angular_velocity } = request.placement;
    all.extend(velocity.map(|velocity| Setting::Velocity(velocity.into())));
    all.extend(angular_velocity.map(|spin| Setting::AngularVelocity(spin.into())));
    all.extend(rotation.map(|rotation| Setting::Rotation(rotation.normalize().into())));
    all.extend(at.map(|at| Setting::Position(at.into())));
    all
}
