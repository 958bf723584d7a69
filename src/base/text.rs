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
    let encoding = str::from_utf8(bytes).map_or_else(
        |error| {
            // Guessing takes a microsecond a byte, so it gets only the place where UTF-8 fails.
            let sample = &bytes[error.valid_up_to()..];
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(&sample[..sample.len().min(SAMPLE_BYTES)], sample.len() <= SAMPLE_BYTES);
            detector.guess(None, Utf8Detection::Deny)
        },
        |_| UTF_8,
    );
    encoding.decode(bytes).0.into_owned()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_apart_wherever_a_code_page_shows() {
        let late =
            ["é,1\n".as_bytes(), &b"host,2\n".repeat(SAMPLE_BYTES), b"caf\xe9,3\ncaf\xe8"].concat();
        for bytes in [&late[..], b"host\ncaf\xe9"] {
            assert!(!decode_table(bytes).contains(char::REPLACEMENT_CHARACTER));
        }
        assert_eq!(decode_table(b"host,1\nZ\xfcrich,2\n"), "host,1\nZürich,2\n");
    }
}
