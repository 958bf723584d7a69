//! Storage for short-lived things that are named by a [`Token`].

use std::mem;
use std::num::NonZeroU32;

use crate::base::cache::prefetch;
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

    pub fn len(&self) -> usize {
        self.places.len() - self.free.len()
    }

    #[inline]
    pub fn insert(&mut self, value: T) -> Token {
        let token = self.reserve();
        fill(self.value_at(token), Some(value));
        token
    }

    #[inline]
    pub fn remove(&mut self, token: Token) -> Option<T> {
        self.release(token)?.take()
    }

    /// Names an empty place, which the caller fills.
    #[inline]
    pub fn reserve(&mut self) -> Token {
        let index = self.free.pop().unwrap_or_else(|| self.grow());
        Token { index, generation: self.places[index as usize].generation }
    }

    /// Frees a place, whose value the caller takes.
    #[inline]
    pub fn release(&mut self, token: Token) -> Option<&mut Option<T>> {
        let place = self.places.get_mut(token.index as usize)?;
        if place.generation != token.generation || place.value.is_none() {
            return None;
        }
        place.generation = place.generation.checked_add(1).unwrap_or(NonZeroU32::MIN);
        self.free.push(token.index);
        Some(&mut place.value)
    }

    #[inline]
    pub fn value_at(&mut self, token: Token) -> &mut Option<T> {
        &mut self.places[token.index as usize].value
    }

    #[inline]
    pub fn get_mut(&mut self, token: Token) -> Option<&mut T> {
        self.place(token)?.value.as_mut()
    }

    #[inline]
    pub fn prefetch(&self, index: u32) {
        prefetch(&self.places, index as usize);
    }

    pub fn iter(&self) -> impl Iterator<Item = (Token, &T)> {
        (0..self.places.len() as u32).filter_map(|index| self.at(index))
    }

    /// What is held at `index`, whatever its generation.
    pub fn at(&self, index: u32) -> Option<(Token, &T)> {
        let Place { generation, value } = self.places.get(index as usize)?;
        Some((Token { index, generation: *generation }, value.as_ref()?))
    }

    #[cold]
    fn grow(&mut self) -> u32 {
        self.places.push(Place { generation: NonZeroU32::MIN, value: None });
        self.places.len() as u32 - 1
    }

    #[inline]
    fn place(&mut self, token: Token) -> Option<&mut Place<T>> {
        let place = self.places.get_mut(token.index as usize)?;
        (place.generation == token.generation).then_some(place)
    }
}

/// Writes into an empty place, which has nothing to drop.
///
/// A value that is built first and copied later is read back in other pieces than it was written
/// in, which stalls the processor. So the place is found first, and the value is built in it.
#[inline(always)]
pub(super) fn fill<T>(place: &mut T, value: T) {
    mem::forget(mem::replace(place, value));
}
