#include "originals.h"

#include "../unwind/modules.h"

#include <errno.h>

struct originals originals;

static struct code_range range_around(uintptr_t address) {
    struct module module;
    if (!module_find(address, &module))
        return (struct code_range){0};
    return (struct code_range){module.start, module.end - module.start};
}

#define LOOK_UP_ORIGINAL(name, parameters, arguments)                                              \
    LOOK_UP(originals.name, libgc->library, #name);

/* Threads that race here store the same values. A lock would be held around the dynamic linker's,
   which a constructor that allocates holds already. */
bool originals_find(void) {
    const struct libgc *libgc = wrappers_attach();
    if (!libgc)
        return false;
    const int errno_before = errno;
    ALLOCATORS(LOOK_UP_ORIGINAL)
    OTHER_ORIGINALS(LOOK_UP_ORIGINAL)
    dlerror(); /* a build may lack some, which its host then does not call */
    originals.libgc = range_around((uintptr_t)originals.GC_malloc);
    originals.adapter = range_around((uintptr_t)originals_find);
    originals.found = true;
    errno = errno_before;
    return true;
}
