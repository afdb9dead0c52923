#include "present/tables/query.h"

#include "base/error.h"

#define SCHEMA_HINT "'tickmark sql FILE --schema' lists the tables and columns"
#define ONLY_READS "a query may only read, as SELECT and WITH do"

static bool is_in_word(char byte) {
    return g_ascii_isalnum(byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

GHashTable *query_words(const char *query) {
    GHashTable *words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    while (*query) {
        gssize length = 0;
        while (is_in_word(query[length])) {
            length++;
        }
        g_hash_table_add(words, g_ascii_strdown(query, length));
        query += MAX(length, 1);
    }
    return words;
}

static gboolean names_schema(void *word, void *value, void *context) {
    (void)value;
    (void)context;
    return g_str_has_prefix(word, "sqlite_") || g_str_has_prefix(word, "pragma");
}

bool query_reads_schema(GHashTable *words) {
    return g_hash_table_find(words, names_schema, NULL) != NULL;
}

/* Some pragmas act as soon as they are compiled. ATTACH counts as reading, but creates its file. */
static int authorise(void *context, int action, const char *name, const char *argument,
                     const char *schema, const char *trigger) {
    static const char *const describing[] = {"table_info", "table_xinfo", "table_list",
                                             "index_info", "index_list",  "function_list",
                                             NULL};
    (void)context;
    (void)argument;
    (void)schema;
    (void)trigger;
    g_autofree char *pragma = action == SQLITE_PRAGMA ? g_ascii_strdown(name, -1) : NULL;
    const bool denied = action == SQLITE_ATTACH || (pragma && !g_strv_contains(describing, pragma));
    return denied ? SQLITE_DENY : SQLITE_OK;
}

/* The word that a syntax error is near, if it is a keyword. */
static char *keyword_in(const char *message) {
    g_auto(GStrv) parts = g_strsplit(message, "\"", 3);
    const bool found = g_strv_length(parts) == 3 && g_str_equal(parts[0], "near ") &&
                       sqlite3_keyword_check(parts[1], (int)strlen(parts[1]));
    return found ? g_strdup(parts[1]) : NULL;
}

static void explain(sqlite3 *handle, const char *query, GError **error) {
    const char *message = sqlite3_errmsg(handle);
    g_autofree char *keyword = keyword_in(message);
    if (sqlite3_errcode(handle) == SQLITE_AUTH) {
        fail(error, ONLY_READS);
    } else if (*query == '.') {
        fail(error, "a query is SQL, and not a command of the sqlite3 program; " SCHEMA_HINT);
    } else if (g_str_has_prefix(message, "no such table") ||
               g_str_has_prefix(message, "no such column")) {
        fail(error, "%s; " SCHEMA_HINT, message);
    } else if (keyword) {
        fail(error, "the query is wrong: %s; if that is a name, put it in double quotes", message);
    } else {
        fail(error, "the query is wrong: %s", message);
    }
}

static bool is_blank(sqlite3 *handle, const char *text) {
    sqlite3_stmt *statement = NULL;
    const bool blank =
        sqlite3_prepare_v2(handle, text, -1, &statement, NULL) == SQLITE_OK && !statement;
    sqlite3_finalize(statement);
    return blank;
}

sqlite3_stmt *query_prepare(sqlite3 *handle, const char *query, bool *lacks_table, GError **error) {
    /* A misspelt "name" would otherwise be a string, and give a wrong answer. */
    sqlite3_db_config(handle, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_set_authorizer(handle, authorise, NULL);
    sqlite3_stmt *statement = NULL;
    const char *rest = NULL;
    if (sqlite3_prepare_v2(handle, query, -1, &statement, &rest) != SQLITE_OK) {
        *lacks_table = g_str_has_prefix(sqlite3_errmsg(handle), "no such table");
        explain(handle, query, error);
    } else if (!statement) {
        fail(error, "the query is empty");
    } else if (!sqlite3_stmt_readonly(statement) || !sqlite3_column_count(statement)) {
        fail(error, ONLY_READS);
    } else if (!is_blank(handle, rest)) {
        fail(error, "give one statement at a time; WITH can name the steps of a query");
    } else {
        return statement;
    }
    sqlite3_finalize(statement);
    return NULL;
}
