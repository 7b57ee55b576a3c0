//! Goes over the identifiers of a text, 64 bytes at a time, and lets few of them through.

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() | (byte == b'_') | (byte >= 0x80)
}

/// The identifier that starts at `at`, which may be empty.
pub fn word_at(text: &str, at: usize) -> &str {
    let rest = text.get(at..).unwrap_or_default();
    &rest[..rest.bytes().position(|byte| !is_word_byte(byte)).unwrap_or(rest.len())]
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_ascii() && !is_word_byte(c as u8)).filter(|word| !word.is_empty())
}

pub fn word_hash(word: &str) -> u32 {
    use std::hash::BuildHasher;
    (rustc_hash::FxBuildHasher.hash_one(word) >> 16) as u32
}

/// A set of words, by their length and three of their bytes. It lets some others through.
#[derive(Clone)]
pub struct Filter(Box<[u64; 1024]>);

impl Default for Filter {
    fn default() -> Self {
        Self(Box::new([0; 1024]))
    }
}

impl Filter {
    fn slot(word: &[u8]) -> (usize, u64) {
        let sample = u32::from_le_bytes([word[0], word[word.len() / 2], word[word.len() - 1], word.len() as u8]);
        let hash = sample.wrapping_mul(0x9E37_79B1) >> 16;
        (hash as usize / 64, 1 << (hash % 64))
    }

    pub fn add(&mut self, word: &str) {
        if !word.is_empty() {
            let (slot, bit) = Self::slot(word.as_bytes());
            self.0[slot] |= bit;
        }
    }

    /// Calls `found` with the offset of each word that may be in the set.
    pub fn scan<'a>(&self, text: &'a str, mut found: impl FnMut(usize, &'a str)) {
        let bytes = text.as_bytes();
        let (blocks, tail) = bytes.as_chunks::<64>();
        let mut last = [b' '; 64];
        last[..tail.len()].copy_from_slice(tail);
        let mut open = None;
        for (index, block) in blocks.iter().chain([&last]).enumerate() {
            let mask = word_mask(block);
            let before = mask << 1 | u64::from(open.is_some());
            let (mut starts, mut ends) = (mask & !before, !mask & before);
            while ends != 0 {
                let start = open.take().unwrap_or_else(|| index * 64 + take_lowest(&mut starts));
                let end = index * 64 + take_lowest(&mut ends);
                let (slot, bit) = Self::slot(&bytes[start..end]);
                if self.0[slot] & bit != 0 {
                    found(start, &text[start..end]);
                }
            }
            if starts != 0 {
                open = Some(index * 64 + take_lowest(&mut starts));
            }
        }
    }
}

fn take_lowest(bits: &mut u64) -> usize {
    let lowest = bits.trailing_zeros();
    *bits &= *bits - 1;
    lowest as usize
}

/// A bit for each byte that belongs to a word. The compiler turns both loops into vector instructions.
fn word_mask(block: &[u8; 64]) -> u64 {
    let flags = block.map(|byte| u8::from(is_word_byte(byte)));
    let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks::<8>().0.iter().enumerate().fold(0, |mask, (at, eight)| mask | gather(eight) << (8 * at))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]
        #[test]
        fn every_word_of_the_set_is_found(text in "[ab_é .(\n]{0,300}") {
            let mut filter = Filter::default();
            words(&text).for_each(|word| filter.add(word));
            let mut found = Vec::new();
            filter.scan(&text, |at, word| found.push((word_at(&text, at), word)));
            prop_assert_eq!(found, words(&text).map(|word| (word, word)).collect::<Vec<_>>());
        }
    }
}
