#include "modules.h"

#include "unwind.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <stdatomic.h>
#include <sys/auxv.h>

#define WATCH_LIMIT 8192

_Atomic uint32_t modules_generation;

/* Start addresses; 0 is a vacancy. */
static _Atomic uintptr_t watched[WATCH_LIMIT];
static _Atomic uint32_t watched_count;

#if defined(DLFO_EH_SEGMENT_TYPE) && !defined(UNWIND_PORTABLY)

bool module_find(uintptr_t address, struct module *module) {
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0)
        return false;
    module->start = (uintptr_t)found.dlfo_map_start;
    module->end = (uintptr_t)found.dlfo_map_end;
    module->frame_index = found.dlfo_eh_frame;
    /* An executable with gaps between its segments is found one segment at a time. */
    const uintptr_t index = (uintptr_t)module->frame_index;
    if ((index < module->start || index >= module->end) &&
        _dl_find_object((void *)index, &found) != 0)
        module->frame_index = NULL;
    module->table_start = (uintptr_t)found.dlfo_map_start;
    module->table_end = (uintptr_t)found.dlfo_map_end;
    return true;
}

#else

struct search {
    uintptr_t address;
    struct module *module;
};

static int visit(struct dl_phdr_info *object, size_t size, void *argument) {
    (void)size;
    const struct search *search = argument;
    struct module module = {.start = UINTPTR_MAX};
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        const uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME)
            module.frame_index = (const uint8_t *)start;
        if (segment->p_type == PT_LOAD) {
            module.start = start < module.start ? start : module.start;
            module.end = start + segment->p_memsz;
        }
    }
    module.table_start = module.start;
    module.table_end = module.end;
    *search->module = module;
    return search->address >= module.start && search->address < module.end;
}

bool module_find(uintptr_t address, struct module *module) {
    return dl_iterate_phdr(visit, &(struct search){address, module});
}

#endif

bool module_is_system(const struct module *module) {
    const uintptr_t in_libc = (uintptr_t)gnu_get_libc_version();
    return module->start == getauxval(AT_BASE) ||
           (in_libc >= module->start && in_libc < module->end);
}

bool module_watch(const struct module *module) {
    for (uint32_t i = 0; i < watched_count; i++) {
        if (watched[i] == module->start)
            return true;
    }
    for (uint32_t i = 0; i < WATCH_LIMIT; i++) {
        uintptr_t vacant = 0;
        if (watched[i] || !atomic_compare_exchange_strong(&watched[i], &vacant, module->start))
            continue;
        uint32_t count = watched_count;
        while (count <= i && !atomic_compare_exchange_weak(&watched_count, &count, i + 1))
            continue;
        return true;
    }
    return false;
}

void unwind_check_modules(void) {
    for (uint32_t i = 0; i < watched_count; i++) {
        uintptr_t start = watched[i];
        struct module module;
        if (start && !(module_find(start, &module) && module.start == start)) {
            atomic_compare_exchange_strong(&watched[i], &start, 0);
            modules_generation++;
        }
    }
}
