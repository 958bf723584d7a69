//! The pointers of a real ring, in the form that `ring --json` prints, and what is wrong with them.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Flaw, Kind};
use crate::error::{Error, Result};
use crate::id::{Id, MAX_BITS, PlainId, Space, Wide};
use crate::names::Names;
use crate::overlays::chord::checker::ring_breaches;
use crate::overlays::chord::node::Slots;
use crate::protocol::{Address, Peer};
use crate::text;

const MAX_FILE_MIB: u64 = 512;

pub(crate) struct Dump {
    pub space: Space,
    pub base: u64,
    pub nodes: BTreeMap<PlainId, Pointers>,
    pub names: Names,
    /// How the ids were read, where that could be in doubt.
    pub remark: Option<&'static str>,
}

/// A part that the dump leaves out is `None`.
pub(crate) struct Pointers {
    /// `None` for an unreachable member, whose pointers are not known.
    pub successors: Option<Vec<Option<PlainId>>>,
    pub predecessor: Option<Option<PlainId>>,
    pub fingers: Option<Vec<Option<PlainId>>>,
}

/// Ids stay text for now, since a JSON reader would round the wide ones.
#[derive(Deserialize)]
struct Written<'a> {
    bits: u32,
    base: Option<u64>,
    #[serde(borrow)]
    nodes: Vec<WrittenNode<'a>>,
}

#[derive(Deserialize)]
struct WrittenNode<'a> {
    id: &'a RawValue,
    name: Option<String>,
    #[serde(default)]
    unreachable: bool,
    #[serde(default, borrow, deserialize_with = "even_if_null")]
    successor: Option<&'a RawValue>,
    successors: Option<Vec<&'a RawValue>>,
    #[serde(default, borrow, deserialize_with = "even_if_null")]
    predecessor: Option<&'a RawValue>,
    fingers: Option<Vec<&'a RawValue>>,
}

fn even_if_null<'de, D: serde::Deserializer<'de>>(
    from: D,
) -> Result<Option<&'de RawValue>, D::Error> {
    <&RawValue>::deserialize(from).map(Some)
}

impl Dump {
    /// Whether the file is JSON that lists nodes, which neither a scenario nor a result is.
    pub fn is_at(path: &Path) -> bool {
        let fields =
            |text: &str| serde_json::from_str::<BTreeMap<String, serde::de::IgnoredAny>>(text).ok();
        text::read(path, MAX_FILE_MIB)
            .is_ok_and(|text| fields(&text).is_some_and(|it| it.contains_key("nodes")))
    }

    pub fn read(path: &Path) -> Result<Self> {
        let form = r#"a dump is {"bits": 6, "nodes": [{"id": 1, "successors": [8]}, ...]}"#;
        let refusal = |cause| Error::io("read", path, cause).help(form.to_owned());
        let text = text::read(path, MAX_FILE_MIB)?;
        Self::of(&serde_json::from_str(&text).map_err(|it| refusal(it.to_string()))?)
            .map_err(refusal)
    }

    fn of(written: &Written<'_>) -> Result<Self, String> {
        let (bits, base) = (written.bits, written.base.unwrap_or(2));
        if !(1..=MAX_BITS).contains(&bits) || !(2..=256).contains(&base) || written.nodes.is_empty()
        {
            return Err(format!(
                "a ring has from 1 to {MAX_BITS} bits, a base from 2 to 256, and a node"
            ));
        }
        let space = Space::new(bits);
        let reader =
            IdReader { space, is_hex: written.nodes.iter().any(|node| is_bare_hex(node.id.get())) };
        let remark = reader.is_hex.then_some("some ids have hexadecimal digits and no `0x`, so every id in quotes is read as hexadecimal");
        let mut dump =
            Self { space, base, nodes: BTreeMap::new(), names: Names::default(), remark };
        let slots = dump.slots().count() as usize;
        for node in &written.nodes {
            let (id, name) = reader.named(node.id)?.ok_or("a node's id is null")?;
            let spelt = space.format_id(id);
            let pointers =
                reader.pointers(node, slots).map_err(|what| format!("node {spelt}: {what}"))?;
            if dump.nodes.insert(id, pointers).is_some() {
                return Err(format!("node {spelt} is listed twice"));
            }
            node.name
                .clone()
                .or(name)
                .into_iter()
                .for_each(|name| dump.names.add(spelt.clone(), name));
        }
        Ok(dump)
    }

    /// Every pointer that is not the true one, among the nodes that are listed.
    pub fn flaws(&self) -> Vec<Flaw> {
        let (ids, slots, space) =
            (Vec::from_iter(self.nodes.keys().copied()), self.slots(), self.space);
        let owner = |key: PlainId| ids[ids.partition_point(|&id| id < key) % ids.len()];
        let mut flaws = Vec::new();
        for (place, (&id, Pointers { successors, predecessor, fingers })) in
            self.nodes.iter().enumerate()
        {
            let mut judge = |kind, index, is: Option<PlainId>, truth| {
                flaws.extend((is != Some(truth)).then(|| Flaw {
                    node: space.format_id(id),
                    kind,
                    index,
                    is: is.map(|id| space.format_id(id)),
                    should_be: space.format_id(truth),
                    is_dead: is.is_some_and(|id| !self.nodes.contains_key(&id)),
                }));
            };
            for (index, &entry) in successors.iter().flatten().enumerate() {
                judge(Kind::Successors, Some(index), entry, ids[(place + 1 + index) % ids.len()]);
            }
            if let Some(predecessor) = *predecessor {
                judge(
                    Kind::Predecessor,
                    None,
                    predecessor,
                    ids[(place + ids.len() - 1) % ids.len()],
                );
            }
            for (slot, &finger) in fingers.iter().flatten().enumerate() {
                let start = space.plain(space.place::<Wide>(id).plus(slots.start(slot as u32)));
                judge(Kind::Fingers, Some(slot), finger, owner(start));
            }
        }
        flaws
    }

    /// Each of the ring's four invariants that is broken, with what that means.
    pub fn breaches(&self) -> Vec<(&'static str, &'static str)> {
        let peer = |&id: &PlainId| Peer::new(self.space.place::<Wide>(id), Address::first(0));
        let list_of = |(id, node): (_, &Pointers)| {
            Some((peer(id), Vec::from_iter(node.successors.as_ref()?.iter().flatten().map(peer))))
        };
        ring_breaches(&Vec::from_iter(self.nodes.iter().filter_map(list_of)))
    }

    fn slots(&self) -> Slots {
        Slots::new(self.space, self.base, 1)
    }
}

struct IdReader {
    space: Space,
    /// Whether a string is hexadecimal even without `0x`.
    is_hex: bool,
}

impl IdReader {
    fn pointers(&self, node: &WrittenNode<'_>, slots: usize) -> Result<Pointers, String> {
        let id = |id: &RawValue| Ok(self.named(id)?.map(|(id, _)| id));
        let ids =
            |ids: &[&RawValue]| ids.iter().copied().map(id).collect::<Result<Vec<_>, String>>();
        if node.unreachable {
            return Ok(Pointers { successors: None, predecessor: None, fingers: None });
        }
        let lone = node.successor.as_ref().map(std::slice::from_ref);
        let mut successors =
            ids(node.successors.as_deref().or(lone).ok_or("`successors` is missing")?)?;
        successors.resize(successors.len().max(1), None);
        let fingers = node.fingers.as_deref().filter(|it| !it.is_empty()).map(ids).transpose()?;
        if let Some(count) = fingers.as_ref().map(Vec::len).filter(|&count| count != slots) {
            return Err(format!(
                "it has {count} fingers, and this ring has {slots} slots; give null for one that is missing"
            ));
        }
        Ok(Pointers {
            successors: Some(successors),
            predecessor: node.predecessor.map(id).transpose()?,
            fingers,
        })
    }

    /// `None` for a null.
    fn named(&self, written: &RawValue) -> Result<Option<(PlainId, Option<String>)>, String> {
        let id: PlainId = match serde_json::from_str::<Option<String>>(written.get()) {
            Ok(None) => return Ok(None),
            Ok(Some(text)) if self.is_hex && text.chars().all(|it| it.is_ascii_hexdigit()) => {
                format!("0x{text}").parse()?
            }
            Ok(Some(text)) => text.parse()?,
            Err(_) => written.get().parse()?,
        };
        let (placed, bits) = (id.on_ring(self.space.bits().into()), self.space.bits());
        let refusal = || format!("{id} is past the end of a ring of {bits} bits");
        self.space.contains(placed).then(|| Some((placed, id.name()))).ok_or_else(refusal)
    }
}

fn is_bare_hex(written: &str) -> bool {
    let digits = written.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or_default();
    digits.chars().all(|it| it.is_ascii_hexdigit()) && digits.contains(char::is_alphabetic)
}
