//! `tercio path`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use glam::IVec2;

use tercio::error::{Context, Error, Result, ensure};
use tercio::files::read_text;
use tercio::map::GridFile;
use tercio::map::{CellRect, Grid};
use tercio::path::Pathfinder;
use tercio::scenario::{Scenario, demos};
use tercio::sim::Unit;

const EXAMPLES: &str = "Examples:
  tercio path arena.map --scen arena.map.scen
  tercio path arena.map --from 1,11 --to 40,30 --edits edits.txt
  tercio path battlefield --class wheels --from 95,170 --to 95,30";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A Moving AI map, a picture in which dark is wall, or a scenario
    #[arg(value_name = "MAP or SCENARIO")]
    map: PathBuf,
    /// Find the quickest route for one of the scenario's classes, and print its cost as the length
    #[arg(long, value_name = "NAME")]
    class: Option<String>,
    /// Solve each row of a Moving AI scenario file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "to", "edits"], required_unless_present = "from")]
    scen: Option<PathBuf>,
    /// The start cell
    #[arg(long, value_name = "X,Y", value_parser = parse_cell, requires = "to")]
    from: Option<IVec2>,
    /// The goal cell
    #[arg(long, value_name = "X,Y", value_parser = parse_cell, requires = "from")]
    to: Option<IVec2>,
    /// Repair the search after each line: `block X Y W H`, `clear X Y W H`, `start X Y`, or in a scenario
    /// `paint X Y W H KIND`
    #[arg(long, value_name = "FILE")]
    edits: Option<PathBuf>,
}

/// What happens before one row of output.
enum Step {
    Search { start: IVec2, goal: IVec2 },
    Start(IVec2),
    Wall(CellRect, bool),
    Paint(CellRect, String),
}

fn whole(word: &str) -> Result<i32> {
    let number = word.trim().parse::<f64>().ok().filter(|number| number.fract() == 0.0 && number.abs() < 1e9);
    number.map(|number| number as i32).ok_or_else(|| Error::new(format!("`{word}` is not a whole number")))
}

fn parse_cell(text: &str) -> Result<IVec2> {
    let (x, y) = text.split_once(',').ok_or(Error::new("expected X,Y"))?;
    Ok(IVec2::new(whole(x)?, whole(y)?))
}

fn on_map(cell: IVec2, grid: &Grid) -> Result<IVec2> {
    ensure!(
        grid.bounds().contains(cell),
        "cell {},{} is off the {} × {} map",
        cell.x,
        cell.y,
        grid.size().x,
        grid.size().y
    );
    Ok(cell)
}

/// Parses each line of a file that is not blank, a comment or a version.
fn read_steps(path: &Path, parse: impl Fn(&[&str]) -> Result<Step>) -> Result<Vec<Step>> {
    let text = read_text(path)?;
    let lines = (1..).zip(text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>()));
    let lines = lines.filter(|(_, words)| {
        words.first().is_some_and(|first| !first.eq_ignore_ascii_case("version") && !first.starts_with('#'))
    });
    lines
        .map(|(line, words)| parse(&words).map_err(|error| Error::at_line(line, error)))
        .collect::<Result<_>>()
        .in_file(path)
}

fn parse_query(words: &[&str], grid: &Grid) -> Result<Step> {
    // The map's name may have spaces in it, so the columns count from the end.
    let [_, _, .., _, _, start_x, start_y, goal_x, goal_y, _] = words else {
        return Err(Error::new(
            "expected nine columns: bucket, map, width, height, start x and y, goal x and y, length",
        ));
    };
    let cell = |x, y| on_map(IVec2::new(whole(x)?, whole(y)?), grid);
    Ok(Step::Search { start: cell(start_x, start_y)?, goal: cell(goal_x, goal_y)? })
}

fn parse_edit(words: &[&str], grid: &Grid) -> Result<Step> {
    let rect = |[x, y, width, height]: [&str; 4]| {
        let rect = CellRect::new(whole(x)?, whole(y)?, whole(width)?, whole(height)?);
        ensure!(rect.overlaps(grid.bounds()), "the rectangle is empty or wholly off the map");
        Ok(rect)
    };
    match (words[0].to_lowercase().as_str(), &words[1..]) {
        ("start", &[x, y]) => Ok(Step::Start(on_map(IVec2::new(whole(x)?, whole(y)?), grid)?)),
        ("block", &[x, y, width, height]) => Ok(Step::Wall(rect([x, y, width, height])?, true)),
        ("clear", &[x, y, width, height]) => Ok(Step::Wall(rect([x, y, width, height])?, false)),
        ("paint", &[x, y, width, height, kind]) => Ok(Step::Paint(rect([x, y, width, height])?, kind.into())),
        _ => Err(Error::new(format!(
            "`{}` is not `block X Y W H`, `clear X Y W H`, `paint X Y W H KIND` or `start X Y`",
            words.join(" ")
        ))),
    }
}

fn open(path: &Path, class: Option<&str>) -> Result<Pathfinder> {
    let is_scenario = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    if !is_scenario && class.is_none() && (path.exists() || demos::named(path).is_none()) {
        return Ok(Pathfinder::new(Grid::load(path)?));
    }
    let scenario = Scenario::open(path)?;
    let class = scenario.class_named(class.unwrap_or_default()).in_file(path)?;
    let mut finder = Pathfinder::on_terrain(scenario.grid().clone(), scenario.terrain().clone(), class)?;
    let mut links: Vec<_> = scenario.links().iter().filter(|link| link.is_for(class)).collect();
    // Of two between the same cells the later counts, which should be the quicker.
    links.sort_by(|a, b| b.seconds.total_cmp(&a.seconds));
    for link in links {
        let [from, to] = [link.from, link.to].map(|end| end.as_ivec2().min(scenario.grid().size() - 1));
        let cost = link.seconds * Unit::default().speed;
        finder.link(from, to, cost)?;
        if !link.one_way {
            finder.link(to, from, cost)?;
        }
    }
    Ok(finder)
}

pub fn run(args: Args) -> Result<()> {
    let mut finder = open(&args.map, args.class.as_deref())?;
    let grid = finder.grid();
    let mut steps = args.scen.map_or(Ok(Vec::new()), |path| read_steps(&path, |words| parse_query(words, grid)))?;
    if let Some((start, goal)) = args.from.zip(args.to) {
        steps.push(Step::Search {
            start: on_map(start, grid).in_file(&args.map)?,
            goal: on_map(goal, grid).in_file(&args.map)?,
        });
    }
    let is_repaired = args.edits.is_some();
    steps.extend(args.edits.map_or(Ok(Vec::new()), |path| read_steps(&path, |words| parse_edit(words, grid)))?);

    let mut here = IVec2::ZERO;
    let mut there = IVec2::ZERO;
    let mut rows = String::from("length,expanded,micros\n");
    for step in super::console::progress(steps.len() as u64, "paths").wrap_iter(steps.into_iter()) {
        let began = Instant::now();
        match step {
            Step::Search { start, goal } => {
                finder.set_goal(goal);
                here = start;
                there = goal;
            }
            Step::Start(start) => here = start,
            Step::Wall(rect, solid) => finder.set_solid(rect, solid),
            Step::Paint(rect, kind) => finder.paint(rect, &kind).in_file(&args.map)?,
        }
        let length = if is_repaired { finder.length_from(here) } else { finder.length_between(here, there) };
        let micros = began.elapsed().as_secs_f64() * 1e6;
        ensure!(
            length.is_some() || !finder.is_reachable(here),
            "{}: a path is over the limit of 1,800,000 cells",
            args.map.display()
        );
        rows += &format!("{:.6},{},{:.1}\n", length.unwrap_or(f64::INFINITY), finder.expanded(), micros);
    }
    super::console::print(|out| out.write_all(rows.as_bytes()))
}
