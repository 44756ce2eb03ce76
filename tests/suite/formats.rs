//! Matrix Market, PRISM's and Storm's files, and round trips through every format.

use fastrand::Rng;
use itertools::Itertools;
use kumquat::{Chain, ErrorKind, Format, Fraction, Measure, Options, ReadOptions, Time, Values};

use crate::support::{Folder, assert_within, question, read};

const DRN: &str = "@type: CTMC\n@parameters\n\n@reward_models\npower repairs \n@nr_states\n3\n@nr_choices\n3\n@model
state 0 !2 [5, 0] init\n\taction 0 [0, 0]\n\t\t1 : 2
state 1 !4 [1, 0]\n\taction 0 [0, 1]\n\t\t0 : 3\n\t\t2 : 1
state 2 !1 [0, 0] down\n\taction 0 [0, 0]\n\t\t2 : 1\n";
const MTX: &str =
    "%%MatrixMarket matrix coordinate real general\n% a remark\n3 3 4\n1 1 0.25\n1 2 0.75\n2 1 5e-1\n2 3 .5\n";
const ARRAY: &str = "%%MatrixMarket matrix array real general\n3 3\n0.25\n0.5\n0\n0.75\n0\n0\n0\n0.5\n0\n";
const PRISM: &str = "3 4\n0 0 0.25\n0 1 0.75\n1 0 0.5\n1 2 0.5\n";
const STORM: &str = "dtmc\n1 2 0.5\n0 1 0.75\n0 0 0.25\n1 0 0.5\n";

fn by_name(chain: &Chain) -> Vec<(String, String, f64)> {
    let rows = (0..chain.state_count()).flat_map(|from| chain.transitions(from).map(move |edge| (from, edge)));
    let named = rows.map(|(from, (to, &weight))| (chain.name(from).into(), chain.name(to).into(), weight));
    named.sorted_by(|a: &(String, String, f64), b| a.partial_cmp(b).unwrap()).collect()
}

#[test]
fn each_dialect_gives_the_same_chain() {
    let truth = kumquat::nalgebra::dmatrix![0.25, 0.75, 0.0; 0.5, 0.0, 0.5; 0.0, 0.0, 1.0];
    for (text, format) in [(MTX, Format::Mtx), (ARRAY, Format::Mtx), (PRISM, Format::Tra), (STORM, Format::Tra)] {
        for text in [text.into(), text.replace('\n', "\r\n"), format!("\u{feff}{}", text.trim_end())] {
            assert_eq!(read(&text, format).unwrap().to_dense().unwrap(), truth, "{text}");
        }
    }
}

#[test]
fn a_symmetric_pattern_is_a_walk_on_a_graph() {
    let path = "%%MatrixMarket matrix coordinate pattern symmetric\n4 4 3\n2 1\n3 2\n4 3\n";
    let answer = Folder::with(&[("path.mtx", path)])
        .run("solve path.mtx --values counts --target 4 --from 1 --exact --json")
        .json();
    assert_eq!(answer["states"][0]["expected"], "9");
}

#[test]
fn labels_and_rewards_are_read() {
    let labels = "0=\"init\" 1=\"deadlock\" 2=\"goal\"\n0: 0\n2: 2\n";
    let folder = Folder::with(&[("m.drn", DRN), ("m.tra", PRISM), ("m.lab", labels), ("m.srew", "3 1\n1 7\n")]);
    let state = |arguments: &str| folder.run(&format!("solve {arguments} --exact --json")).json()["states"][0].clone();
    // Each of the two live states is visited four times.
    assert_eq!(state("m.drn --target down")["expected"], "3");
    assert_eq!(state("m.drn --cost power")["cost"], "11");
    assert_eq!(state("m.drn --cost repairs")["cost"], "4");
    assert_eq!(state("m.tra --target goal --cost m.srew")["cost"], "14");
}

fn random_chain(random: &mut Rng, size: usize, time: Time) -> Chain {
    let weight = |random: &mut Rng| random.f64() * 10f64.powi(random.i32(-20..20));
    let edges = (0..4 * size).map(|at| (at / 4, random.usize(..size), weight(random))).collect_vec();
    Chain::from_transitions(size, edges, time).unwrap()
}

#[test]
fn every_format_round_trips_to_the_bit() {
    let mut random = Rng::with_seed(1);
    // The last is long enough to be read in blocks, on several threads.
    for (case, size) in (1..30).chain([12_000]).enumerate() {
        let time = [Time::Continuous, Time::Discrete][case % 2];
        let chain = random_chain(&mut random, size, time);
        let written =
            Chain::from_transitions(size, chain.to_sparse().triplet_iter().map(|(a, b, &w)| (a, b, w)), time).unwrap();
        for format in [Format::Csv, Format::Mtx, Format::Tra, Format::Drn] {
            let (mut text, mut options) = (Vec::new(), ReadOptions::default());
            chain.write(&mut text, format).unwrap();
            options.values = (format == Format::Tra && time == Time::Continuous).then_some(Values::Rates);
            let back: Chain = Chain::read(&text[..], format, &options).unwrap().chain;
            assert_eq!(back.time(), time);
            assert_eq!(by_name(&back.with_names((0..size).map(|state| state.to_string())).unwrap()), by_name(&written));
        }
    }
}

#[test]
fn odd_names_survive_csv_and_stay_text_in_dot() {
    let names = ["a,b", "say \"hi\"", "x;y", "007", "=1+1", "'=1+1", "-x", "é\\", "AA", "aa"];
    let chain = random_chain(&mut Rng::with_seed(2), names.len(), Time::Continuous).with_names(names).unwrap();
    let written = |format| {
        let mut text = Vec::new();
        chain.write(&mut text, format).unwrap();
        String::from_utf8(text).unwrap()
    };
    assert_eq!(by_name(&read(&written(Format::Csv), Format::Csv).unwrap()), by_name(&chain));
    assert!(written(Format::Dot).contains(r#""say \"hi\"""#) && written(Format::Dot).contains(r#""é\\""#));
}

#[test]
fn mangled_input_gives_an_answer_or_an_error() {
    let matrix = "Ratings\n;A;B;D;Total\nA;90%;8%;2%;100%\nB;0,1;1/2;0,4;1\n";
    let tables = [(matrix, Format::Csv), ("from,to,p\na,b,0.5\na,\"c\",.5\nb,c,1\n", Format::Csv)];
    let samples =
        [(DRN, Format::Drn), (MTX, Format::Mtx), (ARRAY, Format::Mtx), (PRISM, Format::Tra), (STORM, Format::Tra)];
    let pieces =
        ["\n", " ", "-", "0", "9", "e400", "/", ",", ";", "\"", "[", "nan", "é", "%", "\0", "99999999999999999999"];
    let (mut random, mut answered) = (Rng::with_seed(3), 0);
    for ((text, format), round) in itertools::iproduct!(tables.into_iter().chain(samples), 0..400) {
        let mut bytes = text.as_bytes().to_vec();
        for _ in 0..1 + round % 3 {
            let at = random.usize(..=bytes.len());
            let end = if random.u8(..8) == 0 { bytes.len() } else { bytes.len().min(at + random.usize(..3)) };
            bytes.splice(at..end, pieces[random.usize(..pieces.len())].bytes().take(random.usize(..20)));
        }
        let exact = Chain::<Fraction>::read(&bytes[..], format, &ReadOptions::default());
        let Ok(reading) = Chain::<f64>::read(&bytes[..], format, &ReadOptions::default()) else { continue };
        let Ok(report) = reading.chain.solve(&question(&[Measure::Expected], &[0]), &Options::default()) else {
            continue;
        };
        let mut question = kumquat::Question::measuring(&[Measure::Expected]);
        question = question.from_states([0]);
        let truth = exact
            .unwrap()
            .chain
            .solve(&question, &Options::default())
            .unwrap()
            .value(0, kumquat::Measure::Expected)
            .unwrap()
            .to_f64();
        // The decimals' own rounding comes on top of the bound.
        assert_within(
            crate::support::floats(&report, kumquat::Measure::Expected)[0],
            truth,
            report.error_bound + 1e-15,
        );
        answered += 1;
    }
    assert!(answered > 100);
}

#[test]
fn faults_are_named_with_their_line() {
    let faults = [
        (MTX.replace("2 3 .5", "2 4 .5"), Format::Mtx, Some(7), "out of range"),
        (MTX.replace("2 3 .5\n", ""), Format::Mtx, Some(3), "cut short"),
        (MTX.replace("0.75", "NaN"), Format::Mtx, Some(5), "NaN"),
        (MTX.replace("real", "complex"), Format::Mtx, Some(1), "complex"),
        (PRISM.replace("0.75", "0.5"), Format::Tra, Some(2), "sums to 0.75"),
        (STORM.replace("dtmc", "mdp"), Format::Tra, Some(1), "decision process"),
        (DRN.replace("@parameters\n", "@parameters\np q"), Format::Drn, Some(3), "parametric"),
    ];
    for (text, format, line, words) in faults {
        let error = read(&text, format).unwrap_err();
        assert!(error.line() == line && error.to_string().contains(words), "{error}");
    }
    assert_eq!(read("9000000000 1\n0 0 1\n", Format::Tra).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_fault_deep_in_a_long_file_has_the_right_line() {
    let lines = (0..200_000).map(|at| format!("{at} {} {}\n", at + 1, if at == 170_000 { "x" } else { "1" }));
    assert_eq!(read(&format!("dtmc\n{}", lines.format("")), Format::Tra).unwrap_err().line(), Some(170_002));
}

#[test]
fn prisms_combined_file_has_its_labels_and_rewards() {
    let combined = format!(
        "# Transitions (DTMC)\n{PRISM}\n# States\n(x)\n0:(0)\n1:(1)\n2:(2)\n\n# Labels\n0=\"init\" 1=\"goal\"\n0: 0\n2: 1\n\n\
         # Reward structure \"r\"\n# State rewards\n3 1\n1 7\n\n# Reward structure \"r\"\n# Transition rewards\n3 1\n1 0 5\n"
    );
    let folder = Folder::with(&[("m.pexp", &combined)]);
    // State 1 is visited twice, and left for state 0 once.
    for arguments in ["solve m.pexp", "dump m.pexp -o m.drn", "solve m.drn"] {
        let run = folder
            .run(&format!("{arguments} --exact {}", if arguments.starts_with('s') { "--cost r --json" } else { "" }));
        assert!(run.code == Some(0) && (run.out.is_empty() || run.json()["states"][0]["cost"] == "19"), "{run:?}");
    }
    let broken = read(&combined.replace("1 0 5", "1 3 5"), Format::Pexp).unwrap_err();
    assert_eq!(broken.line(), Some(combined.lines().count()));
}

#[test]
fn a_label_may_start_as_an_exit_rate_does() {
    let drn = "@type: DTMC\n@nr_states\n2\n@model\nstate 0 !(fail) init\n\taction 0\n\t\t1 : 1\nstate 1\n";
    assert_eq!(read(drn, Format::Drn).unwrap().select("!(fail)").unwrap(), [0]);
    assert_eq!(read(&DRN.replace("0] init", "0] !(down) init"), Format::Drn).unwrap().select("!(down)").unwrap(), [0]);
}

#[test]
fn a_weight_too_small_for_a_float_is_never_dropped() {
    let samples = [
        ("from,to,p\na,a,1\na,b,X\n", Format::Csv),
        ("%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 1\n1 2 X\n", Format::Mtx),
        ("%%MatrixMarket matrix array real general\n2 2\n1\n0\nX\n1\n", Format::Mtx),
        ("2 2\n0 0 1\n0 1 X\n", Format::Tra),
        ("@type: DTMC\n@nr_states\n2\n@model\nstate 0\n\taction 0\n\t\t0 : 1\n\t\t1 : X\nstate 1\n", Format::Drn),
    ];
    for (text, format) in samples {
        let exact = |tiny| Chain::<Fraction>::read(text.replace('X', tiny).as_bytes(), format, &ReadOptions::default());
        for tiny in ["1e-400", "1e-320", "1/1e400"] {
            assert!(
                read(&text.replace('X', tiny), format).unwrap_err().to_string().contains("--exact"),
                "{text} {tiny}"
            );
            assert_eq!(exact(tiny).unwrap().chain.absorbing_states(), [1]);
        }
        assert!(read(&text.replace('X', "-1e-400"), format).unwrap_err().to_string().contains("negative"));
        assert!(exact("-1e-400").unwrap_err().to_string().contains("negative"));
    }
}

#[test]
fn a_way_out_too_small_for_a_float_is_not_written_as_none() {
    let chain = Chain::from_transitions(2, [(0, 0, 1e200), (0, 1, 1e-200)], Time::Discrete).unwrap();
    assert!(chain.write(Vec::new(), Format::Csv).unwrap_err().to_string().contains("--exact"));
    assert!(chain.to_dense().unwrap()[(0, 1)] > 0.0);
}

#[test]
fn gzip_is_read_and_written_in_every_format() {
    let folder = Folder::with(&[("m.drn", DRN)]);
    for (name, flags) in [
        ("a.csv.gz", "--from 0"),
        ("a.mtx.GZ", "--from 1"),
        ("a.tra.gz", "--values rates --target down"),
        ("a.drn.gz", ""),
    ] {
        assert_eq!(folder.run(&format!("dump m.drn -o {name}")).code, Some(0));
        assert!(std::fs::read(folder.path().join(name)).unwrap().starts_with(b"\x1f\x8b"));
        assert_eq!(folder.run(&format!("solve {name} {flags} --exact --json")).json()["states"][0]["expected"], "3");
    }
}

#[test]
fn a_tar_archive_inside_gzip_must_be_one_whole_file() {
    let archive = |files: usize| {
        let (mut builder, mut header) = (tar::Builder::new(Vec::new()), tar::Header::new_ustar());
        header.set_size(DRN.len() as u64);
        (0..files).for_each(|_| builder.append_data(&mut header, "m.drn", DRN.as_bytes()).unwrap());
        builder.into_inner().unwrap()
    };
    let read = |archive: &[u8]| {
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        std::io::Write::write_all(&mut gzip, archive).unwrap();
        Chain::<f64>::read(&gzip.finish().unwrap()[..], Format::Drn, &ReadOptions::default())
    };
    assert_eq!(read(&archive(1)).unwrap().chain.transition_count(), 4);
    assert!(read(&archive(2)).unwrap_err().to_string().contains("several files"));
    assert!(read(&archive(1)[..512 + DRN.len() - 9]).unwrap_err().to_string().contains("ends within"));
    let mut renamed = archive(1);
    renamed[0] = b'n';
    assert!(read(&renamed).unwrap_err().to_string().contains("checksum"));
}

#[test]
fn parallel_transitions_need_a_reward_each() {
    let files = [
        ("m.tra", "2 3\n0 1 0.75 slow\n0 1 0.25 fast\n1 1 1\n"),
        ("one.trew", "2 1\n0 1 8\n"),
        ("both.trew", "2 2\n0 1 8\n0 1 8\n"),
    ];
    let folder = Folder::with(&files);
    folder.run("solve m.tra --cost one.trew").refuses(2, &["2 transitions", "line 2"]);
    assert_eq!(folder.run("solve m.tra --cost both.trew --exact --json").json()["states"][0]["cost"], "8");
}

#[test]
fn an_error_in_a_file_keeps_its_line() {
    let folder = Folder::with(&[("m.csv", "from,to,p\na,b,half\n")]);
    let error = Chain::<f64>::read_file(folder.path().join("m.csv"), None, &ReadOptions::default()).unwrap_err();
    assert!(error.line() == Some(2) && error.to_string().contains("m.csv: line 2: "), "{error}");
}

#[test]
fn a_dump_says_what_a_model_checker_will_need() {
    let folder = Folder::with(&[("m.csv", "from,to,rate\na,b,2\nb,c,3\n")]);
    let warned = folder.run("dump m.csv -o m.tra").err;
    assert!(warned.contains("--from") && warned.contains("-ctmc"), "{warned}");
    assert_eq!(folder.run("dump m.csv --from b -o m.drn").err, "");
    assert!(folder.read("m.drn").contains("state 1 !3 init"));
    folder.run("dump m.csv --from d -o m.drn").refuses(2, &["'d'"]);
}
