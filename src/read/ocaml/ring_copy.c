#include "read/ocaml/ring_copy.h"

#include "base/error.h"
#include "read/ocaml/events_names.h"
#include "read/ocaml/ring_cursor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { CURSOR_WORDS = 1 << 14, COPY_STEP = 1 << 16, SPOOL_STEP = 1 << 18, HELPED_WORDS = 1 << 15 };

struct kept_ring {
    struct ring_cursor cursor;
    FILE *spool;        /* or NULL if the ring is unused */
    char *spool_buffer; /* the usual few KiB would take too many writes to keep up */
    uint64_t words;
    uint64_t last_ns;
    uint64_t last_position;
    bool stopped;
    int failure;     /* an errno value, or 0 */
    GThread *helper; /* which has the ring to itself, during a poll */
};

struct ring_copy {
    struct ring_file file;
    char *folder;
    struct kept_ring *rings;
    uint8_t *headers;
    bool stopped;
    int failure; /* an errno value, or 0 */
};

/* The runtime writes the layout field by field, and then its first record. */
static bool is_ready(const struct ring_file *file) {
    struct ring_ends ends;
    struct ring_layout layout = {0};
    return !file->swapped && ring_file_ends(file, 0, &ends) && ends.tail &&
           input_read(file->input, 0, &layout, sizeof layout) &&
           memcmp(&layout, &file->layout, sizeof layout) == 0;
}

struct ring_copy *ring_copy_open(const char *path, const char *folder) {
    struct input *input = input_open(path, NULL);
    struct ring_file file;
    if (!input) {
        return NULL;
    }
    if (!ring_file_init(&file, input, NULL) || !input_make_seekable(input, NULL) ||
        !is_ready(&file)) {
        input_free(input);
        return NULL;
    }
    struct ring_copy *copy = g_new(struct ring_copy, 1);
    *copy = (struct ring_copy){.file = file,
                               .folder = g_strdup(folder),
                               .rings = g_new0(struct kept_ring, file.layout.ring_count),
                               .headers = g_malloc0_n(file.layout.ring_count, RING_HEADER_SIZE)};
    return copy;
}

void ring_copy_free(struct ring_copy *copy) {
    for (uint32_t index = 0; index < copy->file.layout.ring_count; index++) {
        ring_cursor_clear(&copy->rings[index].cursor);
        g_clear_pointer(&copy->rings[index].spool, fclose);
        g_free(copy->rings[index].spool_buffer);
    }
    input_free(copy->file.input);
    g_free(copy->folder);
    g_free(copy->rings);
    g_free(copy->headers);
    g_free(copy);
}

static bool start_ring(struct ring_copy *copy, uint32_t index) {
    struct kept_ring *ring = &copy->rings[index];
    g_autofree char *path = g_build_filename(copy->folder, "ring-XXXXXX", NULL);
    const int descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
    ring->spool = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
    if (!ring->spool) {
        copy->failure = errno;
        return false;
    }
    unlink(path);
    ring->spool_buffer = g_malloc(SPOOL_STEP);
    setvbuf(ring->spool, ring->spool_buffer, _IOFBF, SPOOL_STEP);
    ring_cursor_init(&ring->cursor, &copy->file, index, 0, CURSOR_WORDS);
    return true;
}

static void keep(struct kept_ring *ring, const uint64_t *record) {
    const unsigned length = ring_length_of(*record);
    if (fwrite_unlocked(record, sizeof *record, length, ring->spool) != length) {
        ring->failure = errno;
    }
    ring->words += length;
    ring->last_ns = record[1];
}

static void keep_gap(struct kept_ring *ring, uint64_t time_ns) {
    keep(ring, (uint64_t[]){ring_header_of(RING_GAP, 3), time_ns, ring->cursor.lost_words});
    ring->cursor.lost_words = 0;
}

/* A program that executes another keeps its pid, and so its file, in which the rings start again.
 */
static bool has_restarted(const struct kept_ring *ring, uint64_t tail) {
    const struct ring_cursor *cursor = &ring->cursor;
    uint64_t time_ns = ring->last_ns;
    struct ring_ends ends;
    if (!cursor->position) {
        return false;
    }
    ring_file_words(cursor->file, cursor->ring, ring->last_position + 1, &time_ns, 1);
    return tail < cursor->position ||
           (time_ns != ring->last_ns && ring_file_ends(cursor->file, cursor->ring, &ends) &&
            ends.head <= ring->last_position);
}

static void *drain(void *kept_ring) {
    struct kept_ring *ring = kept_ring;
    struct ring_cursor *cursor = &ring->cursor;
    struct ring_ends ends;
    if (!ring_file_ends(cursor->file, cursor->ring, &ends)) {
        return NULL;
    }
    if (has_restarted(ring, ends.tail)) {
        keep_gap(ring, ring->last_ns);
        cursor->position = 0;
    }
    cursor->tail = ends.tail;
    cursor->used = cursor->filled = 0;
    cursor->fault = RING_SOUND;
    for (const uint64_t *record = NULL; !ring->failure && (record = ring_cursor_next(cursor));) {
        if (cursor->lost_words) {
            keep_gap(ring, ring->words ? ring->last_ns : record[1]);
        }
        keep(ring, record);
        ring->last_position = cursor->position - ring_length_of(*record);
        ring->stopped |=
            ring_type_of(*record) == RING_LIFECYCLE && ring_id_of(*record) == LIFE_RING_STOP;
    }
    if (cursor->fault == RING_DAMAGED) {
        cursor->lost_words += cursor->tail - cursor->position;
        cursor->position = cursor->tail;
    }
    return NULL;
}

/* On a busy machine each domain has a thread's share of the cores, and one thread could not keep up
   with them all. So a ring that is far ahead gets a thread of its own. */
static void start_draining(struct kept_ring *ring, uint64_t tail) {
    if (tail - ring->cursor.position > HELPED_WORDS) {
        ring->helper = g_thread_try_new("ring", drain, ring, NULL);
    }
    if (!ring->helper) {
        drain(ring);
    }
}

static void finish_draining(struct ring_copy *copy) {
    for (uint32_t index = 0; index < copy->file.layout.ring_count; index++) {
        struct kept_ring *ring = &copy->rings[index];
        g_clear_pointer(&ring->helper, g_thread_join);
        copy->stopped |= ring->stopped;
        copy->failure = copy->failure ? copy->failure : ring->failure;
    }
}

bool ring_copy_poll(struct ring_copy *copy) {
    const struct ring_layout *layout = &copy->file.layout;
    const size_t count = input_read(copy->file.input, layout->headers_offset, copy->headers,
                                    layout->ring_count * RING_HEADER_SIZE) /
                         RING_HEADER_SIZE;
    bool moved = false;
    for (uint32_t index = 0; index < count && !copy->failure; index++) {
        struct kept_ring *ring = &copy->rings[index];
        struct ring_ends ends;
        memcpy(&ends, copy->headers + (size_t)index * RING_HEADER_SIZE, sizeof ends);
        if (ends.tail != ring->cursor.position && (ring->spool || start_ring(copy, index))) {
            start_draining(ring, ends.tail);
            moved = true;
        }
    }
    finish_draining(copy);
    return moved;
}

bool ring_copy_has_stopped(const struct ring_copy *copy) { return copy->stopped; }

static struct ring_layout layout_to_hold(const struct ring_copy *copy) {
    struct ring_layout layout = copy->file.layout;
    layout.ring_count = layout.ring_words = 1;
    for (uint32_t index = 0; index < copy->file.layout.ring_count; index++) {
        layout.ring_count = copy->rings[index].words ? index + 1 : layout.ring_count;
        while (layout.ring_words <= copy->rings[index].words) {
            layout.ring_words *= 2;
        }
    }
    layout.ring_size = layout.ring_words * sizeof(uint64_t);
    layout.data_offset = layout.headers_offset + layout.ring_count * RING_HEADER_SIZE;
    if (layout.names_offset) {
        layout.names_offset = layout.data_offset + layout.ring_count * layout.ring_size;
    }
    return layout;
}

static bool write_at(FILE *out, uint64_t offset, const void *bytes, size_t size) {
    return fseeko(out, (off_t)offset, SEEK_SET) == 0 && fwrite(bytes, 1, size, out) == size;
}

static bool save_ring(const struct kept_ring *ring, const struct ring_layout *layout, FILE *out) {
    const uint64_t index = ring->cursor.ring;
    const struct ring_ends ends = {0, ring->words};
    char buffer[COPY_STEP];
    uint64_t offset = layout->data_offset + index * layout->ring_size;
    bool fine =
        fseeko(ring->spool, 0, SEEK_SET) == 0 &&
        write_at(out, layout->headers_offset + index * RING_HEADER_SIZE, &ends, sizeof ends);
    for (size_t size = COPY_STEP; fine && size == COPY_STEP; offset += size) {
        size = fread(buffer, 1, COPY_STEP, ring->spool);
        fine = !ferror(ring->spool) && write_at(out, offset, buffer, size);
    }
    return fine;
}

/* The slots fill from the first on. */
static bool save_names(const struct ring_copy *copy, const struct ring_layout *layout, FILE *out) {
    bool fine = true;
    for (uint64_t at = 0; fine && at < (uint64_t)RING_NAME_COUNT * RING_NAME_SIZE;
         at += RING_NAME_SIZE) {
        char name[RING_NAME_SIZE] = {0};
        input_read(copy->file.input, copy->file.layout.names_offset + at, name, sizeof name);
        if (!*name) {
            break;
        }
        fine = write_at(out, layout->names_offset + at, name, sizeof name);
    }
    return fine;
}

static bool save_all(const struct ring_copy *copy, FILE *out) {
    const struct ring_layout layout = layout_to_hold(copy);
    bool fine = ftruncate(fileno(out), (off_t)ring_layout_file_size(&layout)) == 0 &&
                write_at(out, 0, &layout, sizeof layout);
    for (uint32_t index = 0; fine && index < layout.ring_count; index++) {
        fine = !copy->rings[index].words || save_ring(&copy->rings[index], &layout, out);
    }
    return fine && (!layout.names_offset || save_names(copy, &layout, out));
}

bool ring_copy_save(struct ring_copy *copy, const char *path, GError **error) {
    for (uint32_t index = 0; index < copy->file.layout.ring_count; index++) {
        struct kept_ring *ring = &copy->rings[index];
        if (ring->cursor.lost_words) {
            keep_gap(ring, ring->last_ns);
        }
    }
    finish_draining(copy);
    FILE *out = copy->failure ? NULL : fopen(path, "we");
    if (!copy->failure && (!out || !save_all(copy, out))) {
        copy->failure = errno;
    }
    if (out && fclose(out) != 0 && !copy->failure) {
        copy->failure = errno;
    }
    if (copy->failure) {
        unlink(path);
        return fail(error, "cannot keep OCaml's runtime events: %s", g_strerror(copy->failure));
    }
    return true;
}
