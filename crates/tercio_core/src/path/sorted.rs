//! Writes unordered collections in a fixed order, so that equal states have equal bytes.

use std::collections::BinaryHeap;

use glam::IVec2;
use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

pub(super) fn map<S: Serializer, V: Serialize>(map: &FxHashMap<IVec2, V>, serializer: S) -> Result<S::Ok, S::Error> {
    let mut entries: Vec<_> = map.iter().collect();
    entries.sort_unstable_by_key(|(key, _)| key.to_array());
    serializer.collect_map(entries)
}

pub(super) fn heap<S: Serializer, T: Serialize + Ord>(heap: &BinaryHeap<T>, serializer: S) -> Result<S::Ok, S::Error> {
    let mut items: Vec<_> = heap.iter().collect();
    items.sort_unstable();
    serializer.collect_seq(items)
}
