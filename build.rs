//! Rebuilds the crate when a bundled scenario changes, and gives it a hash of its own source.

use std::path::Path;
use std::{fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=scenarios");
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-env=SOURCE_HASH={:08x}", hash(Path::new("src"))?);
    Ok(())
}

/// FNV-1a of each Rust file, summed so that their order does not matter.
fn hash(path: &Path) -> io::Result<u32> {
    if path.is_dir() {
        let add =
            |sum: u32, entry: io::Result<fs::DirEntry>| Ok(sum.wrapping_add(hash(&entry?.path())?));
        return fs::read_dir(path)?.try_fold(0, add);
    }
    if path.extension().is_none_or(|extension| extension != "rs") {
        return Ok(0);
    }
    let step = |hash: u32, &byte: &u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    Ok(fs::read(path)?.iter().fold(0x811c_9dc5, step))
}
