#include "cli/export_tables.h"

#include "base/error.h"
#include "cli/leftovers.h"
#include "cli/load_tables.h"
#include "cli/output_file.h"
#include "present/tables/database.h"

#include <unistd.h>

static bool write_database(const struct export_request *request, const char *path,
                           const char *shown_name, GError **error) {
    struct database database;
    database_open(&database, path, shown_name);
    struct tables *tables = tables_new(&database.sink, NULL);
    bool fine = load_tables(tables, &database.sink, request->inputs[0], request->reading, error);
    if (fine) {
        database_finish(&database);
        fine = sink_is_sound(&database.sink, error);
    }
    database_close(&database);
    tables_free(tables);
    return fine;
}

/* SQLite must seek, so a pipe gets a copy of a finished file. */
static bool stream_database(const struct export_request *request, FILE *out, GError **error) {
    g_autofree char *path = NULL;
    sigset_t held = leftovers_hold();
    const int descriptor = g_file_open_tmp("tickmark-XXXXXX", &path, error);
    if (descriptor >= 0) {
        leftovers_add(path);
    }
    leftovers_release(&held);
    if (descriptor < 0) {
        return false;
    }
    bool fine = write_database(request, path, path, error);
    held = leftovers_hold();
    unlink(path);
    leftovers_forget(path);
    leftovers_release(&held);
    char block[1 << 16];
    for (ssize_t size = 0;
         fine && !ferror(out) && (size = read(descriptor, block, sizeof block));) {
        fine = size > 0 || output_failure(path, error);
        fwrite(block, 1, fine ? (size_t)size : 0, out);
    }
    close(descriptor);
    return fine;
}

/* SQLite would apply the older database's journal to the new one. */
static bool has_no_journal(const char *path, GError **error) {
    static const char *const suffixes[] = {"-wal", "-journal"};
    for (size_t index = 0; index < G_N_ELEMENTS(suffixes); index++) {
        g_autofree char *journal = g_strconcat(path, suffixes[index], NULL);
        if (g_file_test(journal, G_FILE_TEST_EXISTS)) {
            return fail(error,
                        "%s may be in use, since %s exists; close it, or choose another name", path,
                        journal);
        }
    }
    return true;
}

bool export_sqlite(const struct export_request *request, GError **error) {
    struct output_file file;
    if (!output_file_open(&file, request->output, request->inputs, request->input_count, error)) {
        return false;
    }
    bool fine = false;
    if (file.temporary) {
        fine = has_no_journal(file.path, error) &&
               write_database(request, file.temporary, request->output, error);
    } else if (isatty(fileno(file.stream))) {
        fail(error, "a database cannot go to a terminal; give -o a file");
    } else {
        fine = stream_database(request, file.stream, error);
    }
    fine = fine && output_file_finish(&file, error);
    output_file_abandon(&file);
    return fine;
}
