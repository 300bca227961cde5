//! What a factory tells of its run. The event types are those of log/events.py.

use crate::Time;

/// Of a ticket that is no defect.
pub const NO_CAUSE: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq)]
pub enum Event {
    Arrive = 0,
    Hold = 1,
    Admit = 2,
    Queue = 3,
    Rework = 4,
    Retry = 5,
    Start = 7,
    Deploy = 8,
    Drop = 9,
    Interrupt = 10,
    /// A rework that only the deploys made meanwhile brought about.
    Conflict,
}

/// One server's work on one ticket or batch.
#[derive(Clone, Copy)]
pub struct Service {
    pub station: usize,
    pub pool: usize,
    /// The pool's place among the station's.
    pub choice: u8,
    pub server: u32,
    pub starts: Time,
    /// Later than `starts + work` if it pauses off duty.
    pub ends: Time,
    pub work: Time,
}

pub trait Observer {
    /// What it remembers of a ticket. The factory keeps this beside the ticket, and hands it back.
    type Note: Copy + Default;
    const NEEDS_SERVER_NUMBERS: bool;
    /// Whether its rich factory is given the other plans too, and so has to ask which it has.
    const TAKES_ANY_PLAN: bool = true;

    fn arrive(
        &mut self,
        now: Time,
        number: u32,
        station: usize,
        kind: u8,
        cause: u32,
    ) -> Self::Note;
    fn hold(&mut self, now: Time, note: &mut Self::Note);
    /// Admit, queue, rework, conflict or retry.
    fn join(&mut self, now: Time, note: &mut Self::Note, event: Event, station: usize);
    /// For each ticket of a service.
    fn start(&mut self, note: &mut Self::Note, service: Service);
    /// Once for each service.
    fn serve(&mut self, _service: Service) {}
    fn deploy(&mut self, now: Time, note: &mut Self::Note, brings_defect: bool);
    /// At the end of a service, or from the queue.
    fn drop(&mut self, now: Time, note: &mut Self::Note, station: usize);

    // Only a rich factory tells of the rest.

    /// Of the ticket that has just arrived, if the plan logs sizes.
    fn arrived_with(&mut self, _size: f64) {}
    /// Likewise, of one that deploys.
    fn deploy_work(&mut self, _now: Time, _kind: u8, _size: f64) {}
    /// A visit starts, and costs its station's price this many times.
    fn bill(&mut self, _now: Time, _station: usize, _times: f64) {}
    /// For each ticket of a service, whose `rest` will not happen as it was told.
    fn interrupt(&mut self, note: &mut Self::Note, rest: Service);
    /// Once for each such service.
    fn cut_short(&mut self, _rest: Service) {}
    /// As `start` and `serve`, for work that was set aside.
    fn resume(&mut self, note: &mut Self::Note, service: Service) {
        self.start(note, service);
    }
    fn serve_again(&mut self, _service: Service) {}
}
