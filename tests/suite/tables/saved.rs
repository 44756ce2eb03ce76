//! Nothing in a table is dropped or guessed in silence, and ordinary files are read.

use rust_xlsxwriter::{Chart, ChartType, ExcelDateTime, Format, Formula, Workbook};

use super::{CLEAN, solve, steps};
use crate::support::pipe;

#[test]
fn printed_tables_are_read() {
    let tables = [
        "# Moves\n\n| | **a** | b | end |\n|:-|--:|--:|--:|\n| **a** | 0,5 | 0,25 | 0,25 |\n| b | 1/8 | 1/2 | 3/8 |\n\nWords.\n",
        "+---+------+-----+------+\n|   | a    | b   | end  |\n+===+======+=====+======+\n| a | .5   | .25 | .25  |\n+---+------+-----+------+\n| b | .125 | .5  | .375 |\n",
        "┌───┬─────┐\n│ │ a │ b │ end │\n├───┼─────┤\n│ a │ 50 │ 25 │ 25 │\n│ b │ 12.5 │ 50 │ 37.5 │\n└───┴─────┘\n",
        "       a a    b b    end\n-----  -----  -----  -----\na a    0.5    0.25   0.25\nb b    0.125  0.5    0.375\n",
        " from | to | p\n------+----+---\n a | a | .5\n a | b | .25\n a | end | .25\n b | a | .125\n b | b | .5\n b | end | .375\n(6 rows)\n",
        "      [,1] [,2]  [,3]\n[1,] 0.500 0.25 0.250\n[2,] 0.125 0.50 0.375\n[3,] 0.000 0.00 1.000\n",
        "> P\n      [,1] [,2]\n[1,] 0.500 0.25\n[2,] 0.125 0.50\n[3,] 0.000 0.00\n      [,3]\n[1,] 0.250\n[2,] 0.375\n[3,] 1.000\n",
        "     [,1] [,2]  [,3]\na   0.500 0.25 0.250\nb   0.125 0.50 0.375\nend 0.000 0.00 1.000\n",
        "0.5 0.25 0.25\n0.125 0.5 0.375\n- - -\n",
        "     [,1] [,2] [,3]\r[1,] .5 .25 .25\r[2,] .125 .5 .375\r[3,] 0 0 1\r",
    ];
    for table in tables {
        assert_eq!((steps("", table), solve("", table).err), ("24/7".into(), String::new()), "{table}");
    }
}

#[test]
fn a_stray_quote_swallows_nothing() {
    solve("", "from,to,p,note\na,b,1,\nb,c,1,\"later\nc,end,1,\n").refuses(2, &["line 3", "never closed"]);
    solve("", "from,to,p,note\na,b,1,\"later\nb,c,1,\nc,end,1,12\"\n").refuses(2, &["line 2", "swallow"]);
    solve("", "from\tto\tp\na\tb\t.5\n\"\tc\t.25\n\"\tend\t.25\n").refuses(2, &["line 3", "ditto"]);
    assert_eq!(steps("", "from,to,p,note\na,b,1,\"one, two\nand three\"\nb,end,1,5\" wide\n"), "2");
    assert_eq!(
        solve("", "from, to, p\n\"x, y\", \"z, \"\"w\"\"\", 1\n").json()["states"][0]["absorption"]["z, \"w\""],
        "1"
    );
}

#[test]
fn a_row_is_no_comment_and_no_header_unless_it_must_be() {
    assert_eq!(steps("", "from,to,p\n# 1,# 2,1\n# 2,b,1\nb,end,1\n"), "3");
    solve("", "from,to,p\n# 7,b,1\nb,end,1\n").refuses(2, &["line 2", "quotes"]);
    assert_eq!(steps("", "from,to,p\n\"# 7\",b,1\nb,end,1\n"), "2");
    assert_eq!(steps("", "from,to,p\na,end,1\n# a,b,0.5\n"), "1");
    for missing in ["NA", "#NAME?", "soon"] {
        solve("", format!("from,to,p\nx,y,{missing}\nb,end,1\n")).refuses(2, &["line 2", missing]);
    }
    solve("", "x,y,NA\nb,end,1\n").refuses(2, &["line 1", "NA"]);
    solve("", "from,to,p\na,#REF!,1\n").refuses(2, &["line 2", "#REF!"]);
    solve("", ",a,b\na,C,x\nb,0,1\n").refuses(2, &["line 2", "'C'"]);
}

#[test]
fn states_may_be_called_start_and_end() {
    let square = "start,mid,end\n0,1,0\n0,0,1\n0,0,1\n";
    assert_eq!(steps("", square), "2");
    solve("--values counts", square).refuses(2, &["--layout matrix", "--layout edges"]);
    assert_eq!(steps("--values counts --layout matrix", square), "2");
    assert_eq!(steps("", "start,end,p\n1,2,1\n2,3,1\n3,4,1\n"), "3");
}

#[test]
fn what_is_not_used_is_named() {
    let text = pipe("solve -", "Moves, May\n\nfrom,to,p,owner\na,end,1,Ann\n\nChecked in May\n").out;
    assert!(text.contains("the column 'owner'") && text.contains("lines 1, 6"), "{text}");
}

#[test]
fn a_column_holds_the_counts_only_if_its_heading_or_its_place_says_so() {
    let counts = |table: &str| solve("--values counts", table);
    for heading in ["ticket_no", "PTNUM", "batch"] {
        counts(&format!("{heading},from,to\n1,a,a\n7,a,end\n")).refuses(2, &["which column"]);
    }
    counts("from,to,caseId\na,a,1\na,end,7\n").refuses(2, &["--layout edges"]);
    counts("users,from,to\n3,a,a\n1,a,end\n").refuses(2, &["--columns from,to,users"]);
    for table in ["n,from,to\n3,a,a\n1,a,end\n", "from,to,batch\na,a,3\na,end,1\n"] {
        assert_eq!(steps("--values counts", table), "4", "{table}");
    }
}

#[test]
fn a_point_may_part_the_thousands() {
    let edges = |a: &str, b: &str, c: &str| format!("from,to,n\na,a,{a}\na,end,{b}\nb,end,{c}\n");
    assert_eq!(steps("--values counts", edges("2.500.000", "1.000", "1")), "2501");
    solve("--values counts", edges("0.5", "1.000", "2.500.000")).refuses(2, &["line 3", "thousands"]);
    assert_eq!(steps("--values counts", edges("1.200", "300", "1")), "251/250");
    assert_eq!(steps("--values counts --decimal comma", edges("1.200", "300", "1")), "5");
    solve("--values counts", edges("1.200", "300", "1").replace(',', "\t")).refuses(2, &["line 2", "--decimal"]);
}

#[test]
fn names_that_look_alike_are_refused_until_they_are_settled() {
    for twin in ["PAID PLAN", "paid\u{a0}plan", "paid plan.", "ｐaid plan", "piad plan"] {
        let table = format!("from,to,n\na,paid plan,1\na,{twin},1\npaid plan,end,1\n");
        solve("", &*table).refuses(2, &["--rename", "--ends"]);
        assert_eq!(steps("--ends *", table), "3/2");
    }
    let both_have_rows = "from,to,n\na,Cart,1\nCart,cart,1\ncart,end,1\n";
    solve("", both_have_rows).refuses(2, &["--rename cart=Cart", "--keep cart"]);
    assert_eq!(steps("--keep cart", both_have_rows), "3");
    solve("--ends cart", both_have_rows).refuses(2, &["leads to 'end'"]);
}

#[test]
fn matrices_in_brackets_are_read() {
    let texts = [
        "array([[0.5  , 0.25 , 0.25 ],\n       [0.125, 0.5  ,\n        0.375],\n       [0.   , 0.   , 1.   ]], dtype=float32)\n",
        "[[0.5   0.25  0.25 ]\n [0.125 0.5   0.375]\n [0.    0.    1.   ]]\n",
        "P = [[1/2, 1/4, 1/4], [1/8, 1/2, 3/8], [0, 0, 1]]",
        "P = [0.5 0.25 0.25; 0.125 0.5 0.375; 0 0 1];\n",
        "P = [\n  .5, .25, .25\n  .125, .5, .375\n  0, 0, 1\n]\n",
        "3×3 Matrix{Rational{Int64}}:\n 1//2  1//4  1//4\n 1//8  1//2  3//8\n  0     0     1\n",
        "P =\n\n    0.5000    0.2500    0.2500\n    0.1250    0.5000    0.3750\n         0         0    1.0000\n",
    ];
    texts.iter().for_each(|text| assert_eq!(steps("", *text), "24/7", "{text}"));
    solve("", "Q =\n\n   1.0e+03 *\n\n   -1.0  1.0\n   0  0\n").refuses(2, &["scaled"]);
}

#[test]
fn a_merged_cell_or_a_formula_that_was_never_calculated_is_refused_by_its_address() {
    let read = |fill: &dyn Fn(&mut rust_xlsxwriter::Worksheet)| {
        let mut workbook = Workbook::new();
        let sheet = workbook.add_worksheet().merge_range(0, 0, 0, 2, "Moves", &Format::new()).unwrap();
        fill(sheet.write_row_matrix(1, 0, [["", "a", "end"], ["a", "3", "1"]]).unwrap());
        solve("--input-format xlsx --values counts", workbook.save_to_buffer().unwrap())
    };
    assert_eq!(read(&|_| {}).json()["states"][0]["expected"], "4");
    read(&|sheet| _ = sheet.merge_range(2, 1, 2, 2, "3", &Format::new())).refuses(2, &["B3:C3", "merged"]);
    read(&|sheet| _ = sheet.write(2, 1, Formula::new("=1+2"))).refuses(2, &["B3", "calculated"]);
}

#[test]
fn single_precision_is_scaled_quietly() {
    let mut random = fastrand::Rng::with_seed(4);
    let row = |_| {
        let weights: Vec<f32> = (0..40).map(|_| random.f32()).collect();
        let sum: f32 = weights.iter().sum();
        weights.iter().map(|weight| format!("{:.18e} ", f64::from(weight / sum))).collect::<String>() + "\n"
    };
    let run = pipe("solve - --target 1", (0..40).map(row).collect::<String>());
    assert!(run.code == Some(0) && run.err.is_empty() && run.out.contains("single precision"), "{run:?}");
    solve("", ",a,end\na,0.50000000,0.49999800\n").refuses(2, &["0.999998"]);
}

#[test]
fn older_and_open_workbooks_are_read() {
    for bytes in [&include_bytes!("moves.xls")[..], include_bytes!("moves.ods")] {
        assert_eq!(steps("--input-format xlsx", bytes), "24/7");
        solve("", bytes).refuses(2, &["--input-format xlsx"]);
    }
    solve("--input-format xlsx", CLEAN).refuses(2, &["--input-format csv"]);
}

#[test]
fn the_first_sheet_is_the_first_that_shows_cells() {
    let (mut workbook, mut chart) = (Workbook::new(), Chart::new(ChartType::Line));
    chart.add_series().set_values("Moves!$C$1:$C$2");
    workbook.add_worksheet().set_name("Old").unwrap().write_row(0, 0, ["a", "end", "1"]).unwrap().set_hidden(true);
    workbook.add_chartsheet().insert_chart(0, 0, &chart).unwrap();
    let sheet = workbook.add_worksheet().set_name("Moves").unwrap().set_active(true);
    sheet.write_row_matrix(0, 0, [["a", "b", "1"], ["b", "end", "1"]]).unwrap();
    let bytes = workbook.save_to_buffer().unwrap();
    assert_eq!(steps("--input-format xlsx", bytes.clone()), "2");
    assert_eq!(steps("--input-format xlsx --sheet Old", bytes), "1");
}

#[test]
fn a_workbooks_errors_dates_and_text_are_no_numbers() {
    let refuses = |fill: &dyn Fn(&mut rust_xlsxwriter::Worksheet), words: &[&str]| {
        let mut workbook = Workbook::new();
        let sheet = workbook.add_worksheet();
        fill(sheet.write_row_matrix(0, 0, [["from", "to", "n"], ["a", "a", "1"], ["a", "end", "1"]]).unwrap());
        solve("--input-format xlsx --values counts", workbook.save_to_buffer().unwrap()).refuses(2, words);
    };
    let (date, shown) = (ExcelDateTime::from_ymd(2024, 1, 4).unwrap(), Format::new().set_num_format("d-mmm"));
    refuses(&|sheet| _ = sheet.write(2, 1, Formula::new("=NA()").set_result("#N/A")), &["line 3", "#N/A"]);
    refuses(&|sheet| _ = sheet.write_with_format(2, 2, &date, &shown), &["line 3", "2024-01-04"]);
    refuses(&|sheet| _ = sheet.write_column(1, 2, ["1.000", "2.500.000"]), &["line 2", "thousands"]);
}
