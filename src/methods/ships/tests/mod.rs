//! Seeded comparisons with searches and steppers that share no code with the method.

mod geometry;
mod rule;
mod runs;
