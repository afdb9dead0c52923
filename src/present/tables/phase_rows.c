/* A pause inside another counts only if the outer one is left out, so it is held until that ends.
   One pause that never ends can hold all the rest, so the older ones wait on disk. */
#include "present/tables/phase_rows.h"

#include "analyse/matcher.h"
#include "analyse/name_table.h"
#include "base/error.h"
#include "base/spool.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum { BLOCK_PAUSES = 1024 };

struct held_pause {
    uint64_t id;
    uint64_t begin_ns;
    uint64_t duration_ns;
    const struct record_type *type;
};

/* One thread's stack, oldest first: blocks in the file, and then the array. */
struct held {
    FILE *file;
    uint64_t blocks;
    GArray *newest;
};

struct phase_rows {
    struct rows *rows;
    struct matcher *matcher;
    struct name_table names;
    GArray *held; /* by thread */
    uint64_t last_id;
};

static void clear_held(void *element) {
    struct held *held = element;
    g_clear_pointer(&held->file, fclose);
    g_clear_pointer(&held->newest, g_array_unref);
    held->blocks = 0;
}

static FILE *open_temporary_stream(void) {
    const int descriptor = temporary_file_open();
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
    if (descriptor >= 0 && !stream) {
        close(descriptor);
    }
    return stream;
}

/* Between the start of the array and a block of the file. */
static void move_block(struct phase_rows *phases, struct held *held, uint64_t block, bool to_file) {
    const size_t size = BLOCK_PAUSES * sizeof(struct held_pause);
    held->file = held->file ? held->file : open_temporary_stream();
    if (!to_file) {
        g_array_set_size(held->newest, BLOCK_PAUSES);
    }
    const bool moved = held->file && fseeko(held->file, (off_t)(block * size), SEEK_SET) == 0 &&
                       (to_file ? fwrite(held->newest->data, size, 1, held->file)
                                : fread(held->newest->data, size, 1, held->file));
    if (!moved && !phases->rows->sink->error) {
        fail(&phases->rows->sink->error, "cannot keep pauses in a temporary file: %s",
             g_strerror(errno));
    }
    if (to_file || !moved) {
        g_array_remove_range(held->newest, 0, BLOCK_PAUSES);
    }
}

static void hold(struct phase_rows *phases, struct held *held, struct held_pause pause) {
    if (!held->newest) {
        held->newest = g_array_new(false, false, sizeof pause);
    }
    if (g_array_append_val(held->newest, pause)->len == 2 * BLOCK_PAUSES) {
        move_block(phases, held, held->blocks++, true);
    }
}

static void drop_those_inside(struct phase_rows *phases, struct held *held, uint64_t id) {
    for (GArray *newest = held->newest; newest && (newest->len || held->blocks);) {
        if (!newest->len) {
            move_block(phases, held, --held->blocks, false);
        } else if (g_array_index(newest, struct held_pause, newest->len - 1).id > id) {
            g_array_set_size(newest, newest->len - 1);
        } else {
            break;
        }
    }
}

static struct cell name_of(struct phase_rows *phases, const struct record_type *type) {
    return cell_string(*(const char **)name_table_row(&phases->names, type));
}

static void add_pause(struct phase_rows *phases, struct held_pause pause, uint32_t thread) {
    ADD_ROW(phases->rows, TABLE_PAUSES, cell_unsigned(pause.id), cell_unsigned(pause.begin_ns),
            rows_thread(phases->rows, thread), name_of(phases, pause.type),
            cell_unsigned(pause.duration_ns));
}

static void add_pauses(struct phase_rows *phases, const GArray *pauses, uint32_t thread) {
    for (guint index = 0; pauses && index < pauses->len; index++) {
        add_pause(phases, g_array_index(pauses, struct held_pause, index), thread);
    }
}

static void release(struct phase_rows *phases, struct held *held, uint32_t thread) {
    g_autoptr(GArray) newest = held->newest ? g_array_copy(held->newest) : NULL;
    for (uint64_t block = 0; block < held->blocks; block++) {
        move_block(phases, held, block, false);
        add_pauses(phases, held->newest, thread);
    }
    add_pauses(phases, newest, thread);
    clear_held(held);
}

static void end_pause(struct phase_rows *phases, const struct span *span, uint64_t id,
                      bool counts) {
    if (span->thread >= phases->held->len) {
        g_array_set_size(phases->held, span->thread + 1);
    }
    struct held *held = &g_array_index(phases->held, struct held, span->thread);
    const struct held_pause pause = {id, span->begin_ns, span->end_ns - span->begin_ns, span->type};
    if (counts && span->pause_depth) {
        drop_those_inside(phases, held, id);
        hold(phases, held, pause);
    } else if (counts) {
        clear_held(held);
        add_pause(phases, pause, span->thread);
    } else if (!span->pause_depth) {
        release(phases, held, span->thread);
    }
}

/* A span's tag is the low half of its id. */
static uint32_t begin_span(void *context, const struct span *span) {
    (void)span;
    return (uint32_t)++((struct phase_rows *)context)->last_id;
}

static uint64_t id_of(const struct phase_rows *phases, const struct span *span) {
    return phases->last_id - (uint32_t)(phases->last_id - span->tag);
}

static uint64_t depth_of(const struct span *span) {
    uint64_t depth = 0;
    for (; span->parent; span = span->parent) {
        depth++;
    }
    return depth;
}

static void end_span(void *context, const struct span *span) {
    struct phase_rows *phases = context;
    struct rows *rows = phases->rows;
    const bool is_pause = span->type->phase == PHASE_PAUSE;
    const bool inside_known = span->begin_ns >= rows->trace->phases_from_ns;
    const bool counts = span_counts(span, rows->trace);
    const uint64_t duration_ns = span->end_ns - span->begin_ns;
    if (counts) {
        ADD_ROW(
            rows, TABLE_PHASES, cell_unsigned(id_of(phases, span)), cell_unsigned(span->begin_ns),
            rows_thread(rows, span->thread), name_of(phases, span->type),
            cell_unsigned(duration_ns), cell_if(inside_known, duration_ns - span->children_ns),
            span->parent ? cell_unsigned(id_of(phases, span->parent)) : NULL_CELL,
            cell_unsigned(depth_of(span)), cell_unsigned(span->type->phase == PHASE_CONCURRENT));
    }
    if (is_pause && rows->fixed[TABLE_PAUSES].wanted) {
        end_pause(phases, span, id_of(phases, span), counts);
    }
}

struct phase_rows *phase_rows_new(struct rows *rows) {
    struct phase_rows *phases = g_new(struct phase_rows, 1);
    *phases = (struct phase_rows){
        .rows = rows,
        .matcher = matcher_new(rows->trace, (struct span_listener){begin_span, end_span, phases}),
        .held = g_array_new(false, true, sizeof(struct held)),
    };
    g_array_set_clear_func(phases->held, clear_held);
    name_table_init(&phases->names, sizeof(const char *));
    return phases;
}

void phase_rows_free(struct phase_rows *phases) {
    matcher_free(phases->matcher);
    name_table_clear(&phases->names);
    g_array_unref(phases->held);
    g_free(phases);
}

void phase_rows_add(struct phase_rows *phases, const struct record *record) {
    const struct relation *fixed = phases->rows->fixed;
    if (fixed[TABLE_PHASES].wanted || fixed[TABLE_PAUSES].wanted) {
        matcher_add(phases->matcher, record);
    }
}

void phase_rows_finish(struct phase_rows *phases) { matcher_finish(phases->matcher); }
