//! What a second core gives.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use common::trial::Outcome;

use crate::measure::Plan;
use crate::peers::{Result, output_of};

pub fn sweep(jounce: &Path, plan: &Plan) -> Result<()> {
    if super::lacks_binary("sweep", jounce) {
        return Ok(());
    }
    let [one, two] = on_one_and_two(plan, |jobs| {
        let mut command = Command::new(jounce);
        command.args(["sweep", "cart-pole", "--vary", "lean-gain=40:150:8", "--vary", "swing-gain=8:30:8"]);
        command.args(["--measure", "(travel \"Cart\")", "--jobs", jobs]);
        command
    })?;
    println!("sweep    s on one   on two  times as fast");
    println!("64 runs  {one:>8.2} {two:>8.2} {:>14.2}", one / two);
    Ok(())
}

/// One large scene, in a binary with the feature `parallel`.
pub fn threads(jounce: &Path, plan: &Plan) -> Result<()> {
    println!("threads  s on one   on two  times as fast");
    for scene in ["pile", "free"] {
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("scripts/{scene}.jnc"));
        let [one, two] = on_one_and_two(plan, |threads| {
            let mut command = Command::new(jounce);
            command.arg("run").arg(&script).args(["--for", "2s", "--hash", "--threads", threads]);
            command
        })?;
        println!("{scene:<8} {one:>8.2} {two:>8.2} {:>14.2}", one / two);
    }
    Ok(())
}

/// The wall's seconds for a command that is given "1" and "2". It must print the same for both.
fn on_one_and_two(plan: &Plan, command: impl Fn(&str) -> Command) -> Result<[f64; 2]> {
    let expected = output_of(&mut command("1"))?;
    let all = plan.medians(&["1", "2"], |count| {
        let began = Instant::now();
        if output_of(&mut command(count))? != expected {
            return Err(format!("{:?} gave another result", command(count)).into());
        }
        Ok(Outcome { seconds: began.elapsed().as_secs_f64(), ..Outcome::default() })
    })?;
    Ok([all[0].seconds, all[1].seconds])
}
