//! Numbers and counts as people read them.

const DIGITS: i32 = 4;

/// To four significant digits. The whole part is never rounded.
pub(crate) fn brief(value: f64) -> String {
    significant(value, DIGITS)
}

pub(crate) fn significant(value: f64, digits: i32) -> String {
    let text = format!("{value:.*}", decimals(value, digits));
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}

/// How many decimals give `value` that many significant `digits`.
pub(crate) fn decimals(value: f64, digits: i32) -> usize {
    if value == 0.0 {
        return 0;
    }
    (digits - 1 - libm::log10(value.abs()).floor() as i32).clamp(0, 15) as usize
}

/// The interval of `value`: `±0.2`, or its ends where they are not about equally far.
pub(crate) fn margin(value: f64, [low, high]: [f64; 2], spell: impl Fn(f64) -> String) -> String {
    let (below, above) = (value - low, high - value);
    if spell(below) == spell(above) || (below - above).abs() < (high - low) / 50.0 {
        format!("±{}", spell(below.max(above)))
    } else {
        format!("({} to {})", spell(low), spell(high))
    }
}

/// Such as `1 run` or `2 runs`.
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_four_digits_and_their_whole_part() {
        for (value, text) in [
            (0.0, "0"),
            (100.0, "100"),
            (5.04987, "5.05"),
            (-0.000123456, "-0.0001235"),
            (9.99999, "10"),
            (1234567.8, "1234568"),
        ] {
            assert_eq!(brief(value), text);
        }
    }
}
