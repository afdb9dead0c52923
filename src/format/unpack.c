#include "format/unpack.h"

#include <string.h>

/* Returns the end of the slice, or NULL if it runs past `end`. */
static const uint8_t *unpack_slice(const uint8_t *in, const uint8_t *end, uint64_t *rows,
                                   size_t stride, size_t count, size_t lanes) {
    uint64_t values[SLICE_WORDS] = {0};
    for (size_t first = 0; first < count; first += GROUP_RECORDS) {
        const size_t records = count - first < GROUP_RECORDS ? count - first : GROUP_RECORDS;
        if (end - in < 2) {
            return NULL;
        }
        const size_t widths[] = {in[0] & 15, in[0] >> 4, in[1] & 15, in[1] >> 4};
        const size_t all = widths[0] + widths[1] + widths[2] + widths[3];
        in += 2;
        if ((size_t)(end - in) < all * records) {
            return NULL;
        }
        for (size_t lane = 0, start = 0; lane < lanes; start += widths[lane++]) {
            const uint64_t mask = widths[lane] < 8 ? ~(UINT64_MAX << 8 * widths[lane]) : UINT64_MAX;
            uint64_t value = values[lane];
            for (size_t record = 0; record < records; record++) {
                uint64_t step;
                memcpy(&step, in + start + record * all, sizeof step);
                step &= mask;
                value += step >> 1 ^ (0 - (step & 1));
                rows[(first + record) * stride + lane] = value;
            }
            values[lane] = value;
        }
        in += all * records;
    }
    return in;
}

static bool unpack_column(const struct column_header *column, const uint8_t *in, uint64_t *rows) {
    const uint8_t *end = in + column->slice_bytes;
    const size_t fixed = header_words(column->header);
    for (size_t record = 0; record < column->records; record++) {
        rows[record * fixed] = column->header;
    }
    for (size_t word = column->tail_bytes ? 0 : 1; in && word < fixed; word += SLICE_WORDS) {
        const size_t lanes = fixed - word < SLICE_WORDS ? fixed - word : SLICE_WORDS;
        in = unpack_slice(in, end, rows + word, fixed, column->records, lanes);
    }
    return in == end;
}

static bool is_well_formed(const struct packed_header *packed, size_t size) {
    if (size < sizeof *packed || packed->words > PIECE_WORD_LIMIT ||
        packed->records > packed->words || packed->columns > packed->records ||
        packed->order_bits > 16 || (packed->order_bits & (packed->order_bits - 1))) {
        return false;
    }
    const struct column_header *columns = (const struct column_header *)(packed + 1);
    uint64_t bytes = sizeof *packed + packed->columns * sizeof *columns +
                     order_bytes(packed->records, packed->order_bits);
    uint64_t words = 0;
    uint64_t records = 0;
    for (size_t index = 0; bytes <= size && index < packed->columns; index++) {
        if (!header_words(columns[index].header) || !columns[index].records) {
            return false;
        }
        bytes += (uint64_t)columns[index].slice_bytes + columns[index].tail_bytes;
        words += (uint64_t)columns[index].records * header_words(columns[index].header);
        records += columns[index].records;
    }
    return bytes <= size && words <= packed->words && records == packed->records;
}

static ptrdiff_t interleave(struct unpacker *unpacker, const struct packed_header *packed,
                            uint64_t *out) {
    const struct column_header *headers = (const struct column_header *)(packed + 1);
    const uint64_t *order = (const uint64_t *)(headers + packed->columns);
    const size_t bits = packed->order_bits;
    size_t used = 0;
    for (size_t bit = 0, left = packed->records; left; left--, bit += bits) {
        const size_t index = bits ? order[bit / 64] >> bit % 64 & ((1u << bits) - 1) : 0;
        if (index >= packed->columns) {
            return -1;
        }
        struct unpacked_column *column = &unpacker->columns[index];
        if (!column->next) {
            continue;
        }
        if (column->next == column->end) {
            return -1;
        }
        const size_t fixed = header_words(headers[index].header);
        const size_t tail = header_tail_bytes(*column->next);
        const size_t length = fixed + words_for(tail);
        if (length > packed->words - used || tail > (size_t)(column->tail_end - column->tail) ||
            *column->next != header_with_tail(headers[index].header, tail)) {
            return -1;
        }
        for (size_t word = 0; word < fixed; word++) {
            out[used + word] = *column->next++;
        }
        if (tail) {
            out[used + length - 1] = 0;
            memcpy(out + used + fixed, column->tail, tail);
            column->tail += tail;
        }
        used += length;
    }
    return (ptrdiff_t)used;
}

ptrdiff_t tmk_unpack(struct unpacker *unpacker, const uint8_t *packed, size_t size, uint64_t *out) {
    const struct packed_header *header = (const struct packed_header *)packed;
    if (!is_well_formed(header, size)) {
        return -1;
    }
    const struct column_header *column = (const struct column_header *)(header + 1);
    const uint8_t *in = (const uint8_t *)(column + header->columns) +
                        order_bytes(header->records, header->order_bits);
    /* A lone column without tails is in order already. */
    const bool in_order = header->columns == 1 && !column->tail_bytes;
    uint64_t *const first_row = in_order ? out : unpacker->rows;
    uint64_t *rows = first_row;
    for (size_t index = 0; index < header->columns; index++, column++) {
        struct unpacked_column *unpacked = &unpacker->columns[index];
        const uint8_t *tail = in + column->slice_bytes;
        *unpacked = (struct unpacked_column){.tail = tail, .tail_end = tail + column->tail_bytes};
        if (!unpacker->wants ||
            unpacker->wants(unpacker->context, column->header, column->records)) {
            if (!unpack_column(column, in, rows)) {
                return -1;
            }
            unpacked->next = rows;
            rows += (size_t)column->records * header_words(column->header);
            unpacked->end = rows;
        }
        in = unpacked->tail_end;
    }
    return in_order || rows == first_row ? rows - first_row : interleave(unpacker, header, out);
}
