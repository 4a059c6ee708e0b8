//! Where each game's tick goes: as a table, as bars in the terminal, and as a picture.

use tercio::sim::Stage;

use crate::moment::output;

/// Each stage's letter in the terminal and colour in the picture.
const INKS: [(&str, &str); 4] = [("▓", "#d9822b"), ("░", "#3d9a50"), ("▒", "#9467bd"), ("█", "#3572b0")];
/// The length of the longest bar.
const BAR_LETTERS: f64 = 64.0;
const BAR_PIXELS: f64 = 460.0;
const ROW_PIXELS: usize = 34;
const LABEL_PIXELS: usize = 80;

/// One game's tick.
pub struct Profile {
    pub name: &'static str,
    pub units: usize,
    /// The milliseconds of each stage, on one thread.
    pub stages: [f64; 4],
    pub threads: usize,
    /// How many times as fast it is on those threads.
    pub speed_up: f64,
}

impl Profile {
    fn millis(&self) -> f64 {
        self.stages.iter().sum()
    }

    fn micros_a_unit(&self) -> f64 {
        1e3 * self.millis() / self.units as f64
    }

    /// The share that would give the measured speed-up by Amdahl's law (Karp and Flatt, 1990). Waiting for other
    /// threads and for memory counts as serial.
    fn serial_share(&self) -> Option<f64> {
        let threads = self.threads as f64;
        (self.threads > 1).then(|| ((threads / self.speed_up - 1.0) / (threads - 1.0)).clamp(0.0, 1.0))
    }

    /// The length of each stage's part of a bar, at so much to a microsecond.
    fn lengths(&self, scale: f64) -> [f64; 4] {
        self.stages.map(|millis| scale * self.micros_a_unit() * millis / self.millis())
    }
}

pub fn show(games: &[Profile]) {
    let Some(longest) = games.iter().map(Profile::micros_a_unit).reduce(f64::max) else { return };
    print_shares(games);
    print_bars(games, BAR_LETTERS / longest);
    let path = output("stages.svg");
    std::fs::write(&path, picture(games, BAR_PIXELS / longest)).expect("the picture is saved");
    println!("\nThe same plot is in {}", path.display());
}

fn print_shares(games: &[Profile]) {
    let names: String = Stage::ALL.iter().map(|(_, name)| format!("{name:>10}")).collect();
    println!("\n{:<10}{:>8}{names}{:>10}   8 and 16 cores would give", "game", "ms", "serial");
    for game in games {
        let shares: String =
            game.stages.iter().map(|stage| format!("{:>9.0}%", 100.0 * stage / game.millis())).collect();
        let scaling = game.serial_share().map_or("   needs two threads".into(), |serial| {
            let [eight, sixteen] = [8.0, 16.0].map(|cores| 1.0 / (serial + (1.0 - serial) / cores));
            format!("{:>9.0}%   {eight:.1}x and {sixteen:.1}x", 100.0 * serial)
        });
        println!("{:<10}{:>8.2}{shares}{scaling}", game.name, game.millis());
    }
}

fn print_bars(games: &[Profile], scale: f64) {
    let key: String =
        Stage::ALL.iter().zip(INKS).map(|((_, name), (letter, _))| format!("  {letter} {name}")).collect();
    println!("\nmicroseconds a unit, on one thread {key}");
    for game in games {
        let parts = game.lengths(scale).into_iter().zip(INKS);
        let bar: String = parts.map(|(length, (letter, _))| letter.repeat(length.round() as usize)).collect();
        println!("{:<10}{bar} {:.2}", game.name, game.micros_a_unit());
    }
}

fn picture(games: &[Profile], scale: f64) -> String {
    let text =
        |x: f64, row: usize, words: &str| format!("<text x='{x:.0}' y='{}'>{words}</text>\n", row * ROW_PIXELS + 22);
    let block = |x: f64, row: usize, width: f64, colour: &str| {
        format!("<rect x='{x:.1}' y='{}' width='{width:.1}' height='22' fill='{colour}'/>\n", row * ROW_PIXELS + 6)
    };
    let left = LABEL_PIXELS as f64;
    let mut shapes = text(left, 0, "Microseconds of a tick for each unit, on one thread");
    for (row, game) in (1..).zip(games) {
        shapes += &text(10.0, row, game.name);
        let mut x = left;
        for (length, (_, colour)) in game.lengths(scale).into_iter().zip(INKS) {
            shapes += &block(x, row, length, colour);
            x += length;
        }
        shapes += &text(x + 8.0, row, &format!("{:.2}", game.micros_a_unit()));
    }
    for (index, ((_, name), (_, colour))) in Stage::ALL.iter().zip(INKS).enumerate() {
        let x = left + BAR_PIXELS * index as f64 / INKS.len() as f64;
        shapes += &block(x, games.len() + 1, 22.0, colour);
        shapes += &text(x + 28.0, games.len() + 1, name);
    }
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='600' height='{}' font-family='sans-serif' font-size='14'>\n\
         <rect width='100%' height='100%' fill='white'/>\n{shapes}</svg>\n",
        (games.len() + 2) * ROW_PIXELS
    )
}
