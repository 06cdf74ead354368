//! One open page: a thread that reads its WebSocket, and writes to it what the scene has queued.

use std::io::{self, ErrorKind};
use std::net::TcpStream;
use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant};

use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Error, Message, WebSocket};

use crate::viewer::live::{self, Arrival, Tab, TabQueue};

/// A tab that takes no byte for this long, or finishes no message and answers no ping, is dropped.
pub const IDLE_TIMEOUT: Duration = Duration::from_secs(20);
const PING_INTERVAL: Duration = Duration::from_secs(5);
/// The longest that a message waits to be sent, while the thread listens.
const POLL: Duration = Duration::from_millis(4);
/// Bytes from a tab.
const MAX_MESSAGE_SIZE: usize = 1 << 20;

/// Returns when the socket has closed, or should.
pub fn serve(stream: TcpStream, arrivals: &SyncSender<Arrival>) -> io::Result<()> {
    stream.set_read_timeout(Some(POLL))?;
    let longest = Some(MAX_MESSAGE_SIZE);
    let config = WebSocketConfig::default().max_message_size(longest).max_frame_size(longest);
    let mut socket = WebSocket::from_raw_socket(stream, Role::Server, Some(config));
    let (tab, outbox) = Tab::new();
    let arrive = |arrival| arrivals.send(arrival).map_err(|_| io::Error::from(ErrorKind::BrokenPipe));
    arrive(Arrival::Joined(tab.clone()))?;
    let (mut heard, mut pinged) = (Instant::now(), Instant::now());
    while send_queued(&mut socket, &outbox).map_err(io::Error::other)? {
        match socket.read() {
            Ok(message) => {
                if let Message::Text(text) = message {
                    arrive(Arrival::Said(tab.clone(), text.as_str().to_owned()))?;
                }
                heard = Instant::now();
            }
            Err(Error::Io(error)) if is_timeout(&error) && heard.elapsed() < IDLE_TIMEOUT => {}
            Err(error) => return Err(io::Error::other(error)),
        }
        if pinged.elapsed() > PING_INTERVAL {
            socket.write(Message::Ping(Default::default())).map_err(io::Error::other)?;
            pinged = Instant::now();
        }
    }
    Ok(())
}

/// Gives `false` if a message has been refused, so that the tab must reconnect.
fn send_queued(socket: &mut WebSocket<TcpStream>, outbox: &TabQueue) -> Result<bool, Error> {
    for message in outbox.messages() {
        socket.write(match message {
            Some(live::PageMessage::Text(text)) => Message::text(&*text),
            Some(live::PageMessage::Binary(bytes)) => Message::binary(bytes.to_vec()),
            None => return Ok(false),
        })?;
    }
    socket.flush().map(|()| true)
}

fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
}
