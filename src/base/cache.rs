//! What a hop asks of the processor beyond portable Rust. This is the crate's only `unsafe`.
//!
//! A hop reads one node out of millions, so waiting for memory would be most of a run's time.
//!
//! None of it changes a result. Other machines take the portable path.

#![allow(unsafe_code)]

const LINE_BYTES: usize = 64;
/// What a hop reads of a node lies within this many lines of its start.
const MOST_LINES: usize = 5;

/// Fetches the start of `items[index]`, even if that lies past the end.
#[inline]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    let start = items.as_ptr().wrapping_add(index).cast::<u8>();
    for line in 0..MOST_LINES.min(size_of::<T>().div_ceil(LINE_BYTES)) {
        prefetch_line(start.wrapping_add(line * LINE_BYTES));
    }
}

/// Fetches the first line at `address`, which need not be valid.
#[inline]
pub(crate) fn prefetch_start<T>(address: *const T) {
    prefetch_line(address.cast());
}

/// Fetches all of a short list, and the start of a long one.
#[inline]
pub(crate) fn prefetch_list<T>(items: &[T]) {
    let lines = size_of_val(items).div_ceil(LINE_BYTES).min(2 * MOST_LINES);
    (0..=lines).for_each(|line| {
        prefetch_line(items.as_ptr().cast::<u8>().wrapping_add(line * LINE_BYTES))
    });
}

#[inline]
fn prefetch_line(address: *const u8) {
    // SAFETY: a prefetch is a hint. It reads nothing that the program can see, cannot fault
    // whatever the address, and is part of the baseline of both instruction sets.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly));
    }
    let _ = address;
}

/// Collects `items` on huge pages where there are any, so that a read at random need not first
/// walk the page tables.
pub(crate) fn on_huge_pages<T>(items: impl ExactSizeIterator<Item = T>) -> Vec<T> {
    let mut list = Vec::with_capacity(items.len());
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE_BYTES: usize = 2 << 20;
        let room = list.spare_capacity_mut();
        let (bytes, start) = (size_of_val(room), room.as_mut_ptr().cast::<u8>());
        let skipped = start.align_offset(HUGE_PAGE_BYTES);
        let whole = bytes.saturating_sub(skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
        if whole > 0 {
            // SAFETY: the range lies inside the list, and this advice changes no byte of it.
            unsafe { libc::madvise(start.add(skipped).cast(), whole, libc::MADV_HUGEPAGE) };
        }
    }
    list.extend(items);
    list
}

/// How many of the rising `keys` are below `bound`, found without a branch.
#[inline]
pub(crate) fn count_below(keys: &[i16; 26], bound: i16) -> usize {
    // SAFETY: SSE2 is part of the baseline, and each load is of eight keys of the array.
    #[cfg(target_arch = "x86_64")]
    return unsafe {
        use std::arch::x86_64::*;
        let bound = _mm_set1_epi16(bound);
        let below =
            |at: usize| _mm_cmplt_epi16(_mm_loadu_si128(keys[at..at + 8].as_ptr().cast()), bound);
        let bits = |low, high| _mm_movemask_epi8(_mm_packs_epi16(low, high)) as u32;
        // The last eight overlap those before, and only two of them are new.
        let last = _mm_srli_si128::<12>(below(18));
        (bits(below(0), below(8)) | bits(below(16), last) << 16).trailing_ones() as usize
    };
    #[cfg(not(target_arch = "x86_64"))]
    keys.iter().filter(|&&key| key < bound).count()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_vector_count_is_the_plain_one() {
        for step in [0, 1, 7, 2_114] {
            let keys: [i16; 26] = std::array::from_fn(|at| (at as i32 * step - 32_767) as i16);
            for bound in i16::MIN..=i16::MAX {
                assert_eq!(
                    super::count_below(&keys, bound),
                    keys.partition_point(|&it| it < bound)
                );
            }
        }
    }
}
