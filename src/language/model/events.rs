//! Which commands fire together.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::program::unknown_module;
use super::scope::ModelScope;
use crate::expr::syntax::{Composition, ModelTree, Name, Place, Symbol};
use crate::message::words::quoted;
use crate::message::{Error, Result};

/// Of all events together. Only a `system` can come near it.
const MOST_PARTS: usize = 5_000_000;

/// One enabled command of each group fires. A group is the commands of one module with one action, or with none.
#[derive(Clone, Debug)]
pub struct Event {
    /// The action that rewards know it by.
    pub action: Option<Symbol>,
    pub groups: Vec<usize>,
}

/// For each action of a part of the system, the ways to perform it. An action that is blocked has none.
type Offers = IndexMap<Option<Symbol>, Vec<Vec<usize>>>;

/// `modules` has each module's actions, with their groups. Also gives every action that the system can be asked about.
pub fn events(
    scope: &ModelScope,
    tree: &ModelTree,
    modules: Vec<Vec<(Option<Symbol>, usize)>>,
) -> Result<(Vec<Event>, Vec<Symbol>)> {
    let mut actions: Vec<Symbol> = modules.iter().flatten().filter_map(|(action, _)| *action).collect();
    let offers = |groups: Vec<(Option<Symbol>, usize)>| {
        groups.into_iter().map(|(action, group)| (action, vec![vec![group]])).collect()
    };
    let mut modules = modules.into_iter().map(offers);
    let whole = match &tree.system {
        Some((place, steps)) => compose(scope, tree, (*place, steps), modules.map(Some).collect(), &mut actions)?,
        None => modules.try_fold(Offers::new(), |left, right| parallel(left, right, None))?,
    };
    let events =
        whole.into_iter().flat_map(|(action, ways)| ways.into_iter().map(move |groups| Event { action, groups }));
    actions.sort_unstable();
    Ok((events.collect(), actions))
}

fn compose(
    scope: &ModelScope,
    tree: &ModelTree,
    (place, steps): (Place, &[Composition]),
    mut modules: Vec<Option<Offers>>,
    actions: &mut Vec<Symbol>,
) -> Result<Offers> {
    let texts = &scope.texts;
    let by_name: FxHashMap<_, _> =
        tree.modules.iter().enumerate().map(|(index, module)| (module.name.symbol, index)).collect();
    let once = |place: Place, module: Name| {
        texts.mistake(
            place,
            format!("the module {} must appear in the system exactly once", quoted(texts.name(module.symbol))),
        )
    };
    let mut stack: Vec<Offers> = Vec::new();
    for step in steps {
        let (named, next): (Vec<Name>, _) = match step {
            Composition::Module(name) => {
                let index = by_name.get(&name.symbol).ok_or_else(|| unknown_module(&tree.modules, *name, texts))?;
                (Vec::new(), modules[*index].take().ok_or_else(|| once(name.place, *name))?)
            }
            Composition::System(_) => unreachable!("the parser has written these out"),
            Composition::Parallel(shared) => {
                let (right, left) = (stack.pop().unwrap_or_default(), stack.pop().unwrap_or_default());
                (shared.clone().unwrap_or_default(), parallel(left, right, shared.as_deref())?)
            }
            Composition::Rename(pairs) => {
                let mut renamed = Offers::new();
                for (action, ways) in stack.pop().unwrap_or_default() {
                    let pair = pairs.iter().find(|(old, _)| Some(old.symbol) == action);
                    renamed.entry(pair.map_or(action, |(_, new)| new.map(|new| new.symbol))).or_default().extend(ways);
                }
                actions.extend(pairs.iter().filter_map(|(_, new)| Some(new.as_ref()?.symbol)));
                (pairs.iter().map(|pair| pair.0).collect(), renamed)
            }
        };
        if let Some(name) = named.iter().find(|name| !actions.contains(&name.symbol)) {
            return Err(unknown_action(scope, *name));
        }
        stack.push(next);
    }
    match modules.iter().position(Option::is_some) {
        Some(left_out) => Err(once(place, tree.modules[left_out].name)),
        None => Ok(stack.pop().unwrap_or_default()),
    }
}

pub fn unknown_action(scope: &ModelScope, name: Name) -> Error {
    scope.texts.mistake(name.place, format!("no command has the action {}", quoted(scope.texts.name(name.symbol))))
}

/// Joins two parts on the `listed` actions, or else on all that both have.
fn parallel(mut left: Offers, mut right: Offers, listed: Option<&[Name]>) -> Result<Offers> {
    // A listed action that one side lacks is blocked.
    for action in listed.into_iter().flatten().map(|name| Some(name.symbol)) {
        if left.contains_key(&action) || right.contains_key(&action) {
            _ = (left.entry(action).or_default(), right.entry(action).or_default());
        }
    }
    for (action, theirs) in right {
        let is_listed = |action: Symbol| listed.is_none_or(|listed| listed.iter().any(|name| name.symbol == action));
        let is_joint = action.is_some_and(is_listed) && left.contains_key(&action);
        let ours = left.entry(action).or_default();
        match &theirs[..] {
            _ if !is_joint => ours.extend(theirs),
            [only] => ours.iter_mut().for_each(|way| way.extend(only)),
            _ => {
                let parts = |ways: &[Vec<usize>]| ways.iter().map(Vec::len).sum::<usize>();
                if parts(ours) * theirs.len() + parts(&theirs) * ours.len() > MOST_PARTS {
                    return Err(Error::limit(format!(
                        "the system is past the limit of {MOST_PARTS} ways to synchronise"
                    )));
                }
                *ours =
                    ours.iter().flat_map(|own| theirs.iter().map(move |other| [&own[..], other].concat())).collect();
            }
        }
    }
    Ok(left)
}
