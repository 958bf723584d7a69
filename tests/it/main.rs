//! The one integration-test binary, with a module for each topic.

mod bundled;
mod commands;
mod output;
mod support;
