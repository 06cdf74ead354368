//! Reads MJCF, MuJoCo's format, and works out what MuJoCo's compiler would: defaults, frames, copies and masses.
//!
//! Includes are spliced in first. Sections may come in any order and more than once, so they are then read in the
//! order in which they depend on each other.

mod actuators;
mod assets;
mod bodies;
mod constraints;
mod defaults;
mod effective_mass;
mod geoms;
mod includes;
mod joints;
mod keyframes;
mod mesh_data;
mod settings;

use rustc_hash::FxHashMap;

use self::assets::Assets;
use self::defaults::Defaults;
use self::settings::Settings;
use super::description::*;
use super::mass::{self, Scales};
use super::names::Names;
use super::paths::Finder;
use super::problem::{Place, Result, Warnings};
use super::xml::{Allowance, Attribute, Element};

/// What does not change the mechanism, in the notation of [`Element::report_unread`].
const HARMLESS: &str = "<visual> <statistic> <size> <custom> <sensor> <light> <camera> <skin> <lengthrange> <layer> \
    solref solimp solmix solreflimit solimplimit solreffriction solimpfriction margin gap user group \
    timestep integrator iterations tolerance solver cone jacobian impratio collision ls_iterations ls_tolerance \
    noslip_iterations noslip_tolerance ccd_iterations ccd_tolerance torquescale maxhullvert lengthrange castshadow \
    energy warmstart multiccd nativeccd midphase island eulerdamp refsafe autoreset flag.sensor fwdinv \
    discardvisual fusestatic usethread saveinertial alignfree align smoothnormal content_type mesh.normal texcoord \
    rgba width material key.time material.* texture.* site.size site.type";

/// How many parts a model may have once it is expanded. A long attribute counts as several.
const MAX_PARTS: usize = 200_000;
const BYTES_PER_PART: usize = 256;

/// The kinds of part that others refer to by name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Body,
    Joint,
    Geom,
    Site,
    Tendon,
    Equality,
    Actuator,
    Keyframe,
}

struct Reader<'a> {
    model: Model,
    finder: Finder<'a>,
    warnings: Warnings,
    settings: Settings<'a>,
    defaults: Defaults<'a>,
    assets: Assets<'a>,
    /// One for each [`Kind`].
    names: [Names; 8],
    /// For each name in a `<replicate>`, the suffixes of its copies.
    copies: FxHashMap<(Kind, &'a str), Vec<String>>,
    parts: usize,
    /// The outermost `<replicate>` that is being expanded.
    replicate: Option<&'a Element>,
    geoms: Vec<geoms::Placed>,
    /// The joints that give their springs as a time constant and a damping ratio.
    timed_springs: Vec<(usize, [f64; 2])>,
    /// For each actuator of the file, whether the model has it.
    kept_actuators: Vec<bool>,
    /// The actuators that give their damping as a ratio.
    damping_ratios: Vec<(usize, f64)>,
}

pub fn read(mut root: Element, mut finder: Finder, allowance: &mut Allowance) -> Result<Model> {
    includes::splice(&mut root, &mut finder, allowance)?;
    let root = &root;
    root.get("model");
    let settings = Settings::read(root)?;
    let mut reader = Reader {
        model: Model::new(Format::Mjcf, &root.place),
        finder: finder.reborrow(),
        warnings: Warnings::default(),
        defaults: Defaults::read(root, &settings)?,
        settings,
        assets: Assets::default(),
        names: ["body", "joint", "geom", "site", "tendon", "equality", "actuator", "keyframe"]
            .map(Names::new),
        copies: FxHashMap::default(),
        parts: 0,
        replicate: None,
        geoms: Vec::new(),
        timed_springs: Vec::new(),
        kept_actuators: Vec::new(),
        damping_ratios: Vec::new(),
    };
    reader.gather_assets(root)?;
    reader.bodies(root)?;
    reader.contacts(root)?;
    reader.tendons(root)?;
    reader.equalities(root)?;
    reader.actuators(root)?;
    reader.keyframes(root)?;
    reader.supply_names();
    let Reader { mut model, finder, mut warnings, settings, timed_springs, damping_ratios, .. } = reader;
    mass::repair(&mut model, &mut Scales::new(finder.files), &mut warnings)?;
    effective_mass::tune(&mut model, &timed_springs, &damping_ratios)?;
    settings.apply_flags(&mut model);
    root.report_unread(HARMLESS, &mut warnings);
    model.warnings = warnings.finish();
    Ok(model)
}

/// The children of all the sections of one name.
fn entries<'a>(root: &'a Element, section: &'a str) -> impl Iterator<Item = &'a Element> {
    root.all(section).flat_map(|section| &section.children)
}

impl<'a> Reader<'a> {
    /// Counts one more reading of an element against the model's limit.
    fn count(&mut self, element: &Element) -> Result<()> {
        let bytes: usize = element.attributes.iter().map(|attribute| attribute.value.len()).sum();
        self.count_parts(1 + bytes / BYTES_PER_PART + element.children.len() / 8, &element.place)
    }

    fn count_parts(&mut self, parts: usize, place: &Place) -> Result<()> {
        self.parts = self.parts.saturating_add(parts);
        if self.parts > MAX_PARTS {
            let place = self.replicate.map_or(place, |replicate| &replicate.place);
            return Err(place.problem("the model expands to more than 200,000 parts", "make fewer copies"));
        }
        Ok(())
    }

    /// Notes the name of a part, or of its copy with `suffix`. It is empty if the part has none.
    fn declare(&mut self, kind: Kind, element: &'a Element, index: usize, suffix: &str) -> Result<String> {
        let written = element.value("name", Attribute::name)?.unwrap_or_default();
        if written.is_empty() {
            return Ok(String::new());
        }
        if !suffix.is_empty() {
            self.copies.entry((kind, written)).or_default().push(suffix.into());
        }
        let name = format!("{written}{suffix}");
        self.names[kind as usize].add(&name, index, &element.place)?;
        Ok(name)
    }

    /// Whatever refers to a replicated part is copied with it. This gives the suffix of each copy of an element
    /// with these references, or one empty suffix.
    fn suffixes(&self, references: impl IntoIterator<Item = (Kind, Option<&'a Attribute>)>) -> Vec<String> {
        let copies =
            references.into_iter().filter_map(|(kind, name)| self.copies.get(&(kind, &name?.value[..])));
        copies.max_by_key(|suffixes| suffixes.len()).cloned().unwrap_or_else(|| vec![String::new()])
    }

    /// The part that a reference means in the copy with `suffix`. That may be in an outer `<replicate>`, or in none.
    fn find(&self, kind: Kind, reference: &Attribute, suffix: &str) -> Result<usize> {
        let (names, name) = (&self.names[kind as usize], reference.name()?);
        let outer =
            self.copies.get(&(kind, name)).and_then(|suffixes| suffix.len().checked_sub(suffixes[0].len()));
        let own = outer.and_then(|start| suffix.get(start..)).unwrap_or_default();
        names.get(&format!("{name}{own}")).ok_or_else(|| names.missing(reference))
    }

    fn supply_names(&mut self) {
        let [bodies, joints, _, sites, tendons, equalities, actuators, keyframes] = &mut self.names;
        let model = &mut self.model;
        macro_rules! supply {
            ($($names:ident for $parts:ident),*) => {$(
                for (index, part) in model.$parts.iter_mut().enumerate() {
                    $names.supply(&mut part.name, "", index, &part.place);
                }
            )*};
        }
        supply!(bodies for links, joints for joints, sites for sites, tendons for tendons);
        supply!(equalities for equalities, keyframes for keyframes);
        for (index, actuator) in model.actuators.iter_mut().enumerate() {
            let wish = match &actuator.transmission {
                Transmission::Joints(terms) if terms.len() == 1 => &model.joints[terms[0].0].name[..],
                _ => "",
            };
            actuators.supply(&mut actuator.name, wish, index, &actuator.place);
        }
    }
}
