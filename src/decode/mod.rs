//! Bytes to text, and the language of a file.
