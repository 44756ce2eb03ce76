//! The system allocator, with huge pages for large blocks and a plain message when memory runs out.
//!
//! A solve touches most of its memory only a few times, so with small pages the first touch is much of its cost.

#![cfg(target_os = "linux")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

const LARGE: usize = 2 << 20;
const PAGE: usize = 4096;

struct Advised;

#[global_allocator]
static ALLOCATOR: Advised = Advised;

#[inline]
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        let message = b"error: the job is past the limit of this machine's memory\n";
        // SAFETY: the message is valid for its length, and neither call allocates.
        unsafe {
            libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
            libc::_exit(2);
        }
    }
    if size >= LARGE {
        // Whole pages, so that the mapping is not split and can still grow in place.
        let before = block.addr() % PAGE;
        // SAFETY: the advice changes no contents, and its failure is harmless.
        unsafe { libc::madvise(block.wrapping_sub(before).cast(), before + size, libc::MADV_HUGEPAGE) };
    }
    block
}

/// Blocks of up to `SHELVES` steps are made in whole steps, and a thread keeps a few of each size when they are freed.
/// With one heap, threads that solve small components would otherwise queue for its lock.
const STEP: usize = 1024;
const SHELVES: usize = 32;
const DEPTH: usize = 16;
const ALIGN: usize = 16;

struct Shelf {
    count: Cell<usize>,
    blocks: [Cell<*mut u8>; DEPTH],
}

thread_local! {
    static KEPT: [Shelf; SHELVES] = const {
        [const { Shelf { count: Cell::new(0), blocks: [const { Cell::new(std::ptr::null_mut()) }; DEPTH] } }; SHELVES]
    };
}

/// A block's shelf, and the layout that it is made with. glibc keeps smaller blocks for each thread by itself.
#[inline]
fn shelf_of(layout: Layout) -> Option<(usize, Layout)> {
    let shelf = (layout.size() - 1) / STEP;
    ((1..SHELVES).contains(&shelf) && layout.align() <= ALIGN).then_some(())?;
    Some((shelf, Layout::from_size_align((shelf + 1) * STEP, ALIGN).ok()?))
}

// SAFETY: every block comes from `System` and goes back to it with the same layout, which is the caller's or its
// shelf's. A block on a shelf has been freed, and is taken off before it is handed out.
unsafe impl GlobalAlloc for Advised {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some((shelf, whole)) = shelf_of(layout) else {
            return advised(unsafe { System.alloc(layout) }, layout.size());
        };
        KEPT.with(|kept| match kept[shelf].count.get().checked_sub(1) {
            Some(last) => {
                kept[shelf].count.set(last);
                kept[shelf].blocks[last].get()
            }
            None => advised(unsafe { System.alloc(whole) }, whole.size()),
        })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if layout.size() > SHELVES * STEP {
            return advised(unsafe { System.alloc_zeroed(layout) }, layout.size());
        }
        let block = unsafe { self.alloc(layout) };
        unsafe { block.write_bytes(0, layout.size()) };
        block
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if layout.size().min(size) > SHELVES * STEP {
            return advised(unsafe { System.realloc(block, layout, size) }, size);
        }
        unsafe {
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            moved.copy_from_nonoverlapping(block, layout.size().min(size));
            self.dealloc(block, layout);
            moved
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let Some((shelf, whole)) = shelf_of(layout) else { return unsafe { System.dealloc(block, layout) } };
        KEPT.with(|kept| match kept[shelf].blocks.get(kept[shelf].count.get()) {
            Some(slot) => {
                slot.set(block);
                kept[shelf].count.update(|count| count + 1);
            }
            None => unsafe { System.dealloc(block, whole) },
        })
    }
}

/// Has glibc keep freed memory for the next vector instead of returning it, and puts its first heap on huge pages.
#[cfg(target_env = "gnu")]
pub fn prepare() {
    /// Address space only: a page costs nothing until it is touched.
    const HEAP: i32 = 256 << 20;
    /// More than the heap has room for at first.
    const PROBE: usize = 256 << 10;
    // SAFETY: no other thread exists yet, and neither block is ever used.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * HEAP);
        libc::mallopt(libc::M_ARENA_MAX, 1);
        libc::mallopt(libc::M_TOP_PAD, HEAP);
        let block = libc::malloc(PROBE);
        libc::mallopt(libc::M_TOP_PAD, LARGE as i32);
        if !block.is_null() {
            let end = advised(block.cast(), HEAP as usize).addr() + PROBE;
            // Skips to where the first huge page begins.
            std::hint::black_box(libc::malloc(end.next_multiple_of(LARGE) - end));
        }
    }
}
