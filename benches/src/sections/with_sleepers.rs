//! What 10,000 sleeping tasks, each on a body of its own, add to hover's step.

use common::Scripts;
use common::trial::{Outcome, WARM_UP, time_steps};
use common::workload::Workload;

use crate::hosted::Tasks;
use crate::measure::Plan;
use crate::peers::Result;

pub fn run(plan: &Plan) -> Result<()> {
    let all =
        plan.medians(&[0, Workload::Sleepers.bodies()], |&sleepers| hover_beside(sleepers, plan.steps))?;
    let (alone, beside) = (all[0].seconds, all[1].seconds);
    println!("with-sleepers  µs/step alone  beside them    added");
    println!("hover {:>22.1} {:>12.1} {:>6.1} %", alone * 1e6, beside * 1e6, (beside / alone - 1.0) * 100.0);
    Ok(())
}

fn hover_beside(sleepers: usize, steps: usize) -> Result<Outcome> {
    let (mut world, hovering) = (Workload::Hover.world(), Workload::Hover.bodies());
    // The masses are there either way, so that moving them clears as much of the cache.
    world.points.extend(Workload::Sleepers.world().points);
    let mut tasks = Tasks::new(Workload::Hover, hovering + sleepers)?;
    for body in 0..hovering + sleepers {
        tasks.workload = if body < hovering { Workload::Hover } else { Workload::Sleepers };
        tasks.start(body, tasks.workload.vector(body))?;
    }
    time_steps(&mut tasks, &mut world, WARM_UP)?;
    Ok(Outcome { seconds: time_steps(&mut tasks, &mut world, steps)? / steps as f64, ..Outcome::default() })
}
