/* Each table's rows gather in memory, and its file is open only while they are appended. So any
   number of tables needs one descriptor. */
#include "cli/export_tables.h"

#include "cli/load_tables.h"
#include "cli/output_file.h"
#include "cli/output_folder.h"
#include "present/tables/csv.h"

#include <unistd.h>

enum { FILE_BYTES = 128 << 10, ALL_BYTES = 8 << 20 };

struct csv_file {
    const struct relation *relation;
    char *name;
    GString *pending;
    uint32_t heading_columns; /* in the file, or 0 while there is none */
    uint32_t least_columns;   /* of its first row, or 0 */
};

struct csv_folder {
    struct table_sink sink; /* first */
    struct output_folder folder;
    GArray *files; /* by table */
    size_t room;   /* that all pending rows have */
};

static void clear_file(void *element) {
    struct csv_file *file = element;
    g_free(file->name);
    if (file->pending) {
        g_string_free(file->pending, true);
    }
}

static struct csv_file *file_at(const struct csv_folder *csv, guint index) {
    return &g_array_index(csv->files, struct csv_file, index);
}

static void write_heading(struct csv_file *file, FILE *stream) {
    file->heading_columns = file->relation->column_count;
    for (uint32_t index = 0; index < file->heading_columns; index++) {
        fprintf(stream, "%s%c", file->relation->columns[index].name,
                index + 1 < file->heading_columns ? ',' : '\n');
    }
}

static void close_file(struct csv_folder *csv, const struct csv_file *file, FILE *stream) {
    g_autofree char *path = g_build_filename(csv->folder.path, file->name, NULL);
    output_close(stream, path, csv->sink.error ? NULL : &csv->sink.error);
}

static void flush_file(struct csv_folder *csv, struct csv_file *file) {
    FILE *stream = csv->sink.error
                       ? NULL
                       : (file->heading_columns ? output_folder_reopen : output_folder_add)(
                             &csv->folder, file->name, &csv->sink.error);
    if (stream) {
        if (!file->heading_columns) {
            write_heading(file, stream);
        }
        fwrite(file->pending->str, 1, file->pending->len, stream);
        close_file(csv, file, stream);
    }
    g_string_truncate(file->pending, 0);
}

static void flush_all(struct csv_folder *csv) {
    for (guint index = 0; index < csv->files->len; index++) {
        struct csv_file *file = file_at(csv, index);
        if (file->pending->len) {
            flush_file(csv, file);
        }
        g_string_free(file->pending, true);
        file->pending = g_string_new(NULL);
    }
    csv->room = 0;
}

static void define(struct table_sink *sink, const struct relation *relation) {
    struct csv_folder *csv = (struct csv_folder *)sink;
    if (relation->index == csv->files->len) {
        const struct csv_file file = {relation, g_strconcat(relation->name, ".csv", NULL),
                                      g_string_new(NULL), 0, 0};
        g_array_append_val(csv->files, file);
    }
}

static void add(struct table_sink *sink, const struct relation *relation,
                const struct cell *cells) {
    struct csv_folder *csv = (struct csv_folder *)sink;
    struct csv_file *file = file_at(csv, relation->index);
    const size_t room_before = file->pending->allocated_len;
    file->least_columns = file->least_columns ? file->least_columns : relation->column_count;
    csv_append_row(file->pending, cells, relation->column_count);
    csv->room += file->pending->allocated_len - room_before;
    if (csv->room > ALL_BYTES) {
        flush_all(csv);
    } else if (file->pending->len >= FILE_BYTES) {
        flush_file(csv, file);
    }
}

/* Skips the old heading, and gives every row all its commas. */
static void copy_padded(FILE *from, FILE *to, uint32_t column_count) {
    bool in_heading = true;
    bool quoted = false;
    uint32_t columns = 1;
    for (int byte = 0; (byte = getc_unlocked(from)) != EOF;) {
        if (in_heading) {
            in_heading = byte != '\n';
            continue;
        }
        quoted ^= byte == '"';
        columns += !quoted && byte == ',';
        if (!quoted && byte == '\n') {
            for (; columns < column_count; columns++) {
                putc_unlocked(',', to);
            }
            columns = 1;
        }
        putc_unlocked(byte, to);
    }
}

/* For a table that gained columns after its first row. */
static void widen(struct csv_folder *csv, struct csv_file *file) {
    g_autofree char *path = g_build_filename(csv->folder.temporary, file->name, NULL);
    FILE *narrow = fopen(path, "re");
    if (!narrow || unlink(path) != 0) {
        output_failure(path, &csv->sink.error);
    }
    FILE *wide =
        csv->sink.error ? NULL : output_folder_reopen(&csv->folder, file->name, &csv->sink.error);
    if (narrow && wide) {
        write_heading(file, wide);
        copy_padded(narrow, wide, file->heading_columns);
        if (ferror(narrow)) {
            output_failure(path, &csv->sink.error);
        }
        close_file(csv, file, wide);
    }
    if (narrow) {
        fclose(narrow);
    }
}

static bool finish_files(struct csv_folder *csv, GError **error) {
    for (guint index = 0; index < csv->files->len; index++) {
        struct csv_file *file = file_at(csv, index);
        flush_file(csv, file);
        if (!csv->sink.error && file->least_columns &&
            file->least_columns < file->relation->column_count) {
            widen(csv, file);
        }
    }
    return sink_is_sound(&csv->sink, error);
}

bool export_csv(const struct export_request *request, GError **error) {
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(struct csv_file));
    g_array_set_clear_func(files, clear_file);
    struct csv_folder csv = {.sink = {.define = define, .add = add}, .files = files};
    if (!output_folder_open(&csv.folder, request->output, request->inputs, request->input_count,
                            error)) {
        return false;
    }
    struct tables *tables = tables_new(&csv.sink, NULL);
    const bool fine = load_tables(tables, &csv.sink, request->inputs[0], request->reading, error) &&
                      finish_files(&csv, error) && output_folder_finish(&csv.folder, error);
    output_folder_abandon(&csv.folder);
    tables_free(tables);
    g_clear_error(&csv.sink.error);
    return fine;
}
