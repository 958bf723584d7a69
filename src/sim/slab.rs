//! Storage for short-lived things that are named by a [`Token`].

use std::num::NonZeroU32;

use crate::cache::prefetch_place;
use crate::protocol::Token;

/// Reuses the newest free place first, so memory follows what is held at one time, and stays in
/// the cache.
pub(super) struct Slab<T> {
    places: Vec<Place<T>>,
    free: Vec<u32>,
}

#[repr(C)] // The generation is read first, so it goes in the line that is fetched first.
struct Place<T> {
    generation: NonZeroU32,
    value: Option<T>,
}

impl<T> Slab<T> {
    pub fn new() -> Self {
        Self { places: Vec::new(), free: Vec::new() }
    }

    #[inline(always)]
    pub fn insert(&mut self, value: T) -> Token {
        let index = self.free.pop().unwrap_or_else(|| {
            self.places.push(Place { generation: NonZeroU32::MIN, value: None });
            self.places.len() as u32 - 1
        });
        let place = &mut self.places[index as usize];
        place.value = Some(value);
        Token { index, generation: place.generation }
    }

    #[inline(always)]
    pub fn remove(&mut self, token: Token) -> Option<T> {
        let place = self.place(token)?;
        let value = place.value.take()?;
        place.generation = place.generation.checked_add(1).unwrap_or(NonZeroU32::MIN);
        self.free.push(token.index);
        Some(value)
    }

    #[inline]
    pub fn get_mut(&mut self, token: Token) -> Option<&mut T> {
        self.place(token)?.value.as_mut()
    }

    #[inline(always)]
    pub fn prefetch(&self, index: u32) {
        prefetch_place(&self.places, index as usize);
    }

    pub fn iter(&self) -> impl Iterator<Item = (Token, &T)> {
        (0..self.places.len() as u32).filter_map(|index| self.at(index))
    }

    /// What is held at `index`, whatever its generation.
    pub fn at(&self, index: u32) -> Option<(Token, &T)> {
        let Place { generation, value } = self.places.get(index as usize)?;
        Some((Token { index, generation: *generation }, value.as_ref()?))
    }

    #[inline]
    fn place(&mut self, token: Token) -> Option<&mut Place<T>> {
        let place = self.places.get_mut(token.index as usize)?;
        (place.generation == token.generation).then_some(place)
    }
}
