#include "analyse/pause_survivors.h"

/* A pause that holds more than this gets no survivors, and one that never ends costs no more. */
enum { RECENT_RECORD_LIMIT = 4096, RECENT_ROW_LIMIT = 1 << 22 };

/* A profiler that sweeps its own table after a pause can take longer than the pause did. */
enum { LEAST_WAIT_NS = 1000 * 1000 * 1000, WAIT_IN_LENGTHS = 10 };

/* Past this, only the pauses that a report lists keep their rows. */
enum { KEPT_ROW_LIMIT = 1 << 21 };

#define NO_ERA UINT64_MAX

struct noted_rows {
    uint64_t time_ns;
    GArray *rows;
};

struct long_pause {
    uint64_t begin_ns;
    uint64_t duration_ns;
    uint32_t thread;
    uint64_t era; /* in which it still takes survivors */
    GPtrArray *lists;
    uint64_t rows;
};

static void clear_pause(void *pause) { g_ptr_array_unref(((struct long_pause *)pause)->lists); }

static void free_rows(void *rows) { g_array_unref(rows); }

void pause_survivors_init(struct pause_survivors *ties) {
    *ties = (struct pause_survivors){.pause_limit = LONGEST_PAUSES};
    for (size_t inner = 0; inner < 2; inner++) {
        ties->longest[inner] = g_array_new(false, false, sizeof(struct long_pause));
        g_array_set_clear_func(ties->longest[inner], clear_pause);
    }
}

static void drop_oldest(struct pause_survivors *ties) {
    g_autofree struct noted_rows *oldest = g_queue_pop_head(&ties->recent);
    ties->recent_rows -= oldest->rows->len;
    g_array_unref(oldest->rows);
}

static void drop_recent(struct pause_survivors *ties) {
    while (ties->recent.length) {
        drop_oldest(ties);
    }
}

void pause_survivors_clear(struct pause_survivors *ties) {
    drop_recent(ties);
    g_array_unref(ties->longest[0]);
    g_array_unref(ties->longest[1]);
}

static void give_rows(struct pause_survivors *ties, struct long_pause *pause, GArray *rows) {
    g_ptr_array_add(pause->lists, g_array_ref(rows));
    pause->rows += rows->len;
    ties->kept_rows += rows->len;
}

static void drop_shortest(struct pause_survivors *ties, GArray *longest) {
    while (longest->len > (ties->kept_rows > KEPT_ROW_LIMIT ? LONGEST_PAUSES : ties->pause_limit)) {
        ties->kept_rows -= g_array_index(longest, struct long_pause, longest->len - 1).rows;
        g_array_set_size(longest, longest->len - 1);
    }
}

static void keep_if_long(struct pause_survivors *ties, const struct span *span) {
    GArray *longest = ties->longest[span->pause_depth != 0];
    const uint64_t duration_ns = span->end_ns - span->begin_ns;
    guint place = longest->len;
    while (place &&
           g_array_index(longest, struct long_pause, place - 1).duration_ns < duration_ns) {
        place--;
    }
    if (place == ties->pause_limit || span->begin_ns < ties->recent_from_ns) {
        return;
    }
    struct long_pause pause = {span->begin_ns,
                               duration_ns,
                               span->thread,
                               ties->collection_ns > span->begin_ns ? NO_ERA : ties->era,
                               g_ptr_array_new_with_free_func(free_rows),
                               0};
    for (const GList *link = ties->recent.tail; link; link = link->prev) {
        const struct noted_rows *noted = link->data;
        if (noted->time_ns < span->begin_ns) {
            break;
        }
        give_rows(ties, &pause, noted->rows);
    }
    g_array_insert_val(longest, place, pause);
    ties->taking_era = pause.era == NO_ERA ? ties->taking_era : pause.era;
    drop_shortest(ties, longest);
    if (!span->pause_depth) {
        const struct long_pause *last =
            &g_array_index(longest, struct long_pause, longest->len - 1);
        ties->long_ns = longest->len == ties->pause_limit ? last->duration_ns + 1 : 0;
    }
}

void pause_survivors_end_any(struct pause_survivors *ties, const struct span *pause, bool counts) {
    if (counts) {
        keep_if_long(ties, pause);
    }
    if (!--ties->open_pauses) {
        drop_recent(ties);
    }
}

bool follows_pause_soon(uint64_t begin_ns, uint64_t duration_ns, uint64_t time_ns) {
    const uint64_t waited_ns = time_ns - begin_ns - duration_ns;
    return waited_ns <= LEAST_WAIT_NS || waited_ns / WAIT_IN_LENGTHS <= duration_ns;
}

static void offer(struct pause_survivors *ties, struct long_pause *pause, uint64_t time_ns,
                  GArray *rows) {
    if (pause->era == ties->era && pause->lists->len < RECENT_RECORD_LIMIT &&
        follows_pause_soon(pause->begin_ns, pause->duration_ns, time_ns)) {
        give_rows(ties, pause, rows);
    }
}

void pause_survivors_add(struct pause_survivors *ties, const struct record *record) {
    if (record->role == ROLE_COLLECTION) {
        ties->collection_ns = record->time_ns + 1;
        ties->era++;
        return;
    }
    GArray *rows = record->values[SURVIVORS_ROWS].rows;
    for (size_t inner = 0; inner < 2 && ties->taking_era == ties->era; inner++) {
        for (guint index = 0; index < ties->longest[inner]->len; index++) {
            offer(ties, &g_array_index(ties->longest[inner], struct long_pause, index),
                  record->time_ns, rows);
        }
    }
    if (!ties->open_pauses) {
        return;
    }
    const struct noted_rows noted = {record->time_ns, g_array_ref(rows)};
    g_queue_push_tail(&ties->recent, g_memdup2(&noted, sizeof noted));
    ties->recent_rows += rows->len;
    while (ties->recent.length > RECENT_RECORD_LIMIT || ties->recent_rows > RECENT_ROW_LIMIT) {
        ties->recent_from_ns = ((const struct noted_rows *)ties->recent.head->data)->time_ns + 1;
        drop_oldest(ties);
    }
}

const GPtrArray *pause_survivors_of(const struct pause_survivors *ties, const struct pause *pause) {
    for (size_t inner = 0; inner < 2; inner++) {
        for (guint index = 0; index < ties->longest[inner]->len; index++) {
            const struct long_pause *kept =
                &g_array_index(ties->longest[inner], struct long_pause, index);
            if (kept->thread == pause->thread && kept->begin_ns == pause->begin_ns &&
                kept->duration_ns == pause->duration_ns) {
                return kept->lists->len ? kept->lists : NULL;
            }
        }
    }
    return NULL;
}
