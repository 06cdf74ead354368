//! One open page. A thread reads and writes its WebSocket, and the scene sends to it through a queue that never
//! blocks. A tab that falls too far behind is dropped instead.

use std::io::{self, ErrorKind};
use std::net::TcpStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel};
use std::time::{Duration, Instant};

use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Error, Message, WebSocket};

use super::Arrival;

/// A tab that takes no byte for this long, or finishes no message and answers no ping, is dropped.
pub const IDLE_TIMEOUT: Duration = Duration::from_secs(20);
const PING_INTERVAL: Duration = Duration::from_secs(5);
/// The longest that a message waits to be sent, while the thread listens.
const POLL: Duration = Duration::from_millis(4);
/// Bytes from a tab.
const MAX_MESSAGE_SIZE: usize = 1 << 20;
/// Bytes. There is room for a whole film and its ghost.
const MAX_BACKLOG: usize = 256 << 20;

#[derive(Clone)]
pub struct Tab {
    queue: Sender<Message>,
    backlog: Arc<AtomicUsize>,
}

impl Tab {
    /// Gives `false` if the tab has closed or is too far behind. It must then be dropped, having missed this.
    #[must_use]
    pub fn send(&self, message: Message) -> bool {
        self.backlog.fetch_add(cost(&message), Ordering::Relaxed) <= MAX_BACKLOG
            && self.queue.send(message).is_ok()
    }

    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.backlog, &other.backlog)
    }
}

fn cost(message: &Message) -> usize {
    size_of::<Message>() + message.len()
}

/// Returns when the socket has closed, or should.
pub fn serve(stream: TcpStream, arrivals: &SyncSender<Arrival>) -> io::Result<()> {
    stream.set_read_timeout(Some(POLL))?;
    let longest = Some(MAX_MESSAGE_SIZE);
    let config = WebSocketConfig::default().max_message_size(longest).max_frame_size(longest);
    let mut socket = WebSocket::from_raw_socket(stream, Role::Server, Some(config));
    let (queue, queued) = channel();
    let tab = Tab { queue, backlog: Arc::default() };
    let arrive = |arrival| arrivals.send(arrival).map_err(|_| io::Error::from(ErrorKind::BrokenPipe));
    arrive(Arrival::Joined(tab.clone()))?;
    let (mut heard, mut pinged) = (Instant::now(), Instant::now());
    while send_queued(&mut socket, &queued, &tab.backlog).map_err(io::Error::other)? {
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
fn send_queued(
    socket: &mut WebSocket<TcpStream>,
    queued: &Receiver<Message>,
    backlog: &AtomicUsize,
) -> Result<bool, Error> {
    for message in queued.try_iter() {
        if backlog.fetch_sub(cost(&message), Ordering::Relaxed) > MAX_BACKLOG {
            return Ok(false);
        }
        socket.write(message)?;
    }
    socket.flush().map(|()| true)
}

fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tab_that_takes_nothing_is_refused_once_its_backlog_is_full() {
        let (queue, _queued) = channel();
        let (tab, mebibyte) = (Tab { queue, backlog: Arc::default() }, Message::binary(vec![0; 1 << 20]));
        assert_eq!((0..1000).take_while(|_| tab.send(mebibyte.clone())).count(), 256);
    }
}
