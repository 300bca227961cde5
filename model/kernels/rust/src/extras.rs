//! What only a rich factory keeps of its open tickets, under the places that `Tickets` gives them.

use std::ops::{Index, IndexMut};

use crate::crew::{Person, ANYONE};
use crate::{memory, Time};

#[derive(Clone, Copy, Default)]
#[repr(align(64))] // so that finding one takes a shift, not a product
pub struct Extra {
    pub size: f64,
    /// This visit ends in a conflict if the deploys since, times `staleness`, come to more.
    pub margin: f64,
    pub staleness: f64,
    /// While it leads work that can be interrupted: when that ends, by the clock and in duty.
    pub ends: Time,
    pub duty_at_end: Time,
    /// While it leads work that is set aside.
    pub work_left: Time,
    /// It makes room for the next of its kind's supply on reaching this station. 0 if it has none.
    pub until: u8,
    pub is_conflict: bool,
    /// The agenda holds an end of its work, which may have been put off since.
    pub is_awaited: bool,
}

/// Of one ticket at one station.
#[derive(Clone, Copy)]
pub struct Past {
    pub served_by: Person,
    /// How many there had been when it last left, or else when it arrived.
    pub deploys: u32,
}

pub struct Extras {
    places: Vec<Extra>,
    pasts: Vec<Past>,
    stations: usize,
}

impl Extras {
    pub fn new(stations: usize) -> Self {
        Self { places: Vec::new(), pasts: Vec::new(), stations }
    }

    #[inline(always)]
    pub fn make(&mut self, place: u32, size: f64, deploys: u32) {
        let past = Past { served_by: ANYONE, deploys };
        if place as usize >= self.places.len() {
            self.grow(place as usize + 1, past);
        }
        self[place] = Extra { size, ..Extra::default() };
        self.pasts[place as usize * self.stations..][..self.stations].fill(past);
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, places: usize, filler: Past) {
        memory::resize(&mut self.places, places, Extra::default());
        memory::resize(&mut self.pasts, places * self.stations, filler);
    }

    #[inline(always)]
    pub fn past(&mut self, place: u32, station: usize) -> &mut Past {
        debug_assert!((place as usize) < self.places.len() && station < self.stations);
        // SAFETY: as for a place, and `Plan::read` has checked every station's position.
        unsafe { self.pasts.get_unchecked_mut(place as usize * self.stations + station) }
    }
}

impl Index<u32> for Extras {
    type Output = Extra;

    #[inline(always)]
    fn index(&self, place: u32) -> &Extra {
        debug_assert!((place as usize) < self.places.len());
        // SAFETY: a rich factory calls `make` for each ticket as it arrives, and nothing shrinks.
        unsafe { self.places.get_unchecked(place as usize) }
    }
}

impl IndexMut<u32> for Extras {
    #[inline(always)]
    fn index_mut(&mut self, place: u32) -> &mut Extra {
        debug_assert!((place as usize) < self.places.len());
        // SAFETY: as above.
        unsafe { self.places.get_unchecked_mut(place as usize) }
    }
}
