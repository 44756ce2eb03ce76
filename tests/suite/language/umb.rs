//! UMB archives, made here from the format's description.

use std::io::Write;

use fastrand::Rng;
use kumquat::{Chain, Constants, Format, Fraction, Options, Properties, ReadOptions, Weight};
use serde_json::json;

use crate::support::{Folder, assert_within};

type Files = Vec<(&'static str, Vec<u8>)>;

fn words(values: &[u64]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn floats(values: &[f64]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// State 1 is left at rate 4: for state 0 by two branches, of which one earns, and for state 2, which has no branch.
fn files() -> Files {
    let double = json!({"type": "double", "size": 64});
    let index = json!({
        "format-version": 1, "format-revision": 0,
        "transition-system": {
            "time": "stochastic", "#players": 0, "#states": 3, "#initial-states": 1, "#choices": 3, "#branches": 4,
            "branch-probability-type": double, "exit-rate-type": double,
        },
        "annotations": {
            "aps": {"l0": {"alias": "All done", "applies-to": ["states"], "type": {"type": "bool"}}},
            "rewards": {
                "bill": {"applies-to": ["states", "choices", "branches"], "type": double},
                "free": {"applies-to": ["states"], "type": double},
            },
        },
    });
    vec![
        ("index.json", index.to_string().into_bytes()),
        ("state-is-initial.bin", words(&[0b010])),
        ("state-to-exit-rate.bin", floats(&[2.0, 4.0, 0.0])),
        ("choice-to-branches.bin", words(&[0, 1, 4, 4])),
        ("branch-to-target.bin", words(&[2, 0, 2, 0])),
        ("branch-to-probability.bin", floats(&[1.0, 0.25, 0.5, 0.25])),
        ("annotations/aps/l0/states/values.bin", words(&[0b100])),
        ("annotations/rewards/bill/states/values.bin", floats(&[4.0, 8.0, 0.0])),
        ("annotations/rewards/bill/choices/values.bin", floats(&[20.0, 0.0, 0.0])),
        ("annotations/rewards/bill/branches/values.bin", floats(&[0.0, 400.0, 0.0, 0.0])),
    ]
}

fn archive(files: &Files) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (path, bytes) in files {
        let mut header = tar::Header::new_ustar();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, path, &bytes[..]).unwrap();
    }
    builder.into_inner().unwrap()
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

fn bill<W: Weight>(bytes: &[u8]) -> kumquat::Result<f64> {
    let chain = Chain::<W>::read(bytes, Format::Umb, &ReadOptions::default())?.chain;
    let asked = Properties::new(r#"R{"bill"}=? [ F "All done" ] + R{"free"}=? [ C ]"#);
    let answer = chain.check(&asked, &Constants::default(), &Options::default())?.results.remove(0).value?;
    Ok(answer.to_f64().unwrap_or(f64::NAN))
}

#[test]
fn all_three_kinds_of_reward_are_read_in_any_order_packed_or_not() {
    let reversed = files().into_iter().rev().collect();
    for bytes in [archive(&files()), gzipped(&archive(&files())), archive(&reversed)] {
        // 8/4 + 400/4 in state 1, and then half the time 4/2 + 20 in state 0.
        assert_within(bill::<f64>(&bytes).unwrap(), 113.0, 1e-12);
        assert_eq!(bill::<Fraction>(&bytes).unwrap(), 113.0);
    }
    let answer = Folder::with(&[]).pipe("solve - --input-format umb --json", gzipped(&archive(&files()))).json();
    assert_within(answer["states"][0]["expected"].as_f64().unwrap(), 0.5, 1e-9);
}

#[test]
fn what_is_no_chain_in_floats_is_refused_by_name() {
    let changes = [
        ("\"#players\":0", "\"#players\":1", "MDP"),
        ("double", "double-interval", "intervals"),
        ("double", "rational", "rational"),
        ("\"format-version\":1", "\"format-version\":2", "version 2"),
        ("\"#states\":3", "\"#states\":3000000000", "limit"),
        ("\"#branches\":4", "\"#branches\":5", "choice-to-branches.bin"),
    ];
    for (old, new, words) in changes {
        let mut files = files();
        files[0].1 = String::from_utf8_lossy(&files[0].1).replace(old, new).into_bytes();
        assert!(bill::<f64>(&archive(&files)).unwrap_err().to_string().contains(words), "{new}");
    }
}

#[test]
fn an_archive_that_is_cut_short_is_never_read_as_another_chain() {
    for whole in [archive(&files()), gzipped(&archive(&files()))] {
        for length in (0..whole.len()).step_by(16) {
            assert!(bill::<f64>(&whole[..length]).ok().is_none_or(|bill| (bill - 113.0).abs() < 1e-9), "{length}");
        }
    }
}

#[test]
fn other_modelling_languages_are_refused_as_what_they_are() {
    let jani = r#"{"jani-version": 1, "name": "m"}"#;
    let folder = Folder::with(&[
        ("a.jani", "{}"),
        ("b.json", jani),
        ("c.dft", ""),
        ("d.txt", "toplevel \"Top\";\n"),
        ("e.pepa", "P = (a, 1).P;"),
    ]);
    for (file, kind) in
        [("a.jani", "JANI"), ("b.json", "JANI"), ("c.dft", "Galileo"), ("d.txt", "Galileo"), ("e.pepa", "PEPA")]
    {
        folder.run(&format!("check {file} -p true")).refuses(2, &[kind, "not supported"]);
    }
}

/// Gives how many of the archives were read.
fn fuzz(seeds: std::ops::Range<u64>) -> usize {
    let is_read = |&seed: &u64| {
        let mut random = Rng::with_seed(seed);
        let mut files = files();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..files.len());
            let bytes = &mut files[at].1;
            let place = random.usize(..bytes.len().max(1));
            match random.usize(..6) {
                _ if bytes.is_empty() => {}
                0 => _ = files.remove(at),
                1 => bytes.truncate(place),
                2 if at == 0 => {
                    let digits = Vec::from_iter((0..bytes.len()).filter(|&place| bytes[place].is_ascii_digit()));
                    random.choice(digits).into_iter().for_each(|place| bytes[place] = random.u8(b'0'..=b'9'));
                }
                2 | 3 => {
                    let odd = floats(&[f64::NAN, -1.0, 1e308, 5e-324, 0.0, f64::from_bits(u64::MAX), 1e-200]);
                    let word = &odd[8 * random.usize(..7)..][..8];
                    bytes.iter_mut().skip(place / 8 * 8).zip(word).for_each(|(old, new)| *old = *new);
                }
                _ => bytes[place] ^= 1 << random.u8(..8),
            }
        }
        let mut bytes = archive(&files);
        if random.usize(..8) == 0 {
            let place = random.usize(..bytes.len());
            bytes[place] = random.u8(..);
        }
        let both = std::panic::catch_unwind(|| [bill::<f64>(&bytes), bill::<Fraction>(&bytes)]);
        both.unwrap_or_else(|_| panic!("seed {seed}")).iter().all(Result::is_ok)
    };
    seeds.filter(is_read).count()
}

#[test]
fn a_mangled_archive_never_panics() {
    assert!(fuzz(0..2_000) > 100);
}

#[test]
#[ignore = "takes minutes"]
fn a_mangled_archive_never_panics_in_a_long_run() {
    assert!(fuzz(2_000..200_000) > 10_000);
}
