//! The one integration-test binary, with a module for each topic.

mod architecture;
mod bound;
mod bundled;
mod commands;
mod compare;
mod explorer;
mod inbox;
mod input;
mod living;
mod networks;
mod output;
mod pages;
mod properties;
mod proximity;
mod released_api;
mod released_files;
mod repeatable;
mod routing;
mod search;
mod shards;
mod support;
mod timing;
mod topics;
mod unusual;
mod worked;
