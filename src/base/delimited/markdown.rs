//! A table that is drawn with bars and a rule, as Markdown and database shells do.

/// Whether this is the line under the header, such as `|---|--:|`.
pub(super) fn is_rule(line: &str) -> bool {
    line.contains("--") && line.contains(['|', '+']) && line.chars().all(|it| "-|+: ".contains(it))
}

/// The cells and the bars between them, each in its place so that an error can point at it. Any
/// other line is emptied.
pub(super) fn plain(line: &str) -> String {
    if is_rule(line) || !line.contains('|') {
        return String::new();
    }
    let line = line.replace("**", "  ").replace('`', " ");
    if !line.trim_start().starts_with('|') {
        return line;
    }
    line.trim_end().strip_suffix('|').unwrap_or(&line).replacen('|', " ", 1)
}
