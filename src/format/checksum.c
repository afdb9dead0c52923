#include "format/checksum.h"

#include <string.h>

#define GOLDEN UINT64_C(0x9e3779b97f4a7c15)

/* One-to-one in each argument, so a change to any one word always changes the sum. */
static uint64_t mix(uint64_t sum, uint64_t word) {
    sum = (sum ^ word) * GOLDEN;
    return sum << 29 | sum >> 35;
}

static uint64_t word_at(const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

uint64_t tmk_checksum(const void *bytes, size_t size) {
    const char *next = bytes;
    uint64_t lanes[4] = {1, 2, 3, 4};
    size_t left = size;
    for (; left >= 32; left -= 32, next += 32) {
        lanes[0] = mix(lanes[0], word_at(next));
        lanes[1] = mix(lanes[1], word_at(next + 8));
        lanes[2] = mix(lanes[2], word_at(next + 16));
        lanes[3] = mix(lanes[3], word_at(next + 24));
    }
    char last[32] = {0};
    memcpy(last, next, left);
    uint64_t sum = size;
    for (size_t lane = 0; lane < 4; lane++) {
        sum = mix(sum, mix(lanes[lane], word_at(last + 8 * lane)));
    }
    return mix(sum, sum >> 32);
}

static uint32_t header_check(struct chunk_header header) {
    header.header_check = 0;
    return (uint32_t)tmk_checksum(&header, sizeof header);
}

struct chunk_header tmk_chunk_header(enum chunk_kind kind, const void *payload, size_t size) {
    struct chunk_header header = {
        .magic = CHUNK_MAGIC,
        .kind = kind,
        .size = (uint32_t)size,
        .payload_check = kind & CHUNK_LIVE ? 0 : tmk_checksum(payload, size),
    };
    header.header_check = header_check(header);
    return header;
}

bool tmk_chunk_header_is_valid(const struct chunk_header *header) {
    return header->magic == CHUNK_MAGIC && header->size % 8 == 0 &&
           header->size <= CHUNK_SIZE_LIMIT && header->header_check == header_check(*header);
}
