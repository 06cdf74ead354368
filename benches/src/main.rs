//! Measures what scripts cost in Jounce and in its peers. `docs/performance.md` gives the method.

mod compare;
mod examples;
mod history;
mod hosted;
mod measure;
mod peers;
mod sections;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use common::workload::Job;
use measure::Plan;
use peers::{PEERS, Peer, Result};

const USAGE: &str = "\
usage: jounce-benches [--peer NAME]... [--workload NAME]... [--steps N] [--size N] [--repeats N] [--jounce PATH]

  --peer NAME      only these: jounce, rust, luajit-ffi, luajit, luau-jit, luau, lua54, rhai
  --workload NAME  only these: hover, patrol, sleepers, controller, relay,
                   constant, orbit, helper, pid, state, flock, varied,
                   fib, loop, tak, n-body, path-finding;
                   of Jounce alone: whole-step, orbit-step, with-sleepers, scaling, pauses, start, sweep;
                   only when named: examples, history, threads
  --steps N        timed steps in each repeat (600)
  --size N         the argument of each computation (fib 30, loop 5000000, tak 10, n-body 30000, path-finding 20)
  --repeats N      repeats, of which the median counts (7)
  --jounce PATH    the binary that `start`, `sweep` and `threads` time (target/release/jounce)

The peers are built in PEERS_TARGET_DIR (benches/peers/target).";

#[derive(Clone, Copy)]
enum Section {
    Compare(Job),
    Alone(&'static str, Measure),
}

type Measure = fn(&Options) -> Result<()>;

const ALONE: [Section; 7] = [
    Section::Alone("whole-step", |options| sections::whole_step::run(&options.plan)),
    Section::Alone("orbit-step", |options| sections::orbit_step::run(&options.plan)),
    Section::Alone("with-sleepers", |options| sections::with_sleepers::run(&options.plan)),
    Section::Alone("scaling", |options| sections::scaling::run(&options.plan)),
    Section::Alone("pauses", |_| sections::pauses::run()),
    Section::Alone("start", |options| sections::start::run(&options.jounce)),
    Section::Alone("sweep", |options| sections::cores::sweep(&options.jounce, &options.plan)),
];

/// These take minutes, or need a special build, so they run only when named.
const SLOW: [Section; 3] = [
    Section::Alone("examples", |_| examples::run()),
    Section::Alone("history", |_| history::run()),
    Section::Alone("threads", |options| sections::cores::threads(&options.jounce, &options.plan)),
];

impl Section {
    fn name(&self) -> &'static str {
        match self {
            Self::Compare(job) => job.name(),
            Self::Alone(name, _) => name,
        }
    }
}

struct Options {
    peers: Vec<&'static Peer>,
    sections: Vec<Section>,
    plan: Plan,
    jounce: PathBuf,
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
    let peers = chosen(PEERS.iter().collect(), |peer| peer.name, &args.values_from_str("--peer")?)?;
    let names: Vec<String> = args.values_from_str("--workload")?;
    let slow = SLOW.into_iter().filter(|_| !names.is_empty());
    let sections = Job::ALL.map(Section::Compare).into_iter().chain(ALONE).chain(slow).collect();
    let sections = chosen(sections, Section::name, &names)?;
    let steps = args.opt_value_from_str("--steps")?.unwrap_or(600);
    let size = args.opt_value_from_str("--size")?;
    let repeats = args.opt_value_from_str("--repeats")?.unwrap_or(7);
    let built = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/release/jounce");
    let jounce = args.opt_value_from_str("--jounce")?.unwrap_or_else(built);
    if let Some(extra) = args.finish().first() {
        return Err(format!("`{}` is not an option", extra.display()).into());
    }
    if steps == 0 || repeats == 0 {
        return Err("there must be at least one step and one repeat".into());
    }
    Ok(Options { peers, sections, plan: Plan { steps, repeats, size }, jounce })
}

/// The items of these names, or with no names all of them.
fn chosen<T: Copy>(all: Vec<T>, name_of: impl Fn(&T) -> &'static str, names: &[String]) -> Result<Vec<T>> {
    let find = |name: &String| {
        let found = all.iter().find(|item| name_of(item) == name);
        found.copied().ok_or_else(|| format!("there is nothing named `{name}`").into())
    };
    if names.is_empty() { Ok(all) } else { names.iter().map(find).collect() }
}

fn run(options: &Options) -> Result<()> {
    if options.sections.iter().any(|section| matches!(section, Section::Compare(_))) {
        options.peers.iter().try_for_each(|peer| peer.build())?;
    }
    for section in &options.sections {
        match section {
            Section::Compare(job) => compare::run(*job, &options.peers, &options.plan)?,
            Section::Alone(_, measure) => measure(options)?,
        }
        println!();
    }
    Ok(())
}
