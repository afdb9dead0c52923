#include "mutate.h"

#define ONE_OF(random, choices) (choices)[g_rand_int(random) % G_N_ELEMENTS(choices)]

enum { MOST_CHANGES = 4 };

static void put_number(uint8_t *bytes, size_t room, GRand *random) {
    static const unsigned widths[] = {1, 2, 4, 8, 8};
    const unsigned width = ONE_OF(random, widths);
    const unsigned bits = 8 * width - g_rand_int(random) % 4;
    const uint64_t power = UINT64_C(2) << (bits - 1);
    const uint64_t number = power + 1 - g_rand_int(random) % 4;
    const bool big_endian = g_rand_boolean(random);
    for (unsigned index = 0; index < width && index < room; index++) {
        bytes[index] = (uint8_t)(number >> 8 * (big_endian ? width - 1 - index : index));
    }
}

static void put_text(uint8_t *bytes, size_t room, GRand *random) {
    static const char *const texts[] = {
        "18446744073709551615",
        "9223372036854775808",
        "4294967296",
        "1e308",
        "nan",
        "-1",
        "\n",
        "\033[H",
        "\"\\",
        "</script>",
        "\xc3",
        "\xf0\x7f",
    };
    const char *text = ONE_OF(random, texts);
    memcpy(bytes, text, strnlen(text, room));
}

void mutate(uint8_t *bytes, size_t size, GRand *random) {
    static const size_t alignments[] = {1, 1, 4, 8};
    for (int left = g_rand_int_range(random, 0, MOST_CHANGES); left >= 0; left--) {
        size_t at = g_rand_int(random) % size;
        at -= at % ONE_OF(random, alignments);
        const uint32_t way = g_rand_int(random) % 4;
        if (way == 0) {
            bytes[at] = (uint8_t)g_rand_int(random);
        } else {
            (way == 1 ? put_text : put_number)(bytes + at, size - at, random);
        }
    }
}
