//! From a model's links to bodies.

use super::assembly::{Plan, PlannedBody};
use super::files::{ModelFiles, Remarks};
use super::shapes::ShapeMaker;
use super::{Blueprint, Z_UP_TO_Y_UP};
use crate::model::{Format, JointKind, JointPosition, Keyframe, Link, Model, Transform, WORLD};
use crate::physics::{BodyKind, BodySettings, ContactMask, FrictionRule, LinkFilter, MassSpec, Placement};
use crate::scene::form_effects::BodySpec;
use crate::words::prelude::*;
use crate::words::world::bodies::check_room;

/// The least mass that the physics takes, in kilograms.
const MIN_MASS: f64 = 1e-9;

/// Each link's frame in the world, with its joints at their references. A keyframe places the links that are free.
pub fn frames(model: &Model, origin: Transform, keyframe: Option<&Keyframe>) -> Vec<Transform> {
    let mut frames = vec![origin];
    for link in &model.links[1..] {
        let first = keyframe.and_then(|keyframe| keyframe.positions.get(link.joints.clone())?.first());
        frames.push(match first {
            Some(JointPosition::Free(frame)) => origin * *frame,
            _ => frames[link.parent] * link.origin,
        });
    }
    frames
}

fn has_joint(model: &Model, link: &Link, kind: JointKind) -> bool {
    model.joints[link.joints.clone()].iter().any(|joint| joint.kind == kind)
}

fn is_welded(model: &Model, link: &Link) -> bool {
    !link.is_mocap && (link.joints.is_empty() || has_joint(model, link, JointKind::Fixed))
}

/// For each link, the first of those that are welded together with it.
fn clusters(model: &Model) -> Vec<usize> {
    let mut clusters = vec![WORLD];
    for (index, link) in model.links.iter().enumerate().skip(1) {
        clusters.push(if is_welded(model, link) { clusters[link.parent] } else { index });
    }
    clusters
}

/// For each link, what moves it.
fn kinds(model: &Model, is_fixed: bool) -> Vec<BodyKind> {
    let mut kinds = vec![BodyKind::Fixed];
    for link in &model.links[1..] {
        let is_held = is_welded(model, link) || is_fixed && has_joint(model, link, JointKind::Free);
        kinds.push(match kinds[link.parent] {
            _ if link.is_mocap => BodyKind::Kinematic,
            BodyKind::Fixed if is_held => BodyKind::Fixed,
            _ => BodyKind::Dynamic,
        });
    }
    kinds
}

pub fn plan(
    blueprint: &Blueprint,
    files: &mut ModelFiles,
    remarks: &mut Remarks,
    plan: &mut Plan,
) -> Result<()> {
    let Blueprint { name, model, options, frames } = blueprint;
    let is_new = |link: &&Link| files.cx.world.find(&blueprint.name_of(&link.name)).is_none();
    check_room(files.cx, model.links[1..].iter().filter(is_new).count())?;
    let (clusters, kinds) = (clusters(model), kinds(model, options.fixed.is_some_and(|fixed| *fixed)));
    check_fixed(blueprint, &kinds, remarks);
    let mut excluded = vec![Vec::new(); model.links.len()];
    for &[one, other] in &model.exclusions {
        excluded[one].push(other);
        excluded[other].push(one);
    }
    let is_mjcf = model.format == Format::Mjcf;
    let draws_colliders =
        !is_mjcf && model.links.iter().flat_map(|link| &link.geoms).all(|geom| geom.paint.is_none());
    let (common, model_name) = (options.parts.settings(name), Arc::<str>::from(*name));

    for (index, (link, mut excluded)) in model.links.iter().zip(excluded).enumerate() {
        if index == WORLD && link.geoms.is_empty() && model.sites.iter().all(|site| site.link != WORLD) {
            plan.body_of_link.push(None);
            continue;
        }
        // The world's body stands as a `ground` does, with its y up.
        let within = Transform {
            at: DVec3::ZERO,
            rotation: if index == WORLD { Z_UP_TO_Y_UP } else { DQuat::IDENTITY },
        };
        let (kind, cluster) = (kinds[index], clusters[index]);
        let is_static = kind == BodyKind::Fixed;
        let shapes =
            ShapeMaker { blueprint, files, remarks, within, is_static, draws_colliders }.make(&link.geoms)?;
        let surfaces = || link.geoms.iter().filter_map(|geom| geom.surface);
        let masks: Vec<_> =
            surfaces().map(|own| ContactMask { kind: own.contype, affinity: own.conaffinity }).collect();
        // The call's own `:friction` is that of every shape, so the file's rules have no say.
        let friction_rules = surfaces()
            .filter(|_| is_mjcf && options.parts.friction.is_none())
            .map(|own| FrictionRule { priority: own.priority, is_frictionless: own.is_frictionless });
        // Links that are not to collide count as one cluster, which still stands on the floor of its own file.
        let is_apart = !(blueprint.collides_with_itself() || is_mjcf && cluster == WORLD);
        let parent = clusters[model.links[cluster].parent];
        excluded.sort_unstable();
        let filter = LinkFilter {
            model: model_name.clone(),
            link: index,
            cluster: if is_apart { LinkFilter::INERT } else { cluster },
            parent: Some(parent).filter(|&parent| !is_mjcf || parent != WORLD),
            excluded,
            mask: ContactMask::union(&masks),
            masks,
            friction_rules: friction_rules.collect(),
        };
        let settings = BodySettings {
            kind,
            gravity_scale: common.gravity_scale * (1.0 - link.gravity_compensation),
            link: Some(Arc::new(filter)),
            ..with_mass(&common, link)
        };
        if let Err(invalid) = settings.check() {
            return Err(remarks.refusal("link", invalid, &link.place));
        }
        let frame = frames[index] * within.inverse();
        plan.body_of_link.push(Some(plan.bodies.len()));
        plan.bodies.push(PlannedBody::new(
            blueprint.name_of(&link.name),
            &link.place,
            shapes,
            settings,
            frame,
        ));
    }
    Ok(())
}

fn with_mass(common: &BodySettings, link: &Link) -> BodySettings {
    let has_mass = link.mass.mass > 0.0;
    BodySettings {
        mass: if has_mass { MassSpec::Mass(link.mass.mass.max(MIN_MASS)) } else { MassSpec::Massless },
        inertia: Some(link.mass.inertia).filter(|inertia| has_mass && inertia.determinant() > 0.0),
        center_of_mass: Some(link.mass.center),
        ..common.clone()
    }
}

/// Warns of a `:fixed` that cannot have its way.
fn check_fixed(Blueprint { model, options, .. }: &Blueprint, kinds: &[BodyKind], remarks: &mut Remarks) {
    let Some(Located { value: is_fixed, arg }) = options.fixed else { return };
    let is_free = model.joints.iter().any(|joint| joint.kind == JointKind::Free);
    let has_base = kinds[1..].contains(&BodyKind::Fixed) || model.format == Format::Urdf;
    let warning = match (is_fixed, is_free) {
        (true, false) if !has_base => "this model has no free base to fix: its file joins it to the world",
        (false, false) if has_base => "this model cannot be free: its file fixes it to the world",
        _ => return,
    };
    remarks.add(arg.error(warning).hint("leave out `:fixed`, or change the file"), &model.links[WORLD].place);
}

impl PlannedBody {
    pub fn new(
        name: String,
        place: &crate::model::Place,
        shapes: Vec<Shape>,
        settings: BodySettings,
        frame: Transform,
    ) -> Self {
        let placement =
            Placement { at: Some(frame.at), rotation: Some(frame.rotation), ..Placement::default() };
        Self { name, place: place.clone(), shapes, spec: BodySpec { settings, placement } }
    }
}
