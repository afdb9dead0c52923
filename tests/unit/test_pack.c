#include "unit.h"

#include "format/pack.h"
#include "format/unpack.h"

#include <glib.h>

enum { ROUNDS = 300, SLACK_BYTES = 32 };

static struct packer packer;
static struct unpacker unpacker;
static uint64_t words[PIECE_WORD_LIMIT + PACK_OVERRUN_WORDS];
static uint64_t packed[(PACKED_BYTE_LIMIT + SLACK_BYTES) / 8];
static uint64_t unpacked[PIECE_WORD_LIMIT];

static uint32_t below(GRand *random, size_t limit) {
    return (uint32_t)g_rand_int_range(random, 0, (int)limit);
}

/* Of any width, and as often negative as not. */
static uint64_t random_step(GRand *random, uint32_t bits) {
    uint64_t step = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    step = bits ? step >> (64 - bits) : 0;
    return g_rand_boolean(random) ? step : 0 - step;
}

/* Fills `words` with records of up to `types` types, and returns how many words they take. */
static size_t make_records(GRand *random, uint32_t types, size_t room) {
    const uint32_t width = below(random, 65);
    for (size_t used = 0;;) {
        const uint32_t number = RECORD_FIRST_DECLARED + below(random, types);
        const uint32_t shape = record_header(number, below(random, 2), number % (FIELD_LIMIT + 1));
        const size_t tail = number % 5 ? 0 : below(random, 30);
        const uint64_t header = header_with_tail(shape, tail);
        if (header_words(header) > room - used) {
            return used;
        }
        words[used + header_words(header) - 1] = 0;
        words[used] = header;
        for (size_t word = 1; word < header_words(shape); word++) {
            words[used + word] = 1000 * word + random_step(random, (width + 9 * word) % 65);
        }
        memset(words + used + header_words(shape), 'a' + (int)tail, tail);
        used += header_words(header);
    }
}

static size_t make_any_records(GRand *random, uint32_t round) {
    static const uint32_t type_counts[] = {1, 2, 3, 9, 100, 3000};
    return make_records(random, type_counts[round % G_N_ELEMENTS(type_counts)],
                        round % 7 ? below(random, 600) : PIECE_WORD_LIMIT);
}

static size_t pack(slice_packer *pack_slice, size_t count) {
    return tmk_pack(&packer, pack_slice, words, count, (uint8_t *)packed);
}

/* From a copy of just the promised size, so that a sanitizer sees any read past it. */
static ptrdiff_t unpack(size_t size) {
    g_autofree uint8_t *copy = memcpy(g_malloc0(size + UNPACK_OVERRUN_BYTES), packed, size);
    return tmk_unpack(&unpacker, copy, size, unpacked);
}

TEST(the_bytes_are_those_that_the_format_describes) {
    const uint32_t header = record_header(40, VARIANT_TIMED, 1);
    memcpy(words, (uint64_t[]){header, 300, 7, header, 301, 5}, 6 * sizeof *words);
    const uint8_t expected[] = {
        6,    0,    0,   0, 2, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, // words, records, columns, bits
        3,    0,    160, 0, 2, 0, 0, 0, 8, 0, 0, 0, 0, 0, 0, 0, // header, count, slices, tails
        0x12, 0,                                                // widths 2 and 1
        0x58, 0x02, 14,                                         // +300 and +7
        2,    0,    3,                                          // +1 and -2
    };
    assert_int_equal(pack(tmk_pack_slice_portably, 6), sizeof expected);
    assert_memory_equal(packed, expected, sizeof expected);
}

TEST(unpacking_gives_back_what_was_packed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        const size_t count = make_any_records(random, round);
        assert_int_equal(unpack(pack(tmk_best_slice_packer(), count)), count);
        assert_memory_equal(unpacked, words, count * sizeof *words);
    }
}

TEST(a_column_for_every_word_fits) {
    const size_t count = RECORD_NUMBER_LIMIT - 1;
    for (uint32_t index = 0; index < count; index++) {
        words[index] = record_header(index + 1, VARIANT_UNTIMED, 0);
    }
    const size_t size = pack(tmk_best_slice_packer(), count);
    assert_in_range(size, 1, PACKED_BYTE_LIMIT);
    assert_int_equal(unpack(size), count);
    assert_memory_equal(unpacked, words, count * sizeof *words);
}

TEST(vector_code_writes_the_portable_bytes) {
    if (tmk_best_slice_packer() == tmk_pack_slice_portably) {
        print_message("this processor or build has no vector packer\n");
        skip();
    }
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        const size_t count = make_any_records(random, round);
        const size_t size = pack(tmk_pack_slice_portably, count);
        g_autofree void *portable = g_memdup2(packed, size);
        assert_int_equal(pack(tmk_best_slice_packer(), count), size);
        assert_memory_equal(packed, portable, size);
    }
}

static bool want_odd_numbers(void *left_out, uint32_t header, uint32_t records) {
    *(size_t *)left_out += header_number(header) % 2 ? 0 : records;
    return header_number(header) % 2;
}

TEST(unwanted_columns_are_counted_and_left_out) {
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    const size_t count = make_records(random, 9, PIECE_WORD_LIMIT);
    size_t left_out = 0;
    unpacker.wants = want_odd_numbers;
    unpacker.context = &left_out;
    const ptrdiff_t kept = unpack(pack(tmk_best_slice_packer(), count));
    unpacker.wants = NULL;

    size_t odd_words = 0;
    size_t even_records = 0;
    for (const uint64_t *record = words; record < words + count; record += header_words(*record)) {
        if (header_number(*record) % 2) {
            assert_memory_equal(unpacked + odd_words, record,
                                header_words(*record) * sizeof *words);
            odd_words += header_words(*record);
        } else {
            even_records++;
        }
    }
    assert_int_equal(kept, odd_words);
    assert_int_equal(left_out, even_records);
}

TEST(input_that_is_cut_is_refused) {
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    const size_t size = pack(tmk_best_slice_packer(), make_records(random, 9, 300));
    for (size_t cut = 0; cut <= size - sizeof(uint64_t); cut++) {
        assert_int_equal(unpack(cut), -1);
    }
}

TEST(malformed_input_is_refused_or_gives_whole_records) {
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    const size_t size = pack(tmk_best_slice_packer(), make_records(random, 9, 300));
    size_t refused = 0;
    for (size_t bit = 0; bit < 8 * size; bit++) {
        packed[bit / 64] ^= UINT64_C(1) << bit % 64;
        const ptrdiff_t count = unpack(size);
        ptrdiff_t offset = 0;
        for (; offset < count; offset += header_words(unpacked[offset])) {
            assert_in_range(header_fixed_words(unpacked[offset]), 1, PIECE_WORD_LIMIT);
        }
        assert_true(count == -1 || (offset == count && count <= (uint32_t)packed[0]));
        refused += count == -1;
        packed[bit / 64] ^= UINT64_C(1) << bit % 64;
    }
    assert_true(refused > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bytes_are_those_that_the_format_describes),
        cmocka_unit_test(unpacking_gives_back_what_was_packed),
        cmocka_unit_test(a_column_for_every_word_fits),
        cmocka_unit_test(vector_code_writes_the_portable_bytes),
        cmocka_unit_test(unwanted_columns_are_counted_and_left_out),
        cmocka_unit_test(input_that_is_cut_is_refused),
        cmocka_unit_test(malformed_input_is_refused_or_gives_whole_records),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
