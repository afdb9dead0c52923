#include "libgc.h"

#include <link.h>
#include <stdint.h>
#include <string.h>

static bool fill(struct libgc *libgc, void *library) {
    if (!LOOK_UP(libgc->init, library, "GC_init"))
        return false;
    libgc->library = library;
    LOOK_UP(libgc->gcollect, library, "GC_gcollect");
    LOOK_UP(libgc->gcollect_and_unmap, library, "GC_gcollect_and_unmap");
    LOOK_UP(libgc->try_to_collect, library, "GC_try_to_collect");
    LOOK_UP(libgc->set_stop_func, library, "GC_set_stop_func");
    LOOK_UP(libgc->get_gc_no, library, "GC_get_gc_no");
    LOOK_UP(libgc->set_on_collection_event, library, "GC_set_on_collection_event");
    LOOK_UP(libgc->is_incremental_mode, library, "GC_is_incremental_mode");
    /* A build without threads has no lock, and so no second form. */
    if (!LOOK_UP(libgc->get_stats_under_lock, library, "GC_get_prof_stats_unsafe"))
        LOOK_UP(libgc->get_stats_under_lock, library, "GC_get_prof_stats");
    return true;
}

static bool fill_from_path(struct libgc *libgc, const char *path) {
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return false;
    if (fill(libgc, library))
        return true;
    dlclose(library);
    return false;
}

static bool contains(const struct dl_phdr_info *object, uintptr_t address) {
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - (object->dlpi_addr + segment->p_vaddr) < segment->p_memsz)
            return true;
    }
    return false;
}

struct search {
    uintptr_t key;
    const char *path;
};

/* Skips the program and the adapter, in both of which a look-up finds the adapter's wrappers. */
static int take_by_position(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    struct search *search = context;
    if (!*object->dlpi_name || contains(object, (uintptr_t)contains) || search->key-- > 0)
        return 0;
    search->path = object->dlpi_name;
    return 1;
}

/* Reaches libraries opened with RTLD_LOCAL. It walks anew for each, because calling dlopen from
   inside the walk would take the dynamic linker's locks in the wrong order. */
static bool fill_from_any(struct libgc *libgc) {
    for (uintptr_t position = 0;; position++) {
        struct search search = {.key = position};
        if (!dl_iterate_phdr(take_by_position, &search))
            return false;
        if (fill_from_path(libgc, search.path))
            return true;
    }
}

bool libgc_find(struct libgc *libgc, const char *path) {
    bool found =
        fill(libgc, RTLD_NEXT) || (path ? fill_from_path(libgc, path) : fill_from_any(libgc));
    dlerror(); /* or the host would take a failed look-up for its own */
    return found;
}

static int take_by_address(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    struct search *search = context;
    search->path = object->dlpi_name;
    return contains(object, search->key);
}

const char *libgc_path_at(const void *address) {
    struct search search = {.key = (uintptr_t)address};
    if (!dl_iterate_phdr(take_by_address, &search))
        return NULL;
    return strstr(search.path, "/libgc.") || strstr(search.path, "/libgc-") ? search.path : NULL;
}
