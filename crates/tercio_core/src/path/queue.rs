//! D* Lite's open list: one bucket for each small range of keys, so nothing is ever sifted.

use serde::{Deserialize, Serialize};

/// A priority queue of nodes by small integer rank. Nodes of one rank come out in no particular order.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct BucketQueue {
    /// Each rank's first link, plus one.
    heads: Vec<u32>,
    /// A node and the next link plus one. Spent links are chained from `spare`.
    links: Vec<(u32, u32)>,
    spare: u32,
    /// No bucket below this one holds anything.
    lowest: usize,
    len: usize,
}

impl BucketQueue {
    #[inline]
    pub fn push(&mut self, rank: usize, node: u32) {
        if rank >= self.heads.len() {
            self.heads.resize(rank + 256, 0);
        }
        let link = (node, self.heads[rank]);
        self.heads[rank] = if self.spare == 0 {
            self.links.push(link);
            self.links.len() as u32
        } else {
            let reused = self.spare;
            self.spare = std::mem::replace(&mut self.links[reused as usize - 1], link).1;
            reused
        };
        self.lowest = if self.len == 0 { rank } else { self.lowest.min(rank) };
        self.len += 1;
    }

    #[inline]
    pub fn pop(&mut self) -> Option<(usize, u32)> {
        let rank = self.lowest_rank()?;
        let head = self.heads[rank];
        let (node, next) = self.links[head as usize - 1];
        self.links[head as usize - 1].1 = std::mem::replace(&mut self.spare, head);
        self.heads[rank] = next;
        self.len -= 1;
        while self.len > 0 && self.heads[self.lowest] == 0 {
            self.lowest += 1;
        }
        Some((rank, node))
    }

    #[inline]
    pub fn lowest_rank(&self) -> Option<usize> {
        (self.len > 0).then_some(self.lowest)
    }
}
