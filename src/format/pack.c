#include "format/pack.h"

#include <string.h>

uint8_t *tmk_pack_slice_portably(uint8_t *out, const uint64_t *words, const uint16_t *offsets,
                                 size_t count, size_t lanes) {
    uint64_t before[SLICE_WORDS] = {0};
    for (size_t first = 0; first < count; first += GROUP_RECORDS) {
        const size_t records = count - first < GROUP_RECORDS ? count - first : GROUP_RECORDS;
        uint64_t steps[SLICE_WORDS][GROUP_RECORDS];
        size_t widths[SLICE_WORDS] = {0};
        for (size_t lane = 0; lane < lanes; lane++) {
            uint64_t bits = 0;
            for (size_t record = 0; record < records; record++) {
                const uint64_t word = words[offsets[first + record] + lane];
                const uint64_t step = word - before[lane];
                before[lane] = word;
                bits |= steps[lane][record] = step << 1 ^ (0 - (step >> 63));
            }
            widths[lane] = bits ? 8 - (size_t)__builtin_clzll(bits) / 8 : 0;
        }
        *out++ = (uint8_t)(widths[0] | widths[1] << 4);
        *out++ = (uint8_t)(widths[2] | widths[3] << 4);
        for (size_t record = 0; record < records; record++) {
            for (size_t lane = 0; lane < lanes; lane++) {
                memcpy(out, &steps[lane][record], sizeof(uint64_t));
                out += widths[lane];
            }
        }
    }
    return out;
}

/* Another processor wrote the buffer, so its words are far away. */
static void fetch_ahead(const uint64_t *record) { __builtin_prefetch((const char *)record + 2048); }

static inline bool repeats_four_times(const uint64_t *record, uint64_t header) {
    const size_t length = header_words(header);
    fetch_ahead(record);
    fetch_ahead(record + 2 * length);
    return record[length] == header && record[2 * length] == header &&
           record[3 * length] == header && record[4 * length] == header;
}

static void store_four(uint16_t *out, uint64_t first, uint64_t step) {
    const uint64_t four = first * 0x0001000100010001 + step * 0x0003000200010000;
    memcpy(out, &four, sizeof four);
}

/* Fills the order, offsets and ranks. The buffer is the host's memory, so a record that a stray
   store has spoilt ends it. `guessing` is a constant, so that each loop is a tight one. */
static inline __attribute__((always_inline)) struct packed_header
find_columns(struct packer *packer, const uint64_t *words, size_t count,
             struct column_header *columns, bool guessing) {
    size_t offset = 0;
    size_t records = 0;
    uint32_t column_count = 0;
    while (offset < count) {
        const uint64_t header = words[offset];
        const size_t length = header_words(header);
        if (length - 1 >= count - offset) {
            break;
        }
        uint16_t *known = &packer->column_by_type[(uint32_t)header >> 16];
        if (__builtin_expect(!*known || header_tail_bytes(header), 0)) {
            const size_t fixed = header_fixed_words(header);
            if (fixed - 1 >= FIXED_WORD_LIMIT) {
                break;
            }
            if (!*known) {
                columns[column_count++] = (struct column_header){
                    .header = (uint32_t)(header - length + fixed),
                };
                *known = (uint16_t)column_count;
            }
            columns[*known - 1].tail_bytes += header_tail_bytes(header);
        }
        const uint16_t column = *known - 1;
        /* Guessing that the header repeats frees the next load from waiting for this one. */
        uint32_t rank = columns[column].records;
        /* Guessing that the header repeats frees the next loads from waiting for this one. */
        while (guessing && !header_tail_bytes(header) && offset + 5 * length <= count &&
               repeats_four_times(words + offset, header)) {
            store_four(packer->order + records, column, 0);
            store_four(packer->ranks + records, rank, 1);
            store_four(packer->offsets + records, offset, length);
            records += 4;
            rank += 4;
            offset += 4 * length;
        }
        fetch_ahead(words + offset);
        packer->order[records] = column;
        packer->ranks[records] = (uint16_t)rank;
        packer->offsets[records++] = (uint16_t)offset;
        columns[column].records = rank + 1;
        offset += length;
    }
    struct packed_header packed = {(uint32_t)offset, (uint32_t)records, column_count, 0};
    while (column_count > 1u << packed.order_bits) {
        packed.order_bits = packed.order_bits ? 2 * packed.order_bits : 1;
    }
    return packed;
}

static const uint16_t *sort_by_column(struct packer *packer, const struct packed_header *packed,
                                      const struct column_header *columns) {
    if (packed->columns <= 1) {
        return packer->offsets;
    }
    size_t start = 0;
    for (size_t column = 0; column < packed->columns; column++) {
        packer->column_starts[column] = (uint16_t)start;
        start += columns[column].records;
    }
    for (size_t record = 0; record < packed->records; record++) {
        const size_t place = packer->column_starts[packer->order[record]] + packer->ranks[record];
        packer->offsets_by_column[place] = packer->offsets[record];
    }
    return packer->offsets_by_column;
}

static uint8_t *pack_order(struct packer *packer, const struct packed_header *packed,
                           uint8_t *out) {
    const size_t bits = packed->order_bits;
    const uint16_t *order = packer->order;
    const uint8_t *end = out + order_bytes(packed->records, bits);
    memset(packer->order + packed->records, 0, 64 * sizeof *order);
    for (; out < end; out += sizeof(uint64_t)) {
        uint64_t word = 0;
        for (size_t shift = 0; shift < 64; shift += 4 * bits, order += 4) {
            uint64_t four = order[0] | (uint64_t)order[1] << bits;
            four |= (order[2] | (uint64_t)order[3] << bits) << 2 * bits;
            word |= four << shift;
        }
        memcpy(out, &word, sizeof word);
    }
    return out;
}

static uint8_t *pack_column(struct column_header *column, slice_packer *pack_slice,
                            const uint64_t *words, const uint16_t *offsets, uint8_t *out) {
    const uint8_t *start = out;
    const size_t fixed = header_words(column->header);
    for (size_t word = column->tail_bytes ? 0 : 1; word < fixed; word += SLICE_WORDS) {
        const size_t lanes = fixed - word < SLICE_WORDS ? fixed - word : SLICE_WORDS;
        out = pack_slice(out, words + word, offsets, column->records, lanes);
    }
    column->slice_bytes = (uint32_t)(out - start);
    for (size_t index = 0; column->tail_bytes && index < column->records; index++) {
        const uint64_t *record = words + offsets[index];
        memcpy(out, record + header_fixed_words(*record), header_tail_bytes(*record));
        out += header_tail_bytes(*record);
    }
    return out;
}

size_t tmk_pack(struct packer *packer, slice_packer *pack_slice, const uint64_t *words,
                size_t count, uint8_t *out) {
    struct packed_header *packed = (struct packed_header *)out;
    struct column_header *columns = (struct column_header *)(packed + 1);
    *packed = packer->one_type_prevails ? find_columns(packer, words, count, columns, true)
                                        : find_columns(packer, words, count, columns, false);
    const uint16_t *offsets = sort_by_column(packer, packed, columns);
    uint8_t *next = pack_order(packer, packed, (uint8_t *)(columns + packed->columns));
    packer->one_type_prevails = false;
    for (struct column_header *column = columns; column < columns + packed->columns; column++) {
        next = pack_column(column, pack_slice, words, offsets, next);
        offsets += column->records;
        packer->one_type_prevails |= column->records >= packed->records - packed->records / 16;
        packer->column_by_type[column->header >> 16] = 0;
    }
    memset(next, 0, sizeof(uint64_t));
    return 8 * words_for((size_t)(next - out));
}
