//! The viewer as a renderer of videos. Its page, `page/video.js`, is sent a whole film. It draws each frame, and
//! sends back the pixels. It keeps only a few frames ahead of those that have been acknowledged.

use std::io::{self, ErrorKind};
use std::net::TcpStream;
use std::sync::mpsc::{Receiver, sync_channel};

use serde::Serialize;
use tungstenite::protocol::{Role, WebSocketConfig};
use tungstenite::{Message, WebSocket};

use super::{page, server};
use crate::output::film::Encoder;
use crate::runtime::{Error, MotionRuntime};

/// The bytes of frames that a browser's tab can hold in memory.
const MAX_UNPACKED: usize = 1 << 30;
/// The film is sent in chunks of about this many bytes.
const CHUNK_SIZE: usize = 4 << 20;
/// Room for the text of an error, however small the picture.
const MAX_TEXT_SIZE: usize = 1 << 16;

/// The film of a run that is to become a video.
pub struct Footage {
    encoder: Encoder,
    chunks: Vec<Vec<u8>>,
    /// How long it lasts, in seconds.
    pub end: f64,
    /// Whether the run went on after a browser could hold no more.
    pub is_cut_short: bool,
}

/// What the page is to draw. Frame k shows the time k / `fps`.
#[derive(Clone, Copy, Serialize)]
pub struct RenderJob {
    pub width: u32,
    pub height: u32,
    pub fps: f64,
    pub frames: u64,
}

/// A server that waits for one browser to open its page.
pub struct RenderServer {
    pub url: String,
    sockets: Receiver<TcpStream>,
}

/// A page at work. Its calls block for as long as the browser lives.
pub struct RenderPage {
    socket: WebSocket<TcpStream>,
    frame_size: usize,
}

impl Default for Footage {
    fn default() -> Self {
        Self { encoder: Encoder::for_export(), chunks: Vec::new(), end: 0.0, is_cut_short: false }
    }
}

impl Footage {
    /// Call at time 0, and after each step.
    pub fn add_frame(&mut self, runtime: &MotionRuntime) {
        self.is_cut_short = self.encoder.bytes_unpacked() > MAX_UNPACKED;
        if !self.is_cut_short {
            self.encoder.add(runtime);
            // The last step may pass the length that was asked for.
            self.end = runtime.time().min(runtime.length().unwrap_or(f64::INFINITY));
        }
        if self.encoder.bytes_waiting() > CHUNK_SIZE {
            self.chunks.push(self.encoder.chunk());
        }
    }

    pub fn into_chunks(mut self) -> Vec<Vec<u8>> {
        self.chunks.push(self.encoder.chunk());
        self.chunks
    }
}

impl RenderServer {
    pub fn start() -> Result<Self, Error> {
        let (sender, sockets) = sync_channel(1);
        let hand_over =
            move |stream| sender.try_send(stream).map_err(|_| ErrorKind::ConnectionRefused.into());
        Ok(Self { url: server::open(0, page::video_page, hand_over)?, sockets })
    }

    /// The socket of a page that has connected, if one has.
    pub fn connection(&self) -> Option<TcpStream> {
        self.sockets.try_recv().ok()
    }
}

impl RenderPage {
    pub fn start(stream: TcpStream, film: Vec<Vec<u8>>, job: RenderJob) -> io::Result<Self> {
        stream.set_read_timeout(None)?;
        stream.set_write_timeout(None)?;
        let frame_size = 4 * job.width as usize * job.height as usize;
        let longest = Some(frame_size.max(MAX_TEXT_SIZE));
        let config = WebSocketConfig::default().max_message_size(longest).max_frame_size(longest);
        let mut socket = WebSocket::from_raw_socket(stream, Role::Server, Some(config));
        for message in
            film.into_iter().map(Message::binary).chain([Message::text(serde_json::to_string(&job)?)])
        {
            socket.send(message).map_err(io::Error::other)?;
        }
        Ok(Self { socket, frame_size })
    }

    /// The next frame's red, green, blue and unused bytes, in sRGB, with the bottom row first.
    pub fn frame(&mut self) -> io::Result<impl AsRef<[u8]> + use<>> {
        loop {
            match self.socket.read().map_err(io::Error::other)? {
                Message::Binary(pixels) if pixels.len() == self.frame_size => {
                    self.socket.send(Message::text("next")).map_err(io::Error::other)?;
                    return Ok(pixels);
                }
                Message::Binary(_) => return Err(io::Error::other("a frame has the wrong size")),
                Message::Text(reason) => return Err(io::Error::other(reason.as_str().to_owned())),
                Message::Close(_) => return Err(io::Error::other("its page has closed")),
                _ => {}
            }
        }
    }
}
