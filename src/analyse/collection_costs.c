#include "analyse/collection_costs.h"

#include "model/figure.h"

/* A collection is cramped if what was allocated for it is less than this part of the live bytes. */
enum { CRAMPED_DIVISOR = 4 };

static inline bool starts_with(const struct text *text, const char *start) {
    const size_t length = strlen(start);
    return text->length >= length && text->bytes &&
           g_ascii_strncasecmp(text->bytes, start, length) == 0;
}

static bool is_explicit(const struct text *reason) {
    return starts_with(reason, "explicit") || starts_with(reason, "requested") ||
           starts_with(reason, "client request");
}

static struct live_sample lesser(struct live_sample earlier, struct live_sample later) {
    return earlier.bytes < later.bytes ? earlier : later;
}

static void add_live(struct collection_costs *costs, struct live_sample sample) {
    if (costs->live_count >> costs->thinning == LIVE_SAMPLE_LIMIT) {
        for (size_t index = 0; index < LIVE_SAMPLE_LIMIT / 2; index++) {
            costs->live[index] = lesser(costs->live[2 * index], costs->live[2 * index + 1]);
        }
        costs->thinning++;
    }
    const uint64_t index = costs->live_count >> costs->thinning;
    const bool begins = index << costs->thinning == costs->live_count++;
    costs->live[index] = begins ? sample : lesser(costs->live[index], sample);
}

static void count_as(struct collection_costs *costs, enum collection_sort sort, uint64_t allocated,
                     uint64_t kept, bool second_best) {
    struct collection_cost *cost = &costs->by_sort[sort];
    costs->is_of[sort] = true;
    cost->count++;
    cost->pause_ns = saturating_add(cost->pause_ns, costs->unclaimed_ns);
    cost->allocated_bytes = saturating_add(cost->allocated_bytes, allocated);
    cost->kept_bytes = saturating_add(cost->kept_bytes, kept);
    cost->second_best |= second_best;
}

static void add_young(struct collection_costs *costs, const union value *values) {
    const bool copied = values[COLLECTION_PROMOTED].number == FIGURE_UNKNOWN;
    const uint64_t kept = values[copied ? COLLECTION_COPIED : COLLECTION_PROMOTED].number;
    const uint64_t allocated = values[COLLECTION_ALLOCATED].number;
    if (kept != FIGURE_UNKNOWN && allocated != FIGURE_UNKNOWN) {
        count_as(costs, SORT_YOUNG, allocated, kept, copied);
    }
}

static void add_full(struct collection_costs *costs, const struct record *record) {
    const union value *values = record->values;
    const uint64_t live = values[COLLECTION_LIVE].number;
    const uint64_t allocated = costs->allocated_bytes - costs->allocated_at_full;
    /* Without generations, the heap is what is live and the room that the allocations filled. */
    const bool by_size = live == FIGURE_UNKNOWN && costs->oldest_generation == FIGURE_UNKNOWN;
    const uint64_t held = by_size ? values[COLLECTION_HEAP].number : live;
    if (costs->follows_full && !costs->is_of[SORT_EXPLICIT] && held != FIGURE_UNKNOWN &&
        allocated < held / (CRAMPED_DIVISOR + by_size)) {
        count_as(costs, SORT_CRAMPED, allocated, held, by_size);
        costs->by_sort[SORT_CRAMPED].unexplained |= !values[COLLECTION_REASON].text->length;
    }
    if (live != FIGURE_UNKNOWN && costs->live_is_size) {
        costs->live_count = costs->thinning = 0;
    }
    if (held != FIGURE_UNKNOWN && (!costs->live_count || by_size == costs->live_is_size)) {
        costs->live_is_size = by_size;
        costs->latest = (struct live_sample){record->time_ns, costs->allocated_bytes, held};
        add_live(costs, costs->latest);
    }
    costs->allocated_at_full = costs->allocated_bytes;
    costs->follows_full = true;
}

void collection_costs_add(struct collection_costs *costs, const struct record *record) {
    const union value *values = record->values;
    const uint64_t generation = values[COLLECTION_GENERATION].number;
    const uint64_t allocated = values[COLLECTION_ALLOCATED].number;
    costs->allocated_bytes = figure_add(costs->allocated_bytes, allocated);
    costs->follows_full &= allocated != FIGURE_UNKNOWN;
    if (values[COLLECTION_LIVE].number != FIGURE_UNKNOWN) {
        costs->latest = (struct live_sample){record->time_ns, costs->allocated_bytes,
                                             values[COLLECTION_LIVE].number};
    }
    if (generation > costs->oldest_generation) {
        costs->oldest_generation = generation;
        costs->by_sort[SORT_CRAMPED] = (struct collection_cost){0};
        costs->live_count = costs->thinning = 0;
        costs->follows_full = false;
    }
    memset(costs->is_of, 0, sizeof costs->is_of);
    if (is_explicit(values[COLLECTION_REASON].text)) {
        count_as(costs, SORT_EXPLICIT, 0, 0, false);
    } else if (generation == 0) {
        add_young(costs, values);
    }
    if (generation == costs->oldest_generation) {
        add_full(costs, record);
    }
    costs->last_ns = record->time_ns;
    costs->unclaimed_ns = 0;
}

void collection_costs_add_pause(struct collection_costs *costs, uint64_t begin_ns,
                                uint64_t end_ns) {
    if (costs->last_ns <= begin_ns) {
        costs->unclaimed_ns = saturating_add(costs->unclaimed_ns, end_ns - begin_ns);
        return;
    }
    for (size_t sort = 0; sort < SORT_COUNT; sort++) {
        uint64_t *pause_ns = &costs->by_sort[sort].pause_ns;
        if (costs->is_of[sort]) {
            *pause_ns = saturating_add(*pause_ns, end_ns - begin_ns);
        }
    }
}

void collection_costs_interrupt(struct collection_costs *costs) {
    costs->follows_full = false;
    costs->unclaimed_ns = 0;
}
