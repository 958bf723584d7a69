//! Chord's variants, Kademlia, users' protocols, and the ways to compare them.

mod custom;
mod fingers;
mod kademlia;
mod variants;
