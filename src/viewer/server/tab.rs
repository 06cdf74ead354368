//! One open page: a thread that tends its socket.

use std::io::{self, ErrorKind};
use std::net::TcpStream;
use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant};

use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Error, Message, WebSocket};

use crate::viewer::live::{self, Arrival, Tab, TabQueue};

/// A tab that takes no byte for this long, or finishes no message and answers no ping, is dropped.
pub const PATIENCE: Duration = Duration::from_secs(20);
const BETWEEN_PINGS: Duration = Duration::from_secs(5);
/// The longest that a message waits to be sent, while the thread listens.
const POLL: Duration = Duration::from_millis(4);
/// Bytes from a tab.
const LONGEST_MESSAGE: usize = 1 << 20;

/// Returns when the socket has closed, or should.
pub fn attend(stream: TcpStream, arrivals: &SyncSender<Arrival>) -> io::Result<()> {
    stream.set_read_timeout(Some(POLL))?;
    let longest = Some(LONGEST_MESSAGE);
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
            Err(Error::Io(error)) if is_lull(&error) && heard.elapsed() < PATIENCE => {}
            Err(error) => return Err(io::Error::other(error)),
        }
        if pinged.elapsed() > BETWEEN_PINGS {
            socket.write(Message::Ping(Default::default())).map_err(io::Error::other)?;
            pinged = Instant::now();
        }
    }
    Ok(())
}

/// Gives `false` if a message has been refused, so that the tab must start afresh.
fn send_queued(socket: &mut WebSocket<TcpStream>, outbox: &TabQueue) -> Result<bool, Error> {
    for message in outbox.messages() {
        socket.write(match message {
            Some(live::Message::Text(text)) => Message::text(&*text),
            Some(live::Message::Binary(bytes)) => Message::binary(bytes.to_vec()),
            None => return Ok(false),
        })?;
    }
    socket.flush().map(|()| true)
}

fn is_lull(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
}
