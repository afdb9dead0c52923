#include "read/tmk/index.h"

#include "base/order.h"
#include "format/checksum.h"

/* A piece's clock pair costs a read of its whole chunk, so past the first few they are spaced. */
enum { UNSPACED_PAIRS = 16, PAIR_SPACING_NS = 50 * 1000 * 1000 };

struct indexer {
    struct chunk_index *index;
    struct chunk_file *file;
};

static void add_process(struct indexer *indexer, const struct chunk *chunk) {
    struct chunk_index *index = indexer->index;
    const struct process_chunk *process = chunk_file_load(indexer->file, chunk, sizeof *process);
    if (process && !index->has_process) {
        index->has_process = true;
        index->process = *process;
        const char *name = (const char *)(process + 1);
        const size_t size = chunk->size - sizeof *process;
        index->program = size && *name ? g_strndup(name, size) : NULL;
    }
}

static void add_piece(struct indexer *indexer, const struct chunk *chunk, const struct piece *piece,
                      uint64_t made_ticks) {
    struct piece_entry entry = {*chunk, *piece, made_ticks, NULL};
    g_array_append_val(indexer->index->pieces, entry);
}

static void add_sealed_piece(struct indexer *indexer, const struct chunk *chunk,
                             const struct records_chunk *records) {
    GArray *pairs = indexer->index->clock_pairs;
    const bool is_whole = records->piece.check == piece_check(&records->piece);
    if (is_whole) {
        indexer->index->sealed_pieces++;
        add_piece(indexer, chunk, &records->piece, records->clock.ticks);
    } else if (chunk_file_load(indexer->file, chunk, sizeof *records)) {
        chunk_file_note_damage(indexer->file, chunk);
    }
    if (is_whole &&
        (pairs->len < UNSPACED_PAIRS ||
         records->clock.nanoseconds >= indexer->index->next_pair_ns) &&
        chunk_file_load(indexer->file, chunk, sizeof *records)) {
        g_array_append_val(pairs, records->clock);
        indexer->index->next_pair_ns = records->clock.nanoseconds + PAIR_SPACING_NS;
    }
}

static void add_totals(struct indexer *indexer, const struct chunk *chunk) {
    const struct clock_pair *clock = chunk_file_load(indexer->file, chunk, sizeof *clock);
    if (clock) {
        struct totals_entry entry = {*chunk, *clock};
        g_array_append_val(indexer->index->totals, entry);
        g_array_append_val(indexer->index->clock_pairs, *clock);
    }
}

static void add_table(struct indexer *indexer, const struct chunk *chunk,
                      const struct table_chunk *header) {
    if (chunk->size < sizeof *header) {
        chunk_file_note_damage(indexer->file, chunk);
        return;
    }
    const struct table_entry entry = {*chunk, *header};
    g_array_append_val(indexer->index->tables, entry);
}

static void merge_status(struct chunk_index *index, const struct status_chunk *status) {
    index->status.lost = MAX(index->status.lost, status->lost);
    index->status.writer_ns = MAX(index->status.writer_ns, status->writer_ns);
    index->status.cell_chunks = MAX(index->status.cell_chunks, status->cell_chunks);
    index->status.sealed_pieces = MAX(index->status.sealed_pieces, status->sealed_pieces);
    index->status.flags |= status->flags;
    g_array_append_val(index->clock_pairs, status->clocks[status->latest & 1]);
}

static void add_sealed_status(struct indexer *indexer, const struct chunk *chunk) {
    struct chunk_index *index = indexer->index;
    const struct status_chunk *status = chunk_file_load(indexer->file, chunk, sizeof *status);
    if (status) {
        merge_status(index, status);
    }
    if (status && chunk->kind == CHUNK_END) {
        index->closed = true;
        index->end = status->clocks[status->latest & 1];
    }
}

/* An end chunk says the same, and has a checksum. */
void chunk_index_read_status(struct chunk_index *index, struct chunk_file *file) {
    const struct chunk *chunk = &index->live_status;
    struct status_chunk status;
    index->status_is_current = index->closed;
    if (!index->closed && chunk->size >= sizeof status &&
        input_read(file->input, chunk->offset, &status, sizeof status) == sizeof status) {
        merge_status(index, &status);
        index->status_is_current = true;
    }
}

void chunk_index_add(struct chunk_index *index, struct chunk_file *file, const struct chunk *chunk,
                     const union chunk_start *start) {
    struct indexer *indexer = &(struct indexer){index, file};
    switch (chunk->kind) {
    case CHUNK_PROCESS:
        add_process(indexer, chunk);
        break;
    case CHUNK_RECORDS:
        add_sealed_piece(indexer, chunk, &start->records);
        break;
    case CHUNK_TOTALS:
        add_totals(indexer, chunk);
        break;
    case CHUNK_STATUS:
    case CHUNK_END:
        add_sealed_status(indexer, chunk);
        break;
    case CHUNK_LIVE_STATUS:
        index->live_status = *chunk;
        break;
    case CHUNK_LIVE_BUFFER:
        if (start->live.first_word && start->live.piece.check == piece_check(&start->live.piece)) {
            add_piece(indexer, chunk, &start->live.piece, start->live.piece.ticks);
        }
        break;
    case CHUNK_LIVE_CELLS:
        g_array_append_val(indexer->index->live_cells, *chunk);
        break;
    case CHUNK_TABLE:
    case CHUNK_LIVE_TABLE:
        add_table(indexer, chunk, &start->table);
        break;
    case CHUNK_SYMBOLS:
        g_array_append_val(indexer->index->symbols, *chunk);
        break;
    default:
        break;
    }
}

static int compare_pieces(const void *left_pointer, const void *right_pointer) {
    const struct piece_entry *left = left_pointer;
    const struct piece_entry *right = right_pointer;
    if (left->piece.stream != right->piece.stream) {
        return left->piece.stream < right->piece.stream ? -1 : 1;
    }
    if (left->chunk.kind != right->chunk.kind) {
        return left->chunk.kind == CHUNK_RECORDS ? -1 : 1;
    }
    return compare_numbers(left->piece.position, right->piece.position);
}

static int compare_tables(const void *left_pointer, const void *right_pointer) {
    const uint64_t left = ((const struct table_entry *)left_pointer)->header.first_word;
    const uint64_t right = ((const struct table_entry *)right_pointer)->header.first_word;
    return compare_numbers(left, right);
}

static void clear_piece(void *entry) { g_bytes_unref(((struct piece_entry *)entry)->copy); }

GArray *piece_entries_new(void) {
    GArray *entries = g_array_new(false, false, sizeof(struct piece_entry));
    g_array_set_clear_func(entries, clear_piece);
    return entries;
}

void piece_entries_share(GArray *into, const struct piece_entry *first,
                         const struct piece_entry *end) {
    for (; first != end; first++) {
        struct piece_entry entry = *first;
        entry.copy = entry.copy ? g_bytes_ref(entry.copy) : NULL;
        g_array_append_val(into, entry);
    }
}

void chunk_index_init(struct chunk_index *index) {
    *index = (struct chunk_index){
        .pieces = piece_entries_new(),
        .clock_pairs = g_array_new(false, false, sizeof(struct clock_pair)),
        .totals = g_array_new(false, false, sizeof(struct totals_entry)),
        .live_cells = g_array_new(false, false, sizeof(struct chunk)),
        .tables = g_array_new(false, false, sizeof(struct table_entry)),
        .symbols = g_array_new(false, false, sizeof(struct chunk)),
    };
}

void chunk_index_sort_pieces(struct chunk_index *index) {
    g_array_sort(index->pieces, compare_pieces);
}

void chunk_index_sort_tables(struct chunk_index *index) {
    g_array_sort(index->tables, compare_tables);
}

void chunk_index_build(struct chunk_index *index, struct chunk_file *file) {
    struct chunk chunk;
    union chunk_start start;
    while (chunk_file_next(file, &chunk, &start)) {
        chunk_index_add(index, file, &chunk, &start);
    }
    chunk_index_read_status(index, file);
    chunk_index_sort_pieces(index);
    chunk_index_sort_tables(index);
}

void chunk_index_clear(struct chunk_index *index) {
    g_free(index->program);
    g_array_unref(index->pieces);
    g_array_unref(index->clock_pairs);
    g_array_unref(index->totals);
    g_array_unref(index->live_cells);
    g_array_unref(index->tables);
    g_array_unref(index->symbols);
}
