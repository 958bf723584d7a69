//! Text in a chart. It is wrapped to fit, and never cut.

use super::pen::Px;
use crate::report::markup::{Text, put};

pub(super) const FONT: &str =
    r#"font-family="Helvetica, Arial, 'Liberation Sans', sans-serif" font-size="13""#;
pub(super) const LINE_HEIGHT: f64 = 17.0;
/// From the middle of a line down to its baseline.
pub(super) const DESCENT: f64 = 4.5;
/// The font is the reader's, so widths are a generous guess.
const CHARACTER_WIDTH: f64 = 6.7;

pub(super) fn width_of(text: &str) -> f64 {
    console::measure_text_width(text) as f64 * CHARACTER_WIDTH
}

/// Lines that are no wider than `room`. Only a word that is wider by itself is broken.
pub(super) fn wrapped(text: &str, room: f64) -> Vec<String> {
    let (most, mut lines) = (((room / CHARACTER_WIDTH) as usize).max(1), Vec::<String>::new());
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if width_of(line) + width_of(word) + CHARACTER_WIDTH <= room => {
                line.extend([" ", word])
            }
            _ => lines.extend(Vec::from_iter(word.chars()).chunks(most).map(String::from_iter)),
        }
    }
    lines
}

/// Writes `lines` from `top` down, and returns where they end.
pub(super) fn write(svg: &mut String, [x, top]: [f64; 2], lines: &[String]) -> f64 {
    for (number, line) in (0..).zip(lines) {
        let y = top + (f64::from(number) + 0.5) * LINE_HEIGHT + DESCENT;
        put!(svg, r#"<text x="{}" y="{}">{}</text>"#, Px(x), Px(y), Text(line));
    }
    top + lines.len() as f64 * LINE_HEIGHT
}

/// The same, turned to read upward. They start at `left`, and are anchored at the height `y`.
pub(super) fn write_upward(svg: &mut String, [left, y]: [f64; 2], lines: &[String]) {
    put!(svg, r#"<g transform="translate({} {})rotate(-90)">"#, Px(left), Px(y));
    write(svg, [0.0, 0.0], lines);
    put!(svg, "</g>");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapping_keeps_every_letter() {
        let room = 10.0 * CHARACTER_WIDTH + 0.1;
        assert_eq!(wrapped("a few short words", room), ["a few", "short", "words"]);
        assert_eq!(wrapped("unbreakable! it is", room), ["unbreakabl", "e! it is"]);
    }
}
