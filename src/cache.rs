//! Hints that shorten the wait for memory. This is the crate's only `unsafe`.
//!
//! A hop reads one node out of millions, so waiting for memory would be most of a run's time.

#![allow(unsafe_code)]

const LINE_BYTES: usize = 64;

/// Fetches the first `LINES` cache lines of `items`.
#[inline]
pub(crate) fn prefetch<const LINES: usize, T>(items: &[T]) {
    let (start, last) = (items.as_ptr().cast::<u8>(), size_of_val(items).saturating_sub(1));
    // A fixed count, because the end of a loop over the lines would be mispredicted.
    for line in 0..LINES {
        prefetch_line(start.wrapping_add(last.min(line * LINE_BYTES)));
    }
}

/// Fetches the place of `items[index]`, even if that lies past the end.
#[inline(always)]
pub(crate) fn prefetch_place<T>(items: &[T], index: usize) {
    let start = items.as_ptr().wrapping_add(index).cast::<u8>();
    prefetch_line(start);
    prefetch_line(start.wrapping_add(LINE_BYTES.min(size_of::<T>() - 1)));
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
