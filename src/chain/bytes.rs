//! A whole chain as bytes, to be sent to another process.

use super::{Builder, Calendar, Chain, Costs, Credit, Groups, Mix, Sample, Schedule, Time, Touches};
use crate::matrix::Csr;
use crate::message::{Error, Result};
use crate::names::{NameSet, Names};
use crate::number::{Fraction, Number, Scalar, Weight};

/// The number is that of the layout, which a later release may add to.
const SIGN: &str = "kumquat chain 1";

impl<W: Weight> Chain<W> {
    /// All that the chain holds, for [`Chain::from_bytes`]: weights, names, labels, reward models and observations.
    ///
    /// Names that a game or a model works out are spelt out, so expressions over a model's variables no longer select.
    ///
    /// ```
    /// use kumquat::{Chain, Game};
    ///
    /// let chain: Chain = Game::built_in("cherry-o")?.with_players(1)?.chain()?;
    /// let copy: Chain = Chain::from_bytes(&chain.to_bytes())?;
    /// assert_eq!((copy.to_sparse(), copy.name(3)), (chain.to_sparse(), chain.name(3)));
    /// # Ok::<(), kumquat::Error>(())
    /// ```
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Writer(SIGN.into());
        let sample = match self.sample {
            Sample::Unknown => 0,
            Sample::Weights => 1,
            Sample::Counts(_) => 2,
        };
        let first = if let Names::Numbered(first) = self.names { first as u32 } else { u32::MAX };
        let (labels, rewards) = (self.labels.len() as u32, self.rewards.len() as u32);
        out.wholes(&[W::EXACT.into(), (self.time == Time::Continuous).into(), sample, first, labels, rewards]);
        out.pattern(&self.weights);
        out.numbers(&self.weights.values);
        (0..self.state_count()).filter(|_| first == u32::MAX).for_each(|state| out.text(&self.name(state)));
        for (label, states) in &self.labels {
            out.text(label);
            out.wholes(states);
        }
        for (name, costs) in &self.rewards {
            out.text(name);
            costs.parts().into_iter().for_each(|part| out.numbers(part));
        }
        let starts = self.observed.iter().flat_map(|mix| &mix.weights);
        let (states, weights): (Vec<_>, Vec<_>) = starts.map(|(state, weight)| (*state as u32, weight.clone())).unzip();
        out.wholes(&states);
        out.numbers(&weights);
        out.numbers(if let Sample::Counts(counts) = &self.sample { &counts[..] } else { &[] });
        out.wholes(&self.unobserved);
        out.length(self.touches.len());
        for Touches { channel, first, last, linear } in &self.touches {
            out.text(channel);
            out.numbers([first, last, linear].map(|credit| [credit.conversions, credit.value]).as_flattened());
        }
        out.wholes(self.groups.as_ref().map_or(&[], |groups| &groups.of_state));
        out.length(self.groups.as_ref().map_or(0, |groups| groups.names.len()));
        self.groups.iter().flat_map(Groups::names).for_each(|name| out.text(name));
        out.length(self.schedule.iter().count());
        if let Some(schedule) = &self.schedule {
            out.schedule(schedule);
        }
        out.numbers(&[self.weight_error]);
        out.0
    }

    /// The chain that [`Chain::to_bytes`] took apart, with the same kind of weight.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let builder = bytes.strip_prefix(SIGN.as_bytes()).and_then(|rest| Reader(rest).chain());
        builder.ok_or_else(|| Error::input("these bytes are not a whole chain with this kind of weight"))?.finish()
    }
}

struct Writer(Vec<u8>);

impl Writer {
    fn length(&mut self, length: usize) {
        self.0.extend((length as u32).to_le_bytes());
    }

    fn wholes(&mut self, wholes: &[u32]) {
        self.length(wholes.len());
        self.0.extend(wholes.iter().flat_map(|whole| whole.to_le_bytes()));
    }

    fn pattern<T>(&mut self, rows: &Csr<T>) {
        self.wholes(&rows.offsets);
        self.wholes(&rows.columns);
    }

    fn schedule<W: Weight>(&mut self, Schedule { calendar, times, listings, rows, on_jumps }: &Schedule<W>) {
        self.text(calendar.column.as_deref().unwrap_or_default());
        self.text(&calendar.start.to_string());
        self.numbers(times);
        self.pattern(listings);
        self.wholes(&listings.values);
        self.pattern(rows);
        self.numbers(&rows.values);
        self.length(on_jumps.len());
        for (name, paid) in on_jumps {
            self.text(name);
            self.numbers(paid);
        }
    }

    fn text(&mut self, text: &str) {
        self.length(text.len());
        self.0.extend(text.as_bytes());
    }

    fn numbers<W: Scalar>(&mut self, numbers: &[W]) {
        self.length(numbers.len());
        for number in numbers {
            match W::EXACT {
                true => self.text(&number.lift::<Fraction>().to_string()),
                false => self.0.extend(number.nearest_f64().to_le_bytes()),
            }
        }
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    fn whole(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    fn wholes(&mut self) -> Option<Vec<u32>> {
        (0..self.whole()?).map(|_| self.whole()).collect()
    }

    fn text(&mut self) -> Option<&'a str> {
        let length = self.whole()? as usize;
        std::str::from_utf8(self.0.split_off(..length)?).ok()
    }

    fn numbers<W: Number>(&mut self) -> Option<Vec<W>> {
        let count = self.whole()?;
        let mut number = || match W::EXACT {
            true => Some(W::from_fraction(&self.text()?.parse().ok()?)),
            false => Some(W::from_f64(f64::from_le_bytes(self.array()?))),
        };
        (0..count).map(|_| number()).collect()
    }

    fn touches(&mut self) -> Option<Touches> {
        let channel = self.text()?.into();
        let credits: [[f64; 2]; 3] = self.numbers::<f64>()?.as_chunks().0.try_into().ok()?;
        let [first, last, linear] = credits.map(|[conversions, value]| Credit { conversions, value });
        Some(Touches { channel, first, last, linear })
    }

    fn rows<T>(&mut self, values: fn(&mut Self) -> Option<Vec<T>>) -> Option<Csr<T>> {
        let rows = Csr { offsets: self.wholes()?, columns: self.wholes()?, values: values(self)? };
        let ends = (*rows.offsets.first()?, *rows.offsets.last()? as usize, rows.values.len());
        (rows.offsets.is_sorted() && ends == (0, rows.entries(), rows.entries())).then_some(rows)
    }

    fn schedule<W: Weight>(&mut self) -> Option<Schedule<W>> {
        let column = Some(self.text()?).filter(|column| !column.is_empty()).map(String::from);
        Some(Schedule {
            calendar: Calendar { column, start: self.text()?.parse().ok()? },
            times: self.numbers()?,
            listings: self.rows(Self::wholes)?,
            rows: self.rows(Self::numbers)?,
            on_jumps: (0..self.whole()?)
                .map(|_| Some((self.text()?.into(), self.numbers()?)))
                .collect::<Option<_>>()?,
        })
    }

    fn chain<W: Weight>(&mut self) -> Option<Builder<W>> {
        let [is_exact, has_rates, sample, first, labels, rewards] = self.wholes()?.try_into().ok()?;
        (is_exact == u32::from(W::EXACT)).then_some(())?;
        let weights = self.rows(Self::numbers)?;
        let names = match first {
            u32::MAX => Names::Listed((0..weights.rows()).map(|_| self.text()).collect::<Option<NameSet>>()?),
            first => Names::Numbered(first as usize),
        };
        let mut builder = Builder::new(weights, if has_rates == 1 { Time::Continuous } else { Time::Discrete }, names);
        for _ in 0..labels {
            builder = builder.label(self.text()?, self.wholes()?);
        }
        for _ in 0..rewards {
            let name = self.text()?;
            builder = builder.payoff(
                name,
                Costs::of_parts((0..6).map(|_| self.numbers()).collect::<Option<Vec<_>>>()?.try_into().ok()?),
            );
        }
        let starts = self.wholes()?.into_iter().map(|state| state as usize).zip(self.numbers()?);
        let sample =
            [Sample::Unknown, Sample::Weights, Sample::Counts(self.numbers()?)].into_iter().nth(sample as usize);
        builder = builder.unobserved(self.wholes()?);
        builder = builder.touches((0..self.whole()?).map(|_| self.touches()).collect::<Option<_>>()?);
        let of_state = self.wholes()?;
        let groups = Groups {
            of_state,
            names: (0..self.whole()?).map(|_| self.text().map(String::from)).collect::<Option<_>>()?,
        };
        builder = builder.groups(Some(groups).filter(|groups| !groups.names.is_empty()));
        builder = builder.schedule(if self.whole()? == 0 { None } else { Some(self.schedule()?) });
        let error = *self.numbers::<f64>()?.first().filter(|error| **error >= 0.0 && self.0.is_empty())?;
        Some(builder.weight_error(error).counted(sample?, Mix::new(starts).ok()))
    }
}
