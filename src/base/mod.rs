//! What every floor above uses: ids, time, errors, values and text.

pub(crate) mod cache;
pub(crate) mod composed;
pub(crate) mod delimited;
pub(crate) mod error;
pub(crate) mod id;
pub(crate) mod names;
pub(crate) mod notation;
pub(crate) mod text;
pub(crate) mod time;
pub(crate) mod value;
