//! The system allocator, with huge pages for large blocks and a plain message when memory runs out.
//!
//! A solve touches most of its memory only a few times, so with small pages the first touch is much of its cost.

#![cfg(target_os = "linux")]

use std::alloc::{GlobalAlloc, Layout, System};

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

// SAFETY: every call goes to `System` with the caller's arguments, and its result is returned unchanged.
unsafe impl GlobalAlloc for Advised {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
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
