/* What a Spacetime profile knows of the program's code: where its addresses are in the source, and
   the shape of each function's nodes. */
#pragma once

#include "model/profile.h"
#include "read/ocaml/marshal.h"

enum part_kind { PART_DIRECT_CALL, PART_INDIRECT_CALL, PART_ALLOCATION };

struct part {
    int kind; /* as in `enum part_kind`, unless the file is damaged */
    uint64_t address;
    uint64_t callee; /* of a direct call */
};

struct shape {
    uint64_t function;
    uint32_t first_part;
    uint32_t part_count;
};

enum address_use { ADDRESS_IN_OCAML, ADDRESS_IN_C, ADDRESS_OF_FUNCTION, ADDRESS_USE_COUNT };

struct spacetime_code {
    struct profile *profile;
    struct marshal frames;     /* the frame table */
    GHashTable *locations;     /* by address, the number of the item that lists them */
    GHashTable *files;         /* the profile's strings, by item */
    size_t frames_left;        /* lists can share their tails, and so exceed the table's size */
    GArray *shapes;            /* of struct shape */
    GArray *parts;             /* of struct part */
    GHashTable *shape_numbers; /* by the function's address */
    GHashTable *places[ADDRESS_USE_COUNT];
};

void spacetime_code_init(struct spacetime_code *code, struct profile *profile);
void spacetime_code_clear(struct spacetime_code *code);

/* Reads the frame table and the shape table. */
enum marshal_result spacetime_code_read(struct spacetime_code *code, struct input *input,
                                        uint64_t *offset);

/* One with no parts if the function is unknown. */
struct shape spacetime_code_shape(const struct spacetime_code *code, uint64_t function);

uint32_t spacetime_code_place(struct spacetime_code *code, enum address_use use, uint64_t address);
