/* Every type of field, and strings at their limit. */
#include "scenario.h"

#include <float.h>
#include <math.h>
#include <sys/mman.h>

TMK_EVENT(integers, data, "Integers", (u32, small), (u64, large), (i64, whole), (bytes, size))
TMK_EVENT(real, data, "A real", (f64, value))
TMK_EVENT(truth, data, "A truth", (bool, value))
TMK_EVENT(places, data, "Addresses", (ptr, pointer), (addr, address))
TMK_EVENT(colour, data, "A choice", (enum(white, grey, black), value))
TMK_EVENT(nothing, data, "No field")
TMK_EVENT(sixteen, data, "Most fields", (u64, a), (u64, b), (u64, c), (u64, d), (u64, e), (u64, f),
          (u64, g), (u64, h), (u64, i), (u64, j), (u64, k), (u64, l), (u64, m), (u64, n), (u64, o),
          (u64, p))
TMK_EVENT(text, data, "Text between numbers", (u32, before), (str, value), (u32, after))
TMK_EVENT(counted, data, "Counted text", (chars, value))
TMK_EVENT(texts, data, "Most text", (str, a), (str, b), (str, c), (str, d), (str, e), (str, f),
          (str, g), (str, h), (str, i), (str, j), (str, k), (str, l), (str, m), (str, n), (str, o),
          (str, p))
TMK_GAUGE(heap_size, bytes, "A size")
TMK_GAUGE(balance, i64, "A signed number")
TMK_GAUGE(load, f64, "A real")

SCENARIO(extremes) {
    start();
    TMK_EMIT(integers, 0, 0, 0, 0);
    TMK_EMIT(integers, UINT32_MAX, UINT64_MAX, INT64_MAX, UINT64_MAX);
    TMK_EMIT(integers, 1, UINT64_C(1) << 63, INT64_MIN, 1);
    TMK_EMIT(integers, 0, 0, -1, 0);
    const double reals[] = {0.0, -0.0, 0.1, DBL_MAX, -DBL_MAX, DBL_MIN, DBL_TRUE_MIN};
    for (size_t index = 0; index < LENGTH(reals); index++) {
        TMK_EMIT(real, reals[index]);
    }
    TMK_EMIT(truth, false);
    TMK_EMIT(truth, 256);
    TMK_EMIT(places, NULL, UINTPTR_MAX);
    TMK_EMIT(places, (void *)UINTPTR_MAX, 0);
    for (uint32_t choice = 0; choice < 4; choice++) {
        TMK_EMIT(colour, choice);
    }
    TMK_EMIT(nothing);
    TMK_EMIT(sixteen, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    TMK_SET(heap_size, UINT64_MAX);
    TMK_SET(balance, -5);
    TMK_SET(load, 0.25);
}

SCENARIO(not_finite) {
    start();
    TMK_EMIT(real, INFINITY);
    TMK_EMIT(real, -INFINITY);
    TMK_EMIT(real, NAN);
}

/* Runs of every width and alignment, since a packer chooses its coding by both. */
SCENARIO(every_width) {
    start();
    uint64_t state = 1;
    for (unsigned width = 1; width <= 64; width++) {
        for (unsigned repeat = 0; repeat < 300; repeat++) {
            state = state * UINT64_C(6364136223846793005) + 1;
            const uint64_t value = state >> (64 - width);
            TMK_EMIT(integers, (uint32_t)value, value, (int64_t)-value, value << (64 - width));
            if (state >> 62 == 0) {
                TMK_EMIT_UNTIMED(nothing);
            }
        }
    }
}

/* Emits strings of the lengths given, each at the very end of readable memory. */
SCENARIO(lengths) {
    const size_t room = 1 << 20;
    char *pages = mmap(NULL, 2 * room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && mprotect(pages + room, room, PROT_NONE) == 0);
    char *end = pages + room;
    start();
    for (; *arguments; arguments++) {
        const size_t length = number_in(*arguments);
        memset(end - length - 1, 's', length);
        end[-1] = 0;
        TMK_EMIT(text, 1, end - length - 1, 2);
        memset(end - length, 'c', length);
        TMK_EMIT(counted, tmk_chars(end - length, length));
    }
}

SCENARIO(odd_text) {
    start();
    TMK_EMIT(text, 1, NULL, 2);
    TMK_EMIT(counted, tmk_chars(NULL, 5));
    TMK_EMIT(counted, tmk_chars("a\0b", 3));
    TMK_EMIT(text, 1, "\"\\\n\033[2J\xc3\xa9", 2);
}

SCENARIO(largest_records) {
    static char strings[16][TMK_STRING_LIMIT + 1];
    for (int index = 0; index < 16; index++) {
        memset(strings[index], 'a' + index, TMK_STRING_LIMIT);
    }
    start();
    for (uint64_t number = 0; number < 30; number++) {
        TMK_EMIT(texts, strings[0], strings[1], strings[2], strings[3], strings[4], strings[5],
                 strings[6], strings[7], strings[8], strings[9], strings[10], strings[11],
                 strings[12], strings[13], strings[14], strings[15]);
        emit_step(0, number);
    }
}

MAIN(NAMED(extremes), NAMED(not_finite), NAMED(every_width), NAMED(lengths), NAMED(odd_text),
     NAMED(largest_records))
