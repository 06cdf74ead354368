//! The languages that are compared, and how each is reached.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use common::Language;
pub use common::Result;
use common::by_hand::ByHand;
use common::trial::{self, Outcome};
use common::workload::{Compute, Job, Workload};

use crate::hosted::Jounce;

pub struct Peer {
    pub name: &'static str,
    home: Home,
}

enum Home {
    Here(&'static dyn Language),
    /// In the program of `benches/peers`, built with this feature.
    Apart(&'static str),
}

/// The peer whose states the others must reach.
pub const REFERENCE: Peer = Peer { name: "rust", home: Home::Here(&ByHand) };

/// Ratios are to the first.
pub const PEERS: &[Peer] = &[
    Peer { name: "jounce", home: Home::Here(&Jounce) },
    REFERENCE,
    Peer { name: "luajit-ffi", home: Home::Apart("luajit") },
    Peer { name: "luajit", home: Home::Apart("luajit") },
    Peer { name: "luau-jit", home: Home::Apart("luau") },
    Peer { name: "luau", home: Home::Apart("luau") },
    Peer { name: "lua54", home: Home::Apart("lua54") },
    Peer { name: "rhai", home: Home::Apart("rhai") },
];

impl Peer {
    /// Repeating Rhai would take longer than all the rest.
    pub fn is_slow(&self) -> bool {
        self.name == "rhai"
    }

    /// Rhai is too far behind for more workloads to tell anything new.
    pub fn has(&self, job: Job) -> bool {
        use Workload::{Controller, Hover, Patrol, Relay, Sleepers};
        !self.is_slow()
            || matches!(
                job,
                Job::Bodies(Hover | Patrol | Sleepers | Controller | Relay)
                    | Job::Compute(Compute::Fib | Compute::Loop)
            )
    }

    pub fn build(&self) -> Result<()> {
        let Home::Apart(feature) = self.home else { return Ok(()) };
        eprintln!("building {}", self.name);
        let status = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
            .args(["build", "--release", "--quiet", "--features", feature, "--manifest-path"])
            .arg(package().join("Cargo.toml"))
            .arg("--target-dir")
            .arg(target_dir())
            .status()?;
        if !status.success() {
            return Err(format!("{} did not build; choose others with `--peer`", self.name).into());
        }
        // The next feature's build takes the place of this one.
        std::fs::copy(program("jounce-peers"), program(feature))?;
        Ok(())
    }

    /// One repeat, once the peer is built.
    pub fn run(&self, job: Job, size: u32) -> Result<Outcome> {
        match self.home {
            Home::Here(language) => trial::run(language, job, size),
            Home::Apart(feature) => {
                let arguments = [self.name, job.name(), &size.to_string()];
                output_of(Command::new(program(feature)).args(arguments))?.parse()
            }
        }
    }
}

/// What a command prints, if it succeeds.
pub fn output_of(command: &mut Command) -> Result<String> {
    let output =
        command.stderr(Stdio::inherit()).output().map_err(|error| format!("{command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{command:?} failed with {}", output.status).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

fn package() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("peers")
}

fn target_dir() -> PathBuf {
    std::env::var_os("PEERS_TARGET_DIR").map_or_else(|| package().join("target"), PathBuf::from)
}

fn program(name: &str) -> PathBuf {
    target_dir().join("release").join(name).with_extension(std::env::consts::EXE_EXTENSION)
}
