//! Measures what scripts cost in Jounce and in its peers. `docs/performance.md` gives the method.

mod examples;
mod history;
mod measure;
mod peers;
mod workload;
mod world;

use std::process::ExitCode;

use measure::{Figures, Plan};
use peers::{PEERS, Peer, Result};
use workload::Workload;

const USAGE: &str = "\
usage: jounce-benches [--peer NAME] [--workload NAME] [--steps N] [--repeats N]

  --peer NAME      only this peer: jounce, luau or rust
  --workload NAME  only this workload: hover, patrol, sleepers, examples or history
  --steps N        timed steps in each repeat (600)
  --repeats N      repeats, of which the median counts (11)";

struct Options {
    peers: Vec<&'static Peer>,
    workloads: Vec<Workload>,
    has_examples: bool,
    has_history: bool,
    plan: Plan,
}

fn main() -> ExitCode {
    let mut args = pico_args::Arguments::from_env();
    if args.contains(["-h", "--help"]) {
        println!("{USAGE}");
        return ExitCode::SUCCESS;
    }
    match options(args).map(|options| run(&options)) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(error)) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
        Err(error) => {
            eprintln!("error: {error}\n\n{USAGE}");
            ExitCode::from(2)
        }
    }
}

fn options(mut args: pico_args::Arguments) -> Result<Options> {
    let peers = chosen(PEERS.iter(), |peer| peer.name, args.opt_value_from_str("--peer")?)?;
    let workload: Option<String> = args.opt_value_from_str("--workload")?;
    let has_examples = workload.as_deref().is_none_or(|name| name == "examples");
    let has_history = workload.as_deref().is_none_or(|name| name == "history");
    let workloads = match workload.as_deref() {
        Some("examples" | "history") => Vec::new(),
        _ => chosen(Workload::ALL.into_iter(), |workload| workload.name(), workload)?,
    };
    let steps = args.opt_value_from_str("--steps")?.unwrap_or(600);
    let repeats = args.opt_value_from_str("--repeats")?.unwrap_or(11);
    if let Some(extra) = args.finish().first() {
        return Err(format!("`{}` is not an option", extra.display()).into());
    }
    if steps == 0 || repeats == 0 {
        return Err("there must be at least one step and one repeat".into());
    }
    Ok(Options { peers, workloads, has_examples, has_history, plan: Plan { steps, repeats } })
}

/// The item of a name, or with no name all of them.
fn chosen<T>(
    all: impl Iterator<Item = T>,
    name_of: impl Fn(&T) -> &str,
    name: Option<String>,
) -> Result<Vec<T>> {
    let found: Vec<T> = all.filter(|item| name.as_ref().is_none_or(|name| name == name_of(item))).collect();
    match name {
        Some(name) if found.is_empty() => Err(format!("there is nothing named `{name}`").into()),
        _ => Ok(found),
    }
}

fn run(options: &Options) -> Result<()> {
    if !options.workloads.is_empty() {
        compare_peers(options)?;
        println!();
    }
    if options.has_examples {
        examples::run()?;
        println!();
    }
    if options.has_history { history::run() } else { Ok(()) }
}

fn compare_peers(Options { peers, workloads, plan, .. }: &Options) -> Result<()> {
    println!("medians of {} interleaved repeats of {} steps\n", plan.repeats, plan.steps);
    println!("workload  peer    ns/body/step   ratio  bytes/task  allocations/step");
    for &workload in workloads {
        let all = measure::compare(workload, peers, plan)?;
        for (peer, Figures { nanoseconds, bytes, allocations }) in peers.iter().zip(&all) {
            let (name, ratio) = (workload.name(), nanoseconds / all[0].nanoseconds);
            println!(
                "{name:<9} {:<7} {nanoseconds:>12.3} {ratio:>7.2} {bytes:>11.0} {allocations:>17.2}",
                peer.name
            );
        }
    }
    Ok(())
}
