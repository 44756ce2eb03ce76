//! Mangled models and properties get an answer or a message, and floats and fractions never contradict each other.

use kumquat::{Answer, Fraction};

use super::{MACHINE, RUIN, check};

const RICH: &str = "ctmc const int N = 2 ; const double r = 1 / 3 ; const bool b = N > 1 ; global g : [ 0 .. N ] ;
    formula f = min ( x + y , N ) ; label \"over\" = f = N ;
    module a x : [ - 1 .. N ] init 0 ; up : bool ;
    [ go ] x < N & b -> r * ( x + 1 ) : ( x ' = x + 1 ) + pow ( 2 , x ) : ( up ' = ! up ) ;
    [ ] x > 0 => up -> floor ( 2.5 ) : ( x ' = mod ( x , 2 ) ) & ( g ' = up ? f : 0 ) ; endmodule
    module c = a [ x = y , y = x , up = on , go = run ] endmodule
    rewards \"bets\" [ go ] true : x / 2 ; up : log ( 4 , 2 ) ; endrewards system \"left\" ||| c { run <- go } endsystem
    system \"left\" a / { go } endsystem";

const PROPERTIES: &[&str] = &[
    "P=? [ x < 3 U [ 1 , 2 ] \"over\" ]",
    "1 - P=? [ G <= 3 x > 0 ] / S=? [ x = 0 ]",
    "\"p\" : P >= 0.5 [ F x = 0 ] ; filter ( count , \"p\" & R { 1 } < 2 [ C ] , x != 2 )",
    "const double T = 2 ; R { \"bets\" } =? [ C <= T ] + R=? [ I = 1 { x = 1 } { max } ]",
    "filter ( argmin , T=? [ F \"deadlock\" | x = 0 ] ) ? round ( R=? [ S ] ) : x ^ 2",
    "P < 1 [ x = 1 W P > 0 [ X \"init\" ] ]",
    "P=? [ ( G F x = 0 ) => ( x < 2 U <= 3 ( X ! F G x % 2 = 1 ) ) ]",
    "P=? [ F ( x = 1 & X x = 2 ) || F x = 0 ] + R=? [ F x = 0 || F x = 2 ]",
    "A [ G ( x = 0 | E [ x > 0 R ( F x = 2 ) ] ) ] <=> LRA > 0.1 [ x = 0 ]",
    "R=? [ ( X X true ) U x = 0 ] + T=? [ ( F x = 0 ) | ( F [ 1 , 2 ] x = 2 ) ] + R=? [ LRA ]",
];

const WORDS: &str = "( ) [ ] { } ; : , + - * / ^ ! & | ? ' = < >= => <=> -> .. \" /* // 0 1 2 -1 0.5 1e308 1e-320 \
    9223372036854775807 x true false init endinit int bool min pow log ceil F G X U R W E A LRA || % system endsystem é \u{0} \n";

fn mangled(text: &str, changes: usize, random: &mut fastrand::Rng) -> String {
    let (mut words, spare): (Vec<&str>, Vec<&str>) = (text.split(' ').collect(), WORDS.split(' ').collect());
    let class = |word: &str| word.chars().next().map(|first| (first.is_alphabetic(), first.is_numeric()));
    for _ in 0..changes {
        let (at, other) = (random.usize(..words.len()), random.usize(..words.len()));
        // A word of the same class often leaves the text valid, and so gets further.
        let alike = Vec::from_iter(spare.iter().chain(&words).copied().filter(|word| class(word) == class(words[at])));
        match random.usize(..8) {
            0 => words[at] = "",
            1 => words.insert(at, spare[random.usize(..spare.len())]),
            2 => words.swap(at, other),
            _ => words[at] = alike[random.usize(..alike.len())],
        }
    }
    words.join(" ")
}

/// Gives how many of the inputs were answered.
fn fuzz(seeds: std::ops::Range<u64>) -> usize {
    let is_answered = |&seed: &u64| {
        let mut random = fastrand::Rng::with_seed(seed);
        let model = mangled([RUIN, MACHINE, RICH, RICH][random.usize(..4)], random.usize(..3), &mut random);
        let properties = mangled(PROPERTIES[random.usize(..PROPERTIES.len())], random.usize(..3), &mut random);
        // Such a model can be too large to be quick.
        if model.contains(": int") || model.contains("N = 9223") || model.contains(".. 9223") {
            return false;
        }
        let both = std::panic::catch_unwind(|| {
            [check::<f64>(&model, &properties, ""), check::<Fraction>(&model, &properties, "")]
        });
        let [Ok(floats), Ok(fractions)] = both.unwrap_or_else(|_| panic!("{model}\n{properties}")) else {
            return false;
        };
        for (rough, exact) in floats.results.iter().zip(&fractions.results) {
            let number = |value: &kumquat::Result<Answer>| value.as_ref().ok()?.to_f64();
            if let (Some(value), Some(truth)) = (number(&rough.value), number(&exact.value)) {
                let allowed = (rough.error_bound + 1e-13) * truth.abs() + 1e-290;
                assert!(value == truth || (value - truth).abs() <= allowed, "{value} {truth}\n{model}\n{properties}");
            }
        }
        true
    };
    seeds.filter(is_answered).count()
}

#[test]
fn mangled_input_never_panics() {
    assert!(fuzz(0..3_000) > 200);
}

#[test]
#[ignore = "takes minutes"]
fn mangled_input_never_panics_in_a_long_run() {
    assert!(fuzz(3_000..1_000_000) > 50_000);
}
