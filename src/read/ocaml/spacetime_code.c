#include "read/ocaml/spacetime_code.h"

#include "base/numbering.h"

enum { INLINING_LIMIT = 1024, FRAMES_PER_OBJECT = 16, FILE_NAME_LIMIT = 4096 };
enum { LOCATION_FILE = 1, LOCATION_LINE = 2 };

void spacetime_code_init(struct spacetime_code *code, struct profile *profile) {
    *code = (struct spacetime_code){
        .profile = profile,
        .locations = numbering_new(),
        .files = g_hash_table_new(NULL, NULL),
        .shapes = g_array_new(false, false, sizeof(struct shape)),
        .parts = g_array_new(false, false, sizeof(struct part)),
        .shape_numbers = numbering_new(),
        .places = {numbering_new(), numbering_new(), numbering_new()},
    };
}

void spacetime_code_clear(struct spacetime_code *code) {
    marshal_clear(&code->frames);
    g_hash_table_unref(code->locations);
    g_hash_table_unref(code->files);
    g_array_unref(code->shapes);
    g_array_unref(code->parts);
    g_hash_table_unref(code->shape_numbers);
    for (size_t use = 0; use < ADDRESS_USE_COUNT; use++) {
        g_hash_table_unref(code->places[use]);
    }
}

static void index_frames(struct spacetime_code *code) {
    struct marshal *table = &code->frames;
    code->frames_left = table->object_count * FRAMES_PER_OBJECT;
    for (marshal_item list = table->root; marshal_visit(table, list);
         list = marshal_field(table, list, 1)) {
        const marshal_item pair = marshal_field(table, list, 0);
        const marshal_item locations = marshal_field(table, pair, 1);
        numbering_set(code->locations, marshal_int64(table, marshal_field(table, pair, 0)),
                      marshal_size(table, locations) ? (uint32_t)(locations >> 1) : 0);
    }
}

static void add_shape(struct spacetime_code *code, struct marshal *table, marshal_item pair) {
    struct shape shape = {.function = marshal_int64(table, marshal_field(table, pair, 0)),
                          .first_part = code->parts->len};
    for (marshal_item list = marshal_field(table, pair, 1); marshal_visit(table, list);
         list = marshal_field(table, list, 1)) {
        const marshal_item item = marshal_field(table, list, 0);
        const struct part part = {marshal_tag(table, item),
                                  marshal_int64(table, marshal_field(table, item, 0)),
                                  marshal_int64(table, marshal_field(table, item, 1))};
        g_array_append_val(code->parts, part);
        shape.part_count++;
    }
    numbering_set(code->shape_numbers, shape.function,
                  g_array_append_val(code->shapes, shape)->len - 1);
}

enum marshal_result spacetime_code_read(struct spacetime_code *code, struct input *input,
                                        uint64_t *offset) {
    enum marshal_result result = marshal_read(&code->frames, input, offset);
    if (result != MARSHAL_FINE) {
        return result;
    }
    index_frames(code);
    struct marshal table = {0};
    result = marshal_read(&table, input, offset);
    for (marshal_item list = table.root; marshal_visit(&table, list);
         list = marshal_field(&table, list, 1)) {
        add_shape(code, &table, marshal_field(&table, list, 0));
    }
    marshal_clear(&table);
    return result;
}

struct shape spacetime_code_shape(const struct spacetime_code *code, uint64_t function) {
    const uint32_t number = numbering_find(code->shape_numbers, function);
    return number == NO_NUMBER ? (struct shape){0}
                               : g_array_index(code->shapes, struct shape, number);
}

static struct frame frame_of(struct spacetime_code *code, marshal_item location) {
    const struct marshal *table = &code->frames;
    if (marshal_tag(table, location) != 0) {
        return (struct frame){0};
    }
    const marshal_item name = marshal_field(table, location, LOCATION_FILE);
    const char *file = g_hash_table_lookup(code->files, GSIZE_TO_POINTER(name));
    if (!file) {
        size_t length = 0;
        const char *bytes = marshal_string(table, name, &length);
        file = profile_string(code->profile, bytes, MIN(length, FILE_NAME_LIMIT));
        g_hash_table_insert(code->files, GSIZE_TO_POINTER(name), (void *)file);
    }
    const uint64_t line = marshal_count(marshal_field(table, location, LOCATION_LINE));
    return (struct frame){.file = file, .line = line <= UINT32_MAX ? (uint32_t)line : 0};
}

/* The table lists inlined frames outermost first. An address whose list is past the limits stays
   unknown. */
static void locate(struct spacetime_code *code, uint32_t place, uint64_t address) {
    const struct marshal *table = &code->frames;
    const uint32_t number = numbering_find(code->locations, address);
    struct frame frames[INLINING_LIMIT];
    uint32_t count = 0;
    for (marshal_item list = number == NO_NUMBER ? MARSHAL_NOTHING : (marshal_item)number << 1;
         marshal_size(table, list); list = marshal_field(table, list, 1)) {
        if (count == INLINING_LIMIT || !code->frames_left) {
            return;
        }
        code->frames_left--;
        frames[INLINING_LIMIT - ++count] = frame_of(code, marshal_field(table, list, 0));
    }
    profile_set_frames(code->profile, place, frames + INLINING_LIMIT - count, count);
}

uint32_t spacetime_code_place(struct spacetime_code *code, enum address_use use, uint64_t address) {
    uint32_t place = numbering_find(code->places[use], address);
    if (place == NO_NUMBER) {
        place = profile_add_place(code->profile, (struct place){.native = use != ADDRESS_IN_OCAML,
                                                                .passed_over = use == ADDRESS_IN_C,
                                                                .address = address});
        numbering_set(code->places[use], address, place);
        if (use == ADDRESS_IN_OCAML) {
            locate(code, place, address);
        }
    }
    return place;
}
