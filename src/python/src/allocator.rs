//! Huge pages for the extension's large vectors, as NumPy has them for its arrays.
//!
//! This allocator serves the Rust code alone, and changes no setting of the process.

#![cfg(target_os = "linux")]

use std::alloc::{GlobalAlloc, Layout, System};

const HUGE_PAGE: usize = 2 << 20;
const PAGE: usize = 4096;

struct HugePages;

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

#[inline]
fn on_huge_pages(size: usize, block: *mut u8) -> *mut u8 {
    if size >= HUGE_PAGE && !block.is_null() {
        let first_page = block.map_addr(|address| address & !(PAGE - 1));
        // SAFETY: the advice changes no contents, and its failure is harmless.
        unsafe { libc::madvise(first_page.cast(), block.addr() % PAGE + size, libc::MADV_HUGEPAGE) };
    }
    block
}

// SAFETY: `System` does all the work, with the caller's arguments.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        on_huge_pages(layout.size(), unsafe { System.alloc(layout) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        on_huge_pages(layout.size(), unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        on_huge_pages(size, unsafe { System.realloc(block, layout, size) })
    }
}
