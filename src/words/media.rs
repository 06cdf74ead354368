//! Water, air and other fluids.

use super::prelude::*;
use super::refusals::refusal;
use super::things::Thing;
use crate::lang::units::Dimension;
use crate::lang::value::HandleKind;
use crate::physics::{AIR_DENSITY, Extent, Medium, Shape};

/// The density of fresh water, in kg/m³.
const WATER_DENSITY: f64 = 1000.0;
/// The instructions that making a medium counts for.
const WORK: usize = 5000;
/// The same for finding whether a shape is in one.
const WORK_PER_SHAPE: usize = 200;

pub(super) fn declare(words: &mut Chapter) {
    let density = ArgType::of(&[Dimension::DENSITY]);
    words.world(
        instant("medium")
            .subject("name")
            .optional("shape", ArgType::ANY)
            .option("density", density, "By default that of fresh water, 1000 kg/m³.")
            .option("level", ArgType::LENGTH, "The height of its surface. By default 0.")
            .doc(
                "Fills everything below a level with a fluid, or else a convex shape, which its own `:at` and \
                 `:rotation` place in the world. Gives its handle. It buoys and drags the bodies in it. Levels \
                 lie in layers, each down to the next; a shape displaces them, and older shapes.",
            )
            .example("(medium \"Sea\" :density 1028 :level 0)\n(medium \"Tank\" (box [2 1 2] :at [0 3 0]))"),
        medium,
    );
    words.world(
        instant("air")
            .option("density", density, "By default 1.225 kg/m³.")
            .doc(
                "Fills with air whatever no medium fills. It buoys and drags like any medium. Without it, or a \
                 flow in it, there is no air.",
            )
            .example("(air :density 1.2)"),
        |cx, args| {
            let density = args.read("density", Arg::finite)?.unwrap_or(AIR_DENSITY);
            cx.rapier(args)?.set_air(density).map_err(|invalid| refusal(args, invalid))?;
            Ok(Value::Nil)
        },
    );
    words.world(
        sensor("in-medium")
            .subject("b")
            .param("name", ArgType::ANY)
            .gives(ReturnRule::Truth)
            .doc("Whether any part of the body is in the medium.")
            .example("(medium \"Sea\")\n(in-medium (body (ball 1) :at [0 0.9 0]) \"Sea\")\n;=> true"),
        |cx, args| {
            let body = cx.body(args.subject())?;
            let Thing::Medium(medium) = cx.thing(args.at(0), &[HandleKind::Medium])? else {
                return Err(args.at(0).mismatch("a medium"));
            };
            let shapes = cx.rapier(args)?.shapes(body).len();
            cx.heap.meter.charge(WORK_PER_SHAPE * shapes)?;
            Ok(cx.rapier(args)?.is_in_medium(body, medium).into())
        },
    );
}

fn medium(cx: &mut Cx, args: &Args) -> Result<Value> {
    let extent = match (args.optional(0), args.option("level")) {
        (Some(_), Some(level)) => {
            return Err(level
                .error("a medium takes a shape or a `:level`, not both")
                .hint("the top of the shape is its surface"));
        }
        (Some(shape), None) => Extent::Within(Box::new(
            shape.object::<Shape>(cx.heap, "a shape, such as (box [2 1 2])")?.clone(),
        )),
        (None, _) => Extent::Below(args.read("level", Arg::finite)?.unwrap_or(0.0)),
    };
    let density = args.read("density", Arg::finite)?.unwrap_or(WATER_DENSITY);
    let name = args.subject().map(|arg| arg.text(cx.heap).map(str::to_owned)).transpose()?;
    cx.heap.meter.charge(WORK)?;
    cx.make(args, HandleKind::Medium, name.as_deref().map(|name| (name, args.subject())), |world| {
        world.add_medium(name.as_deref(), Medium { density, extent: extent.clone() }).map(Thing::Medium)
    })
}
