/* tickmark sql */
#include "base/error.h"
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/load_tables.h"
#include "cli/summarise.h"
#include "present/tables/query.h"
#include "present/tables/result.h"
#include "present/tables/schema_text.h"

#include <unistd.h>

static const char usage[] =
    "Usage: tickmark sql FILE QUERY [OPTIONS]\n"
    "       tickmark sql FILE --schema\n\n"
    "Answers a query in SQLite's SQL. There is a table for each type of event, and\n"
    "tables of phases, pauses, collections, counters, sites, snapshots and more.\n"
    "Either FILE or QUERY may be - for standard input.\n\n"
    "Options:\n"
    "  --schema              list this trace's tables and their columns\n"
    "  --json                print a JSON array, with an object for each row\n"
    "  --csv                 print comma-separated values\n"
    "  --executable PROGRAM  take function names from it, for a Spacetime profile\n"
    "  --tick-rate RATE      ticks a second, such as 2.4GHz, for MPS telemetry\n\n"
    "Examples:\n"
    "  tickmark sql gc.tmk 'SELECT * FROM pauses ORDER BY duration_ns DESC LIMIT 5'\n"
    "  tickmark sql gc.tmk 'SELECT reason, count(*) FROM collections GROUP BY 1'\n"
    "  tickmark sql gc.tmk - --csv < growth.sql > growth.csv\n";

struct request {
    const char *path;
    const char *query;
    struct read_options reading;
    enum result_style style;
    bool schema;
};

static bool take_style(struct request *request, enum result_style style, GError **error) {
    const bool agrees = request->style == RESULT_TEXT || request->style == style;
    request->style = style;
    return agrees || fail(error, "choose one of --json and --csv");
}

static bool take_option(void *context, int option, GError **error) {
    struct request *request = context;
    switch (option) {
    case 's':
        return request->schema = true;
    case 'j':
        return take_style(request, RESULT_JSON, error);
    case 'c':
        return take_style(request, isatty(STDOUT_FILENO) ? RESULT_CSV_ESCAPED : RESULT_CSV, error);
    default:
        return false;
    }
}

/* A query that opens with a comment would be taken for an option. */
static void skip_opening_comments(int count, char **arguments) {
    for (int index = 1; index < count; index++) {
        while (g_str_has_prefix(arguments[index], "--") && strchr(arguments[index], '\n')) {
            arguments[index] = strchr(arguments[index], '\n');
        }
    }
}

static bool parse(struct request *request, int count, char **arguments, GError **error) {
    static const struct option options[] = {
        {"schema", no_argument, NULL, 's'},
        {"json", no_argument, NULL, 'j'},
        {"csv", no_argument, NULL, 'c'},
        {0},
    };
    skip_opening_comments(count, arguments);
    const struct syntax syntax = {usage, options, take_option};
    if (!arguments_read(count, arguments, &syntax, request, &request->reading, error)) {
        return false;
    }
    if (count - optind != (request->schema ? 1 : 2)) {
        return fail(error, "sql takes a trace file, and either a query in quotes or --schema; see "
                           "'tickmark sql --help'");
    }
    request->path = arguments[optind];
    if (request->schema) {
        return request->style == RESULT_TEXT ||
               fail(error, "--schema prints only text; for --json or --csv, query sqlite_schema");
    }
    request->query = arguments[optind + 1];
    return strcmp(request->path, "-") != 0 || strcmp(request->query, "-") != 0 ||
           fail(error, "the trace and the query cannot both come from standard input");
}

static char *read_query(GError **error) {
    enum { QUERY_LIMIT = 1 << 20 };
    g_autofree char *text = g_malloc0(QUERY_LIMIT + 1);
    const size_t length = fread(text, 1, QUERY_LIMIT, stdin);
    if (!feof(stdin) || strlen(text) != length) {
        fail(error, "standard input must hold a query: text of less than 1 MiB");
        return NULL;
    }
    return g_steal_pointer(&text);
}

static bool print_schema(const struct request *request, GError **error) {
    g_autoptr(GHashTable) none = g_hash_table_new(g_str_hash, g_str_equal);
    struct schema_text schema;
    schema_text_init(&schema);
    struct tables *tables = tables_new(&schema.sink, none);
    const bool fine = load_tables(tables, &schema.sink, request->path, request->reading, error);
    if (fine) {
        schema_text_print(&schema, stdout);
    }
    schema_text_clear(&schema);
    tables_free(tables);
    return fine;
}

/* The query is tried on the fixed tables first. That finds most mistakes before a long trace is
   read, and shows whether its events can be skipped. */
static bool load(struct database *database, struct tables *tables, const struct request *request,
                 GError **error) {
    struct read_options reading = request->reading;
    bool lacks_table = false;
    g_autoptr(GError) mistake = NULL;
    if (!sink_is_sound(&database->sink, error)) {
        return false;
    }
    sqlite3_finalize(query_prepare(database->handle, request->query, &lacks_table, &mistake));
    if (mistake && !lacks_table) {
        return fail(error, "%s", mistake->message);
    }
    reading.only_count_events =
        !lacks_table && !database->defines_unwanted && !tables_need_events(tables);
    if (!load_tables(tables, &database->sink, request->path, reading, error)) {
        return false;
    }
    database_finish(database);
    return sink_is_sound(&database->sink, error);
}

static bool answer(const struct request *request, GError **error) {
    g_autoptr(GHashTable) words = query_words(request->query);
    struct database database;
    database_open(&database, NULL, "a temporary database (set TMPDIR to move it)");
    database.defines_unwanted = query_reads_schema(words);
    struct tables *tables = tables_new(&database.sink, words);
    bool lacks_table = false;
    sqlite3_stmt *statement =
        load(&database, tables, request, error)
            ? query_prepare(database.handle, request->query, &lacks_table, error)
            : NULL;
    const bool fine =
        statement && (result_print(statement, request->style, stdout) ||
                      fail(error, "the query failed: %s", sqlite3_errmsg(database.handle)));
    sqlite3_finalize(statement);
    database_close(&database);
    tables_free(tables);
    return fine;
}

int sql_command(int count, char **arguments) {
    g_autoptr(GError) error = NULL;
    g_autofree char *piped = NULL;
    struct request request = {.style = RESULT_TEXT};
    if (!parse(&request, count, arguments, &error)) {
        return status_after(error);
    }
    bool fine = true;
    if (request.schema) {
        fine = print_schema(&request, &error);
    } else {
        if (g_strcmp0(request.query, "-") == 0) {
            piped = read_query(&error);
            request.query = piped;
        }
        fine = request.query && answer(&request, &error);
    }
    return fine && output_is_written(stdout, &error) ? STATUS_FINE : complain(error);
}
