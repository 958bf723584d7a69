//! Reading a user's text file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use crate::base::error::{Error, Result};

const SAMPLE_BYTES: usize = 1 << 16;

/// UTF-8, or whatever the byte-order mark says.
pub(crate) fn read(path: &Path, limit_mib: u64) -> Result<String> {
    Ok(UTF_8.decode(&read_bytes(path, limit_mib)?).0.into_owned())
}

/// The same for a table, which a spreadsheet may have saved in a code page.
pub(crate) fn decode_table(bytes: &[u8]) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // It takes a microsecond a byte, once it has met one that is not ASCII.
    let sample = bytes.chunks(SAMPLE_BYTES).position(|chunk| !chunk.is_ascii()).unwrap_or(0);
    let sample = bytes.chunks(SAMPLE_BYTES).skip(sample).take(2);
    sample.for_each(|chunk| _ = detector.feed(chunk, false));
    detector.guess(None, Utf8Detection::Allow).decode(bytes).0.into_owned()
}

/// The bytes of a file that holds text.
pub(crate) fn read_bytes(path: &Path, limit_mib: u64) -> Result<Vec<u8>> {
    let (limit, mut bytes) = (limit_mib << 20, Vec::new());
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::io("read", path, cause))?;
    if bytes.len() as u64 > limit {
        return Err(Error::io("read", path, format!("it is over the limit of {limit_mib} MiB")));
    } else if Encoding::for_bom(&bytes).is_none()
        && bytes.iter().copied().min().is_some_and(|least| least < b'\t')
    {
        let help = "if this is compressed, unpack it; save a spreadsheet as CSV, and text as UTF-8";
        return Err(Error::io("read", path, "this is binary").help(help.to_owned()));
    }
    Ok(bytes)
}
