//! LTL, CTL, conditional properties and Storm's spellings, against closed forms.

use kumquat::{Answer, Chain, Constants, Costs, Options, Properties, Time, WarningKind};

use super::{MACHINE, RUIN, assert_gives, assert_value, check, last};

#[test]
fn the_gamblers_paths_have_their_closed_forms() {
    let cases = [
        ("P=? [ F G x=4 ]", "1/15"),
        // It reaches 3 with chance 1/7, and is ruined from there with chance 8/15.
        ("P=? [ F (x=3 & F x=0) ]", "8/105"),
        ("1 - P=? [ G (x=3 => X x=4) ]", "2/21"),
        ("P=? [ F x=3 || F x=0 ]", "4/49"),
        ("P>=4/49 [ F x=3 || F x=0 ]", "true"),
        // Given a win, the walk goes up with the chances 1, 7/9 and 5/7.
        ("T=? [ F x=4 || F x=4 ]", "23/5"),
        ("R{\"bets\"}=? [ F \"over\" || F x=4 ]", "23/5"),
        ("T=? [ F x=4 || F x=3 ]", "inf"),
        ("T=? [ X X true ]", "2"),
        ("E [ G !\"over\" ]", "true"),
        ("P>0 [ G !\"over\" ]", "false"),
        ("A [ G E [ F \"over\" ] ]", "true"),
        ("filter(count, A [ F \"over\" ])", "2"),
        ("LRA=? [ x%3=1 ]", "1/15"),
        ("R{2}=? [ LRA ]", "4/15"),
        ("P=? [ x>0 & mod(6,x)=0 & X x=2 ]", "1/3"),
    ];
    cases.iter().for_each(|(text, truth)| assert_gives(RUIN, text, truth));
}

#[test]
fn with_rates_a_formula_is_about_the_jumps() {
    assert_gives(MACHINE, "P=? [ G F !up ]", "1");
    assert_gives(MACHINE, "T=? [ F (!up & F up) ]", "4/3");
    assert_gives(MACHINE, "R=? [ F (!up & F up) ]", "16/3");
    assert!(last::<f64>(MACHINE, "P=? [ G F<=1 up ]").value.unwrap_err().to_string().contains("supported"));
}

#[test]
fn a_conditional_reward_knows_which_jump_has_earned() {
    let fork = "ctmc module m x : [0..3];
        [dear] x=0 -> 1 : (x'=1); [cheap] x=0 -> 3 : (x'=2); [dear] x=0 -> 1 : (x'=2); [] x=1 -> 2 : (x'=3);
        endmodule rewards [dear] true : 100; [cheap] true : -4; x=1 : 6; endrewards";
    assert_gives(fork, "R=? [ F x>1 || F x=1 ]", "103");
    assert_gives(fork, "R=? [ F x>1 || F x=2 ]", "22");
    for text in ["R=? [ F x>1 || F x=4 ]", "P=? [ F x=1 || F x=4 ]", "P<0.5 [ F x=1 || F x=4 ]"] {
        assert!(last::<f64>(fork, text).value.unwrap_err().to_string().contains("undefined"), "{text}");
    }
}

#[test]
fn a_long_window_costs_a_state_for_each_step_and_a_huge_automaton_is_refused() {
    let coin = "dtmc module m heads : bool; [] true -> 0.5 : (heads'=true) + 0.5 : (heads'=false); endmodule";
    assert_gives(coin, "P=? [ G (heads => F<=300 !heads) ]", "0");
    assert_value(coin, "P=? [ X G<=300 heads ]", 0.5f64.powi(301));
    let either = (1..26).map(|steps| format!("((F={steps} heads) | (F={} heads))", steps + 30)).collect::<Vec<_>>();
    let refusal = last::<f64>(coin, &format!("P=? [ {} ]", either.join(" & "))).value.unwrap_err();
    assert!(refusal.to_string().contains("limit"));
}

#[test]
fn a_state_with_no_transition_stays_for_ever() -> kumquat::Result<()> {
    let chain = Chain::from_transitions(3, [(0, 1, 1.0), (0, 2, 3.0)], Time::Discrete)?.with_label("init", &[0])?;
    let asked = Properties::new(r#"P=? [ X G "1" ]; E [ X G "2" ]"#);
    let results = chain.check(&asked, &Constants::default(), &Options::default())?.results;
    assert_eq!(results[0].value.clone()?.to_f64(), Some(0.25));
    assert_eq!(results[1].value.clone()?, Answer::Bool(true));
    Ok(())
}

#[test]
fn one_of_several_reward_models_of_a_chain_must_be_named() -> kumquat::Result<()> {
    let chain =
        Chain::from_transitions(1, [(0, 0, 1.0)], Time::Discrete)?.with_reward_model("money", Costs::new(vec![5.0]))?;
    let ask = |chain: &Chain, text| chain.check(&Properties::new(text), &Constants::default(), &Options::default());
    assert!(ask(&chain, "R=? [ S ]").is_ok());
    let chain = chain.with_reward_model("time", Costs::new(vec![1.0]))?;
    for text in ["R=? [ S ]", "R{2}=? [ S ]"] {
        assert!(ask(&chain, text).unwrap_err().to_string().contains("'money', 'time'"));
    }
    Ok(())
}

#[test]
fn a_system_may_refer_to_others() {
    let modules = "ctmc module a x : bool; [go] !x -> 2 : (x'=true); endmodule module b = a [x=y] endmodule";
    let named = r#"system "left" a endsystem system "right" (b) endsystem"#;
    assert_gives(&format!(r#"{modules} {named} system "left" || "right" endsystem"#), "T=? [ F x & y ]", "1/4");
    assert_gives(&format!(r#"{modules} system "all" "left" ||| "right" endsystem {named}"#), "T=? [ F x & y ]", "3/4");
}

#[test]
fn guards_that_overlap_in_a_module_of_a_dtmc_draw_a_warning() {
    let overlaps = |kind: &str, second: &str| {
        let model = format!(
            "{kind} module a x : bool; [go] true -> (x'=true); endmodule module b y : bool; {second} endmodule"
        );
        check::<f64>(&model, "true", "").unwrap().warnings.iter().any(|warning| warning.kind == WarningKind::Overlap)
    };
    assert!(overlaps("dtmc", "[] true -> (y'=true); [] y -> (y'=false);"));
    assert!(overlaps("dtmc", "[go] true -> (y'=true); [go] y -> (y'=false);"));
    assert!(!overlaps("dtmc", "[] !y -> (y'=true); [] y -> (y'=false);"));
    assert!(!overlaps("ctmc", "[] true -> (y'=true); [] y -> (y'=false);"));
}

#[test]
fn what_cancels_is_right_or_refused() {
    let bet =
        "dtmc module m x : bool; [win] !x -> (x'=true); [lose] !x -> (x'=true); [also] !x -> (x'=true); endmodule";
    for items in ["true : 0.1; true : 0.2; true : -0.3;", "[win] true : 0.1; [also] true : 0.2; [lose] true : -0.3;"] {
        assert_gives(&format!("{bet} rewards {items} endrewards"), "R=? [ F x ]", "0");
    }
    // The chance is 5.000000000000375e-14, of which floats get three digits.
    let rare = "dtmc module m x : bool; [] !x -> 1-pow(1-1e-13, 0.5) : (x'=true) + pow(1-1e-13, 0.5) : true; endmodule";
    assert!(last::<f64>(rare, "T=? [ F x ]").value.is_err());
    assert!(check::<f64>(&rare.replace("e-13", "e-20"), "T=? [ F x ]", "").is_err());
    let root = "dtmc module m x : [2..3]; [] pow(x,0.5)*pow(x,0.5)=2 -> (x'=3); endmodule";
    assert!(check::<f64>(root, "P=? [ F x=3 ]", "").is_err());
    assert!(
        check::<f64>(&format!("{bet} const int two = floor(pow(2,0.5)*pow(2,0.5)); global y : [0..two];"), "true", "")
            .is_err()
    );
    // 0.7^300 is 3.3832...e-47, and each rounded weight counts 300 times in the difference.
    let run = "dtmc module m x : [-1..300] init 0; [] x>=0 & x<300 -> 0.7 : (x'=x+1) + 0.3 : (x'=-1); endmodule";
    assert_value(
        run,
        "P=? [ F x=300 ] - pow(0.7, 300) * 0.9999",
        0.7f64.powi(300) * 1e-4 * (1.0 + 300.0 * 6.344131569286608e-17),
    );
}
