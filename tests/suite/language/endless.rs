//! Models without end, against closed forms.

use kumquat::ErrorKind;

use super::{assert_gives, assert_value, check, last};

/// Arrivals at rate 4, each of which stays for a mean time of 2.
const VISITORS: &str = "ctmc module hall n : int; [come] true -> 4 : (n'=n+1); [go] n>0 -> n/2 : (n'=n-1); endmodule
    rewards \"busy\" n>0 : 1; endrewards rewards \"seated\" true : min(n, 2); endrewards rewards \"doors\" [come] true : 3; endrewards
    rewards \"crowd\" true : n; endrewards rewards \"exits\" [go] true : 1; endrewards";

#[test]
fn a_time_bound_needs_only_the_likely_states() {
    // The number at time t is Poisson.
    let mean = -8.0 * (-1.5f64).exp_m1();
    let poisson = |count: i32| (1..=count).fold((-mean).exp(), |chance, k| chance * mean / f64::from(k));
    assert_value(VISITORS, "P=? [ F=3 n=0 ]", poisson(0));
    assert_value(VISITORS, "P=? [ F=3 n=12 ] / P=? [ F=3 n=11 ]", mean / 12.0);
    assert_value(VISITORS, "R{\"busy\"}=? [ I=3 ]", 1.0 - poisson(0));
    assert_value(VISITORS, "R{\"seated\"}=? [ I=3 ]", 2.0 - 2.0 * poisson(0) - poisson(1));
    assert_value(VISITORS, "R{\"doors\"}=? [ C<=3 ]", 36.0);
    assert_value(VISITORS, "P=? [ X n=1 ]", 1.0);
}

#[test]
fn the_region_grows_until_a_far_goal_is_in_it() {
    let walk = "dtmc module m x : int; y : int; [] true -> 0.5 : (x'=x+1) + 0.5 : (y'=y+1); endmodule";
    assert_value(walk, "P=? [ F<=100 x=100 ]", 0.5f64.powi(100));
    assert_value(walk, "P=? [ X G<=60 y=0 ]", 0.5f64.powi(61));
    assert_value(walk, "P=? [ F<=40 x=41 ]", 0.0);
    // A state at the edge has a loop that the model does not have.
    assert_eq!(last::<f64>(walk, "P>0 [ F=50 x+y<50 ]").value.unwrap(), kumquat::Answer::Bool(false));
}

#[test]
fn what_the_unexplored_part_could_change_without_limit_is_refused() {
    let asked = r#"R{"crowd"}=? [ I=1 ]; R{"exits"}=? [ C<=1 ]; S=? [ n=0 ]; P=? [ F<=1 n=1 ]"#;
    let results = check::<f64>(VISITORS, asked, "").unwrap().results;
    for (result, words) in results.iter().zip(["reward", "reward", "time bound"]) {
        assert!(result.value.as_ref().unwrap_err().to_string().contains(words));
    }
    assert!(results[3].value.is_ok());
    assert_eq!(check::<f64>(VISITORS, "S=? [ n=0 ]", "").unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_variable_with_no_range_may_still_have_few_values() {
    assert_gives(&VISITORS.replace("[come] true ->", "[come] n<1 ->"), "R{\"crowd\"}=? [ S ]", "8/9");
}

#[test]
fn a_deadlock_counts_but_the_edge_of_the_region_is_none() {
    // A cell that splits at rate 2 and dies at rate 1 has left no line by time t with this chance.
    let cells = "ctmc module m n : int init 1; [] n>0 -> 2*n : (n'=n+1) + n : (n'=n-1); endmodule";
    assert_value(cells, "P=? [ F<=1 \"deadlock\" ]", (1f64.exp() - 1.0) / (2.0 * 1f64.exp() - 1.0));
}
