//! The flags that mend a table, and that an error offers just those which do.

use super::{CLEAN, solve, steps};

#[test]
fn every_flag_that_is_offered_works_and_each_that_works_is_offered() {
    let tables = [
        (",a,b\na,0.5,0.125\nb,0.25,0.5\n", &["--exit", "--by-column --exit"][..]),
        (",a,b\na,0.7,0.6\nb,0.2,0.1\n", &["--by-column --exit"]),
        (",a,b\na,0,0.25\nb,0.125,0\n", &["--exit", "--stay", "--by-column --exit", "--by-column --stay"]),
        (",a,b\na,0.9,0.11\nb,0.95,0.1\n", &[]),
        (",a,b\na,-0.5,0.25\nb,0.6,-1\n", &["--exit"]),
    ];
    for (table, flags) in tables {
        let error = solve("", table).err;
        let offers = [
            ("--exit", "use --exit"),
            ("--stay", "use --stay"),
            ("--by-column --exit", "--by-column with --exit"),
            ("--by-column --stay", "--by-column with --stay"),
        ];
        for (flag, offer) in offers {
            assert_eq!(error.contains(offer), flags.contains(&flag), "{flag}: {error}");
        }
        for flag in flags {
            assert_eq!(solve(&format!("--target b {}", flag.replace("--exit", "--exit out")), table).code, Some(0));
        }
    }
}

#[test]
fn what_a_row_lacks_may_stay() {
    assert_eq!(steps("--stay", ",a,b,end\na,-,0.25,0.25\nb,0.125,,0.375\n"), "24/7");
    let headed_as_rates = "from,to,rate\na,b,25\na,end,25\nb,a,12.5\nb,end,37.5\n";
    solve("--stay", headed_as_rates).refuses(2, &["--values probabilities"]);
    assert_eq!(steps("--stay --values probabilities", headed_as_rates), "24/7");
    solve("", ",a,b\na,C,0.25\nb,0,1\n").refuses(2, &["'C'", "--stay"]);
}

#[test]
fn renaming_joins_states() {
    let pooled = CLEAN.replace("\nb,", "\nb/c,");
    assert!(solve("", pooled.as_str()).err.contains("--rename b/c=b"));
    let joined = solve("--rename b/c=b", pooled.as_str());
    assert_eq!((&joined.json()["states"][0]["expected"], joined.err.as_str()), (&"24/7".into(), ""));
    let two_ends = ",a,won,lost\na,0.5,0.25,0.25\nwon,0,1,0\nlost,0,0,1\n";
    assert_eq!(solve("--rename won=over --rename lost=over", two_ends).json()["states"][0]["absorption"]["over"], "1");
    assert_eq!(steps("--values counts --rename >=2=a", "a,>=2,1\n>=2,a,2\n>=2,end,1\n"), "4");
    solve("--values rates --rename b=a", "a,end,1\nb,end,1\n").refuses(2, &["--rename", "'a'", "rates"]);
    solve("--rename bb=c", CLEAN).refuses(2, &["'bb'", "'b'"]);
}

#[test]
fn a_file_that_is_not_text_is_called_what_it_is() {
    solve("", &b"\x93NUMPY\x01\0v\0{'descr': '<f8'}"[..]).refuses(2, &["NumPy", "savetxt"]);
    solve("", &b"\xfd7zXZ\0\0\x04"[..]).refuses(2, &["xz"]);
    solve("", &b"\x1f\x8b\x08\0\0\0\0\0\0\x03K"[..]).refuses(2, &["gzip", "cut short"]);
}
