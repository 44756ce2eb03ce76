//! A document as one page of HTML, which loads nothing and runs nothing.

use std::io::{self, Write};

use quick_xml::escape::escape;

use super::Document;
use crate::message::{ErrorKind, Result};
use crate::render::listing::Listing;
use crate::render::show;

const HEAD: &str = r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
h1, p { overflow-wrap: anywhere }
h2 { font-size: 1.15rem; margin-top: 2rem; border-bottom: 2px solid #e69f00 }
p { margin: .4rem 0 }
.answer { font-size: 1.15rem }
.warning { border-left: 4px solid #d55e00; padding-left: .6rem }
.table { overflow-x: auto; margin: 1rem 0 }
figure { margin: 1rem 0; break-inside: avoid }
svg { max-width: 100%; height: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
caption { text-align: left; font-weight: 600; white-space: nowrap }
th, td { padding: .2rem .7rem; text-align: right; border-bottom: 1px solid #e4e4e4 }
thead th { border-bottom-color: #222; vertical-align: bottom }
tbody th { font-weight: normal }
tr > :first-child { text-align: left }
footer { margin-top: 2rem; color: #666; font-size: .85rem }
</style>"#;

impl Document<'_> {
    /// The answer, what was read, the pictures, the tables and what is proven.
    pub fn write_html(self, out: &mut dyn Write) -> Result<()> {
        let title = text(&self.title);
        writeln!(out, "{HEAD}\n<title>{title}</title>\n</head>\n<body>\n<h1>{title}</h1>")?;
        self.answer.iter().try_for_each(|line| writeln!(out, "<p class=\"answer\">{}</p>", text(line)))?;
        self.warnings.iter().try_for_each(|line| writeln!(out, "<p class=\"warning\">Warning: {}</p>", text(line)))?;
        writeln!(out, "<h2>What was read</h2>")?;
        self.reading.iter().try_for_each(|line| paragraph(out, line))?;
        match (self.pictures)() {
            Ok(pictures) if pictures.is_empty() => {}
            Ok(pictures) => {
                writeln!(out, "<h2>Pictures</h2>")?;
                pictures.iter().try_for_each(|svg| writeln!(out, "<figure>{svg}</figure>"))?;
            }
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
            // A picture may ask for more than the tables did, and they stand without it.
            Err(error) => paragraph(out, &format!("No picture could be drawn: {error}"))?,
        }
        writeln!(out, "<h2>Tables</h2>")?;
        (self.listings)().iter().try_for_each(|listing| table(out, listing))?;
        writeln!(out, "<h2>What is proven</h2>")?;
        self.scope_of_proof().try_for_each(|line| paragraph(out, line))?;
        Ok(writeln!(out, "<footer>Made with Kumquat {}</footer>\n</body>\n</html>", env!("CARGO_PKG_VERSION"))?)
    }
}

fn text(text: &str) -> String {
    escape(show::plain(text)).into()
}

fn paragraph(out: &mut dyn Write, line: &str) -> io::Result<()> {
    writeln!(out, "<p>{}</p>", text(line))
}

fn table(out: &mut dyn Write, listing: &Listing) -> io::Result<()> {
    write!(out, "<div class=\"table\"><table>")?;
    if !listing.caption.is_empty() {
        write!(out, "<caption>{}</caption>", text(&listing.caption))?;
    }
    write!(out, "<thead><tr>")?;
    listing.heading.iter().try_for_each(|heading| write!(out, "<th scope=\"col\">{}</th>", text(heading)))?;
    writeln!(out, "</tr></thead><tbody>")?;
    for row in &listing.rows {
        write!(out, "<tr><th scope=\"row\">{}</th>", text(&row[0]))?;
        for (column, cell) in row.iter().enumerate().skip(1) {
            let cell = if column < listing.keys { text(cell) } else { text(&show::grouped(cell)) };
            write!(out, "<td>{cell}</td>")?;
        }
        writeln!(out, "</tr>")?;
    }
    writeln!(out, "</tbody></table></div>")?;
    match listing.left_out {
        0 => Ok(()),
        count => paragraph(out, &format!("And {} more rows, which a workbook or a CSV file would hold.", count)),
    }
}
