//! Units that are alike share one copy of their settings, which leaves more of the cache to what differs.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Setting, Unit};

/// So many different settings are looked through for a match. An army has few kinds of unit.
const MAX_REMEMBERED: usize = 16;

/// The settings that were last given out. Who shares with whom changes no result.
#[derive(Debug, Clone, Default)]
pub(crate) struct SharedSettings(VecDeque<Arc<Unit>>);

impl SharedSettings {
    pub fn share(&mut self, settings: Unit) -> Arc<Unit> {
        // To `==`, a zero of either sign is the same. To a checksum it is not.
        let has_same_bits =
            |known: &Unit| Setting::ALL.iter().all(|&one| known.get(one).to_bits() == settings.get(one).to_bits());
        if let Some(known) = self.0.iter().find(|known| ***known == settings && has_same_bits(known)) {
            return known.clone();
        }
        let new = Arc::new(settings);
        self.0.truncate(MAX_REMEMBERED - 1);
        self.0.push_front(new.clone());
        new
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_bits_are_shared() {
        let mut shared = SharedSettings::default();
        let soldier = shared.share(Unit::DEFAULT);
        let knight = shared.share(Unit::DEFAULT.with_radius(0.8));
        assert!(Arc::ptr_eq(&soldier, &shared.share(Unit::DEFAULT)));
        assert_eq!(knight.radius, 0.8);
        assert!(shared.share(Unit::DEFAULT.with_personal_space(-0.0)).personal_space.is_sign_negative());
    }
}
