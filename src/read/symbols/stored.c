#include "read/symbols/stored.h"

#include "format/checksum.h"
#include "format/symbols.h"

/* A chunk ends with the place that takes it past this. */
enum { CHUNK_GOAL = 1 << 20 };

struct writer {
    GByteArray *chunks;
    GArray *frames;
    GString *texts;
    GHashTable *offsets;
};

static uint32_t offset_of(struct writer *writer, const char *text) {
    uint32_t offset = GPOINTER_TO_UINT(g_hash_table_lookup(writer->offsets, text));
    if (text && !offset) {
        offset = (uint32_t)writer->texts->len;
        g_string_append_len(writer->texts, text, (gssize)strlen(text) + 1);
        g_hash_table_insert(writer->offsets, (void *)text, GUINT_TO_POINTER(offset));
    }
    return offset;
}

static void seal(struct writer *writer) {
    while (writer->texts->len % sizeof(uint64_t)) {
        g_string_append_c(writer->texts, 0);
    }
    const struct symbols_chunk sizes = {writer->frames->len, (uint32_t)writer->texts->len};
    g_autoptr(GByteArray) payload = g_byte_array_new();
    g_byte_array_append(payload, (const void *)&sizes, sizeof sizes);
    g_byte_array_append(payload, (const void *)writer->frames->data,
                        sizes.frame_count * (guint)sizeof(struct stored_frame));
    g_byte_array_append(payload, (const void *)writer->texts->str, sizes.text_bytes);
    const struct chunk_header header = tmk_chunk_header(CHUNK_SYMBOLS, payload->data, payload->len);
    g_byte_array_append(writer->chunks, (const void *)&header, sizeof header);
    g_byte_array_append(writer->chunks, payload->data, payload->len);
    g_array_set_size(writer->frames, 0);
    g_string_truncate(writer->texts, 1);
    g_hash_table_remove_all(writer->offsets);
}

GByteArray *stored_symbols_write(const struct profile *profile) {
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct stored_frame));
    g_autoptr(GString) texts = g_string_new_len("", 1);
    g_autoptr(GHashTable) offsets = g_hash_table_new(NULL, NULL);
    struct writer writer = {g_byte_array_new(), frames, texts, offsets};
    for (uint32_t index = 0; index < profile->places->len; index++) {
        const struct place *place = profile_place(profile, index);
        for (uint32_t each = 0; place->native && each < place->frame_count; each++) {
            const struct frame *frame = &place->frames[each];
            struct stored_frame stored = {.place = index, .line = frame->line};
            stored.function = offset_of(&writer, frame->function);
            stored.file = offset_of(&writer, frame->file);
            g_array_append_val(frames, stored);
        }
        if (frames->len * sizeof(struct stored_frame) + texts->len > CHUNK_GOAL) {
            seal(&writer);
        }
    }
    if (frames->len) {
        seal(&writer);
    }
    return writer.chunks;
}

struct texts {
    const char *bytes;
    uint32_t size;
    GHashTable *copies; /* by offset */
};

static bool starts_text(const struct texts *texts, uint32_t offset) {
    return offset < texts->size && (!offset || !texts->bytes[offset - 1]);
}

static const char *text_at(struct profile *profile, const struct texts *texts, uint32_t offset) {
    const char *copy = g_hash_table_lookup(texts->copies, GUINT_TO_POINTER(offset));
    if (!copy) {
        const char *text = texts->bytes + offset;
        copy = profile_string(profile, text, strnlen(text, texts->size - offset));
        g_hash_table_insert(texts->copies, GUINT_TO_POINTER(offset), (void *)copy);
    }
    return copy;
}

/* A place whose definition was lost is on account already. */
static bool read_chunk(struct profile *profile, const struct symbols_chunk *sizes, size_t size) {
    const struct stored_frame *stored = (const void *)(sizes + 1);
    if (sizeof *sizes + sizes->frame_count * (uint64_t)sizeof *stored + sizes->text_bytes > size) {
        return false;
    }
    const struct stored_frame *end = stored + sizes->frame_count;
    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    const struct texts texts = {(const char *)end, sizes->text_bytes, copies};
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct frame));
    for (; stored < end; stored++) {
        if (!starts_text(&texts, stored->function) || !starts_text(&texts, stored->file)) {
            return false;
        }
        const struct frame frame = {text_at(profile, &texts, stored->function),
                                    text_at(profile, &texts, stored->file), stored->line};
        g_array_append_val(frames, frame);
        if (stored + 1 < end && stored[1].place == stored->place) {
            continue;
        }
        if (stored->place < profile->places->len && profile_place(profile, stored->place)->native) {
            profile_set_frames(profile, stored->place, (void *)frames->data, frames->len);
        }
        g_array_set_size(frames, 0);
    }
    return true;
}

void stored_symbols_read(struct profile *profile, const GArray *chunks, struct chunk_file *file) {
    for (guint index = 0; index < chunks->len; index++) {
        const struct chunk *chunk = &g_array_index(chunks, struct chunk, index);
        const struct symbols_chunk *sizes = chunk_file_load(file, chunk, sizeof *sizes);
        if (sizes && !read_chunk(profile, sizes, chunk->size)) {
            chunk_file_note_damage(file, chunk);
        }
    }
}
