//! Tendons and equalities.

use glam::{DQuat, DVec3};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::defaults::MAIN;
use super::settings::quaternion;
use super::{Kind, Reader, entries};
use crate::model::description::*;
use crate::model::problem::{Result, Topic, quoted};
use crate::model::xml::{Attribute, Element};

/// The index that the name of a tendon has if the model does not have the tendon.
const LEFT_OUT: usize = usize::MAX;

const SPATIAL: Topic = Topic(
    "spatial tendons are not supported, so these and all that acts on them are left out",
    "put a `rope`, a `spring` or a `pulley` between their sites, in the script",
);
const INACTIVE: Topic = Topic(
    "these equalities are not active, and are left out",
    "join the bodies in the script when it is time",
);
const CURVED: Topic = Topic(
    "these equalities are not linear, so only their first two coefficients count",
    "keep the joints near their references",
);

/// How a warning names an element.
pub fn title(element: &Element) -> String {
    element.peek("name").map_or_else(|| element.label(), |name| quoted(&name.value))
}

/// Gives each joint one term, and drops those that weigh nothing.
pub fn merged(terms: impl IntoIterator<Item = (usize, f64)>) -> Terms {
    let mut weights = IndexMap::<usize, f64, FxBuildHasher>::default();
    terms.into_iter().for_each(|(joint, weight)| *weights.entry(joint).or_default() += weight);
    weights.into_iter().filter(|(_, weight)| *weight != 0.0).collect()
}

impl<'a> Reader<'a> {
    fn scalar_joint(&self, name: &Attribute, suffix: &str) -> Result<usize> {
        let joint = self.find(Kind::Joint, name, suffix)?;
        if self.model.joints[joint].is_scalar() { Ok(joint) } else { Err(name.must_be("a hinge or a slide")) }
    }

    /// The sum that a joint or a tendon stands for. A tendon that was left out has none.
    pub(super) fn terms(&mut self, kind: Kind, name: &Attribute, suffix: &str) -> Result<Option<Terms>> {
        if kind == Kind::Joint {
            return Ok(Some(vec![(self.scalar_joint(name, suffix)?, 1.0)]));
        }
        let terms = self.model.tendons.get(self.find(kind, name, suffix)?).map(|tendon| tendon.terms.clone());
        self.count_parts(terms.as_ref().map_or(0, Vec::len), &name.place)?;
        Ok(terms)
    }

    fn sum(&self, terms: &Terms, position: fn(&Joint) -> f64) -> f64 {
        terms.iter().map(|&(joint, weight)| weight * position(&self.model.joints[joint])).sum()
    }

    pub(super) fn tendons(&mut self, root: &'a Element) -> Result<()> {
        for element in entries(root, "tendon") {
            if element.tag() == "spatial" {
                self.warnings.add(SPATIAL, title(element), &element.place);
                for suffix in self.suffixes(element.all("site").map(|site| (Kind::Site, site.get("site")))) {
                    self.count(element)?;
                    self.declare(Kind::Tendon, element, LEFT_OUT, &suffix)?;
                }
                element.accept_all();
            } else if element.tag() == "fixed" {
                for suffix in self.suffixes(element.all("joint").map(|term| (Kind::Joint, term.get("joint"))))
                {
                    self.fixed_tendon(element.accept(), &suffix)?;
                }
            }
        }
        Ok(())
    }

    fn fixed_tendon(&mut self, element: &'a Element, suffix: &str) -> Result<()> {
        self.count(element)?;
        let mut spec = self.defaults.of(element, MAIN)?.tendon;
        spec.update_tendon(element)?;
        let mut terms = Vec::new();
        for term in element.all("joint") {
            self.count(term)?;
            terms.push((self.scalar_joint(term.needed("joint")?, suffix)?, term.needed("coef")?.number()?));
        }
        let terms = merged(terms);
        let rest = spec.slack_length.unwrap_or_else(|| self.sum(&terms, |joint| joint.passive.rest));
        let name = self.declare(Kind::Tendon, element, self.model.tendons.len(), suffix)?;
        let (limits, passive) = (spec.bounds.get(element, "")?, Passive { rest, ..spec.passive });
        self.model.tendons.push(Tendon { name, place: element.place.clone(), terms, limits, passive });
        Ok(())
    }

    pub(super) fn equalities(&mut self, root: &'a Element) -> Result<()> {
        let frames = self.model.reference_frames();
        for element in entries(root, "equality") {
            let (kind, keys) = match element.tag() {
                "joint" => (Kind::Joint, ["joint1", "joint2"]),
                "tendon" => (Kind::Tendon, ["tendon1", "tendon2"]),
                "connect" | "weld" if element.peek("site1").is_some() => (Kind::Site, ["site1", "site2"]),
                "connect" | "weld" => (Kind::Body, ["body1", "body2"]),
                _ => continue,
            };
            let is_active = element.accept().value("active", Attribute::flag)?;
            if !is_active.unwrap_or(!self.defaults.of(element, MAIN)?.is_equality_inactive) {
                self.warnings.add(INACTIVE, title(element), &element.place);
                element.accept_all();
                continue;
            }
            let (first, second) = (element.needed(keys[0])?, element.get(keys[1]));
            for suffix in self.suffixes([(kind, Some(first)), (kind, second)]) {
                self.count(element)?;
                let name = self.declare(Kind::Equality, element, self.model.equalities.len(), &suffix)?;
                let equality = match kind {
                    Kind::Body => {
                        let other = second.map_or(Ok(WORLD), |name| self.find(kind, name, &suffix))?;
                        let links = [self.find(kind, first, &suffix)?, other];
                        Some(attachment(
                            element,
                            links,
                            body_frames(element, frames[links[0]].inverse() * frames[other])?,
                        )?)
                    }
                    Kind::Site => {
                        let site = |name| self.find(kind, name, &suffix).map(|site| &self.model.sites[site]);
                        let sites = [site(first)?, site(element.needed(keys[1])?)?];
                        Some(attachment(element, sites.map(|site| site.link), sites.map(|site| site.origin))?)
                    }
                    _ => self.linear(element, kind, (first, second), &suffix)?,
                };
                self.model.equalities.extend(equality.map(|kind| Equality {
                    name,
                    place: element.place.clone(),
                    kind,
                }));
            }
        }
        Ok(())
    }

    /// MuJoCo holds y − y₀ = a₀ + a₁ (x − x₀) + …, where x₀ and y₀ are the values at the joints' references.
    fn linear(
        &mut self,
        element: &Element,
        kind: Kind,
        (y, x): (&Attribute, Option<&Attribute>),
        suffix: &str,
    ) -> Result<Option<EqualityKind>> {
        let mut coefficients = [0.0, 1.0, 0.0, 0.0, 0.0];
        element.update_some("polycoef", &mut coefficients)?;
        if x.is_some() && coefficients[2..] != [0.0; 3] {
            self.warnings.add(CURVED, title(element), &element.place);
        }
        let x = x.map_or(Ok(Some(Vec::new())), |name| self.terms(kind, name, suffix))?;
        let (Some(y), Some(x)) = (self.terms(kind, y, suffix)?, x) else { return Ok(None) };
        let terms = merged(
            y.into_iter().chain(x.into_iter().map(|(joint, weight)| (joint, -coefficients[1] * weight))),
        );
        let value = coefficients[0] + self.sum(&terms, |joint| joint.reference);
        Ok((!terms.is_empty()).then_some(EqualityKind::Linear { terms, value }))
    }
}

/// The frame in each of two bodies that an equality holds together. `second` is the second body in the first's frame.
fn body_frames(element: &Element, second: Transform) -> Result<[Transform; 2]> {
    let at = |at| Transform { at, rotation: DQuat::IDENTITY };
    if element.tag() == "connect" {
        let anchor = at(element.needed("anchor")?.vector()?);
        return Ok([anchor, second.inverse() * anchor]);
    }
    let anchor = at(element.value("anchor", Attribute::vector)?.unwrap_or_default());
    let pose = element.value("relpose", Attribute::numbers::<7>)?.unwrap_or_default();
    let given = quaternion(&pose[3..]).map(|rotation| Transform { at: DVec3::from_slice(&pose), rotation });
    Ok([given.unwrap_or(second * anchor), anchor])
}

fn attachment(element: &Element, links: [usize; 2], frames: [Transform; 2]) -> Result<EqualityKind> {
    if links[0] == links[1] {
        return Err(element
            .place
            .problem(format!("{} joins a body to itself", element.label()), "name two bodies"));
    }
    Ok(match element.tag() {
        "connect" => EqualityKind::Connect { links, anchors: frames.map(|frame| frame.at) },
        _ => EqualityKind::Weld { links, frames },
    })
}
