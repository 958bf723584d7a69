//! The rules of `docs/architecture.md` on who may import whom.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use walkdir::WalkDir;

/// From the bottom up.
const FLOORS: [&str; 9] =
    ["base", "protocol", "sim", "overlays", "layers", "scenario", "experiment", "report", "cli"];

/// Every path of the crate that `source` names, from the top. It is the code of the module `at`.
fn imports(at: &[&str], source: &str) -> Vec<Vec<String>> {
    let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
    let code =
        String::from_iter(code.map(|line| line.split("//").next().unwrap().to_owned() + " "));
    let spaced = ["{", "}", ",", ";", "(", "<", "&", "$"]
        .iter()
        .fold(code, |code, it| code.replace(it, &format!(" {it} ")));
    let (mut found, mut groups) = (Vec::new(), Vec::<Option<String>>::new());
    let mut words = spaced.split_whitespace().peekable();
    while let Some(word) = words.next() {
        let path = groups.last().cloned().flatten().unwrap_or_default() + word;
        let is_ours = path.starts_with("crate::") || path.starts_with("super::");
        match word {
            "{" => groups.push(None),
            "}" => drop(groups.pop()),
            "," => {}
            _ if word.ends_with("::") && words.next_if_eq(&"{").is_some() => {
                groups.push(is_ours.then_some(path))
            }
            _ if is_ours => {
                let ups = if path.starts_with("crate") {
                    at.len()
                } else {
                    path.matches("super::").count()
                };
                let rest = path.split("::").filter(|it| !["crate", "super"].contains(it));
                found.push(
                    at[..at.len() - ups].iter().copied().chain(rest).map(str::to_owned).collect(),
                );
            }
            _ => {}
        }
    }
    found
}

/// What is wrong with these files, each of which has its path from `src` and its text.
fn breaches(files: &[(String, String)]) -> BTreeSet<String> {
    let (mut breaches, mut siblings) = (BTreeSet::new(), BTreeSet::new());
    let folders =
        BTreeSet::from_iter(files.iter().filter_map(|(file, _)| file.strip_suffix("/mod.rs")));
    for (file, source) in files {
        let at = Vec::from_iter(file.trim_end_matches(".rs").split('/').filter(|it| *it != "mod"));
        let Some(floor) = FLOORS.iter().position(|it| *it == at[0]) else { continue };
        for import in imports(&at, source) {
            let import = Vec::from_iter(import.iter().map(String::as_str));
            let rule = match (&at[..], &import[..]) {
                (["overlays", "kademlia", ..], ["overlay", ..] | ["overlays", "kademlia", ..]) => {
                    continue;
                }
                (["overlays", "kademlia", ..], _) => {
                    "Kademlia uses only what a user's protocol can"
                }
                (_, [to, ..]) if FLOORS[floor + 1..].contains(to) || *to == "overlay" => {
                    "a floor imports only those below it"
                }
                (["overlays" | "layers", _, "node", ..], ["sim", ..]) => {
                    "a node does not see the engine"
                }
                (
                    ["overlays", "program", ..] | ["scenario", "selection"] | ["cli", ..],
                    ["overlays", "program", ..],
                ) => continue,
                (_, ["overlays", "program", ..]) => "only what starts a program knows of one",
                ([floor, own, ..], [to, other, ..]) if floor == to && own != other => {
                    siblings.insert([format!("{floor}/{own}"), format!("{floor}/{other}")]);
                    continue;
                }
                _ => continue,
            };
            breaches.insert(format!("{file}: {rule}"));
        }
    }
    for [one, other] in siblings.iter().filter(|pair| pair.iter().all(|it| folders.contains(&**it)))
    {
        if one < other && siblings.contains(&[other.clone(), one.clone()]) {
            breaches.insert(format!("{one} and {other} import each other"));
        }
    }
    breaches
}

#[test]
fn the_source_keeps_to_its_floors() {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let paths = WalkDir::new(&top).into_iter().map(|entry| entry.unwrap().into_path());
    let files = paths
        .filter(|it| it.extension().is_some_and(|it| it == "rs") && !it.ends_with("tests.rs"))
        .map(|path| {
            let name = path.strip_prefix(&top).unwrap().to_string_lossy().replace('\\', "/");
            (name, fs::read_to_string(&path).unwrap().replace('\r', ""))
        });
    let files = Vec::from_iter(files);
    assert!(
        FLOORS.iter().all(|floor| files.iter().any(|(name, _)| *name == format!("{floor}/mod.rs")))
    );
    assert_eq!(breaches(&files), BTreeSet::new());
}

#[test]
fn each_rule_is_tripped_by_an_import_however_that_is_spelt() {
    let found = |files: &[(&str, &str)]| {
        let files =
            Vec::from_iter(files.iter().map(|&(name, text)| (name.to_owned(), text.to_owned())));
        Vec::from_iter(breaches(&files)).join("; ")
    };
    for (file, source, rule) in [
        ("sim/run.rs", "use crate::overlays::chord::Settings;", "only those below it"),
        ("sim/run.rs", "use crate::{base::Time, overlays::{self}};", "only those below it"),
        ("sim/world/mod.rs", "use super::super::layers::store;", "only those below it"),
        ("overlays/chord/mod.rs", "fn f(_: &crate::layers::Store) {}", "only those below it"),
        ("layers/store/node/access.rs", "use crate::sim::Oracle;", "does not see the engine"),
        ("overlays/kademlia/mod.rs", "use crate::protocol::Address;", "what a user's protocol can"),
        ("report/html.rs", "use crate::overlays::program::Program;", "knows of one"),
    ] {
        assert!(found(&[(file, source)]).contains(rule), "{source}");
    }
    let cycle = [
        ("sim/queue/mod.rs", "use super::world::World;"),
        ("sim/world/mod.rs", "use crate::sim::queue::Queue;"),
    ];
    assert_eq!(found(&cycle), "sim/queue and sim/world import each other");
    assert_eq!(found(&cycle[..1]), "");
    assert_eq!(
        found(&[("sim/run.rs", "// As crate::overlays::chord has it.\nuse crate::base::Time;")]),
        ""
    );
}
