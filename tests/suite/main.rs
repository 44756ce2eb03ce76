//! The integration tests, by behaviour. They are one program, so that the library is compiled for them once.

mod oracle;
mod support;

mod bounds;
mod cli;
mod dice;
mod docs;
mod formats;
mod full;
mod game;
mod groups;
mod hard;
mod histories;
mod influence;
mod language;
mod library;
mod measures;
mod passage;
mod release;
mod reports;
mod rules;
mod schedules;
mod studies;
mod tables;
mod textbook;
mod time;
