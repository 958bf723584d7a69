//! The lines that pass between the simulator and a program. All of this is a promise.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use crate::base::{PlainId, Wide};

const VERSION: u32 = 1;

/// An id, which a program always gets as a decimal string.
#[derive(Clone, Copy)]
pub(super) struct Decimal(pub Wide);

#[derive(Serialize)]
#[serde(tag = "type", rename = "begin")]
pub(super) struct Begin {
    protocol: u32,
    bits: u32,
    successors: usize,
    timeout_ms: serde_json::Number,
    #[serde(skip_serializing_if = "Option::is_none")]
    replicas: Option<u64>,
}

#[derive(Serialize)]
pub(super) struct Stored {
    pub key: Decimal,
    pub value: String,
}

#[derive(Serialize)]
pub(super) struct Input<'a> {
    #[serde(flatten)]
    pub event: Event<'a>,
    pub node: Decimal,
    pub now_ms: serde_json::Number,
    pub random: u32,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(super) enum Event<'a> {
    Start {
        predecessor: Option<Decimal>,
        successors: Vec<Decimal>,
        fingers: Vec<Option<Decimal>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        values: Option<Vec<Stored>>,
    },
    Join {
        via: Decimal,
    },
    Tick {
        task: &'static str,
    },
    Lookup {
        ticket: u64,
        key: Decimal,
    },
    Put {
        ticket: u64,
        key: Decimal,
        value: String,
    },
    Get {
        ticket: u64,
        key: Decimal,
    },
    Message {
        from: Decimal,
        body: &'a RawValue,
    },
    Timer {
        body: &'a RawValue,
    },
    Leave,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Reply {
    pub send: Option<Vec<Send>>,
    pub timers: Option<Vec<Timer>>,
    pub answers: Option<Vec<Answer>>,
    pub state: Option<State>,
}

#[derive(Deserialize)]
pub(super) struct Send {
    pub to: PlainId,
    #[serde(default)]
    pub body: Body,
}

#[derive(Deserialize)]
pub(super) struct Timer {
    pub after_ms: f64,
    #[serde(default)]
    pub body: Body,
}

#[derive(Deserialize)]
pub(super) struct Answer {
    pub ticket: u64,
    #[serde(default, deserialize_with = "even_if_null")]
    pub owner: Option<Option<PlainId>>,
    /// These are checked only in the answer to a put, or to a get.
    pub stored: Option<serde_json::Value>,
    #[serde(default, deserialize_with = "even_if_null")]
    pub value: Option<serde_json::Value>,
}

/// A part that is `None` is unchanged.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct State {
    pub successors: Option<Vec<Option<PlainId>>>,
    #[serde(deserialize_with = "even_if_null")]
    pub predecessor: Option<Option<PlainId>>,
    pub fingers: Option<Vec<Option<PlainId>>>,
}

/// Any JSON. It is kept as text, so that a number of 160 bits comes back whole.
#[derive(Clone, Default, Deserialize)]
pub(crate) struct Body(pub Box<RawValue>);

impl Begin {
    pub fn new(bits: u32, successors: usize, timeout_us: u64, replicas: Option<u64>) -> Self {
        Self { protocol: VERSION, bits, successors, timeout_ms: milliseconds(timeout_us), replicas }
    }
}

/// Without a fraction where there is none, for the languages that read it into an integer.
pub(super) fn milliseconds(micros: u64) -> serde_json::Number {
    match micros % 1_000 {
        0 => (micros / 1_000).into(),
        _ => serde_json::Number::from_f64(micros as f64 / 1e3).expect("it is finite"),
    }
}

impl Reply {
    /// Each field that means nothing here is passed to `ignore`.
    pub fn read(line: &[u8], ignore: impl Fn(String)) -> Result<Self, String> {
        if !line.trim_ascii_start().starts_with(b"{") {
            return Err("its reply is not a JSON object; a log goes to standard error".to_owned());
        }
        let mut json = serde_json::Deserializer::from_slice(line);
        let reply = serde_ignored::deserialize(&mut json, |path| {
            if let serde_ignored::Path::Map { key, .. } = path {
                ignore(key);
            }
        });
        let whole = reply.and_then(|reply| json.end().map(|()| reply));
        whole.map_err(|cause| format!("its reply is not valid: {cause}"))
    }
}

impl Body {
    /// Its length without the spaces between its tokens.
    pub fn compact_length(&self) -> u64 {
        let (mut is_in_string, mut is_escaped) = (false, false);
        let counts = |&byte: &u8| {
            is_in_string ^= byte == b'"' && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            is_in_string || !byte.is_ascii_whitespace()
        };
        self.0.get().bytes().filter(counts).count() as u64
    }
}

impl Serialize for Decimal {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match u64::try_from(self.0) {
            Ok(narrow) => serializer.collect_str(&narrow),
            Err(_) => serializer.collect_str(&self.0),
        }
    }
}

fn even_if_null<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(from).map(Some)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bodys_length_is_that_of_its_compact_form() {
        let text = r#"{"a b": [1, "\\", "\" x"],  "c" : null}"#;
        let compact = serde_json::from_str::<serde_json::Value>(text).unwrap().to_string();
        let body: Body = serde_json::from_str(text).unwrap();
        assert_eq!(body.compact_length(), compact.len() as u64);
    }
}
