/* Running a statement costs more than inserting its row, so a busy table gathers rows, and inserts
   many with one statement. Only some tables may do so, which bounds the memory. */
#include "present/tables/database.h"

#include "base/error.h"
#include "present/tables/fixed.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    BATCH_CELLS = 512,
    BATCH_TEXT = 32 * 1024,
    BATCH_LIMIT = 64,
    ROWS_BEFORE_BATCH = 256,
};

struct batch {
    sqlite3_stmt *statement;
    uint32_t capacity; /* in cells: a whole number of rows */
    uint32_t used;
    size_t text_used;
    struct cell cells[BATCH_CELLS];
    struct cell bound[BATCH_CELLS]; /* what the statement already has */
    char text[BATCH_TEXT];
};

struct store {
    uint32_t column_count; /* 0 until the table exists */
    uint64_t single_rows;
    sqlite3_stmt *single;
    struct batch *batch;
};

static const char *const type_names[] = {
    [COLUMN_INTEGER] = "INTEGER",    [COLUMN_KEY] = "INTEGER PRIMARY KEY",
    [COLUMN_ADDRESS] = ADDRESS_TYPE, [COLUMN_REAL] = "REAL",
    [COLUMN_NUMBER] = "NUMERIC",     [COLUMN_TEXT] = "TEXT",
};

static void check(struct database *database, int status) {
    if (status != SQLITE_OK && status != SQLITE_DONE && !database->sink.error) {
        const int cause = status == SQLITE_IOERR ? sqlite3_system_errno(database->handle) : 0;
        fail(&database->sink.error, "cannot write %s: %s", database->shown_name,
             cause ? g_strerror(cause) : sqlite3_errmsg(database->handle));
    }
}

static void execute(struct database *database, const char *statements) {
    if (!database->sink.error) {
        check(database, sqlite3_exec(database->handle, statements, NULL, NULL, NULL));
    }
}

static sqlite3_stmt *prepare_insert(struct database *database, const struct relation *relation,
                                    uint32_t row_count) {
    /* To be able to undo a statement of many rows, SQLite would copy each page that it changes. */
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "INSERT OR FAIL INTO \"%s\" VALUES", relation->name);
    for (uint32_t row = 0; row < row_count; row++) {
        g_string_append(text, row ? ",(?" : "(?");
        for (uint32_t column = 1; column < relation->column_count; column++) {
            g_string_append(text, ",?");
        }
        g_string_append_c(text, ')');
    }
    sqlite3_stmt *statement = NULL;
    check(database, sqlite3_prepare_v2(database->handle, text->str, -1, &statement, NULL));
    return statement;
}

static int bind_large(sqlite3_stmt *statement, int position, uint64_t number) {
    char digits[LARGE_NUMBER_DIGITS + 1];
    snprintf(digits, sizeof digits, "%0*" PRIu64, LARGE_NUMBER_DIGITS, number);
    return sqlite3_bind_blob(statement, position, digits, LARGE_NUMBER_DIGITS, SQLITE_TRANSIENT);
}

static inline int bind(sqlite3_stmt *statement, int position, const struct cell *cell) {
    switch (cell->type) {
    case CELL_NULL:
        return sqlite3_bind_null(statement, position);
    case CELL_REAL:
        return sqlite3_bind_double(statement, position, cell->real);
    case CELL_TEXT:
        return sqlite3_bind_text(statement, position, cell->text, (int)cell->length, SQLITE_STATIC);
    default:
        return cell->type == CELL_UNSIGNED && cell->number > INT64_MAX
                   ? bind_large(statement, position, cell->number)
                   : sqlite3_bind_int64(statement, position, cell->signed_number);
    }
}

static void run(struct database *database, sqlite3_stmt *statement, int status) {
    check(database, status == SQLITE_OK ? sqlite3_step(statement) : status);
    sqlite3_reset(statement);
}

static void insert_one(struct database *database, const struct store *store,
                       const struct cell *cells) {
    int status = SQLITE_OK;
    for (uint32_t index = 0; index < store->column_count; index++) {
        status |= bind(store->single, (int)index + 1, &cells[index]);
    }
    run(database, store->single, status);
}

static void insert_batch(struct database *database, struct batch *batch) {
    int status = SQLITE_OK;
    for (uint32_t index = 0; index < batch->used; index++) {
        const struct cell *cell = &batch->cells[index];
        struct cell *bound = &batch->bound[index];
        if (cell->type == CELL_TEXT || cell->type != bound->type || cell->number != bound->number) {
            status |= bind(batch->statement, (int)index + 1, cell);
            *bound = *cell;
        }
    }
    run(database, batch->statement, status);
    batch->used = 0;
    batch->text_used = 0;
}

static void insert_singly(struct database *database, const struct store *store) {
    struct batch *batch = store->batch;
    for (uint32_t first = 0; batch && first < batch->used && !database->sink.error;
         first += store->column_count) {
        insert_one(database, store, &batch->cells[first]);
    }
    if (batch) {
        batch->used = 0;
        batch->text_used = 0;
    }
}

/* Returns false if the row's text does not fit. */
static bool gather(struct batch *batch, const struct cell *cells, uint32_t count) {
    struct cell *copies = &batch->cells[batch->used];
    for (uint32_t index = 0; index < count; index++) {
        copies[index] = cells[index];
        if (cells[index].type == CELL_TEXT) {
            if (cells[index].length > BATCH_TEXT - batch->text_used) {
                return false;
            }
            copies[index].text =
                memcpy(batch->text + batch->text_used, cells[index].text, cells[index].length);
            batch->text_used += cells[index].length;
        }
    }
    batch->used += count;
    return true;
}

static void start_batch(struct database *database, struct store *store,
                        const struct relation *relation) {
    const uint32_t row_count = BATCH_CELLS / store->column_count;
    store->batch = g_new0(struct batch, 1);
    store->batch->statement = prepare_insert(database, relation, row_count);
    store->batch->capacity = row_count * store->column_count;
    database->batch_count++;
}

static void add(struct table_sink *sink, const struct relation *relation,
                const struct cell *cells) {
    struct database *database = (struct database *)sink;
    if (sink->error) {
        return;
    }
    struct store *store = &g_array_index(database->stores, struct store, relation->index);
    struct batch *batch = store->batch;
    if (batch && gather(batch, cells, store->column_count)) {
        if (batch->used == batch->capacity) {
            insert_batch(database, batch);
        }
        return;
    }
    insert_singly(database, store);
    store->single = store->single ? store->single : prepare_insert(database, relation, 1);
    insert_one(database, store, cells);
    if (++store->single_rows == ROWS_BEFORE_BATCH && database->batch_count < BATCH_LIMIT &&
        store->column_count < BATCH_CELLS) {
        start_batch(database, store, relation);
    }
}

static void settle(struct database *database, struct store *store) {
    insert_singly(database, store);
    if (store->batch) {
        sqlite3_finalize(store->batch->statement);
        g_free(store->batch);
        database->batch_count--;
    }
    sqlite3_finalize(store->single);
    *store = (struct store){.column_count = store->column_count};
}

static void define(struct table_sink *sink, const struct relation *relation) {
    struct database *database = (struct database *)sink;
    if (sink->error || (!relation->wanted && !database->defines_unwanted)) {
        return;
    }
    g_array_set_size(database->stores, MAX(database->stores->len, relation->index + 1));
    struct store *store = &g_array_index(database->stores, struct store, relation->index);
    const bool is_new = !store->column_count;
    if (is_new && ++database->table_count > FIXED_TABLE_COUNT + DATABASE_TABLE_LIMIT) {
        fail(&sink->error,
             "the trace has more than %d types of event, too many for one database; export it to "
             "csv, or query tables by name",
             DATABASE_TABLE_LIMIT);
        return;
    }
    settle(database, store);
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t index = store->column_count; index < relation->column_count; index++) {
        if (!index) {
            g_string_append_printf(text, "CREATE TABLE \"%s\" (", relation->name);
        } else if (is_new) {
            g_string_append(text, ", ");
        } else {
            g_string_append_printf(text, "; ALTER TABLE \"%s\" ADD COLUMN ", relation->name);
        }
        const struct column *column = &relation->columns[index];
        g_string_append_printf(text, "\"%s\" %s", column->name, type_names[column->type]);
    }
    execute(database, g_string_append(text, is_new ? ")" : "")->str);
    store->column_count = relation->column_count;
}

void database_open(struct database *database, const char *path, const char *shown_name) {
    *database = (struct database){.sink = {.define = define, .add = add},
                                  .shown_name = g_strdup(shown_name),
                                  .stores = g_array_new(false, true, sizeof(struct store))};
    /* A relative path could be taken for a URI. */
    g_autofree char *plain =
        !path ? g_strdup("") : g_strconcat(*path == '/' ? "" : "./", path, NULL);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    check(database, sqlite3_open_v2(plain, &database->handle,
                                    SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL));
    execute(database, "PRAGMA page_size = 8192; PRAGMA journal_mode = OFF;"
                      "PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE;"
                      "PRAGMA cache_size = -4096; PRAGMA temp_store = FILE; BEGIN");
}

static void settle_all(struct database *database) {
    for (guint index = 0; index < database->stores->len; index++) {
        settle(database, &g_array_index(database->stores, struct store, index));
    }
}

void database_finish(struct database *database) {
    settle_all(database);
    /* Finding the pause at some moment is the one common join that SQLite cannot index by itself.
     */
    if (database->stores->len > TABLE_PAUSES &&
        g_array_index(database->stores, struct store, TABLE_PAUSES).column_count) {
        execute(database, "CREATE INDEX \"pauses by time\" ON pauses (time_ns)");
    }
    execute(database, "COMMIT");
}

void database_close(struct database *database) {
    settle_all(database);
    sqlite3_close(database->handle);
    g_array_unref(database->stores);
    g_free(database->shown_name);
    g_clear_error(&database->sink.error);
}
