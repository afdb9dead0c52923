/* replay FOLDER: runs the harness on each seed, and on the same mutations of it every time. */
#include "harness.h"
#include "mutate.h"

#include <glib.h>
#include <stdio.h>

enum { MUTATIONS = 100 };

static void run_mutation(const char *seed, size_t size, GRand *random) {
    g_autofree uint8_t *bytes = g_memdup2(seed, size);
    mutate(bytes, size, random);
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
