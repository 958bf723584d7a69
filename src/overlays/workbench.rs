//! Parts of the simulator on their own, for `benches/` to time. Each returns a checksum.

use std::collections::VecDeque;

use super::chord::node::Table;
use super::chord::node::lookup::{Routing, Ruling, find_successor};
use crate::base::{Id, Space, Time, with_id_type};
use crate::protocol::{Address, Peer};
use crate::sim::Distribution;
use crate::sim::queue::Queue;
use crate::sim::random::generator_of;

const DELAY: Time = Time::from_millis(50);
const TIMEOUT: Time = Time::from_millis(500);

/// Takes an event and posts another, `count` times, with delays all alike or exponential.
pub fn pass_events(in_flight: u64, is_random: bool, count: u64) -> u64 {
    let (mut queue, mut rng) = (new_queue(!is_random), generator_of([1]));
    let random = Distribution::Exponential { mean: DELAY, max: None };
    let delays = if is_random { random } else { Distribution::Constant(DELAY) };
    for event in 0..count {
        queue.post(delays.sample(&mut rng), event);
        if event >= in_flight {
            queue.pop(|_, _| {});
        }
    }
    queue.now().micros()
}

/// Sets a timeout and cancels the oldest, `count` times.
pub fn cancel_timers(in_flight: u64, count: u64) -> u64 {
    let (mut queue, mut tokens) = (new_queue(true), VecDeque::new());
    let cancelled = (0..count).filter_map(|timer| {
        tokens.push_back(queue.set_timer(TIMEOUT, timer));
        queue.cancel_timer(tokens.pop_front_if(|_| timer >= in_flight)?)
    });
    cancelled.sum()
}

/// Applies the lookup rule to `count` random keys, at one node with that many distinct fingers.
pub fn choose_hops(bits: u32, fingers: u32, count: u64) -> u64 {
    let (space, routing, mut rng) = (Space::new(bits), Routing::default(), generator_of([1]));
    with_id_type!(space, I => {
        let finger = |slot| Peer::new(space.power_of_two::<I>(slot), Address::first(slot as usize + 1));
        let fingers: Vec<_> = (bits - fingers..bits).map(finger).collect();
        let table = Table::new(Peer::new(<I as Id>::ZERO, Address::first(0)), &fingers[..1], &fingers);
        let choose = |_| match find_successor(&table, &routing, space.random(&mut rng), &[]) {
            Ruling::Forward(next) => u64::from(next.address().bits()),
            _ => 0,
        };
        (0..count).map(choose).sum()
    })
}

fn new_queue(is_constant: bool) -> Queue<u64, u64, ()> {
    Queue::new(is_constant.then_some(DELAY), &[], [TIMEOUT, Time::LIMIT, TIMEOUT])
}
