/* The least that a program can do to put the benchmark's events in SQLite, one row at a time, with
   the export's tables and pragmas. `insert_rows allocations|mix EVENTS DATABASE` */
#include <err.h>
#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct recorder {
    int64_t time_ns;
    int64_t thread;
};

static sqlite3 *database;
static sqlite3_stmt *allocate, *release, *copy, *safepoint, *occupancy, *resize;

static inline struct recorder recorder_for_thread(void) { return (struct recorder){0, getpid()}; }

static void check(int status) {
    if (status != SQLITE_OK && status != SQLITE_DONE) {
        errx(1, "%s", sqlite3_errmsg(database));
    }
}

static void insert(struct recorder *recorder, sqlite3_stmt *statement) {
    sqlite3_bind_int64(statement, 1, recorder->time_ns += 20);
    sqlite3_bind_int64(statement, 2, recorder->thread);
    check(sqlite3_step(statement));
    sqlite3_reset(statement);
}

static void bind_integers(sqlite3_stmt *statement, const uint64_t *values, size_t count) {
    for (size_t index = 0; index < count; index++) {
        sqlite3_bind_int64(statement, (int)index + 3, (int64_t)values[index]);
    }
}

#define INTEGERS(statement, ...)                                                                   \
    bind_integers(statement, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / 8)
#define BIND_allocate(...) INTEGERS(allocate, __VA_ARGS__)
#define BIND_release(...) INTEGERS(release, __VA_ARGS__)
#define BIND_copy(...) INTEGERS(copy, __VA_ARGS__)
#define BIND_safepoint() (void)0
#define BIND_occupancy(pool, share)                                                                \
    (INTEGERS(occupancy, pool), sqlite3_bind_double(occupancy, 4, share))
#define BIND_resize(reason, change)                                                                \
    (sqlite3_bind_text(resize, 3, reason, -1, SQLITE_STATIC), sqlite3_bind_int64(resize, 4, change))
#define RECORD(recorder, name, ...) (BIND_##name(__VA_ARGS__), insert(recorder, name))

#include "data.h"

static sqlite3_stmt *add_table(const char *name, const char *columns, const char *parameters) {
    char *create =
        sqlite3_mprintf("CREATE TABLE \"%w\" (time_ns INTEGER, thread INTEGER%s)", name, columns);
    char *add = sqlite3_mprintf("INSERT INTO \"%w\" VALUES (?, ?%s)", name, parameters);
    sqlite3_stmt *statement = NULL;
    check(sqlite3_exec(database, create, NULL, NULL, NULL));
    check(sqlite3_prepare_v2(database, add, -1, &statement, NULL));
    sqlite3_free(create);
    sqlite3_free(add);
    return statement;
}

int main(int count, char **arguments) {
    if (count != 4) {
        errx(2, "usage: insert_rows allocations|mix EVENTS DATABASE");
    }
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    check(sqlite3_open_v2(arguments[3], &database,
                          SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, NULL));
    check(sqlite3_exec(database,
                       "PRAGMA page_size = 8192; PRAGMA journal_mode = OFF;"
                       "PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE;"
                       "PRAGMA cache_size = -4096; PRAGMA temp_store = FILE; BEGIN",
                       NULL, NULL, NULL));
    allocate = add_table(
        "allocate", ", pool INTEGER, base INTEGER, size INTEGER, pool_label TEXT, base_label TEXT",
        ", ?, ?, ?, NULL, NULL");
    release = add_table("release", ", pool INTEGER, base INTEGER, pool_label TEXT, base_label TEXT",
                        ", ?, ?, NULL, NULL");
    copy = add_table("copy",
                     ", [from] INTEGER, [to] INTEGER, size INTEGER, age INTEGER, promoted INTEGER, "
                     "from_label TEXT, to_label TEXT",
                     ", ?, ?, ?, ?, ?, NULL, NULL");
    safepoint = add_table("safepoint", "", "");
    occupancy = add_table("occupancy", ", pool INTEGER, share REAL", ", ?, ?");
    resize = add_table("resize", ", reason TEXT, change INTEGER", ", ?, ?");
    emit_events(strcmp(arguments[1], "mix") == 0, strtoull(arguments[2], NULL, 10), NULL);
    check(sqlite3_exec(database, "COMMIT", NULL, NULL, NULL));
    return 0;
}
