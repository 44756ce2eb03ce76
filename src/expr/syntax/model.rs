//! A model's file.

use super::lexer::TokenKind;
use super::parser::{EQUALS, Parser};
use super::tree::{
    BranchTree, CommandTree, Declaration, Definition, Expr, ModelTree, Module, ModuleBody, Name, RewardItemTree,
    RewardsTree, Type,
};
use crate::chain::Time;
use crate::message::Result;

const OTHER_TYPES: &[&str] = &[
    "mdp",
    "nondeterministic",
    "pta",
    "pomdp",
    "popta",
    "ma",
    "ctmdp",
    "smg",
    "csg",
    "tptg",
    "lts",
    "idtmc",
    "imdp",
    "ipomdp",
];
const ONLY_CHAINS: &str = "only dtmc and ctmc are";

impl Parser<'_> {
    /// Reads a model. Its constants, formulas and labels are added to `definitions`.
    pub fn model(mut self, definitions: &mut Vec<Definition>) -> Result<ModelTree> {
        let (start, mut time) = (self.place(), None);
        let (mut globals, mut modules, mut rewards) = (Vec::new(), Vec::new(), Vec::new());
        let mut initial = None;
        let mut systems = Vec::new();
        while self.kind(0) != TokenKind::End {
            let place = self.place();
            let is_repeated = if let Some(definition) = self.definition()? {
                definitions.push(definition);
                false
            } else if self.take_word("dtmc") || self.take_word("probabilistic") {
                time.replace(Time::Discrete).is_some()
            } else if self.take_word("ctmc") || self.take_word("stochastic") {
                time.replace(Time::Continuous).is_some()
            } else if self.take_word("init") {
                let states = self.expression()?;
                self.expect_word("endinit")?;
                initial.replace(states).is_some()
            } else if self.take_word("system") {
                systems.push(self.system(place, &systems)?);
                false
            } else {
                if self.take_word("global") {
                    globals.push(self.declaration()?);
                } else if self.take_word("module") {
                    modules.push(self.module()?);
                } else if self.take_word("rewards") {
                    rewards.push(self.rewards()?);
                } else if OTHER_TYPES.contains(&self.spelling(0)) {
                    let other = self.spelling(0);
                    return Err(self
                        .texts
                        .mistake(place, format!("the model type {other} is not supported; {ONLY_CHAINS}")));
                } else {
                    return Err(
                        self.expected("dtmc, ctmc, const, formula, label, global, module, rewards, init or system")
                    );
                }
                false
            };
            if is_repeated {
                return Err(self.texts.mistake(place, "a model has only one type and one init block"));
            }
        }
        let Some(time) = time else {
            let message = format!("a model that names no type is an mdp, which is not supported; {ONLY_CHAINS}");
            return Err(self.texts.mistake(start, message));
        };
        if modules.is_empty() {
            return Err(self.expected("a module"));
        }
        let system = self.main_system(systems)?;
        Ok(ModelTree { time, globals, modules, rewards, initial, system })
    }

    fn declaration(&mut self) -> Result<Declaration> {
        let name = self.name()?;
        self.expect_sign(b':')?;
        let (kind, range) = if self.take_word("bool") {
            (Type::Bool, None)
        } else if self.take_word("int") {
            (Type::Int, None)
        } else {
            self.expect(TokenKind::Sign(b'['), "a range such as [0..9], bool or int")?;
            let low = self.expression()?;
            self.expect(TokenKind::Dots, "'..'")?;
            let high = self.expression()?;
            self.expect_sign(b']')?;
            (Type::Int, Some((low, high)))
        };
        let initial = if self.take_word("init") { Some(self.expression()?) } else { None };
        self.expect_sign(b';')?;
        Ok(Declaration { name, kind, range, initial })
    }

    fn module(&mut self) -> Result<Module> {
        let name = self.name()?;
        if self.take(EQUALS) {
            let original = self.name()?;
            self.expect_sign(b'[')?;
            let pairs = self.list(b']', |parser| {
                let old = parser.name()?;
                parser.expect(EQUALS, "'='")?;
                Ok((old, parser.name()?))
            })?;
            self.expect_word("endmodule")?;
            return Ok(Module { name, body: ModuleBody::Renamed(original, pairs) });
        }
        let (mut variables, mut commands) = (Vec::new(), Vec::new());
        while !self.take_word("endmodule") {
            if self.kind(0) == TokenKind::Sign(b'[') {
                commands.push(self.command()?);
            } else if self.is_at_name() && self.kind(1) == TokenKind::Sign(b':') {
                variables.push(self.declaration()?);
            } else {
                return Err(
                    self.expected("a variable such as x : [0..9], a command that begins with [], or 'endmodule'")
                );
            }
        }
        Ok(Module { name, body: ModuleBody::Own(variables, commands) })
    }

    /// `[]` or `[action]`.
    fn action(&mut self) -> Result<Option<Name>> {
        self.expect_sign(b'[')?;
        let action = self.is_at_name().then(|| self.symbol());
        self.expect_sign(b']').map(|()| action)
    }

    fn command(&mut self) -> Result<CommandTree> {
        let place = self.place();
        let action = self.action()?.map(|name| name.symbol);
        let guard = self.expression()?;
        self.expect(TokenKind::Arrow, "'->'")?;
        let mut branches = vec![self.branch()?];
        while self.take_sign(b'+') {
            branches.push(self.branch()?);
        }
        self.expect_sign(b';')?;
        Ok(CommandTree { place, action, guard, branches })
    }

    fn branch(&mut self) -> Result<BranchTree> {
        let place = self.place();
        let is_update = self.kind(0) == TokenKind::Sign(b'(') && self.kind(2) == TokenKind::Sign(b'\'')
            || self.spelling(0) == "true" && !matches!(self.kind(1), TokenKind::Sign(b'?' | b'&' | b'|'));
        if self.kind(0) == TokenKind::Sign(b'[') {
            return Err(self.unsupported("weights that are intervals are"));
        }
        let weight = if is_update { None } else { Some(self.expression()?) };
        if weight.is_some() {
            self.expect(TokenKind::Sign(b':'), "':' after a weight, or an update such as (x'=1)")?;
        }
        let mut assignments = Vec::new();
        if !self.take_word("true") {
            assignments.push(self.assignment()?);
            while self.take_sign(b'&') {
                assignments.push(self.assignment()?);
            }
        }
        Ok(BranchTree { place, weight, assignments })
    }

    fn assignment(&mut self) -> Result<(Name, Expr)> {
        self.expect(TokenKind::Sign(b'('), "an update such as (x'=1)")?;
        let variable = self.name()?;
        self.expect(TokenKind::Sign(b'\''), "a prime, as in (x'=1)")?;
        self.expect(EQUALS, "'='")?;
        let value = self.expression()?;
        self.expect_sign(b')').map(|()| (variable, value))
    }

    fn rewards(&mut self) -> Result<RewardsTree> {
        // An item's guard may begin with a label.
        let is_guard =
            matches!(self.kind(1), TokenKind::Sign(b':' | b'&' | b'|' | b'?') | TokenKind::Implies | TokenKind::Iff);
        let name = (self.kind(0) == TokenKind::Quoted && !is_guard).then(|| self.symbol());
        let mut items = Vec::new();
        while !self.take_word("endrewards") {
            let action = if self.kind(0) == TokenKind::Sign(b'[') { Some(self.action()?) } else { None };
            let guard = self.expression()?;
            self.expect_sign(b':')?;
            items.push(RewardItemTree { action, guard, amount: self.expression()? });
            self.expect_sign(b';')?;
        }
        Ok(RewardsTree { name, items })
    }
}
