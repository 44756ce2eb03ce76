//! The queries that go through a product of the chain with a formula's automaton.

use super::numerics::{ChainQueries, Request, known};
use crate::chain::{Chain, Earned, Side};
use crate::engine::{Paths, Reward, Want};
use crate::expr::terms::{Known, Ltl, LtlStore, Term};
use crate::language::ltl::{self, Automaton, Letters, Product};
use crate::message::{Error, Result};
use crate::names::Names;
use crate::number::{Bounded, Weight};

pub fn undefined_condition() -> Error {
    Error::unproven("the value is undefined, as its condition has probability 0")
}

impl<W: Weight> ChainQueries<'_, W> {
    fn letters<'r>(&self, request: Request<'r>) -> Letters<'r> {
        Letters::new(request.truths, self.chain.state_count())
    }

    /// The product from the request's states, and as a chain of its own with the request's reward.
    fn product(
        &self,
        automaton: &mut Automaton<'_>,
        formula: Ltl,
        request: Request<'_>,
    ) -> Result<(Product, Chain<W>)> {
        let mut product = Product::new(&self.chain.weights, automaton, formula, request.states)?;
        let chain = product.chain(self.chain, request.reward)?;
        log::info!("the product with a path formula has {} states", chain.state_count());
        self.most_states.set(self.most_states.get().max(chain.state_count()));
        Ok((product, chain))
    }

    pub fn exists(&self, formula: Ltl, request: Request<'_>) -> Result<Vec<bool>> {
        ltl::exists(&self.chain.weights, request.formulas, formula, &self.letters(request), request.states)
    }

    pub fn path_probability(
        &self,
        formula: Ltl,
        is_qualitative: bool,
        request: Request<'_>,
    ) -> Result<Vec<Bounded<W::Fine>>> {
        let letters = self.letters(request);
        let mut automaton = Automaton::deterministic(request.formulas, &letters);
        let (product, joint) = self.product(&mut automaton, formula, Request { reward: None, ..request })?;
        let is_accepting = ltl::accepting_states(&product, &mut automaton, &self.chain.weights, &joint.weights)?;
        let roots = product.roots();
        drop(product);
        let request = Request { states: &roots, ..request };
        let joint = ChainQueries::new(&joint, self.job);
        joint.eventually(joint.stops_at(&|pair| is_accepting[pair]), false, is_qualitative, request)
    }

    /// One side of the request's reward, until a co-safe formula is settled as true.
    pub fn total_until_settled(&self, formula: Ltl, side: Side, request: Request<'_>) -> Result<Vec<Known>> {
        let letters = self.letters(request);
        let (product, joint) =
            self.product(&mut Automaton::deterministic(request.formulas, &letters), formula, request)?;
        let request = Request { states: &product.roots(), ..request };
        let joint = ChainQueries::new(&joint, self.job);
        joint.total(&|pair| product.pairs[pair].is_satisfied(), joint.reward_of(side, request), request)
    }

    /// One side of the request's reward until `goal`, on the paths that reach `condition`.
    pub fn total_given(&self, [goal, condition]: [Term; 2], side: Side, request: Request<'_>) -> Result<Vec<Known>> {
        if matches!(self.chain.names, Names::Coded(_))
            && self.costs(request).is_some_and(|costs| !costs.per_jump.is_empty())
        {
            return Err(Error::unproven(
                "this chain keeps only the mean reward of a model's jumps; check the model itself",
            ));
        }
        let mut formulas = request.formulas.clone();
        let [reaches, meets] = [goal, condition].map(|term| eventually(&mut formulas, term));
        let [both, misses] = [reaches, !reaches].map(|own| formulas.all([own, meets]));
        let request = Request { formulas: &formulas, ..request };
        let may_miss = self.path_probability(misses, true, request)?;
        let letters = self.letters(request);
        let (product, chain) = self.product(&mut Automaton::deterministic(&formulas, &letters), both, request)?;
        let joint = ChainQueries::new(&chain, self.job);
        let roots = product.roots();
        let request = Request { states: &roots, ..request };
        let mut engine = joint.engine(joint.stops_at(&|pair| product.pairs[pair].is_satisfied()), request);
        let counts = engine.probability(Want::everywhere(0.2 * request.tolerance))?;
        // Each reward counts with the probability that its path goes on to satisfy the condition.
        let accrual = engine.accrual();
        let costs = joint.costs(request);
        let reward = joint.reward_of(side, request);
        let rate = |pair: usize| {
            let steady = costs.map_or_else(Bounded::one, |costs| costs.on_side(side, Earned::PerTime, pair));
            let jumps = chain.weights.span(pair).zip(chain.weights.row(pair)).map(|(at, (to, weight))| {
                accrual.on_jump(&reward, pair, Some(at), to) * Bounded::exact(weight.lift()) * counts.at(to, 0)
            });
            steady * counts.at(pair, 0) + chain.per_time(Bounded::total(jumps), chain.clock(pair))
        };
        let is_goal = request.truth(goal);
        let has_ended = |pair: usize| is_goal[product.pairs[pair].state as usize] || counts.is_zero(pair, 0);
        let want = Want::at_starts(0.7 * request.tolerance);
        let totals =
            joint.engine(joint.stops_at(&has_ended), request).total(&[Reward::Each(&rate)], Paths::Sure, want)?;
        let mean = |(row, &root): (usize, &usize)| match may_miss[row].is_zero() {
            false => Ok(Known::INFINITE),
            true if counts.is_zero(root, 0) => Err(undefined_condition()),
            true => Ok(known(totals.at::<W::Fine>(row, 0) / counts.at(root, 0))),
        };
        roots.iter().enumerate().map(mean).collect()
    }
}

fn eventually(formulas: &mut LtlStore, goal: Term) -> Ltl {
    let goal = formulas.state(goal);
    formulas.until(Ltl::TRUE, goal, None)
}
