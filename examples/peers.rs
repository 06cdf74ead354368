//! Two processes share a mill over loopback UDP: `cargo run --example peers`.
//!
//! The first starts the second, which joins late. Each gives one command, and both print the mill's angle at
//! the same shared time.

use std::error::Error;
use std::io::{self, BufRead, BufReader};
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{env, thread};

use jounce::{MotionRuntime, Transport};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const MILL: &str = r#"
(body "Sails" (ball 1m))
(hinge "Sails")
(actuator "Mill" :node "Sails" :kind :spin :mode :switchable :speed 30rpm :ramp-up 0.5s :ramp-down 0.5s)"#;

struct Udp(UdpSocket, u64);

impl Transport for Udp {
    fn id(&self) -> u64 {
        self.1
    }

    fn send(&mut self, packet: &[u8]) -> io::Result<()> {
        self.0.send(packet).map(drop)
    }

    fn receive(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut buffer = [0; 512];
        let length = self.0.recv(&mut buffer)?;
        Ok(Some(buffer[..length].to_vec()))
    }
}

/// Processes on one machine share its clock. A real game would estimate its server's.
fn wall_time() -> Result<f64> {
    Ok(SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs_f64())
}

/// Plays in real time for two seconds from `epoch`, commanding the mill once, and gives a line to print.
fn play(socket: UdpSocket, id: u64, epoch: f64, (when, command): (f64, f64)) -> Result<String> {
    socket.set_nonblocking(true)?;
    let mut rt = MotionRuntime::new();
    rt.set_source("mill", MILL)?;
    // Peers that join at a whole number of steps take their steps at the same shared times.
    let joined = ((wall_time()? - epoch) / rt.dt()).floor() * rt.dt();
    rt.attach_link(Udp(socket, id), joined)?;

    let (end, mut command) = (2.0 - rt.dt() / 2.0, Some(command));
    while let Some(mut link) = rt.link().filter(|link| link.time() < end) {
        thread::sleep(Duration::from_secs_f64((epoch + link.time() - wall_time()?).max(0.0)));
        if let Some(command) = command.take_if(|_| link.time() >= when) {
            link.command("Mill", command)?;
        }
        let report = rt.step();
        report.errors().iter().chain(report.warnings()).for_each(|problem| eprintln!("{problem}"));
    }
    let angle = rt.actuator_state("Mill").and_then(|mill| mill.angle).ok_or("there is no mill")?;
    let time = joined + rt.time();
    Ok(format!("peer {id} joined at {joined:.3} s; at {time:.3} s the mill is at {angle:.6} rad"))
}

fn main() -> Result<()> {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?;
    let port = socket.local_addr()?.port();
    let peer = |port: &str| port.parse().map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    match &env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => {
            let epoch = wall_time()?;
            let mut second = Command::new(env::current_exe()?)
                .args([port.to_string(), epoch.to_string()])
                .stdout(Stdio::piped())
                .spawn()?;
            let mut lines = BufReader::new(second.stdout.take().ok_or("no pipe")?).lines();
            let mut said = || lines.next().unwrap_or(Err(io::ErrorKind::UnexpectedEof.into()));
            socket.connect(peer(&said()?)?)?;
            println!("{}", play(socket, 1, epoch, (0.6, -1.0))?);
            println!("{}", said()?);
            second.wait()?;
        }
        [first, epoch] => {
            socket.connect(peer(first)?)?;
            println!("{port}");
            thread::sleep(Duration::from_millis(300));
            println!("{}", play(socket, 2, epoch.parse()?, (1.0, 0.5))?);
        }
        _ => return Err("run this with no arguments".into()),
    }
    Ok(())
}
