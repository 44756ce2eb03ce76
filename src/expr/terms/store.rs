//! Terms, each stored once, with constants folded as they are made.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::careful::Careful;
use super::functions::{Function, StepFunction};
use super::known::Known;
use super::path::LtlStore;
use super::query::PropertyQuery;
use crate::expr::syntax::{Arithmetic, Place, Reduction, Relation, Rounding, Type};

/// Equal terms have equal numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);

pub const FALSE: Term = Term(0);
pub const TRUE: Term = Term(1);

/// A named expression with more nodes than this is evaluated once for a state, however often it is used.
const WORTH_SHARING: u32 = 64;
/// How long a fraction may grow before an interval takes its place: for a job in floats, and for an exact one.
const MOST_WORDS: [usize; 2] = [48, 2_048];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(Known),
    Variable(u32),
    /// A constant with no value, by its definition.
    Open(u32),
    Query(u32),
    Not(Term),
    All(Box<[Term]>),
    Any(Box<[Term]>),
    Compare(Relation, Term, Term),
    /// From left to right. Every step is on integers, or the first operand is a double.
    Run(Term, Box<[(Arithmetic, Term)]>),
    Cases(Box<[(Term, Term)]>, Term),
    Round(Rounding, Term),
    Double(Term),
    /// Of a double.
    Call(Function, Term),
    Shared(u32, Term),
}

impl Node {
    pub fn for_each_operand(&self, visit: &mut dyn FnMut(Term)) {
        match self {
            Self::Constant(_) | Self::Variable(_) | Self::Open(_) | Self::Query(_) => {}
            Self::Not(only)
            | Self::Round(_, only)
            | Self::Double(only)
            | Self::Call(_, only)
            | Self::Shared(_, only) => visit(*only),
            Self::All(terms) | Self::Any(terms) => terms.iter().copied().for_each(visit),
            Self::Compare(_, left, right) => [*left, *right].into_iter().for_each(visit),
            Self::Run(first, rest) => [*first].into_iter().chain(rest.iter().map(|step| step.1)).for_each(visit),
            Self::Cases(cases, last) => cases.iter().flat_map(|case| [case.0, case.1]).chain([*last]).for_each(visit),
        }
    }
}

/// What holds for a term and all that is under it.
#[derive(Clone, Copy, Debug)]
pub struct TermFacts {
    pub kind: Type,
    pub height: u32,
    pub size: u32,
    pub has_query: bool,
    /// Whether it can differ from state to state. A filter's one value cannot.
    pub varies: bool,
    /// A constant with no value that it needs.
    pub open: Option<u32>,
    /// The first and the last of the variables that it reads.
    pub variables: Option<(u32, u32)>,
    /// For a constant, its nearest float and how far off that may be.
    pub(super) rough: (f64, f64),
}

#[derive(Clone, Debug)]
pub struct Terms {
    nodes: IndexSet<Node, FxBuildHasher>,
    facts: Vec<TermFacts>,
    queries: IndexSet<PropertyQuery, FxBuildHasher>,
    /// Where each query was first written.
    places: Vec<Place>,
    pub(super) shared: IndexSet<Term, FxBuildHasher>,
    /// The constant that a node of constants came to.
    folded: Vec<Term>,
    pub paths: LtlStore,
    pub most_words: usize,
    /// What [`Function::Table`] counts.
    pub tables: Vec<StepFunction>,
}

impl Terms {
    pub fn new(is_exact: bool) -> Self {
        let (nodes, queries, shared) = Default::default();
        let (facts, places, folded, tables) = Default::default();
        let mut terms = Self {
            nodes,
            facts,
            queries,
            places,
            shared,
            folded,
            tables,
            paths: LtlStore::default(),
            most_words: MOST_WORDS[usize::from(is_exact)],
        };
        _ = [false, true].map(|value| terms.constant(Known::Bool(value)));
        terms
    }

    #[inline(always)]
    pub fn node(&self, term: Term) -> &Node {
        &self.nodes[term.0 as usize]
    }

    #[inline(always)]
    pub fn facts(&self, term: Term) -> &TermFacts {
        &self.facts[term.0 as usize]
    }

    pub fn kind(&self, term: Term) -> Type {
        self.facts(term).kind
    }

    pub fn value(&self, term: Term) -> Option<&Known> {
        if let Node::Constant(value) = self.node(term) { Some(value) } else { None }
    }

    pub fn query_at(&self, index: u32) -> (PropertyQuery, Place) {
        (self.queries[index as usize], self.places[index as usize])
    }

    /// The query that a term is, if it is nothing more.
    pub fn as_query(&self, term: Term) -> Option<(PropertyQuery, Place)> {
        if let Node::Query(index) = self.node(term) { Some(self.query_at(*index)) } else { None }
    }

    pub fn constant(&mut self, value: Known) -> Term {
        let kind = match value {
            Known::Bool(_) | Known::Undecided => Type::Bool,
            Known::Int(_) => Type::Int,
            _ => Type::Double,
        };
        self.make(Node::Constant(value), kind)
    }

    pub fn query(&mut self, query: PropertyQuery, place: Place, kind: Type) -> Term {
        let (index, is_new) = self.queries.insert_full(query);
        self.places.extend(is_new.then_some(place));
        self.make(Node::Query(index as u32), kind)
    }

    pub fn share(&mut self, term: Term) -> Term {
        if self.facts(term).size <= WORTH_SHARING {
            return term;
        }
        let slot = self.shared.insert_full(term).0;
        self.make(Node::Shared(slot as u32, term), self.kind(term))
    }

    pub fn not(&mut self, term: Term) -> Term {
        if let Node::Not(inner) = self.node(term) { *inner } else { self.make(Node::Not(term), Type::Bool) }
    }

    pub fn double(&mut self, term: Term) -> Term {
        if self.kind(term) == Type::Int { self.make(Node::Double(term), Type::Double) } else { term }
    }

    /// `head`, and then each step in turn.
    pub fn run(&mut self, head: Term, steps: Vec<(Arithmetic, Term)>) -> Term {
        if steps.is_empty() { head } else { self.make(Node::Run(head, steps.into()), self.kind(head)) }
    }

    pub fn all(&mut self, terms: &[Term]) -> Term {
        self.connect(terms, TRUE)
    }

    pub fn any(&mut self, terms: &[Term]) -> Term {
        self.connect(terms, FALSE)
    }

    /// `neutral` is the constant that leaves the outcome open. The other settles it.
    fn connect(&mut self, terms: &[Term], neutral: Term) -> Term {
        let mut kept = Vec::with_capacity(terms.len());
        for &term in terms.iter().filter(|term| **term != neutral) {
            match (self.node(term), neutral) {
                (Node::Constant(_), _) => return term,
                (Node::All(inner), TRUE) | (Node::Any(inner), FALSE) if inner.len() < 64 => kept.extend(inner),
                _ => kept.push(term),
            }
        }
        match (&kept[..], neutral) {
            ([], _) => neutral,
            ([only], _) => *only,
            (_, TRUE) => self.make(Node::All(kept.into()), Type::Bool),
            _ => self.make(Node::Any(kept.into()), Type::Bool),
        }
    }

    /// A node whose operands are constants becomes one, unless that fails: it may be where nothing evaluates it.
    pub fn make(&mut self, node: Node, kind: Type) -> Term {
        let (index, is_new) = self.nodes.insert_full(node);
        if !is_new {
            return self.folded[index];
        }
        let term = Term(index as u32);
        let (facts, is_of_constants) = self.survey(self.node(term), kind);
        self.facts.push(facts);
        self.folded.push(term);
        if is_of_constants
            && let Ok(value) = Careful::new(self).value(term, &|_| Known::Undecided)
            && (kind == Type::Double || matches!(value, Known::Bool(_) | Known::Int(_)))
        {
            self.folded[index] = self.constant(value);
        }
        self.folded[index]
    }

    fn survey(&self, node: &Node, kind: Type) -> (TermFacts, bool) {
        let mut facts = TermFacts {
            kind,
            height: 0,
            size: 1,
            has_query: false,
            varies: false,
            open: None,
            variables: None,
            rough: (0.0, 0.0),
        };
        let (mut operands, mut constants) = (0, 0);
        let mut include = |operand: Term| {
            let inner = self.facts(operand);
            (facts.height, facts.size) = (facts.height.max(inner.height + 1), facts.size.saturating_add(inner.size));
            (facts.has_query, facts.open) = (facts.has_query || inner.has_query, facts.open.or(inner.open));
            facts.varies |= inner.varies;
            facts.variables =
                [facts.variables, inner.variables].into_iter().flatten().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        };
        node.for_each_operand(&mut |operand| {
            include(operand);
            (operands, constants) = (operands + 1, constants + usize::from(self.value(operand).is_some()));
        });
        match *node {
            Node::Constant(ref value) => {
                let near = value.interval();
                facts.rough = (near.value, (near.high - near.low) / 2.0);
            }
            Node::Variable(index) => (facts.variables, facts.varies) = (Some((index, index)), true),
            Node::Open(definition) => facts.open = Some(definition),
            Node::Query(index) => {
                self.operands(self.queries[index as usize]).into_iter().for_each(include);
                facts.varies = match self.queries[index as usize] {
                    PropertyQuery::Filter { reduction, .. } => matches!(
                        reduction,
                        Reduction::Print | Reduction::PrintAll | Reduction::ArgMin | Reduction::ArgMax
                    ),
                    _ => true,
                };
                // Answering a query takes far more stack than any other node.
                (facts.has_query, facts.size, facts.height) = (true, 1, facts.height + 10);
            }
            Node::Shared(..) => facts.size = 1,
            // Nobody wrote it, so it does not count as nesting.
            Node::Double(_) => facts.height -= 1,
            _ => {}
        }
        (facts, operands > 0 && constants == operands)
    }
}
