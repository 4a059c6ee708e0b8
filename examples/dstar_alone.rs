//! D* Lite with no `App`: a walker repairs its path when a wall rises in front of it.

use glam::IVec2;
use tercio::map::{CellRect, Grid};
use tercio::path::Pathfinder;

fn main() -> Result<(), tercio::Error> {
    let mut grid = Grid::new(200, 100)?;
    grid.set_solid(CellRect::new(100, 0, 2, 90), true);
    let mut finder = Pathfinder::new(grid);
    finder.set_goal(IVec2::new(190, 10));

    let mut here = IVec2::new(10, 10);
    println!("The first search finds {:.1?} m with {} nodes.", finder.length_from(here), finder.expanded());
    for _ in 0..20 {
        here = finder.next_step(here).unwrap_or(here);
    }
    finder.set_solid(CellRect::new(here.x + 2, here.y - 3, 1, 7), true);
    println!("The repair finds {:.1?} m with {} nodes.", finder.length_from(here), finder.expanded());
    Ok(())
}
