//! Models and properties as they are written.

use super::texts::{Place, Symbol};
use crate::chain::Time;
use crate::message::Error;

/// A name, and where it stands.
#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub symbol: Symbol,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Int,
    Double,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Plus,
    Minus,
    Times,
    Over,
    Power,
    Min,
    Max,
    Mod,
    Log,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    Floor,
    Ceil,
    Nearest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Implies,
    Iff,
    Or,
    And,
    Compare(Relation),
    Arithmetic(Arithmetic),
}

#[derive(Debug)]
pub struct Expr {
    pub place: Place,
    pub form: Form,
}

#[derive(Debug)]
pub enum Form {
    Bool(bool),
    Int(i64),
    /// Its digits, as they were written.
    Decimal(Symbol),
    Name(Symbol),
    /// A label's or a property's name.
    Quoted(Symbol),
    Not(Box<Expr>),
    Negative(Box<Expr>),
    /// Operators of one precedence, side by side, so that a long sum is no deep tree. Also `min(...)` and its kin.
    Run(Box<Expr>, Vec<(Operator, Expr)>),
    /// `a ? b : c ? d : e`.
    Cases(Vec<(Expr, Expr)>, Box<Expr>),
    Round(Rounding, Box<Expr>),
    /// A function that the language lacks, in a study's formula.
    Call(Symbol, Box<[Expr]>),
    Path(Box<Path>),
    Query(Box<Query>),
    Filter(Box<Filter>),
}

impl Expr {
    /// Adds the expressions that are directly inside this one.
    pub fn add_operands<'a>(&'a self, to: &mut Vec<&'a Self>) {
        match &self.form {
            Form::Bool(_) | Form::Int(_) | Form::Decimal(_) | Form::Name(_) | Form::Quoted(_) => {}
            Form::Not(only) | Form::Negative(only) | Form::Round(_, only) => to.push(only),
            Form::Run(first, rest) => to.extend(rest.iter().map(|(_, next)| next).chain([&**first])),
            Form::Cases(cases, last) => to.extend(cases.iter().flat_map(|(a, b)| [a, b]).chain([&**last])),
            Form::Call(_, arguments) => to.extend(arguments),
            Form::Path(path) => {
                to.extend(path.window.from.iter().chain(&path.window.to).map(|limit| &limit.time));
                to.extend(path.left.iter().chain([&path.right]));
            }
            Form::Filter(filter) => to.extend(filter.states.iter().chain([&filter.of])),
            Form::Query(query) => {
                to.extend(query.threshold.iter().map(|(_, bound)| bound));
                if let Subject::Reward(Earning::Numbered(number), _) = &query.subject {
                    to.push(number);
                }
                if let Subject::Chance(inner)
                | Subject::Share(inner)
                | Subject::Reward(_, Horizon::Reaching(inner) | Horizon::Within(inner) | Horizon::At(inner)) =
                    &query.subject
                {
                    to.push(inner);
                }
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Temporal {
    Next,
    Eventually,
    Always,
    Until,
    WeakUntil,
    Release,
}

/// One end of a stretch of time.
#[derive(Debug)]
pub struct Limit {
    pub time: Expr,
    pub is_strict: bool,
}

#[derive(Debug, Default)]
pub struct Window {
    pub from: Option<Limit>,
    pub to: Option<Limit>,
    /// `=t`, where `from` is both ends.
    pub is_instant: bool,
}

#[derive(Debug)]
pub struct Path {
    pub operator: Temporal,
    pub window: Box<Window>,
    pub left: Option<Expr>,
    pub right: Expr,
}

/// Which reward structure is meant.
#[derive(Debug)]
pub enum Earning {
    First,
    Named(Name),
    Numbered(Expr),
    /// One for each step or unit of time.
    Clock,
}

#[derive(Debug)]
pub enum Horizon {
    /// A path formula, which must be `F a`.
    Reaching(Expr),
    Within(Expr),
    Forever,
    At(Expr),
    LongRun,
}

#[derive(Debug)]
pub enum Subject {
    Chance(Expr),
    Share(Expr),
    Reward(Earning, Horizon),
}

#[derive(Debug)]
pub struct Query {
    pub subject: Subject,
    /// None for `=?`.
    pub threshold: Option<(Relation, Expr)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduction {
    Min,
    Max,
    Count,
    Sum,
    Average,
    First,
    Range,
    ForAll,
    Exists,
    State,
    ArgMin,
    ArgMax,
    Print,
    PrintAll,
}

#[derive(Debug)]
pub struct Filter {
    pub reduction: Reduction,
    pub of: Expr,
    pub states: Option<Expr>,
}

#[derive(Debug)]
pub enum Meaning {
    /// Without a value, it is left open.
    Constant(Type, Option<Expr>),
    Formula(Expr),
    Label(Expr),
    /// Its text, and its tree unless it uses what is not supported. That matters only if it is asked for.
    Property(String, Result<Expr, Error>),
}

/// Only a property may lack a name.
#[derive(Debug)]
pub struct Definition {
    pub name: Option<Symbol>,
    pub place: Place,
    pub meaning: Meaning,
}

#[derive(Debug)]
pub struct Declaration {
    pub name: Name,
    pub kind: Type,
    pub range: Option<(Expr, Expr)>,
    pub initial: Option<Expr>,
}

#[derive(Debug)]
pub struct Branch {
    pub place: Place,
    pub weight: Option<Expr>,
    pub assignments: Vec<(Name, Expr)>,
}

#[derive(Debug)]
pub struct Command {
    pub place: Place,
    pub action: Option<Symbol>,
    pub guard: Expr,
    pub branches: Vec<Branch>,
}

#[derive(Debug)]
pub enum Body {
    Own(Vec<Declaration>, Vec<Command>),
    Renamed(Name, Vec<(Name, Name)>),
}

#[derive(Debug)]
pub struct Module {
    pub name: Name,
    pub body: Body,
}

#[derive(Debug)]
pub struct RewardItem {
    /// None for a state's reward, and `Some(None)` for `[]`.
    pub action: Option<Option<Name>>,
    pub guard: Expr,
    pub amount: Expr,
}

#[derive(Debug)]
pub struct Rewards {
    pub name: Option<Name>,
    pub items: Vec<RewardItem>,
}

/// A step of a `system`, in postfix order.
#[derive(Debug)]
pub enum Composition {
    Module(Name),
    /// Joins the last two on these actions, or on all that they share.
    Parallel(Option<Vec<Name>>),
    /// Gives actions new names, or none.
    Rename(Vec<(Name, Option<Name>)>),
}

/// A model's file, but for its definitions.
#[derive(Debug)]
pub struct ModelTree {
    pub time: Time,
    pub globals: Vec<Declaration>,
    pub modules: Vec<Module>,
    pub rewards: Vec<Rewards>,
    pub initial: Option<Expr>,
    pub system: Option<(Place, Vec<Composition>)>,
}
