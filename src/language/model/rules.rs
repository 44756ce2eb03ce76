//! A model for one setting of its constants: variables with ranges, and commands over terms.

use indexmap::IndexMap;

use super::events::{Event, events, unknown_action};
use super::program::{Named, PrismProgram};
use super::scope::ModelScope;
use crate::expr::Lower;
use crate::expr::syntax::{self, Expr, ModelTree, Name, Place, Symbol, Type};
use crate::expr::terms::{StateLayout, Term, Variable};
use crate::message::Result;
use crate::message::words::quoted;
use crate::parallel::pool;

#[derive(Debug)]
pub struct Assignment {
    pub place: Place,
    pub variable: u32,
    pub value: Term,
}

#[derive(Debug)]
pub struct Branch {
    pub place: Place,
    pub weight: Term,
    pub assignments: Vec<Assignment>,
}

#[derive(Debug)]
pub struct GuardedCommand {
    pub place: Place,
    pub group: usize,
    pub guard: Term,
    pub branches: Vec<Branch>,
}

#[derive(Debug)]
pub struct RewardItem {
    pub place: Place,
    /// None for a state's reward, and `Some(None)` for commands with no action.
    pub action: Option<Option<Symbol>>,
    pub guard: Term,
    pub amount: Term,
}

#[derive(Debug)]
pub enum Initial {
    State(Vec<u64>),
    Satisfying(Term, Place),
}

#[derive(Debug)]
pub struct ModelRules {
    pub layout: StateLayout,
    pub initial: Initial,
    pub commands: Vec<GuardedCommand>,
    pub groups: usize,
    pub events: Vec<Event>,
    /// A structure that needs an open constant is a mistake only where it is used.
    pub rewards: Vec<Result<Vec<RewardItem>>>,
}

impl ModelScope {
    /// None for properties of a chain.
    pub fn rules(&mut self) -> Result<Option<ModelRules>> {
        let program = self.program.clone();
        let Some(tree) = &program.tree else { return Ok(None) };
        let (layout, start) = self.variables(&program, tree)?;
        let (mut commands, mut modules, mut groups) = (Vec::new(), Vec::new(), 0);
        for instance in 0..program.instances.len() {
            self.enter(Some(instance));
            let mut own = IndexMap::new();
            for command in program.commands(instance) {
                pool::check()?;
                let fresh = groups + own.len();
                let group = *own.entry(command.action.map(|action| self.renamed(action))).or_insert(fresh);
                commands.push(self.command(command, instance, group).map_err(|error| self.in_copy(error))?);
            }
            groups += own.len();
            modules.push(own.into_iter().collect());
        }
        self.enter(None);
        let (events, actions) = events(self, tree, modules)?;
        let initial = match &tree.initial {
            Some(states) => Initial::Satisfying(self.on_states(states, Type::Bool)?, states.place),
            None => Initial::State(start),
        };
        let rewards =
            tree.rewards.iter().map(|rewards| self.rewards(&rewards.items, &actions)).collect::<Result<_>>()?;
        Ok(Some(ModelRules { layout, initial, commands, groups, events, rewards }))
    }

    /// Puts a module's renaming in force.
    fn enter(&mut self, instance: Option<usize>) {
        let instance = instance.filter(|&instance| !self.program.instances[instance].renaming.is_empty());
        if self.instance != instance {
            (self.instance, self.expanded) = (instance, Default::default());
        }
    }

    fn in_copy(&self, error: crate::Error) -> crate::Error {
        let Some(instance) = self.instance else { return error };
        let name = quoted(self.texts.name(self.program.instances[instance].name.symbol));
        crate::Error::new(error.kind(), error.message().and(format!("\nin its copy {name}")))
    }

    fn whole(&mut self, tree: &Expr, kind: Type) -> Result<i64> {
        Ok(self.fixed(tree, kind)?.whole().unwrap_or_default())
    }

    /// The layout, and the state that the declarations start from.
    fn variables(&mut self, program: &PrismProgram, tree: &ModelTree) -> Result<(StateLayout, Vec<u64>)> {
        let (mut variables, mut values) = (Vec::new(), Vec::new());
        for (index, slot) in program.slots.iter().enumerate() {
            self.enter(slot.owner);
            let (declaration, name) = (program.declaration(index as u32), self.texts.name(slot.name.symbol).to_owned());
            let (low, high, default) = match (&declaration.range, declaration.kind) {
                (Some((low, high)), _) => {
                    self.whole(low, Type::Int).and_then(|low| Ok((low, self.whole(high, Type::Int)?, low)))?
                }
                (None, Type::Bool) => (0, 1, 0),
                (None, _) => (i64::MIN, i64::MAX, 0),
            };
            let value =
                declaration.initial.as_ref().map_or(Ok(default), |value| self.whole(value, declaration.kind))?;
            let complaint = match () {
                _ if low > high => format!("has the empty range {low}..{high}"),
                _ if !(low..=high).contains(&value) => format!("starts at {value}, outside its range {low}..{high}"),
                _ if declaration.initial.is_some() && tree.initial.is_some() => {
                    "has an initial value, though the model has init ... endinit".into()
                }
                _ => String::new(),
            };
            if !complaint.is_empty() {
                return Err(self.texts.mistake(slot.name.place, format!("the variable {} {complaint}", quoted(&name))));
            }
            variables.push(Variable { name, kind: declaration.kind, low, high });
            values.push(value);
        }
        let layout = StateLayout::new(variables);
        let mut start = vec![0; layout.width];
        layout
            .fields
            .iter()
            .zip(values)
            .for_each(|(field, value)| field.put(&mut start, field.distance_of(value).unwrap_or(0)));
        Ok((layout, start))
    }

    fn command(&mut self, command: &syntax::CommandTree, instance: usize, group: usize) -> Result<GuardedCommand> {
        let guard = self.on_states(&command.guard, Type::Bool)?;
        let mut branches = Vec::with_capacity(command.branches.len());
        for branch in &command.branches {
            let one = Expr { place: branch.place, form: syntax::ExprKind::Int(1) };
            let weight = self.on_states(branch.weight.as_ref().unwrap_or(&one), Type::Double)?;
            let mut assignments = Vec::with_capacity(branch.assignments.len());
            for (name, value) in &branch.assignments {
                let variable = self.writable(*name, instance, command.action.is_some())?;
                let value = self.on_states(value, self.program.declaration(variable).kind)?;
                assignments.push(Assignment { place: name.place, variable, value });
            }
            assignments.sort_by_key(|assignment| assignment.variable);
            if let Some([_, again]) = assignments.windows(2).find(|pair| pair[0].variable == pair[1].variable) {
                let name = quoted(self.texts.name(self.program.slots[again.variable as usize].name.symbol));
                return Err(self.texts.mistake(again.place, format!("{name} is set twice in one update")));
            }
            branches.push(Branch { place: branch.place, weight, assignments });
        }
        Ok(GuardedCommand { place: command.place, group, guard, branches })
    }

    fn writable(&self, name: Name, instance: usize, has_action: bool) -> Result<u32> {
        let symbol = self.renamed(name.symbol);
        let complaint = match self.program.named(symbol, name.place) {
            None => return Err(self.unknown(symbol, name.place)),
            Some(Named::Definition(_)) => "is no variable, so it cannot be set",
            Some(Named::Variable(index)) => match self.program.slots[index as usize].owner {
                None if has_action => "is a global, which a command with an action may not set",
                Some(owner) if owner != instance => "belongs to another module, which alone may set it",
                _ => return Ok(index),
            },
        };
        Err(self.texts.mistake(name.place, format!("{} {complaint}", quoted(self.texts.name(symbol)))))
    }

    fn rewards(&mut self, items: &[syntax::RewardItemTree], actions: &[Symbol]) -> Result<Result<Vec<RewardItem>>> {
        for item in items {
            self.typed(&item.guard, Type::Bool).and_then(|_| self.typed(&item.amount, Type::Double))?;
            if let Some(name) = item.action.flatten().filter(|name| actions.binary_search(&name.symbol).is_err()) {
                return Err(unknown_action(self, name));
            }
        }
        let lower = |item: &syntax::RewardItemTree| {
            let (guard, amount) =
                (self.on_states(&item.guard, Type::Bool)?, self.on_states(&item.amount, Type::Double)?);
            let action = item.action.map(|action| action.map(|name| name.symbol));
            Ok(RewardItem { place: item.amount.place, action, guard, amount })
        };
        Ok(items.iter().map(lower).collect())
    }
}
