//! The files that a mesh file names: buffers, material libraries and images.
//!
//! A mesh may come from a stranger, and what it uses ends up in takes and exported pages. So it can name neither a URL
//! nor an absolute path, and a file counts as used only once it has proved to be of the kind that was asked for.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::quoted;
use crate::physics::mesh::Image;

const MAX_FILES: usize = 4096;
const MAX_PATH: usize = 4096;
/// The widest texture that graphics cards commonly take.
const MAX_IMAGE_SIDE: u32 = 16_384;

/// How a reader gets other files.
pub trait Companions {
    /// The name and bytes of the file at `path`, relative to the file named `from`, or a whole message.
    fn read(&mut self, from: &str, path: &str) -> Result<(String, Arc<[u8]>), String>;
    /// Tells that the mesh has been read, and that this file is a part of it.
    fn accept(&mut self, name: &str, bytes: &[u8]);
}

pub(super) struct CompanionReader<'a> {
    companions: &'a mut dyn Companions,
    used: BTreeMap<String, Arc<[u8]>>,
    /// By the name of the file that refers to each, and its path there.
    images: BTreeMap<(String, String), Result<Arc<Image>, String>>,
    files_left: usize,
    bytes_left: usize,
}

impl<'a> CompanionReader<'a> {
    pub fn new(companions: &'a mut dyn Companions, max_bytes: usize) -> Self {
        Self {
            companions,
            used: BTreeMap::new(),
            images: BTreeMap::new(),
            files_left: MAX_FILES,
            bytes_left: max_bytes,
        }
    }

    /// What `parse` makes of a file's name and bytes.
    pub fn read<T>(
        &mut self,
        from: &str,
        path: &str,
        parse: impl FnOnce(&str, &Arc<[u8]>) -> Result<T, String>,
    ) -> Result<T, String> {
        if path.len() > MAX_PATH || path.contains(char::is_control) || !is_relative(path) {
            return Err(format!("{} is not a relative path", quoted(path)));
        }
        self.files_left =
            self.files_left.checked_sub(1).ok_or_else(|| format!("it names over {MAX_FILES} files"))?;
        self.spend(0)?;
        let (name, bytes) = self.companions.read(from, path)?;
        self.spend(bytes.len())?;
        let parsed = parse(&name, &bytes)?;
        self.used.insert(name, bytes);
        Ok(parsed)
    }

    /// As `read`. Exporters write paths of their own machines, so the file is also looked for beside `from`.
    pub fn find<T>(
        &mut self,
        from: &str,
        path: &str,
        parse: impl Fn(&str, &Arc<[u8]>) -> Result<T, String>,
    ) -> Result<T, String> {
        let beside = path.rsplit(['/', '\\']).next().unwrap_or(path);
        if !is_relative(path) {
            return self.read(from, beside, parse);
        }
        match self.read(from, path, &parse) {
            Err(error) if beside != path => self.read(from, beside, parse).map_err(|_| error),
            outcome => outcome,
        }
    }

    pub fn image(&mut self, from: &str, path: &str) -> Result<Arc<Image>, String> {
        let key = (from.to_owned(), path.to_owned());
        if !self.images.contains_key(&key) {
            let image = self.find(from, path, |name, bytes| {
                checked_image(bytes.clone()).map_err(|cause| format!("`{name}` {cause}"))
            });
            self.images.insert(key.clone(), image);
        }
        self.images[&key].clone()
    }

    /// The image of a `data:` URI, or of one that is a path.
    pub fn image_at_uri(&mut self, from: &str, uri: &str) -> Result<Arc<Image>, String> {
        match data_of(uri) {
            Some(bytes) => self.embedded_image(&bytes?),
            None => self.image(from, &percent_decoded(uri)),
        }
    }

    pub fn embedded_image(&mut self, bytes: &[u8]) -> Result<Arc<Image>, String> {
        self.spend(bytes.len())?;
        checked_image(bytes.into()).map_err(|cause| format!("its image {cause}"))
    }

    fn spend(&mut self, bytes: usize) -> Result<(), String> {
        self.bytes_left = self.bytes_left.saturating_sub(bytes);
        if self.bytes_left > 0 {
            Ok(())
        } else {
            Err("its buffers and images pass the limit on memory".into())
        }
    }

    pub fn accept_used(self) {
        for (name, bytes) in &self.used {
            self.companions.accept(name, bytes);
        }
    }
}

/// A colon marks a URL's scheme, or a drive.
fn is_relative(path: &str) -> bool {
    !path.is_empty() && !path.starts_with(['/', '\\']) && !path.contains(':')
}

/// The bytes of a `data:` URI, or `None` if it is another kind.
pub(super) fn data_of(uri: &str) -> Option<Result<Vec<u8>, String>> {
    let code = uri.strip_prefix("data:")?.split_once(";base64,").map(|(_, code)| code.trim_end_matches('='));
    let bytes = code.and_then(|code| STANDARD_NO_PAD.decode(code).ok());
    Some(bytes.ok_or_else(|| "a `data:` URI is not in base64".into()))
}

pub(super) fn percent_decoded(uri: &str) -> String {
    let mut parts = uri.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        match part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].iter().chain(&part.as_bytes()[2..])),
            None => bytes.extend(b"%".iter().chain(part.as_bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

pub(super) fn checked_image(bytes: Arc<[u8]>) -> Result<Arc<Image>, String> {
    match png_size(&bytes).or_else(|| jpeg_size(&bytes)) {
        None => Err("is not a PNG or a JPEG".into()),
        Some([width, height]) if width.max(height) > MAX_IMAGE_SIDE => {
            Err(format!("is over {MAX_IMAGE_SIDE} pixels across"))
        }
        Some(_) => Ok(Arc::new(Image::new(bytes))),
    }
}

fn png_size(bytes: &[u8]) -> Option<[u32; 2]> {
    let header = bytes.strip_prefix(b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR")?;
    Some(header.as_chunks().0.first_chunk()?.map(u32::from_be_bytes))
}

/// Skips segments until the start of the frame.
fn jpeg_size(bytes: &[u8]) -> Option<[u32; 2]> {
    let mut rest = bytes.strip_prefix(b"\xff\xd8")?;
    loop {
        let number = |at: usize| Some(u16::from_be_bytes(*rest.get(at..)?.first_chunk()?));
        rest = match *rest {
            [0xff, 0xff, ..] => &rest[1..],
            [0xff, 0xc0..=0xc2, ..] => return Some([number(7)?.into(), number(5)?.into()]),
            [0xff, ..] => rest.get(2 + usize::from(number(2)?)..)?,
            _ => return None,
        };
    }
}
