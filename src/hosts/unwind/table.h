/* A module's unwind table, .eh_frame: for each instruction, a row that says where the caller's
   registers are. The CFA is the value that the stack pointer had before the call. */
#pragma once

#include "cursor.h"
#include "modules.h"

/* DWARF's numbers for x86-64. */
enum { REGISTER_BP = 6, REGISTER_SP = 7, REGISTER_PC = 16, REGISTER_COUNT };

enum recipe_form {
    RECIPE_UNCHANGED,
    RECIPE_UNDEFINED,
    RECIPE_AT_CFA,        /* saved at the CFA plus `offset` */
    RECIPE_CFA,           /* is the CFA plus `offset` */
    RECIPE_REGISTER,      /* is the register `base` plus `offset` */
    RECIPE_AT_EXPRESSION, /* saved at the result of the `offset` bytes of `expression` */
    RECIPE_EXPRESSION,    /* is that result */
};

struct recipe {
    uint8_t form;
    uint8_t base;
    int32_t offset;
    const uint8_t *expression;
};

struct row {
    struct recipe cfa;
    struct recipe registers[REGISTER_COUNT];
    bool is_signal_frame; /* its caller was interrupted, and made no call */
};

/* False if the table has no row for `address`, or one that cannot be understood. */
bool table_find_row(const struct module *module, uintptr_t address, struct row *row);
