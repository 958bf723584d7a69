//! Reading a user's text file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use crate::base::error::{Error, Result};

const COMPRESSED: &str = "this is compressed; unpack it first";
const WEB_PAGE: &str = "this is a web page; download the raw file";
/// How the files start that are given in place of text.
const SIGNATURES: [(&[u8], &str); 10] = [
    (b"\x1f\x8b", COMPRESSED),
    (b"BZh91AY", COMPRESSED),
    (b"\xfd7zXZ", COMPRESSED),
    (b"\x28\xb5\x2f\xfd", COMPRESSED),
    (b"PK\x03\x04", "this is a spreadsheet or a zip archive; save it as CSV, or unpack it"),
    (b"\xd0\xcf\x11\xe0", "this is a spreadsheet; save it as CSV"),
    (b"PAR1\x15", "this is Parquet; save it as CSV"),
    (b"<!DOCTYPE html", WEB_PAGE),
    (b"<!doctype html", WEB_PAGE),
    (b"version https://git-lfs", "this is a Git LFS pointer; run `git lfs pull`"),
];

/// UTF-8, or whatever the byte-order mark says.
pub(crate) fn read(path: &Path, limit_mib: u64) -> Result<String> {
    Ok(UTF_8.decode(&read_bytes(path, limit_mib)?).0.into_owned())
}

/// The same where text names things: a byte that is not UTF-8 becomes `\xe9`, so that two names
/// stay two.
pub(crate) fn decode_names(bytes: &[u8]) -> String {
    if Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8) {
        return UTF_8.decode(bytes).0.into_owned();
    }
    let mut text = String::new();
    for chunk in bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
}

/// The bytes of a file that holds text.
pub(crate) fn read_bytes(path: &Path, limit_mib: u64) -> Result<Vec<u8>> {
    let limit = limit_mib << 20;
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::io("read", path, cause))?;
    if bytes.len() as u64 > limit {
        return Err(Error::io("read", path, format!("it is over the limit of {limit_mib} MiB")));
    }
    what_else(&bytes).map_or(Ok(bytes), |kind| Err(Error::io("read", path, kind)))
}

fn what_else(bytes: &[u8]) -> Option<&'static str> {
    let signed = SIGNATURES.iter().find(|(start, _)| bytes.trim_ascii_start().starts_with(start));
    let is_binary = || Encoding::for_bom(bytes).is_none() && bytes.contains(&0);
    let binary = "this is binary, or UTF-16 with no byte-order mark; save it as UTF-8 text";
    signed.map(|&(_, kind)| kind).or_else(|| is_binary().then_some(binary))
}
