#include "read/mps/pauses.h"

#include "base/map.h"
#include "read/common_types.h"

struct opening {
    bool open;
    uint64_t number; /* among all beginnings */
    uint64_t key;    /* what its end must share, in version 1 */
};

struct arena {
    uint64_t address;
    uint32_t thread;
    bool living;
    struct opening openings[MPS_SPAN_COUNT];
};

void mps_pauses_init(struct mps_pauses *pauses) {
    *pauses = (struct mps_pauses){.arenas = map_new(), .shown = g_array_new(false, true, 1)};
}

void mps_pauses_clear(struct mps_pauses *pauses) {
    g_hash_table_unref(pauses->arenas);
    g_array_unref(pauses->shown);
}

static void forget_openings(void *key, void *arena, void *context) {
    (void)key;
    (void)context;
    memset(((struct arena *)arena)->openings, 0, sizeof(struct opening[MPS_SPAN_COUNT]));
}

void mps_pauses_interrupt(struct mps_pauses *pauses) {
    g_hash_table_foreach(pauses->arenas, forget_openings, NULL);
}

void mps_pauses_replay(struct mps_pauses *pauses, struct mps_output *output) {
    struct trace *trace = output->trace;
    mps_pauses_interrupt(pauses);
    pauses->output = output;
    pauses->beginnings = 0;
    pauses->types[MPS_POLL] =
        phase_type_add(trace, "poll", PHASE_PAUSE, "Collector work inside a call that allocates");
    pauses->types[MPS_ACCESS] =
        phase_type_add(trace, "barrier_hit", PHASE_PAUSE, "A fault on protected memory");
    pauses->types[MPS_FLIP] =
        phase_type_add(trace, "flip", PHASE_PLAIN, "Scanning the roots, with the threads stopped");
    for (guint index = 0; index < MAX(g_hash_table_size(pauses->arenas), 1); index++) {
        trace_thread(trace, trace_add_thread(trace, index + 1))->name =
            g_strdup_printf("arena %u", index + 1);
    }
}

uint32_t mps_pauses_thread(const struct mps_pauses *pauses, uint64_t arena) {
    const struct arena *found = map_find(pauses->arenas, arena);
    return found ? found->thread : 0;
}

static struct arena *arena_at(struct mps_pauses *pauses, uint64_t address) {
    struct arena *arena = map_find(pauses->arenas, address);
    if (!arena && !pauses->output) {
        arena = map_get(pauses->arenas, address, sizeof *arena);
        arena->thread = g_hash_table_size(pauses->arenas) - 1;
    }
    return arena;
}

static bool is_shown(const struct mps_pauses *pauses, uint64_t number) {
    return number / 8 < pauses->shown->len &&
           g_array_index(pauses->shown, uint8_t, number / 8) >> number % 8 & 1;
}

static void begin(struct mps_pauses *pauses, struct arena *arena, enum mps_span span,
                  uint64_t key) {
    const uint64_t number = pauses->beginnings++;
    arena->openings[span] = (struct opening){true, number, key};
    if (pauses->output && is_shown(pauses, number)) {
        mps_output_add(pauses->output, ROLE_BEGIN, pauses->types[span], arena->thread);
        pauses->barrier_hits += span == MPS_ACCESS;
        pauses->flips_outside_polls += span == MPS_FLIP && !arena->openings[MPS_POLL].open;
    }
}

static void end(struct mps_pauses *pauses, struct arena *arena, enum mps_span span, bool counts) {
    struct opening *opening = &arena->openings[span];
    if (opening->open && counts && pauses->output) {
        mps_output_add(pauses->output, ROLE_END, pauses->types[span], arena->thread);
    } else if (opening->open && counts) {
        g_array_set_size(pauses->shown, (guint)(pauses->beginnings / 8 + 1));
        g_array_index(pauses->shown, uint8_t, opening->number / 8) |= 1U << opening->number % 8;
    }
    opening->open = false;
}

static void begin_or_end(struct mps_pauses *pauses, struct arena *arena, enum mps_span span,
                         uint64_t key, bool counts) {
    if (arena->openings[span].open && arena->openings[span].key == key) {
        end(pauses, arena, span, counts);
    } else {
        begin(pauses, arena, span, key);
    }
}

static void set_living(struct mps_pauses *pauses, struct arena *arena, bool living) {
    if (!pauses->output) {
        pauses->living_arenas += (uint64_t)living - arena->living;
        arena->living = living;
    }
}

void mps_pauses_add(struct mps_pauses *pauses, const struct mps_event *event) {
    const uint64_t *arguments = event->arguments;
    const bool has_arena = event->meaning >= MPS_ARENA_CREATE && event->meaning <= MPS_FLIP_END;
    struct arena *arena = has_arena ? arena_at(pauses, arguments[0]) : NULL;
    if (!arena) {
        return;
    }
    switch (event->meaning) {
    case MPS_POLL_BEGIN:
        begin(pauses, arena, MPS_POLL, 0);
        break;
    case MPS_POLL_END:
        end(pauses, arena, MPS_POLL, arguments[1]);
        break;
    case MPS_POLL_EITHER:
        begin_or_end(pauses, arena, MPS_POLL, arguments[2], arguments[1]);
        break;
    case MPS_ACCESS_BEGIN:
        begin(pauses, arena, MPS_ACCESS, 0);
        break;
    case MPS_ACCESS_END:
        end(pauses, arena, MPS_ACCESS, true);
        break;
    case MPS_ACCESS_EITHER:
        begin_or_end(pauses, arena, MPS_ACCESS, arguments[1], true);
        break;
    case MPS_FLIP_BEGIN:
        begin(pauses, arena, MPS_FLIP, 0);
        break;
    case MPS_FLIP_END:
        end(pauses, arena, MPS_FLIP, true);
        break;
    default:
        set_living(pauses, arena, event->meaning == MPS_ARENA_CREATE);
        break;
    }
}
