//! What every page shares. A page is one file that needs no server and no network.

use super::INDEX;
use super::chart::Medium;
use super::markup::{Text, put};
use super::plots::Figure;
use super::table::{Cell, Column, Table, Tone};

const STYLE: &str = include_str!("page.css");
const READINGS: &str = include_str!("readings.js");
const HINT: &str = "For its values, point at the plot, or tab to it and use the arrow keys.";
/// So many characters of a table fit on a phone.
const PHONE_COLUMNS: usize = 40;
/// By this, a later run knows a page for its own.
pub(crate) const SIGNATURE: &str = r#"<meta name="generator" content="chordsim">"#;

/// Built from the top down. Its methods take plain text, and escape it.
pub(crate) struct Page {
    title: String,
    /// Markup.
    pub body: String,
    /// The shared stylesheet is the first.
    pub styles: Vec<&'static str>,
    /// Modules, run in order once the body is there.
    pub scripts: Vec<&'static str>,
}

impl Page {
    pub fn new(title: &str) -> Self {
        let body = format!("<h1>{}</h1>\n", Text(title));
        Self { title: title.to_owned(), body, styles: vec![STYLE], scripts: Vec::new() }
    }

    /// With a link back to the index, from the `folder` that the page is in.
    pub fn under_the_index(title: &str, folder: &str) -> Self {
        let (mut page, index) = (Self::new(title), "../".repeat(folder.split('/').count()) + INDEX);
        let back = link(&index, "← All results");
        page.body.insert_str(
            0,
            &format!("<p id=\"back\" data-folder=\"{}\">{back}</p>\n", Text(folder)),
        );
        page.scripts.push(include_str!("back.js"));
        page
    }

    /// What the page is there to answer.
    pub fn question(&mut self, text: &str) {
        if !text.is_empty() {
            put!(self.body, r#"<p class="question">{}</p>"#, Text(text));
        }
    }

    pub fn heading(&mut self, text: &str) {
        put!(self.body, "<h2>{}</h2>", Text(text));
    }

    pub fn paragraph(&mut self, text: impl Into<Cell>) {
        let Cell { text, tone } = text.into();
        if !text.is_empty() {
            put!(self.body, "<p{}>{}</p>", class(tone), Text(&text));
        }
    }

    pub fn warnings<'a>(&mut self, warnings: impl Iterator<Item = &'a String>) {
        warnings.for_each(|warning| self.paragraph(format!("Warning: {warning}.")));
    }

    pub fn code(&mut self, text: &str) {
        put!(self.body, "<pre>{}</pre>", Text(text));
    }

    /// On a phone, each row of a wide table is a paragraph. `label` names it for a screen reader.
    pub fn table(&mut self, label: &str, table: &Table) {
        let label = Text(label);
        let width = |(at, column): (usize, &Column)| {
            let cells = table.rows.iter().map(|row| &row[at].text).chain([&column.heading]);
            2 + cells.map(|text| text.chars().count()).max().unwrap_or(0)
        };
        let is_wide = table.columns.iter().enumerate().map(width).sum::<usize>() > PHONE_COLUMNS;
        let wide = if is_wide { " wide" } else { "" };
        put!(
            self.body,
            r#"<div class="scroll{wide}" role="region" aria-label="{label}" tabindex="0">"#
        );
        // Numbers are the rule, so only text needs a class.
        let align =
            |column: usize| if table.columns[column].is_numeric { "" } else { " class=text" };
        self.body += "<table><thead><tr>";
        for (position, column) in table.columns.iter().enumerate() {
            let heading = Text(&column.heading).to_string().replace('.', ".<wbr>");
            self.body += &format!("<th{}>{heading}", align(position));
        }
        put!(self.body, "<tbody>");
        for row in &table.rows {
            let cell = |(position, Cell { text, tone }): (usize, &Cell)| {
                let heading = Text(&table.columns[position].heading);
                let start = match is_wide && !text.is_empty() {
                    true => format!(r#"<td{} data-heading="{heading}">"#, align(position)),
                    false => format!("<td{}>", align(position)),
                };
                match tone {
                    Tone::Plain => format!("{start}{}", Text(text)),
                    _ => format!("{start}<span{}>{}</span>", class(*tone), Text(text)),
                }
            };
            put!(self.body, "<tr>{}", row.iter().enumerate().map(cell).collect::<String>());
        }
        put!(self.body, "</table></div>");
    }

    /// Side by side where there is room. The pointer or the arrow keys bring up their values.
    pub fn figures(&mut self, figures: &[Figure]) {
        if figures.is_empty() {
            return;
        }
        put!(self.body, r#"<div class="charts">"#);
        for Figure { stem, chart } in figures {
            let caption = if chart.draws_title { "" } else { &chart.title };
            put!(self.body, r#"<figure tabindex="0"><figcaption>{}</figcaption>"#, Text(caption));
            let [picture, numbers] = Figure::file_names(stem);
            let links = [link(&picture, "SVG"), link(&numbers, "CSV")].join(" · ");
            put!(
                self.body,
                "{}<p>{links}</p><output>{HINT}</output></figure>",
                chart.svg(Medium::Page)
            );
        }
        put!(self.body, "</div>");
        if !self.scripts.contains(&READINGS) {
            self.scripts.push(READINGS);
        }
    }

    pub fn finish(self) -> String {
        let Self { title, body, styles, scripts } = self;
        let script = |source| format!("<script type=\"module\">\n{source}</script>\n");
        let (title, styles) = (Text(&title), styles.concat());
        let scripts: String = scripts.into_iter().map(script).collect();
        format!(
            r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
{SIGNATURE}
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{styles}</style>
<main>
{body}</main>
{scripts}</html>
"#
        )
    }
}

/// The attribute that gives an element this tone, with a space in front.
pub(super) fn class(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain => "",
        Tone::Strong => r#" class="strong""#,
        Tone::Good => r#" class="good""#,
        Tone::Bad => r#" class="bad""#,
        Tone::Faint => r#" class="faint""#,
    }
}

/// To a relative `path`.
pub(super) fn link(path: &str, text: &str) -> String {
    link_within(path, "", text)
}

/// The same with a `fragment`, which is markup.
pub(super) fn link_within(path: &str, fragment: &str, text: &str) -> String {
    let byte = |byte: u8| match byte {
        b'/' | b'.' | b'-' | b'_' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    format!(
        r#"<a href="{}{fragment}">{}</a>"#,
        String::from_iter(path.bytes().map(byte)),
        Text(text)
    )
}
