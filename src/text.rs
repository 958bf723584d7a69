//! Reading a user's text file.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{Error, Result};

pub(crate) fn read(path: &Path, limit_mib: u64) -> Result<String> {
    Ok(decode(&read_bytes(path, limit_mib)?).into_owned())
}

/// UTF-8, or whatever the byte-order mark says.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub(crate) fn read_bytes(path: &Path, limit_mib: u64) -> Result<Vec<u8>> {
    let limit = limit_mib << 20;
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::io("read", path, cause))?;
    if bytes.len() as u64 > limit {
        return Err(Error::io("read", path, format!("it is over the limit of {limit_mib} MiB")));
    }
    Ok(bytes)
}
