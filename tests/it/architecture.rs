//! The rules of `docs/architecture.md` that can be read off the source.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

/// From the bottom up.
const FLOORS: [&str; 7] =
    ["protocol", "sim", "overlays", "scenario", "experiment", "report", "cli"];

/// Each line under `folder` that holds one of `words`, with its file.
fn mentions(folder: &str, words: &[&str]) -> Vec<String> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(folder);
    let files = WalkDir::new(top).into_iter().map(|entry| entry.unwrap().into_path());
    let files = files.filter(|path| path.is_file() && !path.ends_with("tests.rs"));
    let mut found = Vec::new();
    for path in files {
        // Neither the standard library's function nor the program's name is about Chord.
        let text = fs::read_to_string(&path).unwrap().to_lowercase();
        let text = text.replace("iter::successors", "").replace("chordsim", "");
        let lines = text.lines().filter(|line| words.iter().any(|word| line.contains(word)));
        found.extend(lines.map(|line| format!("{}: {line}", path.display())));
    }
    found
}

#[test]
fn a_floor_imports_only_those_below_it() {
    assert!(!mentions("cli", &["crate::report"]).is_empty());
    for (position, floor) in FLOORS.iter().enumerate() {
        for above in &FLOORS[position + 1..] {
            assert_eq!(mentions(floor, &[&format!("crate::{above}")]), [""; 0]);
        }
    }
}

#[test]
fn the_engine_knows_no_protocol() {
    for floor in ["protocol", "sim"] {
        let words = ["chord", "successor", "predecessor", "finger ", "fingers", "topic", "inbox"];
        assert_eq!(mentions(floor, &words), [""; 0]);
    }
}

#[test]
fn chord_knows_no_layer() {
    assert_eq!(
        mentions(
            "overlays/chord",
            &["rings_network", "rings network", "topic", "inbox", "overlays::store", "replica"]
        ),
        [""; 0]
    );
}

#[test]
fn no_node_imports_the_engine() {
    for overlay in ["chord", "layered", "rings_network", "store"] {
        assert_eq!(mentions(&format!("overlays/{overlay}/node"), &["crate::sim"]), [""; 0]);
    }
}

#[test]
fn kademlia_uses_only_what_a_users_protocol_can() {
    let imports = mentions("overlays/kademlia", &["crate::"]);
    assert!(!imports.is_empty());
    assert!(imports.iter().all(|line| line.contains("crate::overlay::")), "{imports:?}");
}

#[test]
fn no_two_sibling_folders_import_each_other() {
    for floor in FLOORS {
        let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(floor);
        let entries =
            fs::read_dir(top).unwrap().map(Result::unwrap).filter(|it| it.path().is_dir());
        let folders = Vec::from_iter(entries.map(|it| it.file_name().into_string().unwrap()));
        let imports = |one: &str, other: &str| {
            !mentions(
                &format!("{floor}/{one}"),
                &[&format!("{floor}::{other}::"), &format!("super::{other}::")],
            )
            .is_empty()
        };
        for (position, one) in folders.iter().enumerate() {
            for other in &folders[position + 1..] {
                assert!(
                    !(imports(one, other) && imports(other, one)),
                    "{floor}: {one} and {other}"
                );
            }
        }
    }
}
