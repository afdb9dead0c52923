/* replay FOLDER: runs the harness on each seed, and on the same mutations of it every time. */
#include "harness.h"

#include <glib.h>
#include <stdio.h>

enum { MUTATIONS = 150, CHANGES = 4 };

static void run_mutation(const char *seed, size_t size, GRand *random) {
    static const uint8_t extremes[] = {0, 1, 0x7f, 0x80, 0xff, '9', '\n'};
    g_autofree uint8_t *bytes = g_memdup2(seed, size);
    for (int change = g_rand_int_range(random, 0, CHANGES); change >= 0; change--) {
        const size_t at = g_rand_int(random) % size;
        const size_t length = (size_t)1 << g_rand_int(random) % 4;
        if (g_rand_boolean(random)) {
            bytes[at] = (uint8_t)g_rand_int(random);
        } else {
            memset(bytes + at, extremes[g_rand_int(random) % sizeof extremes],
                   MIN(length, size - at));
        }
    }
    harness_run(bytes, g_rand_int(random) % 4 ? size : g_rand_int(random) % size);
}

static bool replay(const char *path) {
    g_autofree char *seed = NULL;
    gsize size = 0;
    printf("%s\n", path);
    fflush(stdout);
    if (!g_file_get_contents(path, &seed, &size, NULL) || !size) {
        return false;
    }
    const bool read = harness_run_all((const uint8_t *)seed, size);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < MUTATIONS; round++) {
        run_mutation(seed, size, random);
    }
    return read;
}

int main(int count, char **arguments) {
    g_autoptr(GDir) folder = count == 2 ? g_dir_open(arguments[1], 0, NULL) : NULL;
    bool any_read = false;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(arguments[1], name, NULL);
        any_read |= replay(path);
    }
    if (!any_read) {
        fputs("replay: the folder must hold a seed that can be read as a trace\n", stderr);
    }
    return !any_read;
}
