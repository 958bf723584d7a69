//! A float whose functions are `libm`'s, for the samplers of `rand_distr` that take any float.
//! With `f64` they would call the platform's, which differ between machines.

use std::num::FpCategory;
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

use rand::{Rng, RngExt};
use rand_distr::num_traits::{Float, Num, NumCast, One, ToPrimitive, Zero};
use rand_distr::{Distribution, StandardUniform};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Portable(pub f64);

/// Methods that give a `Portable`, each from a function of `f64`s.
macro_rules! methods {
    ($($name:ident($($other:ident),*) = $function:expr;)*) => {$(
        fn $name(self $(, $other: Self)*) -> Self {
            Self($function(self.0 $(, $other.0)*))
        }
    )*};
}

macro_rules! constants {
    ($($name:ident = $value:expr;)*) => {$(
        fn $name() -> Self {
            Self($value)
        }
    )*};
}

/// Methods that only look at the number.
macro_rules! queries {
    ($($name:ident -> $answer:ty;)*) => {$(
        fn $name(self) -> $answer {
            self.0.$name()
        }
    )*};
}

macro_rules! operators {
    ($($operator:ident::$name:ident($($other:ident)?);)*) => {$(
        impl $operator for Portable {
            type Output = Self;
            methods! { $name($($other)?) = <f64 as $operator>::$name; }
        }
    )*};
}

operators! { Add::add(y); Sub::sub(y); Mul::mul(y); Div::div(y); Rem::rem(y); Neg::neg(); }

impl Float for Portable {
    constants! {
        nan = f64::NAN; infinity = f64::INFINITY; neg_infinity = f64::NEG_INFINITY; neg_zero = -0.0;
        min_value = f64::MIN; min_positive_value = f64::MIN_POSITIVE; max_value = f64::MAX;
        epsilon = f64::EPSILON;
    }
    queries! {
        is_nan -> bool; is_infinite -> bool; is_finite -> bool; is_normal -> bool;
        is_sign_positive -> bool; is_sign_negative -> bool;
        classify -> FpCategory; integer_decode -> (u64, i16, i8);
    }
    methods! {
        floor() = f64::floor; ceil() = f64::ceil; round() = f64::round; trunc() = f64::trunc;
        fract() = f64::fract; abs() = f64::abs; signum() = f64::signum; recip() = f64::recip;
        min(y) = f64::min; max(y) = f64::max; abs_sub(y) = libm::fdim; mul_add(y, z) = libm::fma;
        sqrt() = libm::sqrt; cbrt() = libm::cbrt; hypot(y) = libm::hypot; powf(y) = libm::pow;
        exp() = libm::exp; exp2() = libm::exp2; exp_m1() = libm::expm1;
        ln() = libm::log; log2() = libm::log2; log10() = libm::log10; ln_1p() = libm::log1p;
        sin() = libm::sin; cos() = libm::cos; tan() = libm::tan;
        asin() = libm::asin; acos() = libm::acos; atan() = libm::atan; atan2(y) = libm::atan2;
        sinh() = libm::sinh; cosh() = libm::cosh; tanh() = libm::tanh;
        asinh() = libm::asinh; acosh() = libm::acosh; atanh() = libm::atanh;
    }

    fn powi(self, power: i32) -> Self {
        self.powf(Self(power.into()))
    }

    fn log(self, base: Self) -> Self {
        self.ln() / base.ln()
    }

    fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }
}

impl Zero for Portable {
    constants! { zero = 0.0; }

    fn is_zero(&self) -> bool {
        self.0 == 0.0
    }
}

impl One for Portable {
    constants! { one = 1.0; }
}

impl Num for Portable {
    type FromStrRadixErr = <f64 as Num>::FromStrRadixErr;

    fn from_str_radix(text: &str, radix: u32) -> Result<Self, Self::FromStrRadixErr> {
        f64::from_str_radix(text, radix).map(Self)
    }
}

impl ToPrimitive for Portable {
    fn to_i64(&self) -> Option<i64> {
        self.0.to_i64()
    }

    fn to_u64(&self) -> Option<u64> {
        self.0.to_u64()
    }

    fn to_f64(&self) -> Option<f64> {
        Some(self.0)
    }
}

impl NumCast for Portable {
    fn from<T: ToPrimitive>(number: T) -> Option<Self> {
        number.to_f64().map(Self)
    }
}

impl Distribution<Portable> for StandardUniform {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> Portable {
        Portable(rng.random())
    }
}

#[cfg(test)]
mod tests {
    use rand_distr::Zipf;

    use super::*;
    use crate::sim::random::generator_of;

    #[test]
    fn zipf_draws_the_same_ranks_as_with_the_plain_float() {
        for exponent in [0.5, 1.0, 2.0] {
            let portable = Zipf::new(Portable(1e6), Portable(exponent)).unwrap();
            let plain = Zipf::new(1e6, exponent).unwrap();
            let (mut ours, mut theirs) = (generator_of([1]), generator_of([1]));
            (0..2_000).for_each(|_| assert_eq!(ours.sample(portable).0, theirs.sample(plain)));
        }
    }
}
