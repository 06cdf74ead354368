//! What steering in the style `:orbit` adds to a whole step of Jounce's own world.

use common::meter::timed;
use common::trial::{Outcome, WARM_UP};
use jounce::MotionRuntime;

use crate::hosted::STEERING;
use crate::measure::{Plan, succeeded};
use crate::peers::Result;

pub fn run(plan: &Plan) -> Result<()> {
    let all = plan.medians(&["orbit", "none"], |style| measure(style, plan.steps))?;
    let (steered, alone) = (all[0].seconds, all[1].seconds);
    println!("orbit-step  µs/step steered  no script   ratio");
    println!("orbit {:>21.1} {:>10.1} {:>7.2}", steered * 1e6, alone * 1e6, steered / alone);
    Ok(())
}

fn measure(style: &str, steps: usize) -> Result<Outcome> {
    // The balls start moving, so that those without a script stay awake too.
    let scene = format!(
        "{STEERING}
         (scene :gravity [0 0 0])
         (dotimes [i 300]
           (let [home [(* 30 (mod i 20)) (* 30 (quot i 20)) 0]]
             (spawn (bind (body (ball 0.1) :at home :velocity [0 0 1]) (steer :{style} home)))))"
    );
    let mut runtime = MotionRuntime::new();
    runtime.set_source("scene", &scene)?;
    let mut advance = |steps| (0..steps).try_for_each(|_| succeeded(&runtime.step()));
    advance(WARM_UP)?;
    let (seconds, ()) = timed(|| advance(steps))?;
    Ok(Outcome { seconds: seconds / steps as f64, ..Outcome::default() })
}
