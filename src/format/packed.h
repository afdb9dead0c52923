/* Packed records. Those of one type and variant form a column, and `order` names each record's
   column. A column is cut into slices of four words, and a slice into groups of 16 records. A group
   is four widths, then each record's differences from the record before, in that many bytes. */
#pragma once

#include "format/layout.h"

/* Followed by the columns' headers, the order, and the columns. */
struct packed_header {
    uint32_t words;
    uint32_t records;
    uint32_t columns;
    uint32_t order_bits; /* 0, 1, 2, 4, 8 or 16 for each record */
};

struct column_header {
    uint32_t header; /* of its records, without their tails */
    uint32_t records;
    uint32_t slice_bytes;
    uint32_t tail_bytes; /* after the slices. If there are any, the slices hold the headers too. */
};

#define SLICE_WORDS 4
#define GROUP_RECORDS 16

static inline size_t order_bytes(size_t records, size_t bits) {
    return 8 * ((records * bits + 63) / 64);
}
