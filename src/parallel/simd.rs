//! Eight floats at a time, in the best instructions that the processor has.

use fearless_simd::{Level, Simd, SimdBase, SimdFloat, SimdFloatElement, f32x8, f64x8};

pub const LANES: usize = 8;
pub type Lanes<T> = [T; LANES];
pub type Vector<F, S> = <F as Float>::Vector<S>;

/// Memory sets the pace of an iteration, so `f32` is about twice as fast where it will do.
pub trait Float: SimdFloatElement + Default + Into<f64> + Send + Sync + 'static {
    type Vector<S: Simd>: SimdFloat<S, Element = Self, Array = Lanes<Self>>;
    const EPSILON: f64;

    fn of(value: f64) -> Self;

    #[inline(always)]
    fn load<S: Simd>(simd: S, lanes: &Lanes<Self>) -> Self::Vector<S> {
        SimdBase::load_array_ref(simd, lanes)
    }

    #[inline(always)]
    fn splat<S: Simd>(simd: S, value: f64) -> Self::Vector<S> {
        SimdBase::splat(simd, Self::of(value))
    }
}

impl Float for f64 {
    type Vector<S: Simd> = f64x8<S>;
    const EPSILON: f64 = Self::EPSILON;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }
}

impl Float for f32 {
    type Vector<S: Simd> = f32x8<S>;
    const EPSILON: f64 = Self::EPSILON as f64;

    /// What is negligible beside 1 becomes 0, because subnormal numbers are slow.
    #[inline(always)]
    fn of(value: f64) -> Self {
        if value.abs() < 1e-18 { 0.0 } else { value as Self }
    }
}

/// Runs `$body` with `$simd` as its instruction set. Only what is inlined into it gains. On x86 it is compiled for
/// AVX2 and for the baseline alone, since every further level would lengthen the build.
macro_rules! vectorized {
    (|$simd:pat_param| $body:expr) => {{
        #[cfg(target_arch = "x86_64")]
        let result = if let Some(avx2) = $crate::parallel::simd::level().as_avx2() {
            let $simd = avx2;
            fearless_simd::Simd::vectorize(avx2, #[inline(always)] || $body)
        } else {
            let $simd = fearless_simd::Level::baseline().as_sse2().expect("SSE2 is part of x86-64");
            $body
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = fearless_simd::dispatch!($crate::parallel::simd::level(), $simd => $body);
        result
    }};
}
pub(crate) use vectorized;

#[inline]
pub fn level() -> Level {
    #[cfg(test)]
    if IS_BASELINE.get() {
        return Level::baseline();
    }
    Level::new()
}

#[cfg(test)]
thread_local! {
    /// Has this thread do without the instructions that an old processor lacks.
    pub static IS_BASELINE: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

#[inline(always)]
pub fn slices<T>(values: &[T]) -> &[Lanes<T>] {
    values.as_chunks().0
}

#[inline(always)]
pub fn slices_mut<T>(values: &mut [T]) -> &mut [Lanes<T>] {
    values.as_chunks_mut().0
}

/// Unlike `array::from_fn`, always inlined, and so compiled for its caller's instructions.
#[inline(always)]
pub fn lanes<T>(value: impl Fn(usize) -> T) -> Lanes<T> {
    [value(0), value(1), value(2), value(3), value(4), value(5), value(6), value(7)]
}
