#include "analyse/timeline/pause_details.h"

#include "analyse/pause_survivors.h"
#include "base/order.h"

/* In spans, each of which takes about 20 bytes of a page. */
enum { KEPT_LIMIT = 120 * 1000, BULK_OF_PAUSE = 7 };

/* Once room is short, more pauses tell more than all the phases of a few. */
enum { INNER_SPANS_WHEN_THINNED = 48 };

static void clear_pause(void *block) {
    struct pause_detail *pause = block;
    g_array_unref(pause->inner);
    g_array_unref(pause->rest);
    g_array_unref(pause->readings);
    g_clear_pointer(&pause->collection, g_rc_box_release);
}

static void release_pause(void *pause) {
    if (pause) {
        g_rc_box_release_full(pause, clear_pause);
    }
}

void pause_details_init(struct pause_details *details) {
    *details = (struct pause_details){.kept = g_ptr_array_new(),
                                      .longest = g_ptr_array_new_with_free_func(release_pause),
                                      .open_by_thread = g_ptr_array_new()};
    sieve_init(&details->sieve, KEPT_LIMIT, release_pause);
    sieve_new_lane(&details->sieve);
}

void pause_details_clear(struct pause_details *details) {
    sieve_clear(&details->sieve);
    g_ptr_array_unref(details->kept);
    g_ptr_array_unref(details->longest);
    g_ptr_array_unref(details->open_by_thread);
    release_pause(details->spare);
}

static struct pause_detail *new_pause(struct pause_details *details, struct inner_span span,
                                      uint32_t thread) {
    struct pause_detail *pause = g_steal_pointer(&details->spare);
    if (!pause) {
        pause = g_rc_box_new0(struct pause_detail);
        pause->inner = g_array_new(false, false, sizeof(struct inner_span));
        pause->rest = g_array_new(false, false, sizeof(struct inner_rest));
        pause->readings = g_array_new(false, false, sizeof(struct reading));
    }
    g_clear_pointer(&pause->collection, g_rc_box_release);
    *pause = (struct pause_detail){.span = span,
                                   .thread = thread,
                                   .inner = g_array_set_size(pause->inner, 0),
                                   .rest = g_array_set_size(pause->rest, 0),
                                   .readings = g_array_set_size(pause->readings, 0)};
    return pause;
}

static uint64_t end_of(const struct inner_span *span) { return span->begin_ns + span->duration_ns; }

static bool keep_if_longest(GPtrArray *longest, struct pause_detail *pause) {
    guint place = longest->len;
    while (place && ((const struct pause_detail *)longest->pdata[place - 1])->span.duration_ns <
                        pause->span.duration_ns) {
        place--;
    }
    if (place == ALWAYS_KEPT_PAUSES) {
        return false;
    }
    g_ptr_array_insert(longest, (int)place, g_rc_box_acquire(pause));
    g_ptr_array_set_size(longest, (int)MIN(longest->len, (guint)ALWAYS_KEPT_PAUSES));
    return true;
}

static int longest_first(const void *left, const void *right) {
    return compare_numbers(((const struct inner_span *)right)->duration_ns,
                           ((const struct inner_span *)left)->duration_ns);
}

static void add_to_rest(GArray *rests, const struct inner_span *span) {
    guint place = 0;
    while (place < rests->len &&
           g_array_index(rests, struct inner_rest, place).node != span->node) {
        place++;
    }
    if (place == rests->len) {
        g_array_append_vals(rests, &(struct inner_rest){.node = span->node}, 1);
    }
    struct inner_rest *rest = &g_array_index(rests, struct inner_rest, place);
    rest->count++;
    rest->total_ns += span->duration_ns;
}

static void keep_longest_inner(struct pause_detail *pause, guint count) {
    g_array_sort(pause->inner, longest_first);
    const struct inner_span *spans = &g_array_index(pause->inner, struct inner_span, 0);
    for (guint index = count; index < pause->inner->len; index++) {
        add_to_rest(pause->rest, &spans[index]);
    }
    pause->least_inner_ns = spans[count].duration_ns + 1;
    g_array_set_size(pause->inner, count);
}

/* Nothing more will be added to the pause that ended last. */
static void settle(struct pause_details *details) {
    struct pause_detail *pause = g_steal_pointer(&details->ended);
    if (!pause) {
        return;
    }
    struct lane *lane = details->sieve.lanes->pdata[0];
    struct grain grain = {
        .time_ns = end_of(&pause->span), .rank = (double)pause->span.duration_ns, .owned = pause};
    if (!keep_if_longest(details->longest, pause)) {
        if (!details->spare && !lane_would_keep(lane, grain.time_ns, grain.rank)) {
            details->spare = pause;
            return;
        }
        if (details->sieve.thinned && pause->inner->len > INNER_SPANS_WHEN_THINNED) {
            keep_longest_inner(pause, INNER_SPANS_WHEN_THINNED);
        }
    }
    details->thinned |= pause->rest->len > 0;
    grain.bulk = BULK_OF_PAUSE + pause->inner->len + pause->rest->len + pause->readings->len;
    sieve_add(&details->sieve, lane, grain);
}

static struct inner_span inner_span_of(const struct span *span) {
    return (struct inner_span){span->begin_ns, span->end_ns - span->begin_ns, span->tag,
                               span->type->phase == PHASE_PAUSE};
}

void pause_details_begin(struct pause_details *details, const struct span *pause) {
    settle(details);
    GPtrArray *open = details->open_by_thread;
    g_ptr_array_set_size(open, (int)MAX(open->len, pause->thread + 1));
    details->newest_open = new_pause(details, inner_span_of(pause), pause->thread);
    open->pdata[pause->thread] = details->newest_open;
}

/* A node comes after the one around it. */
static int outermost_first(const void *left_pointer, const void *right_pointer) {
    const struct inner_span *left = left_pointer;
    const struct inner_span *right = right_pointer;
    const int order = compare_numbers(left->begin_ns, right->begin_ns);
    return order ? order : compare_numbers(left->node, right->node);
}

/* The pauses inside one that is left out count in its place. */
static void keep_inner_pauses(struct pause_details *details, struct pause_detail *outer) {
    g_array_sort(outer->inner, outermost_first);
    details->thinned |= outer->rest->len > 0;
    for (guint index = 0; index < outer->inner->len; index++) {
        const struct inner_span *span = &g_array_index(outer->inner, struct inner_span, index);
        if (details->ended && span->node > details->ended->span.node &&
            end_of(span) <= end_of(&details->ended->span)) {
            g_array_append_val(details->ended->inner, *span);
        } else if (span->is_pause) {
            settle(details);
            details->ended = new_pause(details, *span, outer->thread);
        }
    }
    settle(details);
}

void pause_details_end(struct pause_details *details, const struct span *pause, bool counts) {
    struct pause_detail *detail = g_steal_pointer(&details->open_by_thread->pdata[pause->thread]);
    details->newest_open = details->newest_open == detail ? NULL : details->newest_open;
    settle(details);
    if (counts) {
        detail->span = inner_span_of(pause);
        details->ended = detail;
    } else {
        keep_inner_pauses(details, detail);
        release_pause(detail);
    }
}

void pause_details_add_inner(struct pause_details *details, const struct span *span) {
    struct pause_detail *pause = details->open_by_thread->pdata[span->thread];
    const struct inner_span inner = inner_span_of(span);
    if (pause->inner->len == INNER_SPAN_LIMIT) {
        keep_longest_inner(pause, INNER_SPAN_LIMIT / 2);
    }
    if (inner.duration_ns < pause->least_inner_ns) {
        add_to_rest(pause->rest, &inner);
    } else {
        g_array_append_val(pause->inner, inner);
    }
}

/* The pause under way, and first of all the thread's own. */
static struct pause_detail *pause_around(const struct pause_details *details, uint32_t thread) {
    const GPtrArray *open = details->open_by_thread;
    return thread < open->len && open->pdata[thread] ? open->pdata[thread] : details->newest_open;
}

static struct pause_detail *pause_around_or_before(const struct pause_details *details,
                                                   const struct record *record) {
    struct pause_detail *around = pause_around(details, record->thread);
    struct pause_detail *ended = details->ended;
    if (around || !ended) {
        return around;
    }
    return follows_pause_soon(ended->span.begin_ns, ended->span.duration_ns, record->time_ns)
               ? ended
               : NULL;
}

void pause_details_add_collection(struct pause_details *details, const struct record *record,
                                  struct collection_detail *collection) {
    if (details->ended && details->ended->collection) {
        settle(details);
    }
    struct pause_detail *pause = pause_around_or_before(details, record);
    if (pause && !pause->collection) {
        pause->collection = g_rc_box_acquire(collection);
    }
}

void pause_details_add_reading(struct pause_details *details, const struct record *record,
                               double value) {
    const bool is_gauge = record->role == ROLE_GAUGE;
    struct pause_detail *pause =
        is_gauge ? pause_around(details, record->thread) : pause_around_or_before(details, record);
    /* Counters are also sampled when a trace is closed. */
    if (!pause || (pause == details->ended &&
                   (!pause->collection || pause->collection->time_ns < end_of(&pause->span)))) {
        return;
    }
    GArray *readings = pause->readings;
    guint place = 0;
    while (place < readings->len &&
           g_array_index(readings, struct reading, place).type != record->type) {
        place++;
    }
    if (place == READING_LIMIT) {
        details->thinned = true;
        return;
    }
    if (place == readings->len) {
        g_array_append_vals(readings, &(struct reading){.type = record->type}, 1);
    }
    struct reading *reading = &g_array_index(readings, struct reading, place);
    *reading =
        (struct reading){record->type, reading->samples + is_gauge, reading->sum + value, value};
}

static int earliest_first(const void *left, const void *right) {
    return outermost_first(&(*(struct pause_detail *const *)left)->span,
                           &(*(struct pause_detail *const *)right)->span);
}

void pause_details_finish(struct pause_details *details) {
    settle(details);
    const struct lane *lane = details->sieve.lanes->pdata[0];
    g_ptr_array_extend(details->kept, details->longest, NULL, NULL);
    for (guint index = 0; index < lane->grains->len; index++) {
        void *pause = lane_grain(lane, index)->owned;
        if (!g_ptr_array_find(details->longest, pause, NULL)) {
            g_ptr_array_add(details->kept, pause);
        }
    }
    g_ptr_array_sort(details->kept, earliest_first);
    details->thinned |= details->sieve.thinned;
}
