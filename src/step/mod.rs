//! The same process with another length of step: a power of its matrix, the exponential of its rates, or a root.

mod logarithm;

use nalgebra::DMatrix;

use crate::chain::{Builder, Chain, Sample, Time};
use crate::engine::{Engine, Observable, Options, Partition, Starts, Stops};
use crate::matrix::Csr;
use crate::message::words::figure;
use crate::message::{Error, ErrorKind, Result, Setting, message};
use crate::names::Names;
use crate::number::{Fraction, Number, Numbers, Proven, Weight, same, same_ref};

/// The new matrix is full, or nearly so.
const MOST_STATES: usize = 5_000;
const MOST_FOR_ROOT: usize = 1_000;
/// By how much a mended root, run for one whole step, may differ from the chain in any probability.
const MOST_DIFFERENCE: f64 = 0.01;
/// The relative error of the new probabilities. A small chain can afford the first.
const TOLERANCES: [f64; 2] = [1e-12, 1e-10];
const SMALL: usize = 50;

/// A chain with another length of step.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stepped<W = f64> {
    /// It has the same states, labels and groups, but no reward models: those were for the old step.
    pub chain: Chain<W>,
    /// How it was made, with any mending.
    pub note: String,
    /// For a root: the greatest difference in a probability between the old chain, and the new one run for as long.
    pub difference: Option<f64>,
}

impl<W: Weight> Chain<W> {
    /// The chain whose step is `length` of this one's steps, or of its units of time. A later answer's bound is for the
    /// new chain.
    ///
    /// A length that is no whole number of steps goes through the matrix's logarithm. A negative rate there is set to 0,
    /// and its row mended in proportion. It is refused if that moves a probability by over 0.01.
    ///
    /// ```
    /// use kumquat::{Chain, Time};
    ///
    /// let yearly = Chain::from_transitions(2, [(0, 0, 0.81), (0, 1, 0.19)], Time::Discrete)?;
    /// let half_yearly = yearly.step(&"1/2".parse()?)?.chain.to_dense()?;
    /// assert!((half_yearly[(0, 1)] - 0.1).abs() < 1e-12);
    /// # Ok::<(), kumquat::Error>(())
    /// ```
    pub fn step(&self, length: &Fraction) -> Result<Stepped<W>> {
        self.refuse_changes("given another length of step")?;
        if W::EXACT { same(in_fractions(same_ref(self), length)) } else { same(in_floats(same_ref(self), length)) }
    }
}

fn in_fractions(chain: &Chain<Fraction>, length: &Fraction) -> Result<Stepped<Fraction>> {
    if chain.time == Time::Continuous || !is_whole(length) {
        let fault = " gives fractions only for a whole number of steps; leave out ";
        return Err(Error::input(message![Setting::Step, fault, Setting::Exact]));
    }
    run_for(chain, length)
}

fn in_floats(chain: &Chain, length: &Fraction) -> Result<Stepped> {
    if chain.time == Time::Continuous || is_whole(length) { run_for(chain, length) } else { root(chain, length) }
}

fn is_whole(length: &Fraction) -> bool {
    let nearest = length.to_f64().round();
    nearest.is_finite() && Fraction::from_f64(nearest) == *length
}

fn check(states: usize, most: usize, length: &Fraction) -> Result<()> {
    if !length.to_f64().is_normal() || *length < Fraction::zero() {
        return Err(Error::input(message![Setting::Step, " is a length above 0, such as 3 or 1/12"]));
    }
    if states > most {
        let limit =
            format!(" makes a full matrix, and {states} states is past the limit of {most}; ask by a time with ");
        return Err(Error::limit(message![Setting::Step, limit, Setting::At]));
    }
    Ok(())
}

/// A power, or the exponential.
fn run_for<W: Weight>(chain: &Chain<W>, length: &Fraction) -> Result<Stepped<W>> {
    let unit = if chain.time == Time::Discrete { "steps" } else { "units of time" };
    let note = format!("each step is {length} of the source's {unit}");
    if chain.time == Time::Discrete && *length == Fraction::one() {
        return Ok(Stepped { chain: chain.clone(), note, difference: None });
    }
    check(chain.state_count(), MOST_STATES, length)?;
    let cells = occupancy(chain, length.to_f64())?;
    Ok(Stepped { chain: with_matrix(chain, &cells)?, note, difference: None })
}

fn root(chain: &Chain, length: &Fraction) -> Result<Stepped> {
    let states = chain.state_count();
    check(states, MOST_FOR_ROOT, length)?;
    let whole = chain.to_dense()?;
    let refusal = |fault: String| Error::input(message![Setting::Step.to(length.to_string()), fault]);
    let generator = logarithm::generator(&whole)?.ok_or_else(|| {
        refusal(" needs the matrix's logarithm, and it has no real one: an eigenvalue is 0 or negative".into())
    })?;
    let rates = Builder::new(generator.rates, Time::Continuous, Names::Numbered(0)).finish()?;
    let difference = (DMatrix::from_row_slice(states, states, &occupancy(&rates, 1.0)?) - whole).amax();
    let shown = figure(format!("{difference:.1e}").parse().unwrap_or(difference));
    if difference > MOST_DIFFERENCE {
        return Err(refusal(format!(
            " needs the matrix's logarithm, which has negative rates. Without them a whole step differs by {shown} in \
             some probability, which is past the limit of {MOST_DIFFERENCE}"
        )));
    }
    let mut note = format!("each step is {length} of the source's, through its logarithm");
    if generator.mended > 0 || difference > 1e-9 {
        let rates = if generator.mended == 1 { "rate" } else { "rates" };
        note += &format!(
            ", with {} negative {rates} set to 0, so that a whole step differs by up to {shown}",
            generator.mended
        );
    }
    let cells = occupancy(&rates, length.to_f64())?;
    Ok(Stepped { chain: with_matrix(chain, &cells)?, note, difference: Some(difference) })
}

/// The probability of each state at a time, from each, row by row.
fn occupancy<W: Weight>(chain: &Chain<W>, time: f64) -> Result<Vec<W>> {
    let states = chain.state_count();
    crate::engine::check_time(time, chain.time)?;
    let each = Partition::each(states, 0..states);
    let engine =
        Engine::new(chain, Starts::at((0..states).collect()), Stops::default(), Options::default().job(W::EXACT)?);
    let run = |tolerance| engine.transient(&[Observable::Occupancy(&each)], &[time], tolerance);
    let found = match (states <= SMALL).then(|| run(TOLERANCES[0])) {
        Some(Err(error)) if !matches!(error.kind(), ErrorKind::Unproven | ErrorKind::Limit) => Err(error),
        Some(Ok(found)) => Ok(found),
        _ => run(TOLERANCES[1]),
    };
    let Proven { numbers, error, .. } = found?.swap_remove(0);
    if error > TOLERANCES[1] {
        return Err(Error::unproven(message![
            Setting::Step,
            format!(" is so long that its matrix is only proven to {error:.1e}")
        ]));
    }
    Ok(match numbers {
        Numbers::Floats(cells) => same(cells),
        Numbers::Exact(cells) => same(cells),
        Numbers::Wide(cells) => cells.into_iter().map(W::from_wide).collect(),
    })
}

/// A chain in steps with these probabilities, and with all that `chain` says of its states.
fn with_matrix<W: Weight>(chain: &Chain<W>, cells: &[W]) -> Result<Chain<W>> {
    let states = chain.state_count();
    let mut rows = Csr::with_capacity(states, cells.iter().filter(|cell| !cell.is_zero()).count());
    for row in cells.chunks(states) {
        (0..).zip(row).filter(|(_, cell)| !cell.is_zero()).for_each(|(to, cell)| rows.push(to, cell.clone()));
        rows.end_row();
    }
    let builder =
        Builder::new(rows, Time::Discrete, chain.names.clone()).counted(Sample::Unknown, chain.observed.clone());
    let stepped = builder.unobserved(chain.unobserved.clone()).finish()?;
    Ok(Chain { labels: chain.labels.clone(), groups: chain.groups.clone(), ..stepped })
}
