//! A scenario's `script`, whose actions come from the engine and from each overlay.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::Time;
use crate::base::composed::{self, Composed, names_of};
use crate::layers::rings_network::LayerAction;
use crate::overlays::storage;
use crate::overlays::{chord, custom};
use crate::sim::{Action, ScriptStep};

/// A step as the file has it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Step {
    at: Time,
    action: AnyAction,
}

struct AnyAction(Action);

impl Serialize for ScriptStep {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Step { at: self.at, action: AnyAction(self.action.clone()) }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for ScriptStep {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Step::deserialize(deserializer).map(|Step { at, action }| Self { at, action: action.0 })
    }
}

impl Serialize for AnyAction {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (chord::Action::of(&self.0), self.0.of_overlay::<LayerAction>()) {
            (Some(action), _) => action.serialize(serializer),
            (_, Some(action)) => action.serialize(serializer),
            _ if let Some(action) = self.0.of_overlay::<storage::Action>() => {
                action.serialize(serializer)
            }
            _ if let Some(action) = custom::Action::of(&self.0) => action.serialize(serializer),
            _ => self.0.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for AnyAction {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        composed::read(deserializer)
    }
}

impl Composed for AnyAction {
    fn parts() -> Vec<&'static [&'static str]> {
        vec![
            names_of::<Action>(),
            names_of::<chord::Action>(),
            names_of::<custom::Action>(),
            names_of::<storage::Action>(),
            names_of::<LayerAction>(),
        ]
    }

    fn read_part<'de, D: Deserializer<'de>>(part: usize, variant: D) -> Result<Self, D::Error> {
        Ok(Self(match part {
            0 => Action::deserialize(variant)?,
            1 => chord::Action::deserialize(variant)?.into(),
            2 => custom::Action::deserialize(variant)?.into(),
            3 => storage::Action::deserialize(variant)?.into(),
            _ => LayerAction::deserialize(variant)?.into(),
        }))
    }
}
