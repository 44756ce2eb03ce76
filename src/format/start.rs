//! Reads a start that is spread over several states.

use std::path::Path;

use super::options::{Format, ReadOptions};
use super::payoffs::{file_and_sheet, side_table};
use super::table::{self, Spelling};
use crate::chain::{Chain, Mix};
use crate::message::words::quoted;
use crate::message::{Error, Result, Setting, message};
use crate::number::Weight;

impl<W: Weight> Mix<W> {
    /// From a list such as `Healthy=900,Sick=100`, a table of state and weight (`FILE.xlsx:SHEET` picks a sheet), or the
    /// word `observed`: the first states of the histories that the chain was counted from.
    pub fn read(spec: &str, chain: &Chain<W>, options: &ReadOptions) -> Result<Self> {
        let path = file_and_sheet(Path::new(spec)).0;
        if spec == "observed" && (chain.observed.is_some() || chain.select(spec).is_err()) {
            return chain.observed.clone().ok_or_else(|| {
                let layouts = Setting::Layout.to("events");
                Error::input(message!["only histories have observed first states, as ", layouts, " reads them"])
            });
        }
        let is_file = path.exists() && !path.is_dir() || Format::of_path(path).is_some() && !spec.contains('=');
        if !is_file || chain.select(spec).is_ok() {
            return Self::new(listed(spec, chain)?);
        }
        let read = || {
            let cells = side_table(Path::new(spec), options)?;
            let weights = table::read_weights(&cells.grid, chain, &options.for_side_table());
            weights.map_err(|error| cells.offer_sheets(error, "FILE:SHEET")).and_then(Self::new)
        };
        read().map_err(|error| error.in_file(Path::new(spec)))
    }
}

fn listed<W: Weight>(list: &str, chain: &Chain<W>) -> Result<Vec<(usize, W)>> {
    let find = |name: &str| chain.names.find(name.trim(), chain.state_count());
    let state = |name: &str| match find(name).map_or_else(|| chain.select(name.trim()), |state| Ok(vec![state]))?[..] {
        [state] => Ok(state),
        _ => Err(Error::input(format!("{} is not one state; give each state its own weight", quoted(name)))),
    };
    if find(list).is_some() || !list.contains('=') {
        let names = if find(list).is_some() { vec![list] } else { list.split(',').collect() };
        return names.into_iter().map(|name| Ok((state(name)?, W::one()))).collect();
    }
    let (mut weights, mut rest) = (Vec::new(), list);
    while !rest.trim().is_empty() {
        // A name may have commas and equals signs of its own, as `s=7,d=4` has.
        let mut ends = rest.match_indices(',').map(|(at, _)| at).chain([rest.len()]);
        let first = ends.clone().next().unwrap_or(rest.len());
        let end = ends.find(|&end| rest[..end].rsplit_once('=').is_some_and(|(name, _)| find(name).is_some()));
        let (item, after) = rest.split_at(end.unwrap_or(first));
        let (name, weight) =
            item.rsplit_once('=').filter(|(_, weight)| !weight.trim().is_empty()).ok_or_else(|| {
                Error::input(format!("expected a state and its weight, as in Healthy=900, but found {}", quoted(item)))
            })?;
        weights.push((state(name)?, Spelling::TYPED.number(weight.trim())?.value));
        rest = after.get(1..).unwrap_or_default();
    }
    Ok(weights)
}
