//! How long the binary takes to start, beside Python.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use common::trial::Outcome;

use crate::measure::Plan;
use crate::peers::{Result, output_of};

const PLAN: Plan = Plan { steps: 0, repeats: 31, size: None };

pub fn run(jounce: &Path) -> Result<()> {
    if super::lacks_binary("start", jounce) {
        return Ok(());
    }
    // `python3` may be a version manager's script, which is slower than Python.
    let python = output_of(Command::new("python3").args(["-c", "import sys; print(sys.executable)"]))?;
    let commands = [(jounce, ["eval", "1"]), (Path::new(python.trim()), ["-c", "pass"])];
    let all = PLAN.medians(&commands, |(program, arguments)| {
        let began = Instant::now();
        output_of(Command::new(program).args(arguments))?;
        Ok(Outcome { seconds: began.elapsed().as_secs_f64(), ..Outcome::default() })
    })?;
    let (jounce, python) = (all[0].seconds, all[1].seconds);
    println!("start   ms jounce  python3   ratio");
    println!("eval 1 {:>10.1} {:>8.1} {:>7.2}", jounce * 1e3, python * 1e3, jounce / python);
    Ok(())
}
