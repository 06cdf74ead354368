//! One workload in every language.

use common::trial::{Outcome, agree};
use common::workload::Job;

use crate::measure::Plan;
use crate::peers::{Peer, REFERENCE, Result};

pub fn run(job: Job, peers: &[&Peer], plan: &Plan) -> Result<()> {
    let size = match job {
        Job::Bodies(_) => plan.steps.try_into()?,
        Job::Compute(compute) => plan.size.unwrap_or(compute.size()),
    };
    let expected = REFERENCE.run(job, size)?.state;
    let checked = |peer: &&Peer| {
        let outcome = peer.run(job, size)?;
        if !agree(&outcome.state, &expected) {
            return Err(format!("{} and {} disagree on {}", peer.name, REFERENCE.name, job.name()).into());
        }
        Ok(outcome)
    };
    let (peers, absent): (Vec<&Peer>, Vec<&Peer>) = peers.iter().partition(|peer| peer.has(job));
    let all = plan.medians_or_once(&peers, |peer| peer.is_slow(), checked)?;
    match job {
        Job::Bodies(_) => println!("{:<12} ns/body/step   ratio  bytes/task  allocations/step", job.name()),
        Job::Compute(_) => println!("{:<12}           ms   ratio", job.name()),
    }
    for (Peer { name, .. }, Outcome { seconds, bytes, allocations, .. }) in peers.iter().zip(&all) {
        let ratio = seconds / all[0].seconds;
        match job {
            Job::Bodies(_) => {
                println!("{name:<12} {:>12.3} {ratio:>7.2} {bytes:>11.0} {allocations:>17.2}", seconds * 1e9)
            }
            Job::Compute(_) => println!("{name:<12} {:>12.1} {ratio:>7.2}", seconds * 1e3),
        }
    }
    for Peer { name, .. } in absent {
        println!("{name:<12} {:>12} {:>7}", "-", "-");
    }
    Ok(())
}
