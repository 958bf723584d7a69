//! What HTML and SVG have in common.

use std::fmt::{self, Display, Write};

use serde::Serialize;

/// Text that stays text, between tags or in a quoted attribute.
pub(crate) struct Text<'a>(pub &'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\'' => f.write_str("&#39;"),
            '\n' | '\t' => f.write_char(character),
            // XML forbids these, even as references.
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => f.write_char(char::REPLACEMENT_CHARACTER),
            _ => f.write_char(character),
        })
    }
}

/// Data for a page's script. No text inside it can end the element.
pub(crate) fn json_island(id: &str, data: &impl Serialize) -> String {
    let json = serde_json::to_string(data).expect("it is plain data").replace('<', r"\u003c");
    format!(r#"<script type="application/json" id="{id}">{json}</script>"#)
}

/// Appends a formatted line to a `String`, which cannot fail.
macro_rules! put {
    ($text:expr, $($format:tt)+) => {{
        $text.push_str(&format!($($format)+));
        $text.push('\n');
    }};
}
pub(crate) use put;
