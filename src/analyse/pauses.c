/* Whether a pause is outermost is known only when those around it end: if they prove unbalanced,
   it counts in their place. So each open pause holds the pauses inside it until then. */
#include "analyse/pauses.h"

#include "analyse/name_table.h"

/* Bounds the search for a part. A pause with more distinct phases than this shows none. */
enum { DISTINCT_PARTS_LIMIT = 256 };

/* A list with room for fewer grows, rather than being summed. */
enum { LISTED_PARTS = 32 };

static void clear_set(struct pause_set *set) {
    distribution_clear(&set->durations);
    if (set->longest) {
        g_array_unref(set->longest);
        set->longest = NULL;
    }
}

static void clear_open_pause(void *element) {
    struct open_pause *open = element;
    clear_set(&open->inner);
    g_free(open->parts);
}

static void free_thread(void *levels) {
    if (levels) {
        g_array_unref(levels);
    }
}

void pauses_init(struct pauses *pauses, const struct trace *trace) {
    *pauses = (struct pauses){.trace = trace, .open = g_ptr_array_new_with_free_func(free_thread)};
}

void pauses_clear(struct pauses *pauses) {
    clear_set(&pauses->all);
    g_ptr_array_unref(pauses->open);
}

struct open_pause *pauses_add_level(struct pauses *pauses, const struct span *pause) {
    const uint32_t thread = pause->thread;
    const uint32_t depth = pause->pause_depth;
    if (thread >= pauses->open->len) {
        g_ptr_array_set_size(pauses->open, (int)thread + 1);
    }
    GArray *levels = pauses->open->pdata[thread];
    if (!levels) {
        levels = pauses->open->pdata[thread] = g_array_new(false, true, sizeof(struct open_pause));
        g_array_set_clear_func(levels, clear_open_pause);
    }
    if (depth >= levels->len) {
        g_array_set_size(levels, depth + 1);
    }
    return &g_array_index(levels, struct open_pause, depth);
}

static void sum_parts(struct open_pause *open) {
    struct pause_part *parts = open->parts;
    for (uint32_t next = open->summed; next < open->part_count && !open->too_many_parts; next++) {
        uint32_t same = 0;
        while (same < open->summed && parts[same].name != parts[next].name) {
            same++;
        }
        if (same < open->summed) {
            parts[same].total_ns += parts[next].total_ns;
        } else {
            parts[open->summed++] = parts[next];
            open->too_many_parts = open->summed > DISTINCT_PARTS_LIMIT;
        }
    }
    open->part_count = open->summed = open->too_many_parts ? 0 : open->summed;
}

void open_pause_make_room(struct open_pause *open) {
    if (open->part_capacity >= LISTED_PARTS) {
        sum_parts(open);
    }
    if (open->part_count >= open->part_capacity / 2) {
        open->part_capacity = MAX(2 * open->part_capacity, 4);
        open->parts = g_renew(struct pause_part, open->parts, open->part_capacity);
    }
}

static int compare_parts(const void *left_pointer, const void *right_pointer) {
    const struct pause_part *left = left_pointer;
    const struct pause_part *right = right_pointer;
    return compare_largest_first(left->total_ns, right->total_ns, left->name, right->name);
}

static bool is_among_longest(const struct pause_set *set, uint64_t duration_ns) {
    return !set->longest || set->longest->len < LONGEST_PAUSES ||
           duration_ns > g_array_index(set->longest, struct pause, LONGEST_PAUSES - 1).duration_ns;
}

static void clear_pause(void *pause) {
    g_clear_pointer(&((struct pause *)pause)->survivors, g_ptr_array_unref);
}

void pause_set_add_to_longest(struct pause_set *set, const struct pause *pause) {
    if (!set->longest) {
        set->longest = g_array_new(false, false, sizeof(struct pause));
        g_array_set_clear_func(set->longest, clear_pause);
    }
    GArray *longest = set->longest;
    uint32_t place = longest->len;
    while (place &&
           g_array_index(longest, struct pause, place - 1).duration_ns < pause->duration_ns) {
        place--;
    }
    g_array_insert_vals(longest, place, pause, 1);
    g_array_set_size(longest, MIN(longest->len, (uint32_t)LONGEST_PAUSES));
}

static void merge(struct pause_set *into, const struct pause_set *from) {
    distribution_merge(&into->durations, &from->durations);
    for (uint32_t index = 0; from->longest && index < from->longest->len; index++) {
        const struct pause *pause = &g_array_index(from->longest, struct pause, index);
        if (is_among_longest(into, pause->duration_ns)) {
            pause_set_add_to_longest(into, pause);
        }
    }
}

static void add_long_pause(struct pause_set *set, const struct span *span, const char *name,
                           struct open_pause *open, uint64_t parts_from_ns) {
    struct pause pause = {.name = name,
                          .begin_ns = span->begin_ns,
                          .duration_ns = span->end_ns - span->begin_ns,
                          .thread = span->thread};
    sum_parts(open);
    if (open->part_count && span->begin_ns >= parts_from_ns) {
        qsort(open->parts, open->part_count, sizeof *open->parts, compare_parts);
        pause.part_count = MIN(open->part_count, (uint32_t)PAUSE_PARTS);
        memcpy(pause.parts, open->parts, pause.part_count * sizeof *open->parts);
    }
    pause_set_add_to_longest(set, &pause);
}

/* Keeps count of the pauses that are held, as `outer` takes this pause or those inside it. */
static void settle_inner(struct pauses *pauses, const struct span *span, struct open_pause *open,
                         struct pause_set *outer, bool counts) {
    const uint64_t inside = open->inner.durations.count;
    if (inside) {
        if (!counts) {
            merge(outer, &open->inner);
        }
        pauses->inner_held -= inside;
        clear_set(&open->inner);
    }
    if (span->pause_depth) {
        pauses->inner_held += counts ? 1 : inside;
        if (pauses->inner_held > DISTRIBUTION_EXACT_LIMIT) {
            distribution_coarsen(&outer->durations);
        }
    }
}

void pauses_end_any(struct pauses *pauses, const struct span *span, const char *name, bool counts) {
    struct open_pause *open = pauses_state_of(pauses, span);
    struct pause_set *outer = span->pause_depth ? &open[-1].inner : &pauses->all;
    if (counts) {
        const uint64_t duration_ns = span->end_ns - span->begin_ns;
        distribution_add(&outer->durations, duration_ns);
        if (is_among_longest(outer, duration_ns)) {
            add_long_pause(outer, span, name, open, pauses->trace->phases_from_ns);
        }
    }
    settle_inner(pauses, span, open, outer, counts);
    open_pause_forget_parts(open);
    const GArray *longest = pauses->all.longest;
    if (longest && longest->len == LONGEST_PAUSES) {
        pauses->long_ns = g_array_index(longest, struct pause, LONGEST_PAUSES - 1).duration_ns + 1;
    }
}
