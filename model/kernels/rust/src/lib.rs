//! Flatout's fast engine: the semantics of docs/semantics.md, with SimPy's exact hash.
//!
//! `agenda` is an event set that knows nothing of factories, and `factory` runs a `plan` on it.
//! `lengths` makes its `draws` ahead of need.
//! An `observer` hears the events: `recorder` keeps them, and `summariser` only sums them.
//! `plain_factory` is a short cut to the summaries of models that are first come, first served.
//! The host sends `requests` through the C interface in `ffi`.

mod agenda;
mod calendar;
mod crew;
mod draws;
mod extras;
mod factory;
mod ffi;
mod hours;
mod lengths;
mod memory;
mod needs;
mod observer;
mod per_station;
mod plain_factory;
mod plan;
mod pool;
mod portable_math;
mod queue;
mod recorder;
mod requests;
mod sampler;
mod sizes;
mod source;
mod statistics;
mod summariser;
mod tickets;
mod tournament;
mod words;

/// Microseconds since time 0.
type Time = u64;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Refusal {
    /// The request is not one that `flatout.engines.kernel` would write.
    Malformed = 1,
    TooManyEvents = 2,
    /// A panic, of which running out of memory is the only one expected.
    Failed = 3,
}
