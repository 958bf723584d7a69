//! What every floor above uses: ids, time, errors, values and text.

pub(crate) mod cache;
pub(crate) mod composed;
pub(crate) mod delimited;
mod error;
mod id;
pub(crate) mod names;
pub(crate) mod notation;
pub(crate) mod scalar;
pub(crate) mod text;
mod time;
mod value;

pub use error::Error;
pub(crate) use error::{Invalid, Result, require, suggest};
pub use id::Id;
pub(crate) use id::{MAX_BITS, PlainId, Space, Wide, with_id_type};
pub(crate) use time::{Time, nanos_in};
pub(crate) use value::*;
