//! The integration tests, by behaviour. They are one program, so that the library is compiled for them once.

mod oracle;
mod support;

mod bounds;
mod cli;
mod docs;
mod formats;
mod game;
mod hard;
mod library;
mod measures;
mod rules;
mod tables;
