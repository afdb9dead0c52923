/* The executable and its shared objects. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct module {
    uintptr_t start;
    uintptr_t end;
    const uint8_t *frame_index; /* its .eh_frame_hdr, or NULL */
    uintptr_t table_start;      /* the memory that holds that and .eh_frame */
    uintptr_t table_end;
};

/* With glibc 2.35 or later this takes no lock. */
bool module_find(uintptr_t address, struct module *module);

/* Whether it is the C library or the dynamic linker. */
bool module_is_system(const struct module *module);

/* From now on, `modules_generation` changes if this module is found to be gone. Returns false if
   too many are watched. */
bool module_watch(const struct module *module);

__attribute__((visibility("hidden"))) extern _Atomic uint32_t modules_generation;
