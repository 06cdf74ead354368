//! A server on the loopback address, with one page and one WebSocket. Each connection has a thread, and what the
//! browser's tabs send reaches the scene through one bounded channel. The server knows nothing of scenes.

mod gate;
mod http;
mod tab;

use std::io;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread;
use std::time::Duration;

#[cfg(test)]
pub use gate::PATHS;

use super::live::Arrival;
use super::page::live_page;
use crate::runtime::Error;
use gate::{AccessControl, Route};

/// Each has a thread.
const MAX_CONNECTIONS: usize = 64;
/// When this many messages await the scene, the tabs that send more are blocked.
const MAX_ARRIVALS: usize = 256;
/// The pause after a failure to accept, such as for want of file descriptors.
const BACK_OFF: Duration = Duration::from_millis(50);

struct Endpoint {
    gate: AccessControl,
    page: fn() -> String,
    socket: Box<dyn Fn(TcpStream) -> io::Result<()> + Send + Sync>,
}

/// Listens until the process ends, and gives the page's URL and what its tabs send. With port 0 the system picks one.
pub fn start(port: u16) -> Result<(String, Receiver<Arrival>), Error> {
    let (sender, arrivals) = sync_channel(MAX_ARRIVALS);
    Ok((open(port, live_page, move |stream| tab::serve(stream, &sender))?, arrivals))
}

/// The same for any page. `socket` is called on the thread of each WebSocket, once its handshake is over.
pub fn open(
    port: u16,
    page: fn() -> String,
    socket: impl Fn(TcpStream) -> io::Result<()> + Send + Sync + 'static,
) -> Result<String, Error> {
    let refusal = |error: io::Error| {
        Error::new(
            format!("the viewer cannot listen on port {port}: {error}"),
            "give another `--port`, or none to have a free one picked",
        )
    };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(refusal)?;
    let token = secret().map_err(|error| {
        Error::new(
            format!("the viewer cannot make a token: {error}"),
            "check the system's source of randomness",
        )
    })?;
    let gate = AccessControl { port: listener.local_addr().map_err(refusal)?.port(), token };
    let url = gate.url();
    let endpoint = Arc::new(Endpoint { gate, page, socket: Box::new(socket) });
    thread::spawn(move || listen(&listener, &endpoint));
    Ok(url)
}

fn listen(listener: &TcpListener, endpoint: &Arc<Endpoint>) {
    for stream in listener.incoming() {
        match stream {
            // Each connection's thread holds one reference.
            Ok(_) if Arc::strong_count(endpoint) > MAX_CONNECTIONS => {}
            Ok(stream) => {
                let endpoint = endpoint.clone();
                // A connection that fails concerns nobody else.
                let _ = thread::Builder::new().spawn(move || endpoint.serve(stream));
            }
            Err(_) => thread::sleep(BACK_OFF),
        }
    }
}

impl Endpoint {
    fn serve(&self, mut stream: TcpStream) -> io::Result<()> {
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(tab::IDLE_TIMEOUT))?;
        match http::read(&mut stream).and_then(|request| self.gate.admit(&request)) {
            Err(refusal) => http::refuse(stream, refusal),
            Ok(Route::Page) => {
                let nonce = secret()?;
                let page = (self.page)().replace("<script", &format!("<script nonce=\"{nonce}\""));
                http::respond(stream, "200 OK", "text/html", &self.gate.policy(&nonce), &page)
            }
            Ok(Route::Socket { key }) => {
                http::upgrade(&mut stream, &key)?;
                (self.socket)(stream)
            }
        }
    }
}

/// 128 random bits, in hexadecimal.
fn secret() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}
