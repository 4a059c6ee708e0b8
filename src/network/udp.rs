//! A UDP socket on one address. The one in `ggrs` listens on all that a machine has.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};

use ggrs::{Message, NonBlockingSocket};

use crate::files::{Context, Error, Result};

/// A longer packet would be split on its way.
const MAX_PACKET_BYTES: usize = 1400;
/// A flood must not hold a frame up for ever.
const MAX_PACKETS_AT_ONCE: usize = 1024;
const SIGNATURE: &[u8] = b"Trc1";

pub(super) struct Udp(UdpSocket);

fn resolve(address: &str) -> Result<SocketAddr> {
    let found = address.trim().to_socket_addrs().ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    found.ok_or_else(|| {
        Error::new(format!("`{address}` is no address with a port of up to 65535, such as 192.168.1.20:7400"))
    })
}

impl Udp {
    /// Also returns the address that it has got.
    pub fn listen(address: &str) -> Result<(Self, SocketAddr)> {
        let wanted = resolve(address)?;
        let open = || {
            let socket = Self::bind(wanted)?;
            socket.0.local_addr().map(|bound| (socket, bound))
        };
        open().within(format!("cannot host on {wanted}"))
    }

    /// The system hands such a socket only the packets of that host.
    pub fn towards(address: &str) -> Result<(Self, SocketAddr)> {
        let host = resolve(address)?;
        let own = match host.ip() {
            IpAddr::V4(ip) if ip.is_loopback() => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(ip) => IpAddr::from(if ip.is_loopback() { ip } else { Ipv6Addr::UNSPECIFIED }),
        };
        let open = || {
            let socket = Self::bind(SocketAddr::new(own, 0))?;
            socket.0.connect(host).map(|()| (socket, host))
        };
        open().within(format!("cannot join {host}"))
    }

    fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = UdpSocket::bind(address)?;
        socket.set_nonblocking(true)?;
        Ok(Self(socket))
    }
}

impl NonBlockingSocket<SocketAddr> for Udp {
    fn send_to(&mut self, message: &Message, to: &SocketAddr) {
        let Ok(packet) = postcard::to_extend(message, SIGNATURE.to_vec()) else { return };
        debug_assert!(packet.len() <= MAX_PACKET_BYTES);
        // A packet that cannot be sent is one more that is lost.
        _ = if self.0.peer_addr().is_ok() { self.0.send(&packet) } else { self.0.send_to(&packet, to) };
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, Message)> {
        let mut buffer = [0; MAX_PACKET_BYTES];
        let mut messages = Vec::new();
        for _ in 0..MAX_PACKETS_AT_ONCE {
            match self.0.recv_from(&mut buffer) {
                Ok((length, from)) => {
                    let body = buffer[..length].strip_prefix(SIGNATURE);
                    messages
                        .extend(body.and_then(|body| postcard::from_bytes(body).ok()).map(|message| (from, message)));
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                // The other end is not there yet, or no longer.
                Err(_) => {}
            }
        }
        messages
    }
}
