//! The one integration-test binary, with a module for each topic.

mod bound;
mod bundled;
mod commands;
mod input;
mod networks;
mod output;
mod properties;
mod proximity;
mod repeatable;
mod support;
mod timing;
mod worked;
