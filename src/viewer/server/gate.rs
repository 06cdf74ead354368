//! Access control. The socket runs scripts, so neither another site nor another user of the machine may reach it.
//! A request must name the server's own host and origin, and carry the random token from the printed URL.

use subtle::ConstantTimeEq;

use super::http::{HttpError, HttpRequest, MALFORMED};

/// The page, and the socket.
pub const PATHS: [&str; 2] = ["/", "/socket"];

const HOSTS: [&str; 2] = ["127.0.0.1", "localhost"];

pub struct AccessControl {
    pub port: u16,
    pub token: String,
}

pub enum Route {
    Page,
    Socket { key: String },
}

impl AccessControl {
    pub fn url(&self) -> String {
        format!("http://{}:{}/?token={}", HOSTS[0], self.port, self.token)
    }

    pub fn admit(&self, request: &HttpRequest) -> Result<Route, HttpError> {
        let forbidden = |reason| Err(HttpError("403 Forbidden", reason));
        // DNS rebinding can lead another site's name here, but that name is then the `Host`.
        if !matches!(request.header("host")[..], [host] if self.is_own(host)) {
            return forbidden("The viewer answers to no other host or port than its own.");
        }
        let is_own_origin =
            |origin: &&str| origin.strip_prefix("http://").is_some_and(|host| self.is_own(host));
        if !request.header("origin").iter().all(is_own_origin) {
            return forbidden("The viewer answers no other origin than its own.");
        }
        if request.method != "GET" {
            return Err(HttpError("405 Method Not Allowed", "The viewer takes only GET."));
        }
        let (path, query) = request.target.split_once('?').unwrap_or((&request.target, ""));
        if !PATHS.contains(&path) {
            return Err(HttpError("404 Not Found", "The viewer has no such page."));
        }
        let token = query.split('&').find_map(|pair| pair.strip_prefix("token="));
        if !token.is_some_and(|token| token.as_bytes().ct_eq(self.token.as_bytes()).into()) {
            return forbidden("The token is missing or wrong. Use the whole URL that jounce printed.");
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
            _ => Err(MALFORMED),
        }
    }

    /// The content security policy: the page may run its own scripts and reach its own socket, and nothing else.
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
