//! What a script can ask of the layers.

use std::any::Any;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Setup;
use super::checkers::{inbox, links, topics};
use crate::base::{Invalid, PlainId};
use crate::sim::{self, OverlayAction};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum LayerAction {
    Links(links::Action),
    Topics(topics::Action),
    Inbox(inbox::Action),
}

impl LayerAction {
    pub(super) fn validate(&self, setup: &Setup<'_>, path: &str) -> Result<(), Invalid> {
        match self {
            Self::Links(action) => action.validate(setup, path),
            Self::Topics(action) => action.validate(setup, path),
            Self::Inbox(action) => action.validate(setup, path),
        }
    }
}

impl OverlayAction for LayerAction {
    fn actor(&self) -> Option<PlainId> {
        match self {
            Self::Links(action) => Some(action.ends().0),
            Self::Topics(action) => Some(action.actor()),
            Self::Inbox(action) => action.actor(),
        }
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

impl From<LayerAction> for sim::Action {
    fn from(action: LayerAction) -> Self {
        Self::Overlay(Arc::new(action))
    }
}
