//! ORCA with no `App`: eight agents on a circle swap sides.

use glam::Vec2;
use tercio::crowd::{Agent, Crowd, STEP_SECONDS};
use tercio::map::Grid;

fn main() -> Result<(), tercio::Error> {
    let (field, centre) = (Grid::new(40, 40)?, Vec2::splat(20.0));
    let mut agents: Vec<Agent> =
        (0..8).map(|id| Agent::new(id, centre + Vec2::from_angle(0.78 * id as f32) * 10.0)).collect();
    let goals: Vec<Vec2> = agents.iter().map(|agent| 2.0 * centre - agent.position).collect();
    let mut crowd = Crowd::default();
    for step in 0..900 {
        if agents.iter().zip(&goals).all(|(agent, goal)| agent.position.distance(*goal) < 0.1) {
            println!("Everyone is across after {:.1} s.", step as f32 * STEP_SECONDS);
            break;
        }
        for (agent, goal) in agents.iter_mut().zip(&goals) {
            // Bearing a little to the right breaks the symmetry that would freeze them in the middle.
            agent.preferred =
                Vec2::from_angle(0.1).rotate(3.0 * (*goal - agent.position)).clamp_length_max(agent.max_speed);
        }
        crowd.step(&mut agents, &field);
    }
    Ok(())
}
