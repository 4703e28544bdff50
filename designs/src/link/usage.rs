//! The cycles and bytes of a run, and the time that they would take on a real system.

use serde::Serialize;

/// The most words of memory in one of the mailbox's requests.
const WORDS_A_TRIP: f64 = 224.0;

/// What a design has used, on its streams and in its memory.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// In a simulation these leave out the loading of its memory, and the host takes none.
    pub cycles: u64,
    /// From the host. A word counts as its slot in DMA.
    pub bytes_written: u64,
    /// To the host.
    pub bytes_read: u64,
}

/// A way from a host to a board.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Connection {
    /// A UART at 3 Mbaud
    Uart,
    /// Etherbone at a gigabit
    Udp,
    /// LitePCIe, with a system call for each word
    Pcie,
    /// A processor on the same chip
    Uio,
}

impl Connection {
    /// Microseconds to write a word, to read one, and for a trip, as `benches/soc` works them out.
    fn costs(self) -> [f64; 3] {
        match self {
            Self::Uart => [13.3, 13.3, 1267.0],
            Self::Udp => [0.158, 0.187, 103.0],
            Self::Pcie => [0.426, 1.62, 20.0],
            Self::Uio => [0.1, 0.2, 0.0],
        }
    }
}

impl Usage {
    /// The bytes in both directions.
    pub fn bytes(self) -> u64 {
        self.bytes_written + self.bytes_read
    }

    /// The seconds that it would take at this clock, if the design and the link took turns.
    /// The host's own work is left out.
    pub fn projected_seconds(self, clock_mhz: f64, connection: Connection) -> f64 {
        let [write, read, trip] = connection.costs();
        let [written, fetched] = [self.bytes_written, self.bytes_read].map(|it| it as f64 / 4.0);
        let trips = ((written + fetched) / WORDS_A_TRIP).ceil();
        (self.cycles as f64 / clock_mhz + written * write + fetched * read + trips * trip) / 1e6
    }
}
