//! Holds the queue to the order of one plain priority queue.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Item {
    Event(u64),
    Timer(u64),
    Appointment(u64),
}

const COMMON_DELAY: Time = Time::from_millis(2);
const LANE_LENGTHS: [Time; 3] = [Time::from_millis(500), Time::from_secs(300), Time::from_secs(2)];

/// Ties, the edges of buckets and turns, the lanes' lengths, and every scale up to years.
fn delay(rng: &mut Pcg64Mcg, now: Time, largest_scale: u32) -> Time {
    let to_edge = |span: u64| Time::from_micros(span - now.micros() % span);
    match rng.random_range(0..10u32) {
        0 => Time::ZERO,
        1 => to_edge(1 << 10),
        2 => to_edge(1 << 22),
        3 => LANE_LENGTHS[0],
        4 => LANE_LENGTHS[1],
        5 | 6 => COMMON_DELAY,
        _ => {
            let scale = rng.random_range(0..=largest_scale);
            Time::from_micros(rng.random_range(0..1u64 << scale))
        }
    }
}

/// The series of arrivals is at `arrival`.
fn pop(queue: &mut Queue<u64, u64, u64>, arrival: Option<u64>) -> Option<Item> {
    Some(match queue.pop(|_, _| {})? {
        Due::Event(name) => Item::Event(*name),
        Due::Arrival => Item::Event(arrival.unwrap()),
        Due::Alarm => match queue.pop_alarm()? {
            Alarm::Timer(token) => Item::Timer(queue.cancel_timer(token).unwrap()),
            Alarm::Appointment(name) => Item::Appointment(name),
        },
    })
}

#[test]
fn any_mix_of_operations_comes_out_as_from_a_priority_queue() {
    for seed in 0..200 {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let largest_scale = [4, 12, 24, 48][seed as usize % 4];
        let (common_delay, mut single) = ((seed % 3 > 0).then_some(COMMON_DELAY), None);
        let mut queue = Queue::new(common_delay, &[LANE_LENGTHS[0]], LANE_LENGTHS);
        let mut plain = PriorityQueue::new();
        let mut tokens = Vec::new();

        for step in 0..3_000u64 {
            let after = delay(&mut rng, queue.now(), largest_scale);
            let due = Reverse((queue.now() + after, step));
            let draining = step >= 2_000;
            match if draining { u32::MAX } else { rng.random_range(0..10) } {
                0 if single.is_none_or(|last| plain.get(&Item::Event(last)).is_none()) => {
                    queue.plan_arrival(after);
                    single = Some(step);
                    plain.push(Item::Event(step), due);
                }
                0..=2 => {
                    if step % 2 == 0 {
                        queue.post(after, step)
                    } else {
                        *queue.place_for_periodic(after) = step
                    }
                    plain.push(Item::Event(step), due);
                }
                3 | 4 => {
                    tokens.push((queue.set_timer(after, step), step));
                    plain.push(Item::Timer(step), due);
                }
                5 if !tokens.is_empty() => {
                    let back = rng.random_range(1..=tokens.len().min(20));
                    let (token, name) = tokens[tokens.len() - back];
                    let expected = plain.remove(&Item::Timer(name)).map(|_| name);
                    assert_eq!(queue.cancel_timer(token), expected);
                }
                6 => {
                    queue.appoint(after, step % 5);
                    plain.push(Item::Appointment(step % 5), due);
                }
                _ => {
                    let popped = pop(&mut queue, single);
                    let popped = popped.map(|item| (item, queue.now()));
                    let expected = plain.pop().map(|(item, Reverse((time, _)))| (item, time));
                    assert_eq!(popped, expected, "seed {seed}, step {step}");
                }
            }
        }
        assert!(plain.is_empty());
    }
}

#[test]
fn taking_an_event_and_moving_a_timer_leave_the_clock_and_the_order_alone() {
    let (mut queue, secs) = (Queue::new(Some(COMMON_DELAY), &[], LANE_LENGTHS), Time::from_secs);
    let [moved, kept] = [3, 1].map(|turn| queue.set_timer(LANE_LENGTHS[0], turn));
    queue.post(secs(7), 0);
    assert_eq!(queue.take_event(), Some((secs(7), 0)));
    assert_eq!(queue.take_event(), None);
    assert_eq!(queue.move_timer(moved, secs(9)), Some(LANE_LENGTHS[0]));
    assert_eq!(queue.move_timer(moved, secs(2)), Some(secs(9)));
    assert_eq!(queue.timers().collect::<Vec<_>>(), [(moved, &3), (kept, &1)]);
    queue.post(secs(3), 4);
    queue.post(secs(1), 2);
    for item in [Item::Timer(1), Item::Event(2), Item::Timer(3), Item::Event(4)] {
        assert_eq!(pop(&mut queue, None), Some(item));
    }
    assert_eq!(queue.now(), secs(3));
}
