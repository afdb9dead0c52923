/* pprof's gzipped protocol buffer. Its lists may be interleaved, so each string, function and
   location is written when a sample first needs it. */
#include "analyse/stacks.h"
#include "base/numbering.h"
#include "present/escape.h"
#include "present/export/buffer.h"
#include "present/export/profiles.h"
#include "present/export/protobuf.h"

#include <unistd.h>
#include <zlib.h>

enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE = 2, PROFILE_MAPPING = 3, PROFILE_LOCATION = 4 };
enum { PROFILE_FUNCTION = 5, PROFILE_STRING = 6, PROFILE_COMMENT = 13, PROFILE_DEFAULT_TYPE = 14 };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES = 2, SAMPLE_LABEL = 3 };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_INLINING = 10 };
enum { LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_LINE = 4 };
enum { FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_FILE = 4 };

enum { ONLY_MAPPING = 1, MESSAGE_ROOM = 12 * FIELD_ROOM };

struct pprof {
    const struct profile *profile;
    struct place_names names;
    struct buffer buffer;
    GHashTable *strings;   /* from a text to its index */
    GHashTable *functions; /* a numbering of names with files */
    GHashTable *locations; /* a numbering of points with their callees */
    GArray *stack;         /* of uint32_t: the locations of one sample */
    GArray *lines;         /* of struct line: those of one location */
    guint column_count;
};

struct line {
    uint32_t function;
    uint32_t number;
};

/* One figure of one sample. */
struct cell {
    struct {
        uint32_t calls;
        uint32_t node;
        uint32_t point;
        uint32_t target;
    } sample;
    uint32_t column;
    int64_t figure;
};

/* pprof prints strings as they are, so they are first made safe for a terminal. */
static uint32_t string_index(struct pprof *pprof, const char *text) {
    void *index = NULL;
    if (!g_hash_table_lookup_extended(pprof->strings, text, NULL, &index)) {
        index = GUINT_TO_POINTER(g_hash_table_size(pprof->strings));
        g_hash_table_insert(pprof->strings, g_strdup(text), index);
        g_autofree char *safe = escape_string(text, ESCAPE_BARE);
        char *out = buffer_room(&pprof->buffer, FIELD_ROOM + strlen(safe));
        buffer_commit(&pprof->buffer, protobuf_text(out, PROFILE_STRING, safe, strlen(safe)));
    }
    return GPOINTER_TO_UINT(index);
}

static uint32_t index_of_name(struct pprof *pprof, uint32_t name) {
    g_autofree char *text = place_name_text(pprof->names.all->pdata[name]);
    return string_index(pprof, text);
}

static char *open_message(struct pprof *pprof, unsigned field, size_t more_fields) {
    return protobuf_open(buffer_room(&pprof->buffer, MESSAGE_ROOM + more_fields * FIELD_ROOM),
                         field);
}

/* A message whose fields are 1 and 2: a type and its unit, a function and its line, or a label. */
static char *write_pair(char *out, unsigned field, uint64_t first, uint64_t second) {
    char *pair = protobuf_open(out, field);
    return protobuf_close(pair, protobuf_number(protobuf_number(pair, 1, first), 2, second));
}

static void add_line(struct pprof *pprof, uint32_t name, struct frame frame) {
    const uint32_t text = index_of_name(pprof, name);
    const uint32_t file = string_index(pprof, frame.file ? frame.file : "");
    const uint64_t key = (uint64_t)text << 32 | file;
    struct line line = {numbering_find(pprof->functions, key), frame.line};
    if (line.function == NO_NUMBER) {
        line.function =
            numbering_set(pprof->functions, key, g_hash_table_size(pprof->functions) + 1);
        char *function = open_message(pprof, PROFILE_FUNCTION, 0);
        char *out = protobuf_number(function, FUNCTION_ID, line.function);
        out = protobuf_number(protobuf_number(out, FUNCTION_NAME, text), FUNCTION_FILE, file);
        buffer_commit(&pprof->buffer, protobuf_close(function, out));
    }
    g_array_append_val(pprof->lines, line);
}

static struct frame frame_of(const struct place *place, uint32_t level) {
    return place->frame_count ? place->frames[level] : (struct frame){0};
}

/* The same frames as a tree of functions has, innermost first. Either place may be 0. */
static void find_lines(struct pprof *pprof, uint32_t point, uint32_t callee) {
    const struct place *place = profile_place(pprof->profile, point);
    const struct place *function = profile_place(pprof->profile, callee);
    const struct frame whole = frame_of(function, frames_shown(function) - 1);
    const uint32_t called = place_names_find_function(&pprof->names, BY_FUNCTION, callee);
    const bool inside = callee && point_is_inside(place, function);
    g_array_set_size(pprof->lines, 0);
    for (uint32_t level = 0; level < frames_shown(place); level++) {
        struct frame frame = frame_of(place, level);
        if (inside && level + 1 == frames_shown(place)) {
            frame.file = frame.file ? frame.file : whole.file;
            add_line(pprof, called, point ? frame : whole);
        } else {
            add_line(pprof, place_names_find(&pprof->names, BY_FUNCTION, point, level), frame);
        }
    }
    if (whole.function && !inside) {
        add_line(pprof, called, whole);
    }
}

static void push_location(struct pprof *pprof, uint32_t point, uint32_t callee) {
    const uint64_t key = (uint64_t)callee << 32 | point;
    uint32_t id = numbering_find(pprof->locations, key);
    if (id == NO_NUMBER) {
        id = numbering_set(pprof->locations, key, g_hash_table_size(pprof->locations) + 1);
        find_lines(pprof, point, callee);
        char *location = open_message(pprof, PROFILE_LOCATION, 3 * (size_t)pprof->lines->len);
        char *out = protobuf_number(location, LOCATION_ID, id);
        out = protobuf_number(out, LOCATION_MAPPING, ONLY_MAPPING);
        for (guint index = 0; index < pprof->lines->len; index++) {
            const struct line *line = &g_array_index(pprof->lines, struct line, index);
            out = write_pair(out, LOCATION_LINE, line->function, line->number);
        }
        buffer_commit(&pprof->buffer, protobuf_close(location, out));
    }
    g_array_append_val(pprof->stack, id);
}

static void find_stack(struct pprof *pprof, const struct cell *cell) {
    g_array_set_size(pprof->stack, 0);
    if (cell->sample.calls || !pprof->profile->has_points) {
        push_location(pprof, 0, cell->sample.target);
    }
    uint32_t point = cell->sample.point;
    for (uint32_t index = cell->sample.node; index;) {
        const struct node *node = profile_node(pprof->profile, index);
        push_location(pprof, point, node->callee);
        point = node->point;
        index = node->parent;
    }
    /* The first call of a stack need come from nowhere. */
    if (point || !pprof->stack->len) {
        push_location(pprof, point, 0);
    }
}

static void add_sample(struct pprof *pprof, const struct cell *cell, const int64_t *figures) {
    find_stack(pprof, cell);
    const bool has_type = !cell->sample.calls && pprof->profile->has_points && cell->sample.target;
    const uint32_t key = has_type ? string_index(pprof, "type") : 0;
    const uint32_t type =
        has_type ? index_of_name(pprof, place_names_find_function(&pprof->names, BY_TYPE,
                                                                  cell->sample.target))
                 : 0;
    char *sample = open_message(pprof, PROFILE_SAMPLE, pprof->stack->len + pprof->column_count);
    char *list = protobuf_open(sample, SAMPLE_LOCATIONS);
    char *out = list;
    for (guint index = 0; index < pprof->stack->len; index++) {
        out = protobuf_varint(out, g_array_index(pprof->stack, uint32_t, index));
    }
    out = list = protobuf_open(protobuf_close(list, out), SAMPLE_VALUES);
    for (guint column = 0; column < pprof->column_count; column++) {
        out = protobuf_varint(out, (uint64_t)figures[column]);
    }
    out = protobuf_close(list, out);
    out = has_type ? write_pair(out, SAMPLE_LABEL, key, type) : out;
    buffer_commit(&pprof->buffer, protobuf_close(sample, out));
}

static void add_column(struct pprof *pprof, enum weighing weighing, const GArray *loads,
                       GArray *cells) {
    const uint32_t name = string_index(pprof, weighing_name(weighing));
    const uint32_t unit = string_index(pprof, weighing_unit(weighing));
    char *out = buffer_room(&pprof->buffer, MESSAGE_ROOM);
    buffer_commit(&pprof->buffer, write_pair(out, PROFILE_SAMPLE_TYPE, name, unit));
    for (guint index = 0; index < loads->len; index++) {
        const struct load *load = &g_array_index(loads, struct load, index);
        const struct cell cell = {
            {weighing_is_of_calls(weighing), load->node, load->point, load->target},
            pprof->column_count,
            load->weight.first};
        g_array_append_val(cells, cell);
    }
    pprof->column_count++;
}

static void add_string_field(struct pprof *pprof, unsigned field, const char *text) {
    const uint32_t index = string_index(pprof, text);
    buffer_commit(&pprof->buffer,
                  protobuf_number(buffer_room(&pprof->buffer, FIELD_ROOM), field, index));
}

/* It says that all symbols are here, so that pprof looks for none. */
static void add_mapping(struct pprof *pprof, const char *program) {
    const uint32_t file = string_index(pprof, program ? program : "");
    char *mapping = open_message(pprof, PROFILE_MAPPING, 0);
    char *out = protobuf_number(mapping, MAPPING_ID, ONLY_MAPPING);
    out = protobuf_number(out, MAPPING_FILE, file);
    for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINING; field++) {
        out = protobuf_number(out, field, true);
    }
    buffer_commit(&pprof->buffer, protobuf_close(mapping, out));
}

static void add_comments(struct pprof *pprof, const char *kind, const GPtrArray *sentences) {
    for (guint index = 0; index < sentences->len; index++) {
        g_autofree char *comment = g_strconcat(kind, sentences->pdata[index], NULL);
        add_string_field(pprof, PROFILE_COMMENT, comment);
    }
}

static int compare_samples(const void *left, const void *right) {
    return memcmp(left, right, sizeof((struct cell *)NULL)->sample);
}

static bool write_out(struct buffer *buffer, gzFile out) {
    const size_t size = buffer->used;
    buffer->used = 0;
    return gzfwrite(buffer->bytes, 1, size, out) == size;
}

static bool write_samples(struct pprof *pprof, GArray *cells, gzFile out) {
    g_array_sort(cells, compare_samples);
    int64_t figures[WEIGHING_COUNT] = {0};
    for (guint index = 0; index < cells->len; index++) {
        const struct cell *cell = &g_array_index(cells, struct cell, index);
        figures[cell->column] = signed_add(figures[cell->column], cell->figure);
        if (index + 1 == cells->len || compare_samples(cell, cell + 1) != 0) {
            add_sample(pprof, cell, figures);
            memset(figures, 0, sizeof figures);
        }
        if (pprof->buffer.used >= BUFFER_FULL && !write_out(&pprof->buffer, out)) {
            return false;
        }
    }
    return write_out(&pprof->buffer, out);
}

bool pprof_write(const struct summary *summary, enum weighing shown, const GPtrArray *warnings,
                 FILE *out) {
    gzFile compressed = gzdopen(dup(fileno(out)), "wb3");
    if (!compressed) {
        return false;
    }
    g_autoptr(GHashTable) strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) functions = numbering_new();
    g_autoptr(GHashTable) locations = numbering_new();
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(struct line));
    g_autoptr(GArray) cells = g_array_new(false, false, sizeof(struct cell));
    struct pprof pprof = {.profile = summary->heap.profile,
                          .strings = strings,
                          .functions = functions,
                          .locations = locations,
                          .stack = stack,
                          .lines = lines};
    place_names_init(&pprof.names, pprof.profile);
    string_index(&pprof, "");
    add_mapping(&pprof, summary->trace->program);
    add_comments(&pprof, "Warning: ", warnings);
    add_comments(&pprof, "Note: ", summary->trace->notes);
    add_string_field(&pprof, PROFILE_DEFAULT_TYPE, weighing_name(shown));
    for (enum weighing weighing = 0; weighing < WEIGHING_COUNT; weighing++) {
        g_autoptr(GArray) loads = weighing_loads(&summary->heap, weighing);
        if (loads) {
            add_column(&pprof, weighing, loads, cells);
        }
    }
    const bool written = write_samples(&pprof, cells, compressed);
    place_names_clear(&pprof.names);
    g_free(pprof.buffer.bytes);
    return gzclose(compressed) == Z_OK && written;
}
