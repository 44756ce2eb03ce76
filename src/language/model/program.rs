//! A model and its properties, with every name declared once. None of this depends on the values of constants.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::chain::{INITIAL, Time};
use crate::expr::syntax::{
    CommandTree, Declaration, Definition, FUNCTIONS, Meaning, ModelTree, Module, ModuleBody, Name, Parser, Place,
    RewardsTree, Symbol, Texts,
};
use crate::message::words::{quoted, suggestion};
use crate::message::{Error, Result};

/// The label of the states that have no enabled command.
pub const DEADLOCK: &str = "deadlock";
/// The commands and variables of all modules, copies included.
const MOST_PARTS: usize = 5_000_000;

/// What properties are about.
pub enum Subject<'a> {
    /// A model's title and text.
    Model(&'a str, Arc<str>),
    /// A chain's time, its reward models, and whether it has a label or a state of some name.
    Chain(Time, Vec<String>, &'a dyn Fn(&str) -> bool),
}

#[derive(Clone, Copy, Debug)]
pub enum Named {
    Variable(u32),
    Definition(usize),
}

/// A module, or a renamed copy of one.
#[derive(Debug)]
pub struct Instance {
    pub name: Name,
    original: usize,
    pub renaming: FxHashMap<Symbol, Name>,
}

/// A variable, by its module (none for a global) and its place among the declarations there.
#[derive(Clone, Copy, Debug)]
pub struct VariableSlot {
    pub name: Name,
    pub owner: Option<usize>,
    position: usize,
}

#[derive(Debug)]
pub struct PrismProgram {
    pub time: Time,
    pub tree: Option<ModelTree>,
    /// A model knows nothing of what is defined from here on.
    model_end: Place,
    pub definitions: Vec<Definition>,
    pub instances: Vec<Instance>,
    pub slots: Vec<VariableSlot>,
    /// A reward structure with no name goes by its number.
    pub rewards: Vec<String>,
    pub(super) names: FxHashMap<Symbol, Named>,
    /// Labels, and the properties whose names no label has.
    pub(super) quoted: FxHashMap<Symbol, usize>,
}

impl PrismProgram {
    /// `properties` are titles and texts.
    pub fn read(subject: Subject<'_>, properties: &[(String, Arc<str>)]) -> Result<(Self, Texts)> {
        let (mut texts, mut definitions) = (Texts::default(), Vec::new());
        let is_built_in = |name: &str| [INITIAL, DEADLOCK].contains(&name);
        let (time, rewards, tree, is_outside): (_, _, _, &dyn Fn(&str) -> bool) = match subject {
            Subject::Chain(time, rewards, has) => (time, rewards, None, has),
            Subject::Model(title, text) => {
                let tree = Parser::new(&mut texts, title, text)?.model(&mut definitions)?;
                let name = |(rewards, number): (&RewardsTree, usize)| {
                    rewards.name.map_or_else(|| number.to_string(), |name| texts.name(name.symbol).into())
                };
                (tree.time, tree.rewards.iter().zip(1..).map(name).collect(), Some(tree), &is_built_in)
            }
        };
        let model_end = texts.end();
        let letters = ["X", "F", "G"].iter().filter_map(|letter| texts.known(letter)).collect::<FxHashSet<_>>();
        for (title, text) in properties {
            Parser::new(&mut texts, title, text.clone())?.properties(letters.clone(), &mut definitions)?;
        }
        let (instances, slots, names, quoted) = Default::default();
        let mut program = Self { time, tree, model_end, definitions, instances, slots, rewards, names, quoted };
        program.declare_definitions(&texts, is_outside)?;
        program.declare_modules(&texts)?;
        Ok((program, texts))
    }

    fn declare_definitions(&mut self, texts: &Texts, is_outside: &dyn Fn(&str) -> bool) -> Result<()> {
        let mut properties = FxHashMap::default();
        for (index, definition) in self.definitions.iter().enumerate() {
            let Some(symbol) = definition.name else { continue };
            let is_repeated = match definition.meaning {
                Meaning::Label(_) => self.quoted.insert(symbol, index).is_some() || is_outside(texts.name(symbol)),
                Meaning::Property(..) => properties.insert(symbol, index).is_some(),
                _ => self.names.insert(symbol, Named::Definition(index)).is_some(),
            };
            if is_repeated {
                return Err(taken(texts, Name { symbol, place: definition.place }));
            }
        }
        for (symbol, index) in properties.into_iter().filter(|(symbol, _)| !is_outside(texts.name(*symbol))) {
            self.quoted.entry(symbol).or_insert(index);
        }
        Ok(())
    }

    fn declare_modules(&mut self, texts: &Texts) -> Result<()> {
        let Some(tree) = &self.tree else { return Ok(()) };
        let mut seen = FxHashSet::default();
        if let Some(name) =
            tree.rewards.iter().filter_map(|rewards| rewards.name).find(|name| !seen.insert(name.symbol))
        {
            return Err(taken(texts, name));
        }
        let mut modules = FxHashMap::default();
        for (index, module) in tree.modules.iter().enumerate() {
            if modules.insert(module.name.symbol, index).is_some() {
                return Err(taken(texts, module.name));
            }
        }
        let globals = tree.globals.iter().enumerate();
        self.slots.extend(globals.map(|(position, global)| VariableSlot { name: global.name, owner: None, position }));
        let mut parts = 0;
        for index in 0..tree.modules.len() {
            let instance = instance(&tree.modules, index, &modules, texts)?;
            let (variables, commands) = body(tree, &instance);
            parts += variables.len() + commands.len();
            if parts > MOST_PARTS {
                return Err(Error::limit(format!(
                    "the model is past the limit of {MOST_PARTS} commands and variables"
                )));
            }
            for (position, Declaration { name, .. }) in variables.iter().enumerate() {
                let name = match instance.renaming.get(&name.symbol) {
                    Some(renamed) => *renamed,
                    None if instance.original == index => *name,
                    None => {
                        let message = format!("this copy must rename the variable {}", quoted(texts.name(name.symbol)));
                        return Err(texts.mistake(instance.name.place, message));
                    }
                };
                self.slots.push(VariableSlot { name, owner: Some(index), position });
            }
            self.instances.push(instance);
        }
        for (index, slot) in self.slots.iter().enumerate() {
            if self.names.insert(slot.name.symbol, Named::Variable(index as u32)).is_some() {
                return Err(taken(texts, slot.name));
            }
        }
        self.check_renamings(&tree.modules, texts)
    }

    /// Formulas are expanded before a copy's names change, and a function is no name. So renaming either would do nothing.
    fn check_renamings(&self, modules: &[Module], texts: &Texts) -> Result<()> {
        for module in modules {
            let ModuleBody::Renamed(_, pairs) = &module.body else { continue };
            for name in pairs.iter().flat_map(|(old, new)| [old, new]) {
                let spelling = texts.name(name.symbol);
                let kind = match self.named(name.symbol, name.place) {
                    Some(Named::Definition(index))
                        if matches!(self.definitions[index].meaning, Meaning::Formula(_)) =>
                    {
                        "a formula, which cannot be renamed; rename the names in it"
                    }
                    None if FUNCTIONS.contains(&spelling) && !self.has_action(name.symbol) => {
                        "a function, which cannot be renamed"
                    }
                    _ => continue,
                };
                return Err(texts.mistake(name.place, format!("{} is {kind}", quoted(spelling))));
            }
        }
        Ok(())
    }

    fn has_action(&self, action: Symbol) -> bool {
        let mut commands = (0..self.instances.len()).flat_map(|instance| self.commands(instance));
        commands.any(|command| command.action == Some(action))
    }

    pub fn commands(&self, instance: usize) -> &[CommandTree] {
        self.tree.as_ref().map_or(&[], |tree| body(tree, &self.instances[instance]).1)
    }

    pub fn declaration(&self, variable: u32) -> &Declaration {
        let (VariableSlot { owner, position, .. }, Some(tree)) = (self.slots[variable as usize], &self.tree) else {
            unreachable!("only a model has variables")
        };
        &owner.map_or(&tree.globals[..], |owner| body(tree, &self.instances[owner]).0)[position]
    }

    pub fn is_in_model(&self, place: Place) -> bool {
        place < self.model_end
    }

    fn is_visible(&self, definition: usize, from: Place) -> bool {
        !self.is_in_model(from) || self.is_in_model(self.definitions[definition].place)
    }

    pub fn named(&self, symbol: Symbol, from: Place) -> Option<Named> {
        let named = self.names.get(&symbol).copied();
        named.filter(|named| !matches!(named, Named::Definition(index) if !self.is_visible(*index, from)))
    }

    pub fn labelled(&self, symbol: Symbol, from: Place) -> Option<usize> {
        self.quoted.get(&symbol).copied().filter(|index| self.is_visible(*index, from))
    }
}

fn taken(texts: &Texts, name: Name) -> Error {
    texts.mistake(name.place, format!("the name {} is taken already", quoted(texts.name(name.symbol))))
}

fn body<'a>(tree: &'a ModelTree, instance: &Instance) -> (&'a [Declaration], &'a [CommandTree]) {
    match &tree.modules[instance.original].body {
        ModuleBody::Own(variables, commands) => (variables, commands),
        ModuleBody::Renamed(..) => (&[], &[]),
    }
}

/// Follows a copy, and a copy of a copy, back to the module that has a body.
fn instance(modules: &[Module], index: usize, by_name: &FxHashMap<Symbol, usize>, texts: &Texts) -> Result<Instance> {
    const MOST_COPIES: usize = 1_000;
    let mut instance = Instance { name: modules[index].name, original: index, renaming: FxHashMap::default() };
    for _ in 0..MOST_COPIES {
        let ModuleBody::Renamed(original, pairs) = &modules[instance.original].body else { return Ok(instance) };
        let mut renaming = FxHashMap::default();
        for (old, new) in pairs {
            if renaming.insert(old.symbol, *instance.renaming.get(&new.symbol).unwrap_or(new)).is_some() {
                return Err(texts.mistake(old.place, format!("{} is renamed twice", quoted(texts.name(old.symbol)))));
            }
        }
        instance.renaming.extend(renaming);
        instance.original = *by_name.get(&original.symbol).ok_or_else(|| unknown_module(modules, *original, texts))?;
    }
    Err(texts.mistake(instance.name.place, "this module is a copy of itself, or of too long a line of copies"))
}

pub fn unknown_module(modules: &[Module], name: Name, texts: &Texts) -> Error {
    let typed = texts.name(name.symbol);
    let help = suggestion(typed, modules.iter().map(|module| texts.name(module.name.symbol)));
    texts.mistake(name.place, format!("no module is named {}{help}", quoted(typed)))
}
