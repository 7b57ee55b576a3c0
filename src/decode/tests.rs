//! Examples and properties of the decoders.
