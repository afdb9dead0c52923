#include "read/tmk/pieces.h"

struct tally {
    struct record_type *type;
    uint32_t count;
};

struct piece_loader *piece_loader_new(struct chunk_file *file) {
    struct piece_loader *loader = g_new0(struct piece_loader, 1);
    loader->file = file;
    loader->unpacker.context = loader;
    loader->tallies = g_array_new(false, false, sizeof(struct tally));
    return loader;
}

void piece_loader_free(struct piece_loader *loader) {
    g_array_unref(loader->tallies);
    g_free(loader);
}

static bool is_possible(uint64_t header) {
    const size_t fixed = header_fixed_words(header);
    return header_number(header) && fixed > header_is_timed(header) && fixed <= FIXED_WORD_LIMIT;
}

size_t piece_walk(const uint64_t *words, size_t count, uint64_t goal) {
    size_t offset = 0;
    while (offset < count && offset < goal && is_possible(words[offset]) &&
           header_words(words[offset]) <= count - offset) {
        offset += header_words(words[offset]);
    }
    return offset;
}

static struct loaded_piece load_live(struct piece_loader *loader, const struct piece_entry *entry) {
    if (entry->copy) {
        gsize copied = 0;
        const uint64_t *words = g_bytes_get_data(entry->copy, &copied);
        return (struct loaded_piece){words, copied / sizeof *words, copied / sizeof *words, true};
    }
    struct input *input = loader->file->input;
    const struct chunk *chunk = &entry->chunk;
    const size_t size = MIN(chunk->size - sizeof entry->piece, sizeof loader->words);
    const size_t read = input_read(input, chunk->offset + sizeof entry->piece, loader->words, size);
    /* The recorder may still be running, and changes this header before it reuses the buffer. */
    struct piece piece;
    if (input_read(input, chunk->offset, &piece, sizeof piece) < sizeof piece ||
        memcmp(&piece, &entry->piece, sizeof piece) != 0) {
        loader->changed = true;
        return (struct loaded_piece){0};
    }
    const size_t available = read / sizeof(uint64_t);
    const size_t count = piece_walk(loader->words, available, available);
    const bool whole = count < available ? !loader->words[count] : read == size;
    if (!whole && read < size) {
        loader->file->cut = true;
    } else if (!whole) {
        chunk_file_note_damage(loader->file, chunk);
    }
    return (struct loaded_piece){loader->words, count, count, whole};
}

static bool want_possible(void *context, uint32_t header, G_GNUC_UNUSED uint32_t records) {
    struct piece_loader *loader = context;
    loader->impossible |= !is_possible(header);
    return true;
}

static bool want_all_but_events(void *context, uint32_t header, uint32_t records) {
    struct piece_loader *loader = context;
    const struct meaning *meaning = definitions_meaning(loader->definitions, header);
    if (meaning->header == header && meaning->role == ROLE_EVENT && meaning->type) {
        struct tally tally = {meaning->type, records};
        g_array_append_val(loader->tallies, tally);
        return false;
    }
    /* A sample follows a timed record that is no event, and a row needs no time. Any other may
       take an event's. */
    loader->needs_events |= !header_is_timed(header) && header_number(header) != RECORD_SAMPLE &&
                            header_number(header) != RECORD_ROW;
    return want_possible(context, header, records);
}

static struct loaded_piece load_sealed(struct piece_loader *loader, const struct chunk *chunk,
                                       bool counting) {
    const size_t start = sizeof(struct records_chunk);
    const uint8_t *payload =
        chunk_file_load(loader->file, chunk, start + sizeof(struct packed_header));
    if (!payload) {
        return (struct loaded_piece){0};
    }
    g_array_set_size(loader->tallies, 0);
    loader->needs_events = loader->impossible = false;
    loader->unpacker.wants = counting ? want_all_but_events : want_possible;
    const ptrdiff_t count =
        tmk_unpack(&loader->unpacker, payload + start, chunk->size - start, loader->words);
    const size_t span = ((const struct packed_header *)(payload + start))->words;
    if (count < 0 || loader->impossible || (!loader->tallies->len && (size_t)count != span)) {
        chunk_file_note_damage(loader->file, chunk);
        return (struct loaded_piece){0};
    }
    return (struct loaded_piece){loader->words, (size_t)count, span, true};
}

struct loaded_piece piece_load(struct piece_loader *loader, const struct piece_entry *entry,
                               uint64_t skipped) {
    const struct loaded_piece piece = entry->chunk.kind == CHUNK_RECORDS
                                          ? load_sealed(loader, &entry->chunk, false)
                                          : load_live(loader, entry);
    if (skipped >= piece.count) {
        return (struct loaded_piece){.whole = piece.whole};
    }
    if (piece_walk(piece.words, piece.count, skipped) != skipped) {
        chunk_file_note_damage(loader->file, &entry->chunk);
        return (struct loaded_piece){0};
    }
    const size_t count = piece.count - skipped;
    return (struct loaded_piece){piece.words + skipped, count, count, piece.whole};
}

struct loaded_piece piece_load_counting(struct piece_loader *loader,
                                        const struct piece_entry *entry) {
    const struct loaded_piece piece = load_sealed(loader, &entry->chunk, true);
    if (piece.whole && loader->needs_events) {
        return piece_load(loader, entry, 0);
    }
    for (guint index = 0; piece.whole && index < loader->tallies->len; index++) {
        const struct tally *tally = &g_array_index(loader->tallies, struct tally, index);
        tally->type->event_count += tally->count;
    }
    return piece;
}
