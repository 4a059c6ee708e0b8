//! What is left to do once everyone has moved: pushing apart those who overlap.

pub(super) mod push;
pub(super) mod resolve;
