//! Force attribution: asking what acted on a body.

use crate::lang::compile::short_names;
use crate::lang::loaded_code::LoadedCode;
use crate::scene::Influence;
use crate::words::built_in;
use crate::words::prelude::*;

/// The fuel that one entry of the answer costs.
const WORK_PER_ENTRY: usize = 100;

words! { why }

/// What acted on the body in the last step: maps of `:source` (`:gravity`, `:action`, `:actuator`, `:contact`,
/// `:joint`, `:medium` or `:damping`), the mean `:force`, the `:torque` about the centre of mass, and a `:name`, or
/// an action's `:file` and `:line`. Sources that gave nothing are left out. Contacts and joints are estimates, and
/// any remainder to mass times acceleration is `:other`.
/// > (ground)
/// > (bind (body (ball 0.5) :at [0 0.5 0])
/// >   (wait 1s)
/// >   (map :source (why))) ;=> [:gravity :contact]
#[word(Sensor)]
fn why(cx: &mut Cx, b: TargetBody) -> Result<Vec<Value>> {
    let own = cx.world.is_own().then_some(&*cx.world.own);
    let influences = cx.scene.ledgers().on(cx.scene.actions(), &*cx.world, own, b);
    cx.heap.meter.charge(cx.scene.ledgers().entry_count() + WORK_PER_ENTRY * influences.len())?;
    Ok(influences.iter().map(|influence| map_of(cx.heap, cx.loaded, influence)).collect())
}

fn map_of(heap: &mut Heap, loaded: &LoadedCode, influence: &Influence) -> Value {
    let mut fields = vec![
        ("source", heap.keyword(influence.source.keyword())),
        ("force", influence.force.into()),
        ("torque", influence.torque.into()),
    ];
    fields.extend(influence.label.as_ref().map(|label| ("name", heap.string(label))));
    if let Some((span, source)) =
        influence.span.and_then(|span| Some((span, loaded.code.source(span.source)?)))
    {
        let (line, _) = source.line_and_column(span.range().start);
        // A take holds no absolute path, and its replay must give the same value.
        let file =
            short_names([&*source.name]).into_values().next().unwrap_or_else(|| source.name.to_string());
        fields.extend([("file", heap.string(&file)), ("line", Value::Num(line as f64))]);
    }
    heap.record(&fields)
}

impl Cx<'_> {
    /// Copies the actions' last loads to the ledger before a step overwrites them, if any script calls `why`.
    pub fn keep_loads_for_why(&mut self) {
        if self.loaded.code.mentions(built_in().why) {
            self.scene.record_held_loads();
        }
    }
}
