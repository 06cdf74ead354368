//! Who is let in. The socket runs scripts, so neither another site nor another user of the machine may reach it.

use std::hint::black_box;

use super::http::{Refusal, Request};

/// The page, and the socket.
pub const PATHS: [&str; 2] = ["/", "/socket"];

const HOSTS: [&str; 2] = ["127.0.0.1", "localhost"];

pub struct Gate {
    pub port: u16,
    pub token: String,
}

pub enum Route {
    Page,
    Socket { key: String },
}

impl Gate {
    pub fn url(&self) -> String {
        format!("http://{}:{}/?token={}", HOSTS[0], self.port, self.token)
    }

    pub fn admit(&self, request: &Request) -> Result<Route, Refusal> {
        // Another site's name can be made to lead here, but it is then the `Host`.
        if !matches!(request.header("host")[..], [host] if self.is_own(host)) {
            return Err(Refusal::ForeignHost);
        }
        let is_own_origin =
            |origin: &&str| origin.strip_prefix("http://").is_some_and(|host| self.is_own(host));
        if !request.header("origin").iter().all(is_own_origin) {
            return Err(Refusal::ForeignOrigin);
        }
        if request.method != "GET" {
            return Err(Refusal::Method);
        }
        let (path, query) = request.target.split_once('?').unwrap_or((&request.target, ""));
        if !PATHS.contains(&path) {
            return Err(Refusal::Path);
        }
        let token = query.split('&').find_map(|pair| pair.strip_prefix("token="));
        if !token.is_some_and(|token| is_same_secret(token, &self.token)) {
            return Err(Refusal::Token);
        }
        if path == "/" {
            return Ok(Route::Page);
        }
        let [upgrade, version, key] =
            ["upgrade", "sec-websocket-version", "sec-websocket-key"].map(|name| request.header(name));
        match (&upgrade[..], &version[..], &key[..]) {
            ([upgrade], ["13"], [key]) if upgrade.eq_ignore_ascii_case("websocket") => {
                Ok(Route::Socket { key: (*key).to_owned() })
            }
            _ => Err(Refusal::Malformed),
        }
    }

    /// Lets the page run its own scripts and reach its own socket, and nothing else.
    pub fn policy(&self, nonce: &str) -> String {
        let sockets = HOSTS.map(|host| format!("ws://{host}:{}", self.port)).join(" ");
        format!(
            "default-src 'none'; script-src 'nonce-{nonce}' data:; style-src 'unsafe-inline'; img-src data:; \
             connect-src {sockets}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
        )
    }

    fn is_own(&self, authority: &str) -> bool {
        let (host, port) = authority.split_once(':').unwrap_or((authority, "80"));
        HOSTS.iter().any(|own| own.eq_ignore_ascii_case(host)) && port == self.port.to_string()
    }
}

/// Takes as long wherever the two differ. The length is no secret.
fn is_same_secret(given: &str, secret: &str) -> bool {
    let difference = given.bytes().zip(secret.bytes()).fold(0, |bits, (a, b)| black_box(bits | (a ^ b)));
    given.len() == secret.len() && difference == 0
}
