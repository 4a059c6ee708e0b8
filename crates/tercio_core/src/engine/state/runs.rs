//! Sets of unit numbers that take room by the run, not by the unit.

use serde::{Deserialize, Serialize};

use super::UnitId;

/// A set of unit numbers, as the first and last of each run. The runs are in order, and no two touch.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<[u32; 2]>", into = "Vec<[u32; 2]>")]
pub struct Runs(Vec<[u32; 2]>);

impl Runs {
    /// The first and last number of each run.
    pub fn as_slice(&self) -> &[[u32; 2]] {
        &self.0
    }

    /// Whether it has no number.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many numbers it has.
    pub fn len(&self) -> usize {
        self.0.iter().map(|[first, last]| ((last - first) as usize).saturating_add(1)).sum()
    }

    /// Its numbers under a limit, in order.
    pub fn below(&self, limit: UnitId) -> impl Iterator<Item = UnitId> {
        self.0.iter().flat_map(move |&[first, last]| first..last.saturating_add(1).min(limit.0)).map(UnitId)
    }

    /// Whether it has a number.
    pub fn contains(&self, id: UnitId) -> bool {
        self.0.get(self.0.partition_point(|&[_, last]| last < id.0)).is_some_and(|&[first, _]| first <= id.0)
    }

    /// Adds a run that starts no lower than the last one does.
    pub fn push(&mut self, [first, last]: [u32; 2]) {
        match self.0.last_mut() {
            Some([_, end]) if first <= end.saturating_add(1) => *end = last.max(*end),
            _ => self.0.push([first, last]),
        }
    }

    /// Takes out the numbers that some other runs have.
    pub fn remove(&mut self, others: &Self) {
        let mut kept = Vec::with_capacity(self.0.len());
        for &[first, last] in &self.0 {
            let mut from = Some(first);
            let reaching = &others.0[others.0.partition_point(|&[_, end]| end < first)..];
            for &[start, end] in reaching.iter().take_while(|&&[start, _]| start <= last) {
                kept.extend(from.filter(|&from| from < start).map(|from| [from, start - 1]));
                from = end.checked_add(1);
            }
            kept.extend(from.filter(|&from| from <= last).map(|from| [from, last]));
        }
        self.0 = kept;
    }

    /// Its highest numbers, up to a count.
    pub fn highest(&self, mut count: u32) -> Self {
        let taken = self.0.iter().rev().map_while(|&[first, last]| {
            let span = count.checked_sub(1)?.min(last - first);
            count -= span + 1;
            Some([last - span, last])
        });
        taken.collect::<Vec<_>>().into()
    }
}

/// The runs may overlap, and come in any order.
impl From<Vec<[u32; 2]>> for Runs {
    fn from(mut runs: Vec<[u32; 2]>) -> Self {
        runs.sort_unstable();
        let mut tidy = Self::default();
        runs.into_iter().filter(|[first, last]| first <= last).for_each(|run| tidy.push(run));
        tidy
    }
}

impl From<Runs> for Vec<[u32; 2]> {
    fn from(runs: Runs) -> Self {
        runs.0
    }
}

impl FromIterator<UnitId> for Runs {
    fn from_iter<I: IntoIterator<Item = UnitId>>(ids: I) -> Self {
        ids.into_iter().map(|id| [id.0; 2]).collect::<Vec<_>>().into()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::math::chance;

    #[test]
    fn runs_behave_as_the_sets_of_their_numbers() {
        for seed in 0..200 {
            let set = |key: u64| -> BTreeSet<UnitId> {
                let density = chance(&[seed, key]);
                (0..40)
                    .filter(|&number| chance(&[seed, key, number]) < density)
                    .map(|number| UnitId(number as u32))
                    .collect()
            };
            let [some, others] = [1, 2].map(set);
            let mut runs = Runs::from_iter(some.iter().rev().copied());
            assert_eq!(runs.len(), some.len());
            assert!(runs.below(UnitId(30)).eq(some.range(..UnitId(30)).copied()));
            assert!((0..41).map(UnitId).all(|id| runs.contains(id) == some.contains(&id)));
            assert_eq!(runs.highest(7), some.iter().rev().take(7).copied().collect());
            runs.remove(&others.iter().copied().collect());
            assert_eq!(runs, some.difference(&others).copied().collect());
        }
    }
}
