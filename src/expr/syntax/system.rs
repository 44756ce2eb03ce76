//! `system ... endsystem`.

use super::lexer::TokenKind;
use super::parser::Parser;
use super::texts::{Place, Symbol};
use super::tree::{Composition, Name, Relation};
use crate::message::words::quoted;
use crate::message::{Error, Result};

const MOST_SYSTEMS: usize = 10_000;

/// One `system ... endsystem`.
pub(super) struct SystemBlock {
    place: Place,
    name: Option<Symbol>,
    steps: Vec<Composition>,
}

impl Parser<'_> {
    pub(super) fn system(&mut self, place: Place, earlier: &[SystemBlock]) -> Result<SystemBlock> {
        // Before an operator or the end, a name in quotes refers to another system.
        let is_named = self.kind(0) == TokenKind::Quoted
            && matches!(self.kind(1), TokenKind::Word | TokenKind::Quoted | TokenKind::Sign(b'('))
            && self.spelling(1) != "endsystem";
        let name = is_named.then(|| self.symbol().symbol);
        if earlier.len() == MOST_SYSTEMS {
            return Err(Error::limit(format!("the model is past the limit of {MOST_SYSTEMS} systems")));
        }
        if earlier.iter().any(|system| system.name == name) {
            return Err(self.texts.mistake(place, "each system needs a name of its own, and only one may have none"));
        }
        let mut steps = Vec::new();
        self.parallel(&mut steps)?;
        self.expect_word("endsystem")?;
        Ok(SystemBlock { place, name, steps })
    }

    /// The system with no name, or else the first, with those that it refers to written out.
    pub(super) fn main_system(&self, mut systems: Vec<SystemBlock>) -> Result<Option<(Place, Vec<Composition>)>> {
        let main = systems.iter().position(|system| system.name.is_none()).unwrap_or(0);
        let Some(SystemBlock { place, steps, .. }) = systems.get_mut(main) else { return Ok(None) };
        let place = *place;
        let mut open = vec![std::mem::take(steps).into_iter()];
        let mut whole = Vec::new();
        while let Some(steps) = open.last_mut() {
            match steps.next() {
                None => _ = open.pop(),
                Some(Composition::System(name)) => {
                    let title = quoted(self.texts.name(name.symbol));
                    let Some(system) = systems.iter_mut().find(|system| system.name == Some(name.symbol)) else {
                        return Err(self.texts.mistake(name.place, format!("no system is named {title}")));
                    };
                    if system.steps.is_empty() {
                        let message = format!("the system {title} is used twice, or by way of itself");
                        return Err(self.texts.mistake(name.place, message));
                    }
                    open.push(std::mem::take(&mut system.steps).into_iter());
                }
                Some(step) => whole.push(step),
            }
        }
        Ok(Some((place, whole)))
    }

    /// The bars that are next: one for `|[a,b]|`, two for `||` and three for `|||`.
    fn bars(&self) -> usize {
        (0..3).take_while(|&ahead| self.kind(ahead) == TokenKind::Sign(b'|')).count()
    }

    /// `||` binds more tightly than `|||`, as in PRISM. Its manual ranks neither against `|[a,b]|`.
    fn parallel(&mut self, steps: &mut Vec<Composition>) -> Result<()> {
        self.component(steps)?;
        let (is_restricted, mut is_interleaving) = (self.bars() == 1, false);
        while let bars @ 1.. = self.bars() {
            if is_restricted != (bars == 1) {
                return Err(self
                    .texts
                    .mistake(self.place(), "add brackets to say whether |[...]| or the other operator goes first"));
            }
            self.next += bars;
            let actions = if is_restricted { Some(self.restriction()?) } else { None };
            if bars == 3 && std::mem::replace(&mut is_interleaving, true) {
                steps.push(Composition::Parallel(Some(Vec::new())));
            }
            self.component(steps)?;
            steps.extend((bars < 3).then_some(Composition::Parallel(actions)));
        }
        steps.extend(is_interleaving.then_some(Composition::Parallel(Some(Vec::new()))));
        Ok(())
    }

    fn restriction(&mut self) -> Result<Vec<Name>> {
        self.expect_sign(b'[')?;
        let actions = self.list(b']', Self::name)?;
        self.expect_sign(b'|').map(|()| actions)
    }

    /// A module or a bracket, with what it hides and renames.
    fn component(&mut self, steps: &mut Vec<Composition>) -> Result<()> {
        if self.take_sign(b'(') {
            self.nested(|parser| parser.parallel(steps))?;
            self.expect_sign(b')')?;
        } else if self.kind(0) == TokenKind::Quoted {
            steps.push(Composition::System(self.symbol()));
        } else {
            steps.push(Composition::Module(self.name()?));
        }
        while let Some(renaming) = self.renaming()? {
            steps.push(renaming);
        }
        Ok(())
    }

    #[inline(never)]
    fn renaming(&mut self) -> Result<Option<Composition>> {
        let pairs = if self.take_sign(b'/') {
            self.expect_sign(b'{')?;
            self.list(b'}', |parser| Ok((parser.name()?, None)))?
        } else if self.take_sign(b'{') {
            self.list(b'}', |parser| {
                let old = parser.name()?;
                parser.expect(TokenKind::Relation(Relation::Less), "'<-'")?;
                parser.expect(TokenKind::Sign(b'-'), "'<-'")?;
                Ok((old, Some(parser.name()?)))
            })?
        } else {
            return Ok(None);
        };
        Ok(Some(Composition::Rename(pairs)))
    }
}
