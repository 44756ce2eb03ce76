//! The thresholds that steer the solver. Each route's patience is a table in `strategy`. None can make a bound false: a
//! poor one costs time, or an answer.

macro_rules! tuning {
    ($($(#[$doc:meta])* $name:ident: $kind:ty = $value:expr,)*) => {
        pub struct Tuning {
            $($(#[$doc])* pub $name: $kind,)*
        }

        pub const TUNING: Tuning = Tuning { $($name: $value,)* };
    };
}

tuning! {
    // Elimination.

    /// A component of up to this many states is eliminated on the spot, with nothing kept.
    tiny: usize = 16,
    /// Up to this size, eliminating a component densely is quicker than planning anything else.
    small_component: usize = 64,
    /// How far a narrow band reaches, in rows: each way or, failing that, on the average of its states or of its two
    /// sides. Wider bands are quicker in a fill-reducing order.
    widest_band: usize = 24,
    /// A wider band has this many times more rows than it reaches. It goes before iteration if it is half full.
    slender_band: usize = 16,
    /// Each transition of such a band costs about as many multiply-adds as its shorter side reaches, up to this.
    shorter_reach: usize = 100,
    /// Up to this many states in all, finding an order takes a few milliseconds, and elimination's digits are worth them.
    /// So what only serves iteration starts above it: a shape, a likely renewal state, Odoni's bounds, a kept proposer.
    small_system: usize = 2_000,
    /// Longer rows fill in all, and finding that out takes longer than iterating.
    long_row: usize = 100,
    /// Up to this size, a component that resists iteration is looked at for elimination before anything slower is tried.
    modest_component: usize = 10_000,
    /// So is diffusion of any size with at most this many transitions from a state.
    few_neighbours: usize = 3,
    /// A tree has two on average. Up to this many, elimination goes first: with no way out nearby, and with one.
    tree_neighbours: [f64; 2] = [2.1, 2.02],
    /// The multiply-adds that count as cheap: some tens of milliseconds.
    cheap_work: f64 = 3e7,
    /// A component is like a plane if its transitions span at most this many times √n rows, or a neighbourhood grows
    /// by no more than this with one more step. Then a few seconds' work is the surest way.
    planar_reach: usize = 3,
    planar_growth: f64 = 1.12,
    planar_work: f64 = 5e9,
    /// A strip spans this many rows, back and ahead together. Eliminating it takes about as long as multigrid in `f64`
    /// at its best, or as finding another order. A wider band would take far more memory than either.
    widest_strip: usize = 150,
    /// With a few long moves it needs another order, which pays if a state's farthest move spans this many on average.
    strip_reach: usize = 50,
    /// Under this work, eliminating again in wide arithmetic is quicker than refining.
    trifling_work: f64 = 2e3,
    /// How much faster a multiply-add of floats is in the dense kernel.
    dense_speedup: f64 = 8.0,
    /// A band of floats takes as long as so many sparse multiply-adds: for each update, and for each cell.
    band_work: [f64; 2] = [0.25, 8.0],
    /// A dense update of fewer rows is not worth threads.
    threaded_dense_rows: usize = 200,
    /// The limit on the entries of L. This and the next three are each some tens of seconds.
    most_fill: usize = 60_000_000,
    most_float_work: f64 = 2e10,
    most_wide_work: f64 = 4e9,
    most_effort: f64 = 2e10,
    /// The limit for dense LU.
    most_lu_states: usize = 2_000,

    // The shape of a component.

    /// The share of moves that are about as likely to be undone, above which it is diffusive.
    diffusive: f64 = 0.7,
    /// The mean chance of the likeliest move, above which it drifts.
    drifting: f64 = 0.4,
    /// Unless a neighbourhood grows by this much with one more step, along moves with this share of the likeliest one's
    /// weight. The flow then mixes, and no order follows it far.
    fanning_out: f64 = 1.5,
    fanning_move: f64 = 0.2,
    /// A path winds if its numbers turn so many times in so many steps. Random chains have no such run of sole moves.
    many_turns: usize = 8,
    long_path: usize = 256,
    /// A longer row would cost more than the sample is worth.
    longest_sampled_row: usize = 64,
    /// Under drift, states are ordered along the moves that have this share of the likeliest one's weight.
    likely_move: f64 = 0.5,
    /// With less than this share of the flow against that order, no other is tried.
    well_ordered: f64 = 0.05,
    /// An order displaces another only if this many times less flow goes against it. Rows out of place are slow to read.
    order_gain: f64 = 2.0,
    /// States are scattered if most steps span more than their range of numbers over this. At random, three in four do.
    far_step: usize = 8,
    /// What needs a mark for every state of the chain is not worth it for a part that is so many times smaller.
    most_marks: usize = 64,

    /// With this mean leak some ten iterations do, so diffusion is not worth another order, nor a tree elimination.
    quick_leak: f64 = 0.1,
    /// With this mean leak over its rows, a square or cube is at most 200 states across. Multigrid is then not worth setting up.
    shallow_leak: f64 = 0.005,
    /// Nor is it with this many transitions from a state.
    many_neighbours: usize = 10,
    /// A neighbourhood of this many states grows by 1.3 with one more step in three dimensions, 1.6 in four and 2 in six.
    neighbourhood: usize = 2_000,
    /// From this growth sweeps go first: with no way out nearby, and with one.
    network_growth: [f64; 2] = [1.55, 1.9],
    /// A move with less than this share of the likeliest one's weight does not make a neighbour.
    weak_move: f64 = 0.03,

    // Iteration.

    /// An entry of b that is this many times smaller than another is as good as a zero: x may span as many decades.
    even_spread: f64 = 1e20,
    /// The entries that a patient method may touch: about ten seconds.
    patient_work: usize = 6_000_000_000,
    /// A method is stopped once it would need this many times the iterations that it has left.
    overrun: f64 = 3.0,
    /// No correction in `f64` gains more than this.
    deepest: f64 = 1e-13,
    /// The corrections in a row that may fail to halve the residual.
    idle_rounds: usize = 2,
    /// A correction that misses its goal by less than this probably believed that it had met it.
    near_miss: f64 = 100.0,
    /// Rows of this many entries mix in so few steps that setting up sweeps costs more than they save.
    least_plain_row: usize = 40,
    /// A smaller component fits in the cache, so `f32` gains it little.
    least_single_entries: usize = 100_000,
    /// Lowered pivots lose more by each fresh start, so with them it pays later.
    least_lowered_single_entries: usize = 800_000,
    /// A correction is given up if its own rounding is more than this share of the residual: in `f32`, which then no
    /// longer pays, and in `f64`, where even its direction is lost.
    most_noise: [f64; 2] = [0.03, 0.3],
    /// One whose rounding hides the goal stops after this share of the decades down to that rounding. In `f32` the last
    /// of them are mostly lost to the rounding of the weights, and the next correction has to gain them again.
    useful_decades: [f64; 2] = [0.75, 1.0],
    /// BiCGSTAB looks at the rows each time its residual's norm has fallen so far.
    look_every: f64 = 300.0,
    /// A last step with no product is taken to gain what the others did, up to the first figure, over the second.
    free_step: (f64, f64) = (4.0, 1.5),
    /// BiCGSTAB starts afresh once the residual's product with its shadow is this share of its norm.
    breakdown: f64 = 1e-14,
    /// Its second half-step is as long as if the residual and its image had this cosine at least.
    least_cosine: f64 = 0.7,
    /// The constant vector gets its own correction where a step leaks less than this.
    slow_leak: f64 = 0.01,
    /// Unless all rows together leak less than so many roundings.
    least_drain: f64 = 1e3,
    /// Components go side by side from this many states in all.
    threaded_components: usize = 8_000,
    /// Each thread of a sweep has at least this many rows, and at most this share of the flow may cross between threads.
    least_section: usize = 16_000,
    most_cut: f64 = 0.15,
    /// The most rows, as a share of all, that a twisted cut may leave to one thread.
    most_middle: f64 = 0.4,
    /// Threads and batches go by rows of about this many entries. A longer row counts as several.
    ordinary_row: usize = 10,
    /// Loops over vectors take threads from the length that sweeps do, so that each half stays in its own cache.
    threaded_vector: usize = 32_000,
    /// The mean chance of moving to the next row, above which sweeps follow such moves within a slice.
    adjacent: f64 = 0.03,
    /// The mean chance of skipping rows within a slice, above which sweeps follow all such moves. That costs them a third.
    skipping: f64 = 0.1,
    /// A sweep follows moves to the next row from this chance. Products of smaller ones would be subnormal, and slow.
    least_adjacent: f64 = 1e-3,
    /// The share of the fill by which pivots are lowered. All of it would leave rough errors to grow.
    lowering: f64 = 0.99,
    /// The sizes of x are known well enough once no sweep adds more than this to any log₂: at first, and with patience.
    settled_growth: [f64; 2] = [0.25, 0.015],

    // Multigrid.

    /// A level of at most this many states is eliminated.
    coarsest: usize = 150,
    /// A flow is strong if it is this share of the largest flow from the quieter of its two ends.
    strong: f64 = 0.5,
    /// Flows within this factor tie, and the earliest found wins, so that rounding does not shape the aggregates.
    tie: f64 = 1.1,
    /// A state that leaks this much joins no aggregate.
    left_out_leak: f64 = 0.8,
    /// With fewer neighbours than this on average, states are merged by fours and not by eights.
    planar_neighbours: f64 = 5.3,
    /// A level is visited twice if it is this many times smaller than the one above.
    cheap_level: f64 = 2.5,
    /// The second sweep's damping of the transitions that it can only take as Jacobi would.
    damping: f64 = 0.25,
    /// The sweeps toward local equilibrium on each level.
    settling_sweeps: usize = 4,
    /// The least share of its occupancy that a state keeps in one of them.
    steepest_fall: f64 = 1e-12,
    /// A chain counts as reversible if flows back and forth agree to this.
    imbalance: f64 = 1e-5,
    /// The levels are rebuilt up to so many times, until neighbours' occupancies change by less than so much in the mean
    /// of their log ratios: for BiCGSTAB, and for conjugate gradients.
    rough_tuning: (usize, f64) = (8, 0.03),
    fine_tuning: (usize, f64) = (40, 1e-4),

    // Rare ends.

    /// The mass has found its wells once doubling the sweeps moves less than this share of it, after so many at least.
    settled_flow: f64 = 0.1,
    least_flow_rounds: usize = 8,
    /// The most sweeps, up and down, in search of hubs; and in search of a likely state of a closed class.
    hub_rounds: usize = 128,
    renewal_rounds: usize = 16,
    /// A well that is left less often than once in so many visits needs a hub of its own.
    well_depth: f64 = 1e6,
    /// Each hub costs a solve, and a vector.
    most_hubs: usize = 24,
}
