//! `cargo bench` runs a short list and ends with a table. `TERCIO_BENCH=full cargo bench` runs the whole matrix.

mod crowd;
mod formations;
#[path = "../maps.rs"]
mod maps;
mod paths;

use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};

const SAMPLE_TIME: Duration = Duration::from_millis(80);

/// Criterion, and the medians that it measured.
struct Bench {
    criterion: Criterion,
    full: bool,
    /// Group, case, contestant and milliseconds.
    results: Vec<(&'static str, String, &'static str, f64)>,
}

impl Bench {
    /// Times `run`, which does its own set-up and returns how long `rounds` rounds over `elements` took.
    fn measure(
        &mut self,
        (group, case, who): (&'static str, &str, &'static str),
        elements: usize,
        rounds: u32,
        mut run: impl FnMut() -> Duration,
    ) {
        let mut samples = Vec::new();
        let mut benchmarks = self.criterion.benchmark_group(group);
        benchmarks
            .sampling_mode(SamplingMode::Flat)
            .throughput(Throughput::Elements(elements as u64 * u64::from(rounds)));
        benchmarks.bench_function(BenchmarkId::new(who, case), |bencher| {
            bencher.iter_custom(|iterations| {
                // Criterion plans by the timed part alone. Where set-up dwarfs it, a few runs stand for the rest.
                let (began, before) = (std::time::Instant::now(), samples.len());
                while samples.len() == before
                    || ((samples.len() - before) as u64) < iterations && began.elapsed() < SAMPLE_TIME
                {
                    samples.push(run());
                }
                samples[before..].iter().sum::<Duration>().mul_f64(iterations as f64 / (samples.len() - before) as f64)
            });
        });
        samples.sort();
        self.results.extend(
            samples
                .get(samples.len() / 2)
                .map(|median| (group, case.into(), who, median.as_secs_f64() * 1e3 / f64::from(rounds))),
        );
    }

    /// Median milliseconds, and how many times as long each peer takes as the first in its row.
    fn print_table(&self) {
        println!("\n{:<18}{:<28}{:>12}   peers: ms (times as long)", "benchmark", "case", "Tercio, ms");
        for row in self.results.chunk_by(|a, b| (a.0, &a.1) == (b.0, &b.1)) {
            let (group, case, _, ours) = &row[0];
            let peers: Vec<String> =
                row[1..].iter().map(|(.., who, ms)| format!("{who} {ms:.2} ({:.1}x)", ms / ours)).collect();
            println!("{group:<18}{case:<28}{ours:>12.3}   {}", peers.join(", "));
        }
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let began = std::time::Instant::now();
    std::hint::black_box(work());
    began.elapsed()
}

fn main() {
    let criterion = Criterion::default()
        .sample_size(10)
        .nresamples(2000)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(600));
    let full = std::env::var("TERCIO_BENCH").is_ok_and(|list| list == "full");
    let mut bench = Bench { criterion: criterion.configure_from_args(), full, results: Vec::new() };
    crowd::run(&mut bench);
    paths::run(&mut bench);
    formations::run(&mut bench);
    bench.print_table();
}
