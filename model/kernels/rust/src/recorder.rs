//! Keeps each event as the bytes of `RECORD` or `SIZED_RECORD` in log/events.py.

use crate::observer::{Event, Observer, Service};
use crate::{memory, Time};

const NO_STATION: usize = 0xFF;
const NO_SERVER: u32 = u32::MAX;
const RECORD_BYTES: usize = 19;
const SIZE_BYTES: usize = 8;

pub struct Recorder {
    pub bytes: Vec<u8>,
    record_bytes: usize,
}

impl Recorder {
    pub fn new(has_sizes: bool) -> Self {
        Self { bytes: Vec::new(), record_bytes: RECORD_BYTES + SIZE_BYTES * usize::from(has_sizes) }
    }

    fn record(
        &mut self,
        now: Time,
        event: Event,
        number: u32,
        station: usize,
        server: u32,
        detail: u8,
    ) {
        let (mut record, end) =
            ([0; RECORD_BYTES + SIZE_BYTES], self.bytes.len() + self.record_bytes);
        if self.bytes.capacity() - self.bytes.len() < record.len() {
            memory::reserve(&mut self.bytes, record.len());
        }
        record[..8].copy_from_slice(&now.to_le_bytes());
        record[8] = event as u8;
        record[9..13].copy_from_slice(&number.to_le_bytes());
        record[13] = station as u8;
        record[14..18].copy_from_slice(&server.to_le_bytes());
        record[18] = detail;
        self.bytes.extend_from_slice(&record);
        self.bytes.truncate(end);
    }
}

impl Observer for Recorder {
    /// The ticket's number.
    type Note = u32;
    const NEEDS_SERVER_NUMBERS: bool = true;

    fn arrive(&mut self, now: Time, number: u32, station: usize, kind: u8, cause: u32) -> u32 {
        self.record(now, Event::Arrive, number, station, cause, kind);
        number
    }

    fn hold(&mut self, now: Time, number: &mut u32) {
        self.record(now, Event::Hold, *number, NO_STATION, NO_SERVER, 0);
    }

    fn join(&mut self, now: Time, number: &mut u32, event: Event, station: usize) {
        let is_conflict = event == Event::Conflict;
        let event = if is_conflict { Event::Rework } else { event };
        self.record(now, event, *number, station, NO_SERVER, is_conflict.into());
    }

    fn arrived_with(&mut self, size: f64) {
        if let Some(last) = self.bytes.last_chunk_mut() {
            *last = size.to_le_bytes();
        }
    }

    fn interrupt(&mut self, number: &mut u32, rest: Service) {
        self.record(rest.starts, Event::Interrupt, *number, rest.station, NO_SERVER, 0);
    }

    fn start(&mut self, number: &mut u32, service: Service) {
        let Service { starts, station, server, choice, .. } = service;
        self.record(starts, Event::Start, *number, station, server, choice);
    }

    fn deploy(&mut self, now: Time, number: &mut u32, brings_defect: bool) {
        self.record(now, Event::Deploy, *number, NO_STATION, NO_SERVER, brings_defect.into());
    }

    fn drop(&mut self, now: Time, number: &mut u32, station: usize) {
        self.record(now, Event::Drop, *number, station, NO_SERVER, 0);
    }
}
