//! Patterns under History and Super rules, and their live cells.
