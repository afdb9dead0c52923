#include "read/tmk/live/scan.h"

#include "read/tmk/live/buffer.h"

#include <sys/stat.h>

struct hole {
    uint64_t start;
    uint64_t end;
};

static void add_hole(GArray *holes, struct hole hole) {
    if (hole.start < hole.end) {
        g_array_append_val(holes, hole);
    }
}

void scan_init(struct scan *scan) {
    scan->holes = g_array_new(false, false, sizeof(struct hole));
    scan->buffers = g_array_new(false, false, sizeof(struct live_buffer));
    add_hole(scan->holes, (struct hole){sizeof(struct file_header), UINT64_MAX});
}

void scan_clear(struct scan *scan) {
    g_array_unref(scan->holes);
    g_array_unref(scan->buffers);
}

/* A write goes upwards over zeros, so a last word that is not zero spares the checksum. */
static bool is_written(struct chunk_file *file, const struct chunk *chunk) {
    uint64_t word = 0;
    const uint64_t offset = chunk->offset + chunk->size - sizeof word;
    if (input_read(file->input, offset, &word, sizeof word) < sizeof word) {
        return false;
    }
    if (chunk->kind & CHUNK_LIVE) {
        return true;
    }
    return word || chunk_file_load(file, chunk, 0);
}

static bool next_chunk(struct chunk_file *file, uint64_t end, bool last, struct chunk *chunk,
                       union chunk_start *start) {
    const uint64_t damage = file->first_damage;
    const bool cut = file->cut;
    const uint64_t unfinished = file->first_unfinished;
    bool found = false;
    while (!found && file->next_offset < end && chunk_file_next(file, chunk, start) &&
           chunk->offset <= end) {
        /* `run` adds symbols once the program has ended. */
        last &= chunk->kind != CHUNK_SYMBOLS;
        found = last || is_written(file, chunk);
    }
    if (!last) {
        /* The start was read before the chunk was known to be whole. */
        input_read(file->input, chunk->offset, start, found ? MIN(sizeof *start, chunk->size) : 0);
        file->first_damage = damage;
        file->first_unfinished = unfinished;
        file->cut = cut;
    }
    return found;
}

void scan_file(struct scan *scan, struct chunk_index *index, struct chunk_file *file, bool last) {
    struct stat status;
    if (fstat(file->input->descriptor, &status) == 0) {
        /* It never falls, so that the next refresh notices a cut. */
        file->input->size = MAX(file->input->size, (uint64_t)status.st_size);
    }
    g_autoptr(GArray) holes = scan->holes;
    scan->holes = g_array_new(false, false, sizeof(struct hole));
    for (guint each = 0; each < holes->len; each++) {
        struct hole hole = g_array_index(holes, struct hole, each);
        file->next_offset = file->window_offset = hole.start;
        file->window_size = 0;
        struct chunk chunk = {0};
        union chunk_start start;
        while (next_chunk(file, hole.end, last, &chunk, &start)) {
            add_hole(scan->holes,
                     (struct hole){hole.start, chunk.offset - sizeof(struct chunk_header)});
            hole.start = chunk.offset + chunk.size;
            if (chunk.kind == CHUNK_LIVE_BUFFER) {
                const struct live_buffer buffer = {.chunk = chunk};
                g_array_append_val(scan->buffers, buffer);
            } else {
                chunk_index_add(index, file, &chunk, &start);
            }
        }
        add_hole(scan->holes, hole);
    }
}
