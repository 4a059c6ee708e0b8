//! The flags that make a game one of two.

use tercio::network::Seat;

#[derive(clap::Args, Default)]
#[group(id = "seat", multiple = false)]
pub struct Args {
    /// Wait for a second player on this UDP address, and command the lowest team
    #[arg(long, value_name = "ADDRESS:PORT")]
    host: Option<String>,
    /// Join a host who has the same scenario, and command the next team
    #[arg(long, value_name = "ADDRESS:PORT")]
    join: Option<String>,
}

impl Args {
    pub fn seat(&self) -> Option<Seat> {
        self.host.clone().map(Seat::Host).or(self.join.clone().map(Seat::Guest))
    }
}
