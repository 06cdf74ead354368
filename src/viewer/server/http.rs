//! As much HTTP as the viewer needs: one request for each connection, with no body.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::{Duration, Instant};

use tungstenite::handshake::derive_accept_key;

/// Bytes. Cookies are shared by all of a host's ports, so other local servers' come here too.
const MAX_REQUEST_SIZE: usize = 32 << 10;
const MAX_HEADERS: usize = 64;
/// For the whole of a request, however slowly it arrives.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);
const LINGER_TIMEOUT: Duration = Duration::from_secs(1);

pub struct HttpRequest {
    pub method: String,
    pub target: String,
    headers: Vec<(String, String)>,
}

impl HttpRequest {
    /// The value of each header of this name.
    pub fn header(&self, name: &str) -> Vec<&str> {
        let named = self.headers.iter().filter(|(known, _)| known.eq_ignore_ascii_case(name));
        named.map(|(_, value)| value.as_str()).collect()
    }
}

/// A status, and the reason for it.
pub struct HttpError(pub &'static str, pub &'static str);

pub const MALFORMED: HttpError = HttpError("400 Bad Request", "The request is malformed.");

pub fn read(stream: &mut TcpStream) -> Result<HttpRequest, HttpError> {
    let (mut bytes, mut length, deadline) = (vec![0; MAX_REQUEST_SIZE], 0, Instant::now() + REQUEST_TIMEOUT);
    while length < bytes.len() {
        length += match read_by(deadline, stream, &mut bytes[length..]) {
            Ok(0) => return Err(MALFORMED),
            Ok(count) => count,
            Err(_) => return Err(HttpError("408 Request Timeout", "The request took too long.")),
        };
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        match request.parse(&bytes[..length]) {
            Ok(httparse::Status::Partial) => {}
            Ok(httparse::Status::Complete(_)) => {
                let own = |header: &httparse::Header| {
                    (header.name.to_owned(), String::from_utf8_lossy(header.value).into_owned())
                };
                return Ok(HttpRequest {
                    method: request.method.unwrap_or_default().to_owned(),
                    target: request.path.unwrap_or_default().to_owned(),
                    headers: request.headers.iter().map(own).collect(),
                });
            }
            Err(httparse::Error::TooManyHeaders) => break,
            Err(_) => return Err(MALFORMED),
        }
    }
    Err(HttpError("431 Request Header Fields Too Large", "The request is too large."))
}

fn read_by(deadline: Instant, stream: &mut TcpStream, bytes: &mut [u8]) -> io::Result<usize> {
    loop {
        // A timeout of zero is an error, as it should be here.
        stream.set_read_timeout(Some(deadline.saturating_duration_since(Instant::now())))?;
        match stream.read(bytes) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            outcome => return outcome,
        }
    }
}

pub fn refuse(stream: TcpStream, HttpError(status, reason): HttpError) -> io::Result<()> {
    respond(stream, status, "text/plain", "default-src 'none'", &format!("{reason}\n"))
}

pub fn upgrade(stream: &mut TcpStream, key: &str) -> io::Result<()> {
    let head = format!(
        "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
         Sec-WebSocket-Accept: {}\r\n\r\n",
        derive_accept_key(key.as_bytes())
    );
    stream.write_all(head.as_bytes())
}

pub fn respond(mut stream: TcpStream, status: &str, kind: &str, policy: &str, body: &str) -> io::Result<()> {
    let response = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {kind}; charset=utf-8\r\nContent-Length: {}\r\n\
         Content-Security-Policy: {policy}\r\nReferrer-Policy: no-referrer\r\nX-Content-Type-Options: nosniff\r\n\
         Cross-Origin-Resource-Policy: same-origin\r\nCache-Control: no-store\r\nAllow: GET\r\n\
         Connection: close\r\n\r\n{body}",
        body.len()
    );
    stream.write_all(response.as_bytes())?;
    stream.shutdown(Shutdown::Write)?;
    // Closing with bytes unread would reset the connection, and the client could lose the answer.
    let deadline = Instant::now() + LINGER_TIMEOUT;
    while read_by(deadline, &mut stream, &mut [0; 4096])? > 0 {}
    Ok(())
}
