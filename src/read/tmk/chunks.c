#include "read/tmk/chunks.h"

#include "format/checksum.h"
#include "format/unpack.h"

void chunk_file_init(struct chunk_file *file, struct input *input) {
    *file = (struct chunk_file){
        .input = input,
        .first_damage = NO_DAMAGE,
        .first_unfinished = NO_DAMAGE,
        .next_offset = sizeof(struct file_header),
    };
}

void chunk_file_clear(struct chunk_file *file) {
    input_free(file->input);
    g_free(file->payload);
}

static void note(uint64_t *first, uint64_t offset) { *first = MIN(*first, offset); }

void chunk_file_note_damage(struct chunk_file *file, const struct chunk *chunk) {
    note(&file->first_damage, chunk->offset - sizeof(struct chunk_header));
}

/* Returns the bytes at `next_offset`. There are fewer than a header and a start only at the end. */
static const uint8_t *look(struct chunk_file *file, size_t *size) {
    const size_t wanted = sizeof(struct chunk_header) + CHUNK_START_SIZE;
    if (file->next_offset + wanted > file->window_offset + file->window_size) {
        file->window_offset = file->next_offset;
        file->window_size =
            input_read(file->input, file->next_offset, file->window, sizeof file->window);
    }
    const size_t skipped = file->next_offset - file->window_offset;
    *size = file->window_size - skipped;
    return file->window + skipped;
}

static void take(struct chunk_file *file, const struct chunk_header *header, struct chunk *chunk) {
    *chunk = (struct chunk){
        .offset = file->next_offset + sizeof *header,
        .check = header->payload_check,
        .size = header->size,
        .kind = header->kind,
    };
    file->next_offset = chunk->offset + chunk->size;
    file->cut |= file->next_offset > file->input->size;
}

bool chunk_file_next(struct chunk_file *file, struct chunk *chunk, void *start) {
    for (bool in_damage = false;; file->next_offset += sizeof(uint64_t)) {
        size_t size = 0;
        const uint8_t *bytes = look(file, &size);
        struct chunk_header header;
        if (size < sizeof header) {
            file->cut |= size && !in_damage && (bytes[0] || size % sizeof(uint64_t));
            return false;
        }
        memcpy(&header, bytes, sizeof header);
        if (!header.magic && !header.kind) {
            continue;
        }
        if (tmk_chunk_header_is_valid(&header)) {
            size = MIN(size - sizeof header, MIN(header.size, (size_t)CHUNK_START_SIZE));
            memcpy(memset(start, 0, CHUNK_START_SIZE), bytes + sizeof header, size);
            take(file, &header, chunk);
            return true;
        }
        in_damage = true;
        note(&file->first_damage, file->next_offset);
    }
}

const void *chunk_file_load(struct chunk_file *file, const struct chunk *chunk, size_t least_size) {
    const size_t size = chunk->size;
    if (size < least_size || !size) {
        chunk_file_note_damage(file, chunk);
        return NULL;
    }
    if (size > file->payload_capacity) {
        g_free(file->payload);
        file->payload = g_malloc0(size + UNPACK_OVERRUN_BYTES);
        file->payload_capacity = size;
    }
    if (input_read(file->input, chunk->offset, file->payload, size) < size) {
        file->cut = true;
        return NULL;
    }
    if (tmk_checksum(file->payload, size) != chunk->check) {
        const uint64_t last_word = ((const uint64_t *)file->payload)[size / sizeof(uint64_t) - 1];
        note(last_word ? &file->first_damage : &file->first_unfinished,
             chunk->offset - sizeof(struct chunk_header));
        return NULL;
    }
    return file->payload;
}
