/* One type for each distinct declaration. Types outlive their modules and sessions. */
#pragma once

#include "record/table.h"

struct type {
    struct entry entry; /* its key is the declaration */
    struct declaration declaration;
    uint32_t number;
    uint32_t state; /* of its sites while they are on */
    uint32_t first_cell;
    uint32_t cell_count;
    uint32_t field_count;
    uint32_t string_fields; /* a bit for each */
    enum lane lane;
    bool follows_tree; /* its sites' state is the call tree's epoch instead */
    bool was_off;      /* its kind was, at some time in this session */
};

/* Finds or adds. NULL past the limits, which the trace then reports. */
struct type *tmk_type_declared(const char *declaration);

/* These need no section. */
const struct type *tmk_type_numbered(uint32_t number);
uint32_t tmk_types_cell_count(void);

/* Returns the first. They must fit. */
uint32_t tmk_types_take_cells(uint32_t count);

void tmk_type_note_off(struct type *type);

/* For a new session, and for the start of each of its traces. */
void tmk_types_reset(void);
void tmk_types_announce(void);
