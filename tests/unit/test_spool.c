/* A spool against an array that is given the same bytes. */
#include "base/spool.h"
#include "unit.h"

#include <glib.h>
#include <sys/resource.h>

enum { STEP_LIMIT = 20000 };

static void check(bool expect_file) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GByteArray) expected = g_byte_array_new();
    struct spool spool = {0};
    uint8_t bytes[STEP_LIMIT];
    for (int step = 1; step <= 400; step++) {
        const guint size = (guint)g_rand_int_range(random, 1, STEP_LIMIT);
        for (size_t index = 0; index < size; index++) {
            bytes[index] = (uint8_t)(index * index / (size_t)step);
        }
        spool_append(&spool, bytes, size);
        g_byte_array_append(expected, bytes, size);
        if (step % 50 == 0) {
            g_byte_array_set_size(expected, expected->len - expected->len / (guint)(step / 10));
            spool_truncate(&spool, expected->len);
        }
        const guint offsets[] = {
            expected->len - size,
            (guint)g_rand_int_range(random, 0, (int)(expected->len - size) + 1)};
        for (size_t index = 0; index < G_N_ELEMENTS(offsets); index++) {
            spool_read(&spool, offsets[index], bytes, size);
            assert_memory_equal(bytes, expected->data + offsets[index], size);
        }
    }
    assert_int_equal(spool.size, expected->len);
    assert_int_equal(spool.capacity <= (size_t)2 * SPOOL_MEMORY_LIMIT, expect_file);
    spool_clear(&spool);
}

TEST(old_bytes_leave_memory) { check(true); }

TEST(bytes_stay_in_memory_once_the_file_is_full) {
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, before.rlim_max}), 0);
    check(false);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(old_bytes_leave_memory),
        cmocka_unit_test(bytes_stay_in_memory_once_the_file_is_full),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
