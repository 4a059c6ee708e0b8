//! What commands would do, worked out on a copy of the state.

use super::Engine;
use super::command::Command;
use super::orders::{self, OrdersStage};
use super::state::State;
use crate::crowd::SimdLevel;
use crate::error::Result;

impl State {
    /// The state once some commands have been applied and the units' places chosen, before anyone has moved. It shows a
    /// player where an order would put each unit, with walls and other units counted as they will be.
    pub fn preview(&self, commands: impl IntoIterator<Item = Command>) -> Result<Self> {
        let mut engine = Engine::unready(self.clone());
        commands.into_iter().try_for_each(|command| engine.apply(command).map(drop))?;
        orders::run(&mut OrdersStage::new(&mut engine.state, &mut engine.events), SimdLevel::default());
        Ok(engine.state)
    }
}
