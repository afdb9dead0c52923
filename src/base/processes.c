#include "base/processes.h"

#include <inttypes.h>
#include <string.h>

enum { READ_SIZE = 4096, TRIES = 100, WAIT_US = 1000 };

GStrv process_fields(uint64_t pid) {
    g_autofree char *path = g_strdup_printf("/proc/%" PRIu64 "/stat", pid);
    g_autofree char *text = NULL;
    const char *name_end = g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;
    g_auto(GStrv) fields = g_strsplit(name_end ? name_end : "", " ", 0);
    return g_strv_length(fields) > PROCESS_ENVIRONMENT_END ? g_steal_pointer(&fields) : NULL;
}

/* An exec ends the old environment between two reads, and shows none until it has laid out the new
   one. It sets the start of the code after that. */
static bool was_cut_by_exec(uint64_t pid, size_t size) {
    g_auto(GStrv) fields = size % READ_SIZE ? NULL : process_fields(pid);
    if (!fields || !process_number(fields, PROCESS_VIRTUAL_SIZE)) {
        return false;
    }
    return !process_number(fields, PROCESS_CODE_START) ||
           process_number(fields, PROCESS_ENVIRONMENT_START) + size <
               process_number(fields, PROCESS_ENVIRONMENT_END);
}

static bool environment_may_hold(uint64_t pid, const char *text) {
    g_autofree char *path = g_strdup_printf("/proc/%" PRIu64 "/environ", pid);
    for (unsigned tries = 0; tries < TRIES; tries++) {
        g_autofree char *variables = NULL;
        gsize size = 0;
        if (!g_file_get_contents(path, &variables, &size, NULL)) {
            return false;
        }
        if (memmem(variables, size, text, strlen(text))) {
            return true;
        }
        if (!was_cut_by_exec(pid, size)) {
            return false;
        }
        g_usleep(WAIT_US);
    }
    return true;
}

bool some_environment_may_hold(const char *text) {
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    bool found = false;
    for (const char *name = NULL; processes && !found && (name = g_dir_read_name(processes));) {
        const uint64_t pid = g_ascii_strtoull(name, NULL, 10);
        found = pid && environment_may_hold(pid, text);
    }
    return found;
}
