//! Searches through time: when a condition first holds, and when two runs part.
