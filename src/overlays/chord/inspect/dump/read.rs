//! Reading a dump, as people's own scripts write one.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Dump, Pointers};
use crate::base::names::Names;
use crate::base::{Error, MAX_BITS, PlainId, Result, Space, text};

const MAX_FILE_MIB: u64 = 512;

/// Ids stay text for now, since a JSON reader would round the wide ones.
#[derive(Deserialize)]
struct Written<'a> {
    bits: &'a RawValue,
    base: Option<&'a RawValue>,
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
        let number =
            |written: &RawValue| whole(written.get().trim_matches('"')).parse().unwrap_or(0);
        let (bits, base) = (number(written.bits), written.base.map_or(2, number).into());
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
            return Ok(Pointers { is_unreachable: true, ..Pointers::default() });
        }
        let lone = node.successor.as_ref().map(std::slice::from_ref);
        let mut successors =
            node.successors.as_deref().or(lone).map(ids).transpose()?.unwrap_or_default();
        if node.successors.is_some() {
            // An empty list says that there is no successor.
            successors.resize(successors.len().max(1), None);
        }
        let fingers = ids(node.fingers.as_deref().unwrap_or_default())?;
        if fingers.len() > slots {
            return Err(format!(
                "it has {} fingers, and this ring has {slots} slots",
                fingers.len()
            ));
        }
        let predecessor = node.predecessor.map(id).transpose()?;
        Ok(Pointers { is_unreachable: false, successors, predecessor, fingers })
    }

    /// `None` for a null.
    fn named(&self, written: &RawValue) -> Result<Option<(PlainId, Option<String>)>, String> {
        let id: PlainId = match serde_json::from_str::<Option<String>>(written.get()) {
            Ok(None) => return Ok(None),
            Ok(Some(text)) if self.is_hex && text.chars().all(|it| it.is_ascii_hexdigit()) => {
                format!("0x{text}").parse()?
            }
            Ok(Some(text)) => whole(&text).parse()?,
            Err(_) => whole(written.get()).parse()?,
        };
        let (placed, bits) = (id.on_ring(self.space.bits().into()), self.space.bits());
        let refusal = || format!("{id} is past the end of a ring of {bits} bits");
        self.space.contains(placed).then(|| Some((placed, id.name()))).ok_or_else(refusal)
    }
}

/// `8` for `8.0`, as a data frame writes a column with gaps. Past 2^53 it has rounded the id, and
/// that is left to be refused.
fn whole(number: &str) -> &str {
    let is_exact =
        |digits: &str| digits.parse::<u64>().is_ok_and(|it| it < 1 << f64::MANTISSA_DIGITS);
    match number.split_once('.') {
        Some((digits, zeros)) if is_exact(digits) && zeros.bytes().all(|it| it == b'0') => digits,
        _ => number,
    }
}

fn is_bare_hex(written: &str) -> bool {
    let digits = written.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or_default();
    digits.chars().all(|it| it.is_ascii_hexdigit()) && digits.contains(char::is_alphabetic)
}
