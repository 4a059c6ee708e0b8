//! The `tercio` program.

fn main() -> std::process::ExitCode {
    tercio::cli::main()
}
