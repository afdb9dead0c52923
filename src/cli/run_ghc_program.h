/* What an executable shows of the GHC runtime in it. */
#pragma once

#include <stdbool.h>

/* Where it was linked to accept runtime options from. */
enum ghc_options {
    GHC_OPTIONS_UNCERTAIN, /* probably GHCRTS, but perhaps not its arguments */
    GHC_OPTIONS_ANYWHERE,
    GHC_OPTIONS_NOWHERE,
};

struct ghc_program {
    bool has_eventlog; /* false for any other kind of program too */
    bool may_start_others;
    bool is_static;
    bool is_stripped;
    enum ghc_options options;
    char *linked_options; /* from -with-rtsopts, or NULL; a guess if it is stripped. To g_free. */
};

/* `name` is looked for in PATH, as a shell would. */
struct ghc_program ghc_program_inspect(const char *name);
