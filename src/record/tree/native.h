/* Which executable or shared object an address is in. ELF only. */
#pragma once

#include "record/state.h"

/* All zeros if it is in none. */
struct native_module {
    tmk_string path;
    tmk_string identity; /* lets a reader notice that the file has changed */
    uintptr_t bias;
};

/* Outside a section, since it takes the dynamic linker's lock. */
struct native_module tmk_native_module_of(uintptr_t address);
