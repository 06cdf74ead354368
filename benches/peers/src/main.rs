//! Runs one repeat of one workload in one peer, and prints the outcome for the runner in `benches/src`.

#[cfg(not(feature = "rhai"))]
#[expect(unsafe_code, reason = "Lua's C API is its fastest way to the host")]
mod lua;
#[cfg(feature = "rhai")]
mod rhai;

use common::workload::Job;
use common::{Result, trial};

#[cfg(not(feature = "rhai"))]
use self::lua::language;
#[cfg(feature = "rhai")]
use self::rhai::language;

#[cfg(not(any(feature = "luajit", feature = "luau", feature = "lua54", feature = "rhai")))]
compile_error!("choose one feature: luajit, luau, lua54 or rhai");

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [peer, job, size] = &arguments[..] else {
        return Err("usage: jounce-peers PEER WORKLOAD SIZE".into());
    };
    let language = language(peer).ok_or_else(|| format!("this build has no peer named `{peer}`"))?;
    let job = Job::ALL.into_iter().find(|known| known.name() == job).ok_or("there is no such workload")?;
    println!("{}", trial::run(&language, job, size.parse()?)?);
    Ok(())
}
