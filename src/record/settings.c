#include "record/settings.h"

#include "format/tree.h"
#include "record/descriptor.h"
#include "record/os.h"
#include "record/sites.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FLIGHT_BYTES_DEFAULT (512u << 10)
#define FLIGHT_BYTES_LEAST (64u << 10)
#define FLIGHT_BYTES_MOST (1u << 30)

#define NODE_LIMIT_DEFAULT 1000000

/* Whether the variable says `unusual`. */
static bool choose(const char *name, const char *usual, const char *unusual, int *error) {
    const char *value = tmk_os_setting(name);
    if (value && strcmp(value, usual) != 0 && strcmp(value, unusual) != 0) {
        tmk_warn("not recording: %s must be %s or %s", name, usual, unusual);
        *error = EINVAL;
    }
    return value && strcmp(value, unusual) == 0;
}

static bool suits_flight(uint64_t bytes) {
    return bytes >= FLIGHT_BYTES_LEAST && bytes <= FLIGHT_BYTES_MOST;
}

static size_t flight_bytes(int *error) {
    static const char units[] = "KMG";
    const char *value = tmk_os_setting("TICKMARK_FLIGHT_SIZE");
    if (!value) {
        return FLIGHT_BYTES_DEFAULT;
    }
    char *rest = NULL;
    uint64_t bytes = strtoull(value, &rest, 10);
    const char *unit = *rest ? strchr(units, *rest & ~0x20) : NULL;
    if (unit && *unit && bytes <= FLIGHT_BYTES_MOST) {
        bytes <<= 10 * (unit - units + 1);
        rest++;
    }
    if (*rest || !suits_flight(bytes)) {
        tmk_warn("not recording: TICKMARK_FLIGHT_SIZE must be from 64K to 1G, such as 4M");
        *error = EINVAL;
    }
    return (size_t)bytes;
}

static uint32_t node_limit(int *error) {
    const char *value = tmk_os_setting("TICKMARK_NODE_LIMIT");
    char *rest = NULL;
    const uint64_t limit = value ? strtoull(value, &rest, 10) : NODE_LIMIT_DEFAULT;
    if ((rest && *rest) || limit - 1 >= ENTRY_LIMIT) {
        tmk_warn("not recording: TICKMARK_NODE_LIMIT must be from 1 to %u", ENTRY_LIMIT);
        *error = EINVAL;
    }
    return (uint32_t)limit;
}

static uint64_t snapshot_ns(const char *value, int *error) {
    static const struct {
        const char *name;
        uint64_t nanoseconds;
    } words[] = {{"auto", SNAPSHOTS_AUTOMATIC}, {"never", SNAPSHOTS_NEVER}, {"always", 0}},
      units[] = {{"us", 1000}, {"ms", 1000000}, {"s", 1000000000}};
    value = value ? value : tmk_os_setting("TICKMARK_SNAPSHOTS");
    value = value ? value : "auto";
    char *unit = NULL;
    const uint64_t count = strtoull(value, &unit, 10);
    for (size_t index = 0; index < 3; index++) {
        if (strcmp(value, words[index].name) == 0) {
            return words[index].nanoseconds;
        }
        if (unit != value && count <= UINT32_MAX && strcmp(unit, units[index].name) == 0) {
            return count * units[index].nanoseconds;
        }
    }
    tmk_warn("not recording: TICKMARK_SNAPSHOTS must be auto, always, never, or a whole number of "
             "us, ms or s, such as 100ms");
    *error = EINVAL;
    return SNAPSHOTS_NEVER;
}

/* Makes the path absolute, as the host may change directory before a child makes its file. */
static int set_path(char *result, const char *path) {
    size_t length = 0;
    if (path[0] != '/') {
        char directory[PATH_MAX / 2];
        if (!getcwd(directory, sizeof directory)) {
            return errno == ERANGE ? ENAMETOOLONG : errno;
        }
        for (const char *next = directory; *next; next++) {
            if (*next == '%') {
                result[length++] = '%';
            }
            result[length++] = *next;
        }
        result[length++] = '/';
    }
    const size_t size = strlen(path) + 1;
    if (size > PATH_MAX - length) {
        return ENAMETOOLONG;
    }
    memcpy(result + length, path, size);
    return 0;
}

static bool is_valid(const struct tmk_config *config) {
    const unsigned known = TMK_FLIGHT | TMK_START_PAUSED | TMK_PRIVATE_BUFFERS |
                           TMK_NO_WRITER_THREAD | TMK_NO_STOP_AT_EXIT;
    uintptr_t reserved = 0;
    for (size_t index = 0; index < sizeof config->reserved / sizeof *config->reserved; index++) {
        reserved |= config->reserved[index];
    }
    return !reserved && config->node_limit <= ENTRY_LIMIT && !(config->options & ~known) &&
           (!config->flight_bytes || suits_flight(config->flight_bytes));
}

int tmk_settings_read(const struct tmk_config *config) {
    if (!is_valid(config)) {
        return EINVAL;
    }
    struct settings *settings = &tmk_session.settings;
    const unsigned options = config->options;
    int error = 0;
    settings->output = config->output;
    settings->context = config->context;
    settings->flight_bytes = config->flight_bytes ? config->flight_bytes : flight_bytes(&error);
    settings->node_limit = config->node_limit ? config->node_limit : node_limit(&error);
    settings->snapshot_ns = snapshot_ns(config->snapshots, &error);
    settings->private_buffers =
        options & TMK_PRIVATE_BUFFERS || choose("TICKMARK_BUFFERS", "shared", "private", &error);
    settings->writer_thread =
        !(options & TMK_NO_WRITER_THREAD || choose("TICKMARK_WRITER", "1", "0", &error));
    STORE(settings->outlasts_exit, options & TMK_NO_STOP_AT_EXIT);
    const bool flight = options & TMK_FLIGHT || choose("TICKMARK_MODE", "full", "flight", &error);
    const bool monotonic = choose("TICKMARK_CLOCK", "cycles", "monotonic", &error);
    STORE(settings->flight, flight);
    tmk_session.paused = options & TMK_START_PAUSED || choose("TICKMARK_PAUSED", "0", "1", &error);

    const char *run = tmk_os_setting("TICKMARK_RUN");
    settings->run = run ? strtoull(run, NULL, 10) : 0;
    const char *kinds = config->kinds ? config->kinds : tmk_os_setting("TICKMARK_KINDS");
    tmk_kinds_choose(kinds ? kinds : "all");

    const char *path = config->path ? config->path : tmk_os_setting("TICKMARK_OUTPUT");
    settings->path[0] = 0;
    if (!error && !config->output && path && *path) {
        error = set_path(settings->path, path);
    }
    if (settings->path[0] || settings->output || flight) {
        STORE(settings->cycles, !monotonic && tmk_os_cycles_are_steady());
    }
    return error;
}
