#include "read/tmk/cells.h"

#include "model/figure.h"
#include "read/tmk/places.h"

enum { NARROW_BINS = 16, NARROW_BUCKET_BYTES = 8, WIDE_BUCKET_SHIFT = 9, WIDE_CLASS_SHIFT = 12 };

/* Of any bin but the last, which has no end. */
static uint64_t largest_in(const struct cell_layout *layout, uint32_t bin) {
    uint64_t end = 0;
    switch (layout->class) {
    case CELLS_HISTOGRAM:
        return __builtin_mul_overflow(layout->width, bin + 1, &end) ? UINT64_MAX - 1 : end - 1;
    case CELLS_LOG_HISTOGRAM:
        return (UINT64_C(1) << bin) - 1;
    case CELLS_CLASS:
        return bin <= NARROW_BINS ? bin : UINT64_C(1) << (bin - WIDE_CLASS_SHIFT);
    default:
        return bin <= NARROW_BINS ? (uint64_t)bin * NARROW_BUCKET_BYTES
                                  : UINT64_C(1) << (bin - WIDE_BUCKET_SHIFT);
    }
}

static struct bin bin_of(const struct cell_layout *layout, uint32_t bin, uint32_t bin_count,
                         uint64_t count) {
    return (struct bin){bin ? largest_in(layout, bin - 1) + 1 : 0,
                        bin + 1 < bin_count ? largest_in(layout, bin) : UINT64_MAX, count};
}

static void add_bins(struct counter *counter, const struct cell_layout *layout,
                     const uint64_t *cells, uint32_t first) {
    counter->bins = g_array_new(false, false, sizeof(struct bin));
    for (uint32_t cell = first; cell < layout->count; cell++) {
        const struct bin bin = bin_of(layout, cell - first, layout->count - first, cells[cell]);
        g_array_append_val(counter->bins, bin);
        counter->count = saturating_add(counter->count, bin.count);
    }
}

static struct counter counter_of(const struct cell_range *range, const uint64_t *cells) {
    struct counter counter = {.type = range->type, .total = saturating_add(cells[0], 0)};
    switch (range->layout.class) {
    case CELLS_TOTAL:
        counter.form = COUNTER_TOTAL;
        counter.count = saturating_add(cells[1], 0);
        break;
    case CELLS_HISTOGRAM:
    case CELLS_LOG_HISTOGRAM:
        counter.form = COUNTER_HISTOGRAM;
        add_bins(&counter, &range->layout, cells, 1);
        break;
    case CELLS_CLASS:
        counter.form = COUNTER_CLASS;
        counter.total = saturating_add(saturating_add(cells[0], cells[1]), cells[2]);
        memcpy(counter.words, cells, sizeof counter.words);
        add_bins(&counter, &range->layout, cells, WORD_USE_COUNT);
        break;
    default:
        break;
    }
    return counter;
}

static void add_size_buckets(struct trace *trace, const uint64_t *counts) {
    const struct cell_layout layout = {.class = CELLS_SIZES};
    for (uint32_t bucket = 0; bucket < SIZE_BUCKET_COUNT; bucket++) {
        const struct bin bin = bin_of(&layout, bucket, SIZE_BUCKET_COUNT, counts[bucket]);
        if (bin.count) {
            g_array_append_val(trace->size_buckets, bin);
        }
    }
}

static void add_code(struct definitions *definitions, uint64_t place, const uint64_t *cells) {
    if (cells[0] || cells[1]) {
        const struct code_object code = {.place = places_index(definitions, place),
                                         .entries = cells[0],
                                         .allocated_bytes = cells[1]};
        g_array_append_val(definitions->trace->profile.code_objects, code);
    }
}

void cells_publish(struct definitions *definitions, const uint64_t *sums) {
    g_array_set_size(definitions->trace->counters, 0);
    g_array_set_size(definitions->trace->size_buckets, 0);
    g_array_set_size(definitions->trace->profile.code_objects, 0);
    uint64_t allocations[SIZE_BUCKET_COUNT] = {0};
    for (guint each = 0; each < definitions->cell_ranges->len; each++) {
        const struct cell_range *range =
            &g_array_index(definitions->cell_ranges, struct cell_range, each);
        if (range->layout.class == CELLS_SIZES) {
            for (uint32_t bucket = 0; bucket < SIZE_BUCKET_COUNT; bucket++) {
                allocations[bucket] += sums[range->first + bucket];
            }
        } else {
            const struct counter counter = counter_of(range, sums + range->first);
            g_array_append_val(definitions->trace->counters, counter);
        }
    }
    add_size_buckets(definitions->trace, allocations);
    add_code(definitions, PLACE_UNKNOWN, sums + CELLS_OF_UNREGISTERED_CODE);
    add_code(definitions, PLACE_FURTHER, sums + CELLS_OF_FURTHER_CODE);
    for (uint32_t cell = FIRST_DECLARED_CELL; cell + 1 < CELL_LIMIT; cell++) {
        if (definitions->code_by_cell[cell]) {
            add_code(definitions, definitions->code_by_cell[cell] - 1, sums + cell);
        }
    }
}
