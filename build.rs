//! Rebuilds the crate when a bundled scenario changes, and gives it a hash of its own source, which
//! keeps the resumed runs and the shards of different builds apart.

use std::path::Path;
use std::{fs, io};

/// What a run's result depends on: the code, and the versions and features of its dependencies.
const SOURCES: [&str; 3] = ["src", "Cargo.toml", "Cargo.lock"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=scenarios");
    // The tests' long sweeps.
    println!("cargo::rerun-if-env-changed=CHORDSIM_THOROUGH\ncargo::rustc-check-cfg=cfg(thorough)");
    if std::env::var_os("CHORDSIM_THOROUGH").is_some() {
        println!("cargo::rustc-cfg=thorough");
    }
    let mut sum = 0u32;
    // Inside another workspace, the crate may have no lock file of its own.
    for source in SOURCES.map(Path::new).into_iter().filter(|source| source.exists()) {
        println!("cargo::rerun-if-changed={}", source.display());
        sum = sum.wrapping_add(hash(source)?);
    }
    println!("cargo::rustc-env=SOURCE_HASH={sum:08x}");
    Ok(())
}

/// FNV-1a of each file of Rust's or Cargo's, summed so that their order does not matter.
fn hash(path: &Path) -> io::Result<u32> {
    if path.is_dir() {
        let add =
            |sum: u32, entry: io::Result<fs::DirEntry>| Ok(sum.wrapping_add(hash(&entry?.path())?));
        return fs::read_dir(path)?.try_fold(0, add);
    }
    if !matches!(path.extension().and_then(|ending| ending.to_str()), Some("rs" | "toml" | "lock"))
    {
        return Ok(0);
    }
    let step = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    // Git on Windows changes the line endings of the same commit.
    Ok(fs::read(path)?.into_iter().filter(|&byte| byte != b'\r').fold(0x811c_9dc5, step))
}
