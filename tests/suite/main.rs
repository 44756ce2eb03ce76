//! The integration tests, by behaviour. They are one program, so that the library is compiled for them once.

mod oracle;
mod support;

mod bounds;
mod cli;
mod dice;
mod docs;
mod formats;
mod game;
mod hard;
mod histories;
mod influence;
mod language;
mod library;
mod measures;
mod release;
mod rules;
mod studies;
mod tables;
mod time;
