#include "record/tree/places.h"

#include "record/counters.h"
#include "record/definitions.h"
#include "record/records.h"
#include "record/table.h"
#include "record/tree/native.h"
#include "record/types.h"

/* Left for the declarations of modules that are loaded later. */
#define CELLS_KEPT_BACK 2048

struct place {
    struct entry entry; /* its key is a `struct place_fields` */
    uint32_t number;
};

struct code {
    struct entry entry; /* its key is the place */
    tmk_place place;
    uint32_t cell;
};

static struct table places;
static struct table codes;
static uint32_t next_place = FIRST_RECORDED_PLACE;

bool tmk_place_exists(uint32_t number) {
    return number < LOAD(next_place) && number != PLACE_OVERFLOW;
}

static void announce_place(const struct place *place) {
    uint64_t fields[1 + sizeof(struct place_fields) / sizeof(uint64_t)] = {place->number};
    memcpy(fields + 1, place->entry.key.bytes, sizeof(struct place_fields));
    tmk_define(&(struct draft){record_header(RECORD_PLACE, VARIANT_UNTIMED, 6), fields, NULL});
}

static void announce_code(const struct code *code) {
    tmk_define(&(struct draft){record_header(RECORD_CODE, VARIANT_UNTIMED, 2),
                               (uint64_t[]){code->cell, code->place}, NULL});
}

void tmk_places_announce(void) {
    for (const struct entry *entry = places.newest; entry; entry = entry->older) {
        announce_place((const struct place *)entry);
    }
    for (const struct entry *entry = codes.newest; entry; entry = entry->older) {
        announce_code((const struct code *)entry);
    }
}

static uint32_t number_of(struct place_fields fields) {
    const struct slice key = {(const char *)&fields, sizeof fields};
    struct place *place = tmk_table_find(&places, key);
    struct section section;
    if (!place && LOAD(next_place) < PLACE_LIMIT && tmk_enter(&section)) {
        place = tmk_table_find(&places, key);
        if (!place && next_place < PLACE_LIMIT && (place = tmk_table_prepare(sizeof *place, key))) {
            place->number = next_place;
            STORE(next_place, next_place + 1);
            announce_place(place);
            tmk_table_add(&places, &place->entry);
        }
        tmk_finish(&section);
    }
    return place ? place->number : PLACE_FURTHER;
}

tmk_place tmk_place_in_source(const char *function, const char *file, uint32_t line) {
    return number_of(
        (struct place_fields){PLACE_SOURCE, tmk_intern(function), tmk_intern(file), line, 0});
}

tmk_place tmk_place_in_code(uintptr_t address) {
    const struct native_module module = tmk_native_module_of(address);
    return number_of((struct place_fields){PLACE_NATIVE, module.identity, module.path,
                                           address - module.bias, address});
}

tmk_object_type tmk_object_type_named(const char *name) {
    return name ? number_of((struct place_fields){.form = PLACE_TYPE, .name = tmk_intern(name)})
                : 0;
}

struct tmk_code tmk_code_register(tmk_place function) {
    if (!tmk_place_exists(function)) {
        return (struct tmk_code){CELLS_OF_UNREGISTERED_CODE};
    }
    const struct slice key = {(const char *)&function, sizeof function};
    struct code *code = tmk_table_find(&codes, key);
    struct section section;
    if (!code && tmk_enter(&section)) {
        code = tmk_table_find(&codes, key);
        if (!code && tmk_types_cell_count() < CELL_LIMIT - CELLS_KEPT_BACK &&
            (code = tmk_table_prepare(sizeof *code, key))) {
            code->place = function;
            code->cell = tmk_types_take_cells(2);
            announce_code(code);
            tmk_counters_cover();
            tmk_table_add(&codes, &code->entry);
        }
        tmk_finish(&section);
    }
    return (struct tmk_code){code ? code->cell : CELLS_OF_FURTHER_CODE};
}
