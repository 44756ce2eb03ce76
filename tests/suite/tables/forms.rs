//! A random chain or log, written in many forms. Each gives the chain back, or is refused; and a refusal offers the
//! settings that are true of it, which then give the chain back.

use std::collections::BTreeMap;

use fastrand::Rng;
use itertools::Itertools;
use kumquat::{Chain, Format, Fraction, Layout, ReadOptions, Setting, Values};

/// The probability of each pair, by name.
type Truth = BTreeMap<(String, String), Fraction>;
type Rows = Vec<Vec<String>>;

const NAMES: [&[&str]; 5] = [
    &["trial", "paid", "paused", "gone", "all down"],
    &["1", "2", "3", "4", "5"],
    &["stage 1", "stage 2", "stage 3", "v2", "v2.0"],
    &["source", "target", "new", "total loss", "end"],
    &["AAA", "AA", "A", "CCC/C", "D"],
];

/// A table, with the settings that it is read with, and those that are true of it besides.
struct Form {
    rows: Rows,
    given: ReadOptions,
    true_settings: Vec<(Setting, String)>,
}

fn truth(counts: &BTreeMap<(String, String), u64>) -> Truth {
    let totals = counts.iter().map(|((from, _), &count)| (from, count)).into_grouping_map().sum();
    let share = |(pair, &count): (&(String, String), &u64)| {
        (pair.clone(), Fraction::new(count as i64, totals[&pair.0]).unwrap())
    };
    counts
        .iter()
        .map(share)
        .filter(|((from, to), share)| from != to || *share != Fraction::new(1, 1).unwrap())
        .collect()
}

fn read(text: &str, options: &ReadOptions) -> kumquat::Result<Truth> {
    let chain = Chain::<Fraction>::read(text.as_bytes(), Format::Csv, options)?.chain;
    let mut dump = Vec::new();
    chain.write(&mut dump, Format::Csv)?;
    let lines = String::from_utf8(dump).unwrap();
    let edges = lines.lines().skip(1).map(|line| line.split(',').collect_tuple().unwrap());
    let moves = edges.filter(|(from, to, share)| from != to || *share != "1");
    Ok(moves.map(|(from, to, share): (&str, &str, &str)| ((from.into(), to.into()), share.parse().unwrap())).collect())
}

fn with(mut options: ReadOptions, (setting, value): &(Setting, String)) -> ReadOptions {
    match setting {
        Setting::Values => options.values = value.parse().ok(),
        Setting::Layout => options.layout = value.parse().ok(),
        Setting::Columns => options.columns = value.split(',').map(String::from).collect(),
        Setting::ByColumn => options.by_column = true,
        Setting::Ends => options.ends.push(value.clone()),
        Setting::Keep => options.keep.push(value.clone()),
        Setting::Rename => options.rename.extend(value.split_once('=').map(|(old, new)| (old.into(), new.into()))),
        Setting::TimeFormat => options.time_format = Some(value.clone()),
        Setting::Ties => options.ties = value.parse().ok(),
        other => panic!("{other:?} is true of no form"),
    }
    options
}

fn text(rows: &Rows, random: &mut Rng) -> String {
    let separator = [",", ";", "\t"][random.usize(..3)];
    let is_quoted = random.u8(..4) == 0;
    let cell = |cell: &String| match cell.parse::<f64>() {
        Ok(_) if separator == ";" && cell.starts_with("0.") => cell.replace('.', ","),
        Err(_) if is_quoted => format!("\"{cell}\""),
        _ => cell.clone(),
    };
    let title = ["", "", "Moves in May\n\n", "# exported\n"][random.usize(..4)];
    let body = rows.iter().map(|row| row.iter().map(cell).join(separator)).join(["\n", "\r\n"][random.usize(..2)]);
    format!("{title}{body}{}", ["", "\n", "\n\nSource: our books\n"][random.usize(..3)])
}

/// Gives how often the form was refused.
fn check(form: Form, truth: &Truth, random: &mut Rng) -> usize {
    let (text, mut options, mut unused) = (text(&form.rows, random), form.given, form.true_settings);
    for refusals in 0.. {
        let error = match read(&text, &options) {
            Ok(chain) => {
                assert_eq!(&chain, truth, "{options:?}\n{text}");
                return refusals;
            }
            Err(error) => error,
        };
        let message = error.message();
        let is_offered = |(setting, value): &(Setting, String)| {
            let is_open = matches!(setting, Setting::Columns | Setting::ByColumn);
            message.hints().any(|hint| hint.setting == *setting && (is_open || hint.value.as_ref() == Some(value)))
        };
        let at =
            unused.iter().position(is_offered).unwrap_or_else(|| panic!("{error}\n{unused:?}\n{options:?}\n{text}"));
        options = with(options, &unused.remove(at));
    }
    unreachable!()
}

/// Shuffles the columns, and gives the settings that pick those which stood first.
fn shuffle_columns(rows: &mut Rows, picked: usize, random: &mut Rng) -> (Setting, String) {
    let mut order = (0..rows[0].len()).collect_vec();
    random.shuffle(&mut order);
    rows.iter_mut().for_each(|row| *row = order.iter().map(|&at| row[at].clone()).collect());
    (Setting::Columns, (0..picked).map(|own| 1 + order.iter().position(|&at| at == own).unwrap()).join(","))
}

fn cells(texts: &[&str]) -> Vec<String> {
    texts.iter().map(ToString::to_string).collect()
}

fn chain_form(names: &[&str], counts: &BTreeMap<(String, String), u64>, random: &mut Rng) -> Form {
    let are_counts = random.bool();
    let number = |count: u64| if are_counts { count.to_string() } else { (count as f64 / 16.0).to_string() };
    let mut true_settings = names[names.len() - 2..].iter().map(|end| (Setting::Ends, end.to_string())).collect_vec();
    true_settings.push((Setting::Keep, names[names.len() - 3].into()));
    let mut given = ReadOptions::default();
    given.values = are_counts.then_some(Values::Counts);
    let mut rows: Rows;
    if random.bool() {
        let (mut columns, is_turned) = (names.to_vec(), !are_counts && random.u8(..4) == 0);
        random.shuffle(&mut columns);
        let count = |from: &str, to: &str| counts.get(&(from.into(), to.into())).copied().unwrap_or(0);
        let row = |from: &&str| {
            [from.to_string()].into_iter().chain(columns.iter().map(|to| number(count(from, to)))).collect()
        };
        let header =
            cells(&[&[["", "from", "state"][random.usize(..if is_turned { 1 } else { 3 })]], &columns[..]].concat());
        rows = [header].into_iter().chain(names[..names.len() - 2].iter().map(row)).collect();
        if is_turned {
            rows = (0..rows[0].len()).map(|at| rows.iter().map(|row| row[at].clone()).collect()).collect();
            true_settings.push((Setting::ByColumn, String::new()));
        } else if random.bool() {
            rows.iter_mut()
                .enumerate()
                .for_each(|(at, row)| row.push(if at == 0 { "Total".into() } else { number(16) }));
        }
        true_settings.push((Setting::Layout, "matrix".into()));
    } else {
        let heading =
            if are_counts { ["count", "n", "users"] } else { ["p", "probability", "share"] }[random.usize(..3)];
        let ends = [["from", "to"], ["State", "Next state"], ["plan", "next_plan"]][random.usize(..3)];
        rows = counts.iter().map(|((from, to), &count)| vec![from.clone(), to.clone(), number(count)]).collect();
        random.shuffle(&mut rows);
        if let Some(row) = rows.iter_mut().find(|row| row[1] == "paid").filter(|_| random.bool()) {
            row[1] = ["Paid", "piad", "pa id"][random.usize(..3)].into();
            true_settings.push((Setting::Rename, format!("{}=paid", row[1])));
        }
        rows.insert(0, cells(&[ends[0], ends[1], heading]));
        for extra in ["row_id", "owner", "amount"].into_iter().filter(|_| random.u8(..4) == 0).collect_vec() {
            let cell = |at: usize| {
                if at == 0 {
                    extra.into()
                } else if extra == "owner" {
                    "sales".into()
                } else {
                    (at + 6).to_string()
                }
            };
            rows.iter_mut().enumerate().for_each(|(at, row)| row.push(cell(at)));
        }
        // Place says which is which where headings do not, so only a header that tells can be shuffled.
        let is_headed = ends[0] != "plan" || rows[0].len() > 3;
        true_settings.push(if is_headed {
            shuffle_columns(&mut rows, 3, random)
        } else {
            (Setting::Columns, "1,2,3".into())
        });
        true_settings.push((Setting::Layout, "edges".into()));
    }
    Form { rows, given, true_settings }
}

#[test]
fn every_form_of_a_chain_gives_it_back_or_asks() {
    let (mut random, mut refusals) = (Rng::with_seed(24), 0);
    for round in 0..1500 {
        let (names, mut counts) = (NAMES[round % NAMES.len()], BTreeMap::new());
        // Each row has 16 steps, and every state is entered.
        for (from, step) in (0..names.len() - 2).cartesian_product(0..16) {
            let to = if step < 2 { from + 1 + step } else { random.usize(..names.len()) };
            *counts.entry((names[from].to_string(), names[to].to_string())).or_default() += 1;
        }
        refusals += check(chain_form(names, &counts, &mut random), &truth(&counts), &mut random).min(1);
    }
    assert!((100..750).contains(&refusals), "{refusals}");
}

#[test]
fn every_form_of_a_log_gives_its_steps_back_or_asks() {
    let (mut random, mut refusals) = (Rng::with_seed(25), 0);
    let formats =
        ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y%m%d", "%d%m%Y", "%m%Y", "%Y%m", "%m.%Y", "%b %Y"];
    for round in 0..1000 {
        let (names, format) = (NAMES[round % NAMES.len()], formats[random.usize(..formats.len())]);
        let (mut counts, mut rows, is_newest_first) = (BTreeMap::new(), Rows::new(), random.bool());
        for history in 0..random.usize(1..6) {
            let states = (0..random.usize(2..9)).map(|_| names[random.usize(..names.len())]).collect_vec();
            states
                .iter()
                .tuple_windows()
                .for_each(|(from, to)| *counts.entry((from.to_string(), to.to_string())).or_default() += 1);
            let mut month = random.i16(..12).abs() % 12;
            for (at, state) in states.into_iter().enumerate() {
                // The first step always takes time, which shows the way that the file runs.
                month += i16::from(at == 1 || random.u8(..5) > 0);
                let date = jiff::civil::date(2021 + month / 12, (1 + month % 12) as i8, (1 + month * 5 % 14) as i8);
                rows.push(cells(&[&format!("L{history}"), &date.strftime(format).to_string(), state]));
            }
        }
        if is_newest_first {
            rows.reverse();
        }
        let header =
            [["id", "date", "state"], ["Loan", "Period", "Status"], ["ref", "as of", "bucket"]][random.usize(..3)];
        rows.insert(0, cells(&header));
        let has_more = random.bool();
        if has_more {
            rows.iter_mut()
                .enumerate()
                .for_each(|(at, row)| row.push(if at == 0 { "balance".into() } else { random.u8(..).to_string() }));
        }
        let columns = if has_more || header[0] != "ref" {
            shuffle_columns(&mut rows, 3, &mut random)
        } else {
            (Setting::Columns, "1,2,3".into())
        };
        let ties = (Setting::Ties, if is_newest_first { "newest-first" } else { "oldest-first" }.into());
        let mut given = ReadOptions::default();
        given.layout = Some(Layout::Events);
        let form = Form { rows, given, true_settings: vec![columns, ties, (Setting::TimeFormat, format.into())] };
        refusals += check(form, &truth(&counts), &mut random).min(1);
    }
    assert!((100..750).contains(&refusals), "{refusals}");
}
