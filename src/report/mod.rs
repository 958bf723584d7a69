//! Results in, bytes out. Nothing here touches a file or a terminal.

pub(crate) mod json;
