//! Criterion, with peers whose samples are taken in turn with ours, and a table of medians.

use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode, Throughput};
use tercio::sim::Stage;

const SAMPLE_TIME: Duration = Duration::from_millis(80);

/// Does its own set-up, and returns how long the work itself took.
pub type Run<'a> = &'a mut dyn FnMut() -> Duration;

struct Row {
    group: &'static str,
    case: String,
    millis: f64,
    /// Each peer's name, milliseconds, and how many times as long it takes.
    peers: Vec<(&'static str, f64, f64)>,
}

pub struct Bench {
    criterion: Criterion,
    pub full: bool,
    rows: Vec<Row>,
}

impl Bench {
    pub fn from_args() -> Self {
        let criterion = Criterion::default()
            .sample_size(10)
            .nresamples(2000)
            .warm_up_time(Duration::from_millis(100))
            .measurement_time(Duration::from_millis(600));
        let full = std::env::var("TERCIO_BENCH").is_ok_and(|list| list == "full");
        Self { criterion: criterion.configure_from_args(), full, rows: Vec::new() }
    }

    /// Each peer runs once after each of our samples, and its ratio is the median over those pairs. So a host that is
    /// busy for a while slows both alike.
    pub fn measure(
        &mut self,
        group: &'static str,
        case: &str,
        elements: usize,
        ours: Run,
        peers: &mut [(&'static str, Run)],
    ) {
        let mut rounds: Vec<(f64, Vec<f64>)> = Vec::new();
        let mut benchmarks = self.criterion.benchmark_group(group);
        benchmarks.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(elements as u64));
        benchmarks.bench_function(case, |bencher| {
            bencher.iter_custom(|iterations| {
                // Criterion plans by the timed part alone. Where set-up dwarfs it, a few runs stand for the rest.
                let began = Instant::now();
                let mut runs = vec![ours().as_secs_f64()];
                while (runs.len() as u64) < iterations && began.elapsed() < SAMPLE_TIME {
                    runs.push(ours().as_secs_f64());
                }
                let seconds = median(runs);
                rounds.push((seconds, peers.iter_mut().map(|(_, peer)| peer().as_secs_f64()).collect()));
                Duration::from_secs_f64(seconds * iterations as f64)
            });
        });
        if rounds.is_empty() {
            return;
        }
        let peers = peers.iter().enumerate().map(|(index, &(name, _))| {
            let millis = 1e3 * median(rounds.iter().map(|(_, peers)| peers[index]).collect());
            (name, millis, median(rounds.iter().map(|(ours, peers)| peers[index] / ours).collect()))
        });
        let millis = 1e3 * median(rounds.iter().map(|&(ours, _)| ours).collect());
        self.rows.push(Row { group, case: case.into(), millis, peers: peers.collect() });
    }

    /// Like [`Bench::measure`], for a whole tick. The row of its crowd stage is from the same samples. Returns the
    /// milliseconds of each stage and each peer's ratio, unless a filter has left it out.
    pub fn measure_tick(
        &mut self,
        case: &str,
        units: usize,
        ours: &mut dyn FnMut() -> [Duration; Stage::ALL.len()],
        peers: &mut [(&'static str, Run)],
    ) -> Option<([f64; Stage::ALL.len()], Vec<f64>)> {
        let mut shares = Vec::new();
        let tick = &mut || {
            let stages = ours();
            let whole: Duration = stages.iter().sum();
            shares.push(stages.map(|stage| stage.div_duration_f64(whole)));
            whole
        };
        self.measure("whole tick", case, units, tick, peers);
        let whole = self.rows.pop_if(|_| !shares.is_empty())?;
        let mean_share = |stage: usize| shares.iter().map(|shares| shares[stage]).sum::<f64>() / shares.len() as f64;
        let stages: [f64; Stage::ALL.len()] = std::array::from_fn(|stage| whole.millis * mean_share(stage));
        let ratios = whole.peers.iter().map(|&(.., ratio)| ratio).collect();
        let millis = stages[Stage::Crowd as usize];
        self.rows.extend([Row { group: "crowd stage", case: case.into(), millis, peers: Vec::new() }, whole]);
        Some((stages, ratios))
    }

    pub fn print_table(&self) {
        println!("\n{:<18}{:<28}{:>12}   peers: ms (times as long)", "benchmark", "case", "Tercio, ms");
        for Row { group, case, millis, peers } in &self.rows {
            let peers: Vec<String> =
                peers.iter().map(|(who, millis, ratio)| format!("{who} {millis:.2} ({ratio:.2}x)")).collect();
            println!("{group:<18}{case:<28}{millis:>12.3}   {}", peers.join(", "));
        }
    }
}

fn median(mut numbers: Vec<f64>) -> f64 {
    numbers.sort_by(f64::total_cmp);
    numbers[numbers.len() / 2]
}

pub fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let began = Instant::now();
    std::hint::black_box(work());
    began.elapsed()
}
