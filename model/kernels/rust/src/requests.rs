//! What the host can ask. engines/kernel.py writes these.
//!
//! A request is `PROTOCOL`, a code, and that code's words. Times are microseconds, and a list is
//! its length and then its items.
//!
//! | Code | Name | Words | Reply |
//! |---|---|---|---|
//! | 0 | `SOURCE_HASH` | | The hash of the sources, in hexadecimal |
//! | 1 | `BEGIN` | Seed, most events, plan | Empty |
//! | 2 | `EXPECT` | The changes that replace those pending | Empty |
//! | 3 | `RUN_UNTIL` | A time | The new events before it |
//! | 4 | `STEP` | A time | The events of the next instant before it that has any |
//! | 5 | `REPLICATE` | See `replicate`; a deadline of 0 is none | Each run's samples and summary |
//! | 6 | `LAYOUT` | | The percentiles, and the names of a summary's fields |
//!
//! A panic discards the run. WebAssembly cannot unwind, so there the host drops the whole instance.

use std::ops::Range;
use std::rc::Rc;

use crate::factory::Factory;
use crate::needs::Needs;
use crate::plain_factory::PlainFactory;
use crate::plan::Plan;
use crate::recorder::Recorder;
use crate::statistics::PERCENTILES;
use crate::summariser::{Summariser, LAYOUT};
use crate::words::{require, Words};
use crate::{memory, Refusal, Time};

/// Raised whenever the words of a request or a reply change.
const PROTOCOL: u32 = 4;
const LARGEST_SEED: u64 = (1 << 53) - 1;
const SOURCE_HASH: Option<&str> = option_env!("FLATOUT_SOURCE_HASH");

#[derive(Default)]
pub struct Session {
    run: Option<Box<Factory<Recorder, true>>>,
    /// Every instant before this has been handled.
    reached: Time,
}

impl Session {
    pub fn answer(&mut self, request: &[f64]) -> Result<Vec<u8>, Refusal> {
        let words = &mut Words(request);
        require(words.count(0)? == PROTOCOL)?;
        let reply = match words.count(0)? {
            0 => Ok(SOURCE_HASH.unwrap_or_default().into()),
            1 => self.begin(words),
            2 => self.expect(words),
            3 => self.advance(words, false),
            4 => self.advance(words, true),
            5 => replicate(words),
            6 => Ok([&PERCENTILES.map(|each| each as u8), LAYOUT.as_bytes()].concat()),
            _ => Err(Refusal::Malformed),
        }?;
        require(words.0.is_empty())?;
        Ok(reply)
    }

    fn begin(&mut self, words: &mut Words) -> Result<Vec<u8>, Refusal> {
        let (seed, max_events) = (words.whole(0, LARGEST_SEED)?, words.count(0)?);
        let plan = Rc::new(Plan::read(words)?);
        let mut factory = Factory::new(plan.clone(), Recorder::new(plan.logs_sizes));
        factory.reset(seed, max_events);
        (self.run, self.reached) = (Some(factory), 0);
        Ok(Vec::new())
    }

    fn expect(&mut self, words: &mut Words) -> Result<Vec<u8>, Refusal> {
        let factory = self.run.as_mut().ok_or(Refusal::Malformed)?;
        let changes = factory.plan.read_changes(words)?;
        require(changes.iter().all(|change| change.at >= self.reached))?;
        factory.expect(changes);
        Ok(Vec::new())
    }

    /// Replies with the new events: all before the time given, or those of one instant.
    fn advance(&mut self, words: &mut Words, one_instant: bool) -> Result<Vec<u8>, Refusal> {
        let factory = self.run.as_mut().ok_or(Refusal::Malformed)?;
        let end = words.time()?.min(factory.plan.horizon);
        while self.reached < end && factory.observer.bytes.is_empty() {
            let next = factory.next_instant().saturating_add(1);
            self.reached = if one_instant { next.min(end) } else { end };
            factory.run_until(self.reached)?;
        }
        Ok(std::mem::take(&mut factory.observer.bytes))
    }
}

/// Replies with doubles: for each run, its samples and then its summary.
fn replicate(words: &mut Words) -> Result<Vec<u8>, Refusal> {
    let (first_seed, runs) = (words.whole(0, LARGEST_SEED)?, words.count(0)?);
    let (max_events, warmup, within) = (words.count(0)?, words.time()?, words.time()?);
    let named_kinds = words.count(0)? as usize;
    let (sample_times, plan) = (words.list(Words::time)?, Rc::new(Plan::read(words)?));
    require(warmup < plan.horizon && sample_times.is_sorted())?;
    require([0, plan.kinds.len()].contains(&named_kinds))?;
    let summariser = Summariser::new(plan.clone(), warmup, within, named_kinds);
    let (seeds, mut numbers) = (first_seed..first_seed + u64::from(runs), Vec::new());
    let runs = (seeds.clone(), max_events, &sample_times[..]);
    match plan.needs() {
        Needs::Plain => {
            let mut factory = PlainFactory::new(plan, summariser, &sample_times);
            for seed in seeds {
                factory.run(seed, max_events)?;
                factory.sampler.finish(&mut numbers);
                factory.summariser.finish(&mut numbers);
            }
        }
        // WebAssembly has no room for a third copy of the factory.
        #[cfg(not(target_arch = "wasm32"))]
        Needs::Queues => run_each::<false>(Factory::new(plan, summariser), runs, &mut numbers)?,
        _ => run_each::<true>(Factory::new(plan, summariser), runs, &mut numbers)?,
    }
    let mut reply = Vec::new();
    memory::resize(&mut reply, 8 * numbers.len(), 0);
    for (bytes, number) in reply.as_chunks_mut().0.iter_mut().zip(numbers) {
        *bytes = number.to_le_bytes();
    }
    Ok(reply)
}

fn run_each<const RICH: bool>(
    mut factory: Box<Factory<Summariser, RICH>>,
    (seeds, max_events, sample_times): (Range<u64>, u32, &[Time]),
    numbers: &mut Vec<f64>,
) -> Result<(), Refusal> {
    let horizon = factory.plan.horizon;
    for seed in seeds {
        factory.reset(seed, max_events);
        for &time in sample_times {
            // A sample at the horizon shows the last instant.
            factory.run_until(horizon.min(time + 1))?;
            factory.sample(numbers);
        }
        factory.run_until(horizon)?;
        let (summariser, notes) = factory.notes();
        notes.for_each(|note| summariser.remain(note));
        summariser.finish(numbers);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gaps of exactly 10, and one server that takes exactly 15, until time 90.
    #[rustfmt::skip]
    const BEGIN: [f64; 88] = [
        4., 1., 42., 1000.,                           // protocol, begin, seed, most events
        90., 0., 0., 0., 0., 0., 0., 0., 0.,          // horizon, keys
        0., 0., 0.,                                   // the key of sizes, which are not logged
        1., 0., 1., 10., 2147483647., 0., 0., 0.,     // gap, WIP limit, backlog, hours
        1., 1.,                                       // the mix
        1., 1., 0., 0.,                               // one pool: servers, hours
        1., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0.,   // one station, its keys
        0., 1., 15., 0., 0., 0., 0., 0.,              // time, chances, by kind, patience, staleness
        1., 0., 0., 0., 0.,                           // pools, departures, order
        0., 0., 0., 0., 0.,                           // power of size, people, price
        1., 0., 1., 2147483647., 0., 1., 1.,          // batch, rework, initial
        1., 0.,                                       // helping order
        1., 0., 0., 0., 0., 1., 0., 1.,               // one kind: key, rank, route, until
        0., 0., 0., 0., 1., 0., 0.,                   // its gap, defects, supply and size
        0., 0., 0., 0.,                               // its hours, and its defects' kind and size
        0.,                                           // no changes
    ];
    const RUN_TO_THE_END: [f64; 3] = [4., 3., 1000.];

    #[test]
    fn a_run_worked_by_hand_deploys_on_time() {
        let mut session = Session::default();
        session.answer(&BEGIN).unwrap();
        let events = session.answer(&RUN_TO_THE_END).unwrap();
        let deploys: Vec<u8> = events.chunks(19).filter(|e| e[8] == 8).map(|e| e[0]).collect();
        assert_eq!(deploys, [25, 40, 55, 70, 85]);
    }

    #[test]
    fn a_request_that_is_cut_short_or_runs_on_is_refused() {
        let words = [&BEGIN[..], &[0., 0.]].concat();
        for length in (0..=words.len()).filter(|&length| length != BEGIN.len()) {
            assert_eq!(Session::default().answer(&words[..length]), Err(Refusal::Malformed));
        }
        assert_eq!(Session::default().answer(&RUN_TO_THE_END), Err(Refusal::Malformed));
    }

    #[test]
    fn no_wrong_word_makes_it_panic() {
        let mut refused = 0;
        for position in 0..BEGIN.len() {
            for word in [f64::NAN, f64::INFINITY, -1., 0., 0.5, 1., 2., 64., 1e9, 1e15, 1e300] {
                let (mut session, mut request) = (Session::default(), BEGIN);
                request[position] = word;
                let reply = session.answer(&request);
                refused +=
                    usize::from(reply.and_then(|_| session.answer(&RUN_TO_THE_END)).is_err());
            }
        }
        assert!(refused >= 4 * BEGIN.len(), "NaN, infinity, -1 and 1e300 fit nowhere");
    }
}
