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
pub enum BinaryOperator {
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
    pub form: ExprKind,
}

#[derive(Debug)]
pub enum ExprKind {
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
    Run(Box<Expr>, Vec<(BinaryOperator, Expr)>),
    /// `a ? b : c ? d : e`.
    Cases(Vec<(Expr, Expr)>, Box<Expr>),
    Round(Rounding, Box<Expr>),
    /// A function that the language lacks, in a study's formula.
    Call(Symbol, Box<[Expr]>),
    Path(Box<Path>),
    Query(Box<QueryTree>),
    Filter(Box<Filter>),
}

impl Expr {
    /// Adds the expressions that are directly inside this one.
    pub fn add_operands<'a>(&'a self, to: &mut Vec<&'a Self>) {
        match &self.form {
            ExprKind::Bool(_) | ExprKind::Int(_) | ExprKind::Decimal(_) | ExprKind::Name(_) | ExprKind::Quoted(_) => {}
            ExprKind::Not(only) | ExprKind::Negative(only) | ExprKind::Round(_, only) => to.push(only),
            ExprKind::Run(first, rest) => to.extend(rest.iter().map(|(_, next)| next).chain([&**first])),
            ExprKind::Cases(cases, last) => to.extend(cases.iter().flat_map(|(a, b)| [a, b]).chain([&**last])),
            ExprKind::Call(_, arguments) => to.extend(arguments),
            ExprKind::Path(path) => {
                to.extend(path.window.from.iter().chain(&path.window.to).map(|limit| &limit.time));
                to.extend(path.left.iter().chain([&path.right]));
            }
            ExprKind::Filter(filter) => to.extend(filter.states.iter().chain([&filter.of])),
            ExprKind::Query(query) => {
                to.extend(&query.condition);
                to.extend(query.threshold.iter().map(|(_, bound)| bound));
                if let QuerySubject::Reward(RewardChoice::Numbered(number), _) = &query.subject {
                    to.push(number);
                }
                if let QuerySubject::Probability(inner)
                | QuerySubject::Share(inner)
                | QuerySubject::Exists(inner)
                | QuerySubject::ForAll(inner)
                | QuerySubject::Reward(
                    _,
                    RewardPath::Reaching(inner) | RewardPath::Within(inner) | RewardPath::At(inner),
                ) = &query.subject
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
pub struct TimeWindow {
    pub from: Option<Limit>,
    pub to: Option<Limit>,
    /// `=t`, where `from` is both ends.
    pub is_instant: bool,
}

#[derive(Debug)]
pub struct Path {
    pub operator: Temporal,
    pub window: Box<TimeWindow>,
    pub left: Option<Expr>,
    pub right: Expr,
}

/// Which reward structure is meant.
#[derive(Debug)]
pub enum RewardChoice {
    First,
    Named(Name),
    Numbered(Expr),
    /// One for each step or unit of time.
    Clock,
}

#[derive(Debug)]
pub enum RewardPath {
    /// A path formula, which must be co-safe.
    Reaching(Expr),
    Within(Expr),
    Forever,
    At(Expr),
    LongRun,
}

#[derive(Debug)]
pub enum QuerySubject {
    Probability(Expr),
    Share(Expr),
    Exists(Expr),
    ForAll(Expr),
    Reward(RewardChoice, RewardPath),
}

#[derive(Debug)]
pub struct QueryTree {
    pub subject: QuerySubject,
    /// The path after `||`.
    pub condition: Option<Expr>,
    /// None for `=?`, and for `E` and `A`.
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
pub struct BranchTree {
    pub place: Place,
    pub weight: Option<Expr>,
    pub assignments: Vec<(Name, Expr)>,
}

#[derive(Debug)]
pub struct CommandTree {
    pub place: Place,
    pub action: Option<Symbol>,
    pub guard: Expr,
    pub branches: Vec<BranchTree>,
}

#[derive(Debug)]
pub enum ModuleBody {
    Own(Vec<Declaration>, Vec<CommandTree>),
    Renamed(Name, Vec<(Name, Name)>),
}

#[derive(Debug)]
pub struct Module {
    pub name: Name,
    pub body: ModuleBody,
}

#[derive(Debug)]
pub struct RewardItemTree {
    /// None for a state's reward, and `Some(None)` for `[]`.
    pub action: Option<Option<Name>>,
    pub guard: Expr,
    pub amount: Expr,
}

#[derive(Debug)]
pub struct RewardsTree {
    pub name: Option<Name>,
    pub items: Vec<RewardItemTree>,
}

/// A step of a `system`, in postfix order.
#[derive(Debug)]
pub enum Composition {
    Module(Name),
    /// Another system. The parser puts its steps in this one's place.
    System(Name),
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
    pub rewards: Vec<RewardsTree>,
    pub initial: Option<Expr>,
    pub system: Option<(Place, Vec<Composition>)>,
}
