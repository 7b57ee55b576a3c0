//! Finds the few places in a file that are worth parsing.
