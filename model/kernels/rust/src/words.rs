//! Reads a request: doubles that the host wrote, each checked before it is used.

use crate::{Refusal, Time};

/// No duration is longer, so no sum of a time and a duration overflows.
pub const LONGEST: Time = 1 << 50;

pub struct Words<'a>(pub &'a [f64]);

pub fn require(holds: bool) -> Result<(), Refusal> {
    holds.then_some(()).ok_or(Refusal::Malformed)
}

impl Words<'_> {
    /// From zero to `most`, which also rules out NaN.
    pub fn number(&mut self, most: f64) -> Result<f64, Refusal> {
        let (&word, rest) = self.0.split_first().ok_or(Refusal::Malformed)?;
        self.0 = rest;
        require((0.0..=most).contains(&word))?;
        Ok(word)
    }

    #[inline(never)]
    pub fn whole(&mut self, least: u64, most: u64) -> Result<u64, Refusal> {
        let word = self.number(most as f64)?;
        require(word as u64 as f64 == word && word as u64 >= least)?;
        Ok(word as u64)
    }

    pub fn count(&mut self, least: u32) -> Result<u32, Refusal> {
        Ok(self.whole(least.into(), i32::MAX as u64)? as u32)
    }

    /// A position among `count` things, of which there are at most 256.
    pub fn index(&mut self, count: usize) -> Result<u8, Refusal> {
        Ok(self.whole(0, count as u64 - 1)? as u8)
    }

    pub fn flag(&mut self) -> Result<bool, Refusal> {
        Ok(self.whole(0, 1)? == 1)
    }

    pub fn time(&mut self) -> Result<Time, Refusal> {
        self.whole(0, LONGEST)
    }

    /// 64 bits, as the low and the high half.
    #[inline(never)]
    pub fn key(&mut self) -> Result<u64, Refusal> {
        Ok(self.whole(0, u32::MAX.into())? | self.whole(0, u32::MAX.into())? << 32)
    }

    /// A length, then that many items.
    pub fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T, Refusal>,
    ) -> Result<Vec<T>, Refusal> {
        let length = self.whole(0, self.0.len() as u64)?;
        let mut items = Vec::new();
        for _ in 0..length {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// A flag, then the item if it is set.
    pub fn optional<T>(
        &mut self,
        item: impl FnOnce(&mut Self) -> Result<T, Refusal>,
    ) -> Result<Option<T>, Refusal> {
        self.flag()?.then(|| item(self)).transpose()
    }

    /// A list of items, each after its position among `count` things.
    pub fn some_of<T>(
        &mut self,
        count: usize,
        item: fn(&mut Self) -> Result<T, Refusal>,
    ) -> Result<Vec<(usize, T)>, Refusal> {
        self.list(|words| Ok((words.index(count)?.into(), item(words)?)))
    }
}
