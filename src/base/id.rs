//! Ring arithmetic.
//!
//! An id of m bits sits in the top m bits of a word. The word's own overflow then wraps the ring,
//! so no distance or interval test needs a mask, or even to know m.

use std::fmt::{self, Debug, Display};
use std::hash::Hash;
use std::str::FromStr;

use rand::Rng;
use ruint::aliases::U160;
use serde::{Serialize, Serializer};

use super::names::PREFIX;
use super::scalar::read_as_scalar;

pub(crate) const MAX_BITS: u32 = 160;

/// The word for rings of more than 64 bits.
pub(crate) type Wide = U160;

mod sealed {
    pub trait Sealed {}
    impl Sealed for u64 {}
    impl Sealed for super::Wide {}
}

/// A position on the ring, or a distance along it.
///
/// An id of m bits is the top m bits of a word, and the rest are zero. So arithmetic wraps round the
/// ring by itself, and bits are counted from the top.
pub trait Id: Copy + Ord + Hash + Debug + Send + Sync + sealed::Sealed + 'static {
    /// The bits of the word: 64 for a ring of up to that many, and else 160.
    const WIDTH: u32;
    /// Where the ring starts.
    const ZERO: Self;

    /// This far clockwise.
    fn plus(self, distance: Self) -> Self;
    /// This far back.
    fn minus(self, distance: Self) -> Self;
    /// Bit by bit.
    fn xor(self, other: Self) -> Self;
    /// Doubled this many times.
    fn shifted_left(self, bits: u32) -> Self;
    /// Halved this many times. It may leave bits past the ring's last.
    fn shifted_right(self, bits: u32) -> Self;
    /// How many bits from the top are the same in both.
    fn common_prefix(self, other: Self) -> u32;

    /// Its top `length` bits, with zeros after them.
    #[inline]
    fn prefix(self, length: u32) -> Self {
        let rest = Self::WIDTH.saturating_sub(length);
        self.shifted_right(rest).shifted_left(rest)
    }

    /// The id whose only 1 has `depth` bits above it. At depth 0 that is half of the ring.
    #[inline]
    fn nth_bit(depth: u32) -> Self {
        Self::bit(Self::WIDTH - 1).shifted_right(depth)
    }

    // The hidden items are the simulator's own, and no part of the public API.

    /// The word's lowest bit, which on a narrower ring is less than one position.
    #[doc(hidden)]
    const ONE: Self;
    /// The same as `<`, without a branch.
    #[doc(hidden)]
    fn is_below(self, other: Self) -> bool;
    #[doc(hidden)]
    fn bit(index: u32) -> Self;
    /// The index of the highest bit set. The word is not zero.
    #[doc(hidden)]
    fn top_bit(self) -> u32;
    #[doc(hidden)]
    fn random(rng: &mut impl Rng) -> Self;
    /// `word` in the top 64 bits.
    #[doc(hidden)]
    fn from_top_word(word: u64) -> Self;
    #[doc(hidden)]
    fn top_word(self) -> u64;
    #[doc(hidden)]
    fn from_wide(wide: Wide) -> Self;
    #[doc(hidden)]
    fn to_wide(self) -> Wide;
    /// The word folded into 64 bits, for digests.
    #[doc(hidden)]
    fn folded(self) -> u64;
    /// About the position of the highest bit set, and the eight bits after it. It never falls as the word
    /// rises, so it orders most pairs of distances at any scale.
    #[doc(hidden)]
    fn magnitude(self) -> u16;

    /// The clockwise distance to `other`.
    #[inline]
    fn distance_to(self, other: Self) -> Self {
        other.minus(self)
    }

    /// Whether this lies in the open arc (from, to). An arc from a point to itself is the whole
    /// ring but that point.
    #[inline]
    fn is_between(self, from: Self, to: Self) -> bool {
        self != from && (from == to || from.distance_to(self) < from.distance_to(to))
    }

    /// Whether this lies in the arc (from, to]. An arc from a point to itself is the whole ring.
    #[inline]
    fn is_in_arc(self, from: Self, to: Self) -> bool {
        // Seen from just after `from`, that point is the farthest of all.
        let after = from.plus(Self::ONE);
        !after.distance_to(to).is_below(after.distance_to(self))
    }
}

impl Id for u64 {
    const WIDTH: u32 = u64::BITS;
    const ZERO: Self = 0;
    const ONE: Self = 1;

    fn is_below(self, other: Self) -> bool {
        self < other
    }
    fn plus(self, distance: Self) -> Self {
        self.wrapping_add(distance)
    }
    fn minus(self, distance: Self) -> Self {
        self.wrapping_sub(distance)
    }
    #[inline]
    fn xor(self, other: Self) -> Self {
        self ^ other
    }
    #[inline]
    fn shifted_left(self, bits: u32) -> Self {
        self.unbounded_shl(bits)
    }
    #[inline]
    fn shifted_right(self, bits: u32) -> Self {
        self.unbounded_shr(bits)
    }
    #[inline]
    fn common_prefix(self, other: Self) -> u32 {
        (self ^ other).leading_zeros()
    }
    fn bit(index: u32) -> Self {
        1 << index
    }
    fn top_bit(self) -> u32 {
        self.ilog2()
    }
    fn random(rng: &mut impl Rng) -> Self {
        rng.next_u64()
    }

    fn from_top_word(word: u64) -> Self {
        word
    }

    fn top_word(self) -> u64 {
        self
    }

    fn from_wide(wide: Wide) -> Self {
        wide.wrapping_to()
    }
    fn to_wide(self) -> Wide {
        Wide::from(self)
    }
    fn folded(self) -> u64 {
        self
    }
    #[inline]
    fn magnitude(self) -> u16 {
        // A float's exponent and first digits are just that, and cost less than counting zeros does.
        // Rounding may carry into the next position, which keeps the order.
        let float = ((self >> 1 | 1) as i64 as f64).to_bits();
        ((float >> 44) - (1022 << 8)) as u16
    }
}

impl Id for Wide {
    const WIDTH: u32 = MAX_BITS;
    const ZERO: Self = Wide::ZERO;
    const ONE: Self = Wide::ONE;

    #[inline]
    fn is_below(self, other: Self) -> bool {
        self.overflowing_sub(other).1
    }
    #[inline]
    fn plus(self, distance: Self) -> Self {
        self.wrapping_add(distance)
    }
    #[inline]
    fn minus(self, distance: Self) -> Self {
        self.wrapping_sub(distance)
    }
    #[inline]
    fn xor(self, other: Self) -> Self {
        self ^ other
    }
    #[inline]
    fn shifted_left(self, bits: u32) -> Self {
        self << bits
    }
    #[inline]
    fn shifted_right(self, bits: u32) -> Self {
        self >> bits
    }
    #[inline]
    fn common_prefix(self, other: Self) -> u32 {
        (self ^ other).leading_zeros() as u32
    }
    #[inline]
    fn bit(index: u32) -> Self {
        Wide::ONE << index
    }
    #[inline]
    fn top_bit(self) -> u32 {
        self.bit_len() as u32 - 1
    }
    fn random(rng: &mut impl Rng) -> Self {
        Wide::from_limbs([rng.next_u64(), rng.next_u64(), rng.next_u64() >> 32])
    }

    fn from_top_word(word: u64) -> Self {
        Wide::from(word) << (MAX_BITS - u64::BITS)
    }

    #[inline]
    fn top_word(self) -> u64 {
        self.as_limbs()[2] << 32 | self.as_limbs()[1] >> 32
    }
    fn from_wide(wide: Wide) -> Self {
        wide
    }
    fn to_wide(self) -> Wide {
        self
    }
    #[inline]
    fn folded(self) -> u64 {
        self.as_limbs().iter().fold(0, |folded, limb| folded ^ limb)
    }
    #[inline]
    fn magnitude(self) -> u16 {
        match *self.as_limbs() {
            [low, middle, 0] if middle >> 32 == 0 => match middle {
                0 => low.magnitude(),
                _ => (middle << 32 | low >> 32).magnitude() + (32 << 8),
            },
            [_, middle, high] if high >> 16 == 0 => {
                (high << 48 | middle >> 16).magnitude() + (80 << 8)
            }
            [.., high] => high.magnitude() + (128 << 8),
        }
    }
}

/// Evaluates `$body` with the type `$id` set to the narrowest word that holds `$space`.
macro_rules! with_id_type {
    ($space:expr, $id:ident => $body:expr) => {
        if $space.is_narrow() {
            type $id = u64;
            $body
        } else {
            type $id = $crate::base::Wide;
            $body
        }
    };
}
pub(crate) use with_id_type;

/// The 2^m positions of one ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Space {
    bits: u32,
}

impl Space {
    pub fn new(bits: u32) -> Self {
        debug_assert!((1..=MAX_BITS).contains(&bits));
        Self { bits }
    }

    pub fn bits(self) -> u32 {
        self.bits
    }

    /// The number of positions, where a `u64` can count them.
    pub fn size(self) -> Option<u64> {
        1u64.checked_shl(self.bits)
    }

    pub fn contains(self, id: PlainId) -> bool {
        id.0.bit_len() <= self.bits as usize
    }

    pub fn place<I: Id>(self, id: PlainId) -> I {
        I::from_wide(id.0 << self.padding::<I>())
    }

    pub fn plain<I: Id>(self, id: I) -> PlainId {
        PlainId(id.to_wide() >> self.padding::<I>())
    }

    /// The draw depends on the ring's bits, and not on the word that holds them.
    pub fn random<I: Id>(self, rng: &mut impl Rng) -> I {
        let word = if self.is_narrow() { I::from_top_word(rng.next_u64()) } else { I::random(rng) };
        word.prefix(self.bits)
    }

    /// `id` folded into 64 bits, the same whichever word holds it.
    #[inline]
    pub fn fold<I: Id>(self, id: I) -> u64 {
        if self.is_narrow() { id.top_word() } else { id.folded() }
    }

    /// The highest id.
    pub fn last(self) -> PlainId {
        PlainId(Wide::MAX >> (MAX_BITS - self.bits))
    }

    /// The id that is `steps` clockwise from `id`.
    pub fn add(self, id: PlainId, steps: Wide) -> PlainId {
        PlainId(id.0.wrapping_add(steps) & self.last().0)
    }

    /// The steps clockwise from one id to another.
    pub fn distance(self, from: PlainId, to: PlainId) -> Wide {
        to.0.wrapping_sub(from.0) & self.last().0
    }

    /// An id from `first` clockwise to `last`, both included.
    pub fn random_in_arc(self, rng: &mut impl Rng, first: PlainId, last: PlainId) -> PlainId {
        let (drawn, positions) =
            (Wide::random(rng), self.distance(first, last).checked_add(Wide::ONE));
        self.add(first, positions.map_or(drawn, |positions| drawn % positions))
    }

    /// The distance 2^`exponent`.
    pub fn power_of_two<I: Id>(self, exponent: u32) -> I {
        I::bit(exponent + self.padding::<I>())
    }

    /// The base-2 logarithm of a distance that is not zero, rounded down.
    pub fn log2<I: Id>(self, distance: I) -> u32 {
        distance.top_bit() - self.padding::<I>()
    }

    /// The level of a pointer or a hop that spans `distance`: 0 reaches into the far half of the ring,
    /// 1 into the quarter before it, and so on. A distance of zero is all the way round.
    pub fn level<I: Id>(self, distance: I) -> u32 {
        if distance == I::ZERO { 0 } else { self.bits() - 1 - self.log2(distance) }
    }

    /// The level of a pointer or a hop between two ids.
    pub fn level_between(self, from: PlainId, to: PlainId) -> u32 {
        self.level(self.place::<Wide>(from).distance_to(self.place(to)))
    }

    /// Whether a `u64` can hold its ids.
    #[inline]
    pub fn is_narrow(self) -> bool {
        self.bits <= u64::BITS
    }

    /// An id as results spell it: decimal on rings of up to 64 bits, hexadecimal above.
    pub fn format_id(self, id: PlainId) -> String {
        if self.is_narrow() { id.0.to_string() } else { format!("{:#x}", id.0) }
    }

    /// The same for an id that has been placed in its word.
    pub fn format_placed<I: Id>(self, id: I) -> String {
        self.format_id(self.plain(id))
    }

    fn padding<I: Id>(self) -> u32 {
        I::WIDTH - self.bits
    }
}

/// An id as people write it: a number from 0 to 2^m - 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PlainId(pub Wide);

impl From<u64> for PlainId {
    fn from(number: u64) -> Self {
        Self(Wide::from(number))
    }
}

impl FromStr for PlainId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let start = text.trim_start().split_at_checked(PREFIX.len());
        if let Some((_, name)) =
            start.filter(|it| it.0.eq_ignore_ascii_case(PREFIX) && !it.1.is_empty())
        {
            return Ok(Self::of_name(name));
        }
        let lower = text.trim().to_ascii_lowercase();
        let (digits, radix) = lower.strip_prefix("0x").map_or((&*lower, 10), |hex| (hex, 16));
        match Wide::from_str_radix(digits, radix) {
            Ok(number) if digits.contains(|digit| digit != '_') => Ok(Self(number)),
            _ => Err(format!(
                "`{text}` is not an id: a decimal or 0x number of up to 160 bits; to hash a name, write `{PREFIX}{text}`"
            )),
        }
    }
}

impl Display for PlainId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match u64::try_from(self.0) {
            Ok(number) => write!(f, "{number}"),
            Err(_) => write!(f, "{:#x}", self.0),
        }
    }
}

impl Serialize for PlainId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match u64::try_from(self.0) {
            Ok(number) => serializer.serialize_u64(number),
            Err(_) if let Some(name) = self.name() => {
                serializer.serialize_str(&(PREFIX.to_owned() + &name))
            }
            Err(_) => serializer.collect_str(self),
        }
    }
}

read_as_scalar!(
    PlainId,
    "an id (a whole number from 0, in quotes if it is above 128 bits, or \"sha1:NAME\")",
    Whole(number) => Ok(PlainId(Wide::from(number))),
    Text(text) => text.parse(),
);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_match_a_walk_round_the_ring() {
        fn check<I: Id>() {
            let at = |n: u64| Space::new(3).place::<I>(n.into());
            for (from, to, x) in (0..512).map(|n| (n / 64, n / 8 % 8, n % 8)) {
                let mut passed = (1..=8).map(|step| (from + step) % 8).take_while(|&n| n != to);
                let inside = passed.any(|n| n == x);
                assert_eq!(at(x).is_between(at(from), at(to)), inside, "{x} in ({from}, {to})");
                assert_eq!(at(x).is_in_arc(at(from), at(to)), inside || x == to);
            }
        }
        check::<u64>();
        check::<Wide>();
    }

    #[test]
    fn magnitudes_rise_with_the_word_in_steps_of_a_256th() {
        assert!((0..4_096u64).map(Id::magnitude).is_sorted());
        for top in 10..MAX_BITS {
            let (power, step) = (<Wide as Id>::bit(top), <Wide as Id>::bit(top - 8));
            let around = [power - Wide::ONE, power, power + step - Wide::ONE, power + step];
            let ([_, own, _, next], at) = (around.map(Id::magnitude), (top << 8) as u16);
            assert_eq!([own, next], [at, at + 1]);
            assert!(around.map(Id::magnitude).is_sorted());
        }
    }

    #[test]
    fn ids_read_in_decimal_and_hex() {
        assert_eq!(" 0X1F ".parse(), Ok(PlainId::from(31)));
        assert_eq!("31".parse(), Ok(PlainId::from(31)));
        assert_eq!(format!("0x{}", "f".repeat(40)).parse(), Ok(PlainId(Wide::MAX)));
        for bad in ["", "0x", "_", "-1", "1f", &format!("0x1{}", "0".repeat(40))] {
            assert!(bad.parse::<PlainId>().is_err(), "{bad}");
        }
    }
}
