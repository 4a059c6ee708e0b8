//! `cargo bench` runs a short list, and ends with a table and a plot. `TERCIO_BENCH=full cargo bench` runs the whole matrix.

mod bench;
mod crowd;
mod formations;
mod games;
#[path = "../maps.rs"]
mod maps;
mod moment;
mod paths;
mod plot;
mod saving;

fn main() {
    let mut bench = bench::Bench::from_args();
    crowd::run(&mut bench);
    let games = games::run(&mut bench);
    saving::run(&mut bench);
    paths::run(&mut bench);
    formations::run(&mut bench);
    bench.print_table();
    plot::show(&games);
}
