//! Lists and reads the scanned tree. No other stage touches it.
