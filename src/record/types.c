#include "record/types.h"

#include "record/counters.h"
#include "record/definitions.h"
#include "record/os.h"
#include "record/output.h"

/* Only a description can be this long, and it is cut. */
#define DECLARATION_LIMIT (32u << 10)

static struct table types;
static struct type **by_number;
static uint32_t next_number = RECORD_FIRST_DECLARED;
static uint32_t next_cell = FIRST_DECLARED_CELL;
static bool too_many;

const struct type *tmk_type_numbered(uint32_t number) {
    struct type **numbered = LOAD(by_number);
    return numbered ? LOAD(numbered[number]) : NULL;
}

uint32_t tmk_types_cell_count(void) { return LOAD(next_cell); }

static void announce(const struct type *type) {
    const struct slice text = type->entry.key;
    const uint32_t header = record_header(RECORD_TYPE, VARIANT_UNTIMED, 3);
    tmk_define(&(struct draft){header_with_tail(header, text.length),
                               (uint64_t[]){type->number, type->first_cell, text.length},
                               (const char *[]){NULL, NULL, text.bytes}});
}

static void announce_off(const struct type *type) {
    tmk_define(&(struct draft){record_header(RECORD_SWITCHED_OFF, VARIANT_UNTIMED, 1),
                               &(uint64_t){type->number}, NULL});
}

static void announce_limits(void) {
    if (too_many && tmk_session.opened) {
        tmk_status()->flags |= STATUS_TOO_MANY_DECLARED;
    }
}

static enum lane lane_of(const struct declaration *declaration) {
    if (tmk_slice_is(declaration->class, "pause") ||
        tmk_slice_is(declaration->class, "collection")) {
        return LANE_PAUSES;
    }
    return tmk_slice_is(declaration->class, "phase") ||
                   tmk_slice_is(declaration->class, "concurrent") ||
                   tmk_slice_is(declaration->class, "stopping")
               ? LANE_PHASES
               : LANE_EVENTS;
}

uint32_t tmk_types_take_cells(uint32_t count) {
    STORE(next_cell, next_cell + count);
    return next_cell - count;
}

static struct type *add_type(struct slice text) {
    if (!by_number) {
        STORE(by_number, tmk_os_reserve(RECORD_NUMBER_LIMIT * sizeof(struct type *)));
    }
    const struct declaration parsed = tmk_declaration_parse(text);
    const uint32_t cells = tmk_declaration_cells(&parsed);
    const bool fits =
        by_number && next_number < RECORD_NUMBER_LIMIT && cells <= CELL_LIMIT - next_cell;
    struct type *type = fits ? tmk_table_prepare(sizeof *type, text) : NULL;
    if (!type) {
        too_many = true;
        announce_limits();
        return NULL;
    }
    type->declaration = tmk_declaration_parse(type->entry.key);
    type->number = next_number++;
    type->first_cell = cells ? tmk_types_take_cells(cells) : 0;
    type->cell_count = cells;
    type->follows_tree = tmk_slice_is(parsed.class, "calls") || tmk_slice_is(parsed.class, "heap");
    type->field_count = parsed.field_count;
    type->lane = lane_of(&parsed);
    type->state =
        cells ? type->first_cell : record_header(type->number, VARIANT_TIMED, type->field_count);
    struct slice fields = parsed.fields;
    for (uint32_t field = 0; field < type->field_count; field++) {
        const bool string = tmk_slice_is(tmk_declaration_next_field(&fields).type, "str");
        type->string_fields |= (uint32_t)string << field;
    }
    STORE(by_number[type->number], type);
    tmk_table_add(&types, &type->entry);
    announce(type);
    if (cells) {
        tmk_counters_cover();
    }
    return type;
}

struct type *tmk_type_declared(const char *declaration) {
    const struct slice text = {declaration, strnlen(declaration, DECLARATION_LIMIT)};
    struct type *type = tmk_table_find(&types, text);
    return type ? type : add_type(text);
}

void tmk_type_note_off(struct type *type) {
    if (!type->was_off) {
        type->was_off = true;
        announce_off(type);
    }
}

void tmk_types_reset(void) {
    for (struct entry *entry = types.newest; entry; entry = entry->older) {
        ((struct type *)entry)->was_off = false;
    }
}

void tmk_types_announce(void) {
    for (uint32_t number = RECORD_FIRST_DECLARED; number < next_number; number++) {
        const struct type *type = by_number[number];
        if (type) {
            announce(type);
            if (type->was_off) {
                announce_off(type);
            }
        }
    }
    announce_limits();
}
