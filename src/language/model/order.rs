//! Definitions may stand in any order. This finds one in which each comes after those that it uses.

use super::program::{Named, PrismProgram};
use crate::expr::syntax::{Declaration, Expr, ExprKind, Meaning, ModuleBody, Texts};
use crate::message::Result;
use crate::message::words::quoted;

#[derive(Debug, Default)]
pub struct Order {
    pub sequence: Vec<usize>,
    /// For each definition, those that it names.
    pub uses: Vec<Vec<usize>>,
    /// For each definition, whether the chain or its rewards depend on it.
    pub shapes_chain: Vec<bool>,
    /// And whether more of it does than its weights and rewards.
    pub shapes_graph: Vec<bool>,
}

impl Order {
    pub fn of(program: &PrismProgram, texts: &Texts) -> Result<Self> {
        let uses_of = |meaning: &Meaning| match meaning {
            Meaning::Constant(_, Some(tree))
            | Meaning::Formula(tree)
            | Meaning::Label(tree)
            | Meaning::Property(_, Ok(tree)) => named_in(program, vec![tree]),
            _ => Vec::new(),
        };
        let uses: Vec<_> = program.definitions.iter().map(|definition| uses_of(&definition.meaning)).collect();
        let sequence = sorted(&uses).map_err(|index| {
            let definition = &program.definitions[index];
            let name = quoted(definition.name.map_or("", |name| texts.name(name)));
            texts.mistake(definition.place, format!("{name} is defined by way of itself"))
        })?;
        let with_all_they_use = |definitions: &[usize]| {
            let mut is_used = vec![false; uses.len()];
            definitions.iter().for_each(|&index| is_used[index] = true);
            for &index in sequence.iter().rev() {
                if is_used[index] {
                    uses[index].iter().for_each(|&used| is_used[used] = true);
                }
            }
            is_used
        };
        let [in_graph, in_numbers] = used_by_model(program);
        let shapes_graph = with_all_they_use(&in_graph);
        let shapes_chain = with_all_they_use(&[in_graph, in_numbers].concat());
        Ok(Self { sequence, uses, shapes_chain, shapes_graph })
    }
}

/// A depth-first search with its own stack. It fails with a definition that lies on a cycle.
fn sorted(uses: &[Vec<usize>]) -> Result<Vec<usize>, usize> {
    let (mut sequence, mut is_done, mut followed) = (Vec::new(), vec![false; uses.len()], vec![0; uses.len()]);
    for root in 0..uses.len() {
        let mut path = Vec::from_iter((!is_done[root]).then_some(root));
        while let Some(&last) = path.last() {
            followed[last] += 1;
            match uses[last].get(followed[last] - 1) {
                Some(&next) if is_done[next] => {}
                Some(&next) if followed[next] > 0 => return Err(next),
                Some(&next) => path.push(next),
                None => {
                    is_done[last] = true;
                    sequence.extend(path.pop());
                }
            }
        }
    }
    Ok(sequence)
}

fn named_in(program: &PrismProgram, mut left: Vec<&Expr>) -> Vec<usize> {
    let mut found = Vec::new();
    while let Some(tree) = left.pop() {
        match tree.form {
            ExprKind::Name(symbol) => {
                if let Some(Named::Definition(index)) = program.named(symbol, tree.place) {
                    found.push(index);
                }
            }
            ExprKind::Quoted(symbol) => found.extend(program.labelled(symbol, tree.place)),
            _ => tree.add_operands(&mut left),
        }
    }
    found
}

/// The definitions that ranges, guards and updates name, and those that weights and rewards do.
fn used_by_model(program: &PrismProgram) -> [Vec<usize>; 2] {
    fn of_variable(variable: &Declaration) -> impl Iterator<Item = &Expr> {
        variable.range.iter().flat_map(|(low, high)| [low, high]).chain(&variable.initial)
    }
    let Some(tree) = &program.tree else { return Default::default() };
    let mut graph = Vec::from_iter(tree.initial.iter().chain(tree.globals.iter().flat_map(of_variable)));
    let items = tree.rewards.iter().flat_map(|rewards| &rewards.items);
    let mut numbers = Vec::from_iter(items.flat_map(|item| [&item.guard, &item.amount]));
    let mut renamed = Vec::new();
    for module in &tree.modules {
        match &module.body {
            ModuleBody::Own(variables, commands) => {
                graph.extend(variables.iter().flat_map(of_variable));
                graph.extend(commands.iter().map(|command| &command.guard));
                for branch in commands.iter().flat_map(|command| &command.branches) {
                    graph.extend(branch.assignments.iter().map(|(_, value)| value));
                    numbers.extend(&branch.weight);
                }
            }
            ModuleBody::Renamed(_, pairs) => {
                for (_, new) in pairs {
                    if let Some(Named::Definition(index)) = program.named(new.symbol, new.place) {
                        renamed.push(index);
                    }
                }
            }
        }
    }
    // A constant that a copy brings in is most often a rate. If not, a replay finds that out.
    [named_in(program, graph), [renamed, named_in(program, numbers)].concat()]
}
