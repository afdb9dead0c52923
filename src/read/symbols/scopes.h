/* Finds the functions and lines of many addresses, in one walk of each unit that has any. */
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>
#include <stdint.h>

/* The strings last as long as the Dwarf. Any may be NULL. */
struct scope {
    const char *name;
    const char *linkage_name;
    const char *file;
    uint32_t line;
};

struct query {
    uint64_t address;
    uint32_t place;
    const char *directory; /* where the unit was compiled, or NULL */
    GArray *scopes;        /* of struct scope, outermost first; NULL if no unit has the address */
};

/* `queries` are sorted by address. The caller frees their scopes. */
void scopes_find(Dwarf *dwarf, struct query *queries, size_t count);
