//! Calls the layer through a forwarded port.
//!
//! adb accepts every call and hangs up if nothing listens on the device, so a call counts only
//! once the layer has begun to speak. An app may create a device at any time, so the calls go on.

use std::io;
use std::net::{Ipv4Addr, TcpStream};
use std::sync::Arc;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use socket2::Socket;

use crate::connections::Source;

/// Devices mostly come soon after the start and after each other.
const EAGER_FOR: Duration = Duration::from_secs(5);
const EAGER_INTERVAL: Duration = Duration::from_millis(40);
/// Each call is work for the device that is being measured.
const CALM_INTERVAL: Duration = Duration::from_millis(500);
const GREETING_LIMIT: Duration = Duration::from_secs(15);

/// The calls stop when the source is dropped.
pub(super) fn keep_calling(port: u16) -> io::Result<Source> {
    let (sender, answered) = mpsc::channel();
    let is_wanted = Arc::new(());
    let wanted = Arc::downgrade(&is_wanted);
    thread::Builder::new().name("adb-forward".to_owned()).spawn(move || {
        let mut last_answer = Instant::now();
        while wanted.strong_count() > 0 {
            match call(port) {
                Ok(socket) => {
                    // Without a receiver the socket closes, which lets the app go on.
                    let _ = sender.send(socket);
                    last_answer = Instant::now();
                }
                Err(_) if last_answer.elapsed() < EAGER_FOR => thread::sleep(EAGER_INTERVAL),
                Err(_) => thread::sleep(CALM_INTERVAL),
            }
        }
    })?;
    Ok(Box::new(move || {
        let _kept = &is_wanted;
        answered.try_recv().ok()
    }))
}

fn call(port: u16) -> io::Result<Socket> {
    let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
    stream.set_read_timeout(Some(GREETING_LIMIT))?;
    if stream.peek(&mut [0])? == 0 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    stream.set_read_timeout(None)?;
    stream.set_nodelay(true)?;
    Ok(stream.into())
}
