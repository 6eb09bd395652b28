//! Draws the comparison with LLVM: a row for each kernel, and a panel of bars for each measure.

use crate::compare::{Row, geometric_mean};

const LABELS: f64 = 150.0;
const PANEL: f64 = 230.0;
const LONGEST_BAR: f64 = 180.0;
const TOP: f64 = 62.0;
const ROW: f64 = 14.0;

struct Panel {
    title: &'static str,
    ratio: fn(&Row) -> f64,
    decimals: usize,
}

const PANELS: [Panel; 3] = [
    Panel { title: "Compiles this many times faster", ratio: Row::speedup, decimals: 0 },
    Panel { title: "Instructions executed (LLVM = 1)", ratio: Row::executed, decimals: 2 },
    Panel { title: "Modelled cycles (LLVM = 1)", ratio: Row::cycles, decimals: 2 },
];

pub fn draw(target: &str, rows: &[Row]) -> String {
    let top_of = |row: usize| TOP + ROW * row as f64;
    let (width, bottom) = (LABELS + PANEL * PANELS.len() as f64, top_of(rows.len()));
    let text = |x: f64, y: f64, style: &str, words: &str| {
        format!(
            r#"<text x="{x:.0}" y="{y:.0}"{style}>{}</text>"#,
            words.replace('&', "&amp;").replace('<', "&lt;")
        )
    };
    let bold = r#" font-weight="bold""#;
    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{}" font-family="sans-serif" font-size="11">"#,
            bottom + 10.0
        ),
        r#"<rect width="100%" height="100%" fill="white"/>"#.to_owned(),
        text(8.0, 18.0, bold, &format!("wavelift beside LLVM 22 on {target}")),
    ];
    for (index, row) in rows.iter().enumerate() {
        parts.push(text(LABELS - 8.0, top_of(index) + 10.0, r#" text-anchor="end""#, &row.name));
    }
    for (column, &Panel { title, ratio, decimals }) in PANELS.iter().enumerate() {
        let left = LABELS + PANEL * column as f64;
        let scale = LONGEST_BAR / rows.iter().map(ratio).fold(1.0, f64::max);
        parts.push(text(left, TOP - 22.0, bold, title));
        parts.push(text(
            left,
            TOP - 8.0,
            "",
            &format!("geometric mean {:.decimals$}", geometric_mean(rows, ratio)),
        ));
        parts.push(format!(r##"<path d="M{:.1} {TOP}V{bottom}" stroke="#bbb"/>"##, left + scale));
        for (index, value) in rows.iter().map(ratio).enumerate() {
            parts.push(format!(
                r##"<rect x="{left}" y="{}" width="{:.1}" height="10" fill="#4878a8"/>"##,
                top_of(index) + 1.0,
                value * scale
            ));
            parts.push(text(
                left + value * scale + 4.0,
                top_of(index) + 10.0,
                "",
                &format!("{value:.decimals$}"),
            ));
        }
    }
    parts.join("\n") + "\n</svg>\n"
}
