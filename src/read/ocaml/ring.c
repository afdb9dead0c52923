#include "read/ocaml/ring.h"

#include "base/error.h"

#include <inttypes.h>
#include <stdatomic.h>

static void put_in_order(void *words, size_t count, bool swapped) {
    for (uint64_t *word = words; swapped && count--; word++) {
        *word = __builtin_bswap64(*word);
    }
}

/* There is no magic number, only relations between the sizes. */
static bool parse_layout(const void *head, size_t size, bool swapped, struct ring_layout *layout) {
    if (size < sizeof *layout) {
        return false;
    }
    memcpy(layout, head, sizeof *layout);
    put_in_order(layout, sizeof *layout / sizeof(uint64_t), swapped);
    const uint64_t words = layout->ring_words;
    return layout->headers_offset == sizeof *layout && layout->header_size == RING_HEADER_SIZE &&
           layout->ring_count && words && !(words & (words - 1)) &&
           layout->ring_size == words * sizeof(uint64_t) &&
           layout->data_offset == sizeof *layout + layout->ring_count * RING_HEADER_SIZE;
}

bool ring_file_recognises(const void *head, size_t size) {
    struct ring_layout layout;
    return parse_layout(head, size, false, &layout) || parse_layout(head, size, true, &layout);
}

bool ring_file_init(struct ring_file *file, struct input *input, GError **error) {
    struct ring_layout *layout = &file->layout;
    file->input = input;
    file->swapped = !parse_layout(input->head, input->head_size, false, layout);
    if (!parse_layout(input->head, input->head_size, file->swapped, layout)) {
        return fail(error, "%s does not hold OCaml runtime events", input->name);
    }
    if (layout->version != 1) {
        return fail(
            error, "%s holds OCaml runtime events of version %" PRIu64 "; tickmark reads version 1",
            input->name, layout->version);
    }
    if (layout->ring_count > RING_LIMIT || layout->ring_words > UINT64_C(1)
                                                                    << RING_WORDS_LIMIT_LOG) {
        return fail(
            error,
            "%s claims %" PRIu64 " rings of %" PRIu64 " words; the limit is %d rings of 2^%d words",
            input->name, layout->ring_count, layout->ring_words, RING_LIMIT, RING_WORDS_LIMIT_LOG);
    }
    return true;
}

/* Reading a file is not atomic. Of two readings, the lesser tail has surely been reached. */
bool ring_file_ends(const struct ring_file *file, uint32_t ring, struct ring_ends *ends) {
    const uint64_t offset = file->layout.headers_offset + (uint64_t)ring * RING_HEADER_SIZE;
    struct ring_ends seen[2];
    for (size_t index = 0; index < G_N_ELEMENTS(seen); index++) {
        atomic_thread_fence(memory_order_seq_cst);
        if (input_read(file->input, offset, &seen[index], sizeof *seen) != sizeof *seen) {
            return false;
        }
        put_in_order(&seen[index], 2, file->swapped);
    }
    atomic_thread_fence(memory_order_seq_cst);
    *ends = (struct ring_ends){MAX(seen[0].head, seen[1].head), MIN(seen[0].tail, seen[1].tail)};
    return true;
}

size_t ring_file_words(const struct ring_file *file, uint32_t ring, uint64_t position,
                       uint64_t *words, size_t count) {
    const struct ring_layout *layout = &file->layout;
    const uint64_t index = position & (layout->ring_words - 1);
    const uint64_t offset = layout->data_offset + ring * layout->ring_size + index * sizeof *words;
    count = MIN(count, layout->ring_words - index);
    count = input_read(file->input, offset, words, count * sizeof *words) / sizeof *words;
    put_in_order(words, count, file->swapped);
    return count;
}
