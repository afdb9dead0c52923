/* Whether a pause is outermost is known only when those around it end: if they prove unbalanced,
   it counts in their place. So each open pause holds the pauses inside it until then. */
#include "analyse/pauses.h"

#include "analyse/name_table.h"

/* Bounds the search for a part. A pause with more distinct phases than this shows none. */
enum { DISTINCT_PARTS_LIMIT = 256 };

struct open_pause {
    struct pause_set inner;
    struct pause_part *parts;
    uint32_t part_count;
    uint32_t part_capacity;
    bool too_many_parts;
};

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

__attribute__((noinline)) static struct open_pause *
add_open_pause(struct pauses *pauses, uint32_t thread, uint32_t depth) {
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

/* The state of the thread's pause that has `depth` pauses around it. Those follow one another in
   memory, outermost first. */
static inline struct open_pause *open_pause_at(struct pauses *pauses, uint32_t thread,
                                               uint32_t depth) {
    const GArray *levels = thread < pauses->open->len ? pauses->open->pdata[thread] : NULL;
    return levels && depth < levels->len ? &g_array_index(levels, struct open_pause, depth)
                                         : add_open_pause(pauses, thread, depth);
}

void pauses_add_part(struct pauses *pauses, const struct span *pause, const char *name,
                     uint64_t duration_ns) {
    struct open_pause *open = open_pause_at(pauses, pause->thread, pause->pause_depth);
    for (uint32_t index = 0; index < open->part_count; index++) {
        if (open->parts[index].name == name) {
            open->parts[index].total_ns += duration_ns;
            return;
        }
    }
    if (open->part_count == DISTINCT_PARTS_LIMIT) {
        open->too_many_parts = true;
        return;
    }
    if (open->part_count == open->part_capacity) {
        open->part_capacity = MAX(2 * open->part_capacity, 4);
        open->parts = g_renew(struct pause_part, open->parts, open->part_capacity);
    }
    open->parts[open->part_count++] = (struct pause_part){name, duration_ns};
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

static void add_pause(struct pause_set *set, const struct span *span, const char *name,
                      struct open_pause *open) {
    uint64_t duration_ns = span->end_ns - span->begin_ns;
    distribution_add(&set->durations, duration_ns);
    if (!is_among_longest(set, duration_ns)) {
        return;
    }
    struct pause pause = {.name = name,
                          .begin_ns = span->begin_ns,
                          .duration_ns = duration_ns,
                          .thread = span->thread};
    if (open->part_count && !open->too_many_parts) {
        qsort(open->parts, open->part_count, sizeof *open->parts, compare_parts);
        pause.part_count = MIN(open->part_count, (uint32_t)PAUSE_PARTS);
        memcpy(pause.parts, open->parts, pause.part_count * sizeof *open->parts);
    }
    pause_set_add_to_longest(set, &pause);
}

void pauses_end(struct pauses *pauses, const struct span *span, const char *name, bool counts) {
    struct open_pause *open = open_pause_at(pauses, span->thread, span->pause_depth);
    struct pause_set *outer = span->pause_depth ? &open[-1].inner : &pauses->all;
    uint64_t count_before = outer->durations.count;
    if (span->begin_ns < pauses->trace->phases_from_ns) {
        open->part_count = 0;
    }
    if (counts) {
        add_pause(outer, span, name, open);
    } else {
        merge(outer, &open->inner);
    }
    if (open->inner.durations.count) {
        pauses->inner_held -= open->inner.durations.count;
        clear_set(&open->inner);
    }
    if (span->pause_depth) {
        pauses->inner_held += outer->durations.count - count_before;
        if (pauses->inner_held > DISTRIBUTION_EXACT_LIMIT) {
            distribution_coarsen(&outer->durations);
        }
    }
    open->part_count = 0;
    open->too_many_parts = false;
}
