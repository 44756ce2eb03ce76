//! `system ... endsystem`.

use super::lexer::TokenKind;
use super::parser::Parser;
use super::tree::{Composition, Name, Relation};
use crate::message::Result;

impl Parser<'_> {
    pub(super) fn system(&mut self) -> Result<Vec<Composition>> {
        let mut steps = Vec::new();
        self.take(TokenKind::Quoted);
        self.parallel(&mut steps)?;
        self.expect_word("endsystem").map(|()| steps)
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
            return Err(self.unsupported("systems that refer to other systems are"));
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
