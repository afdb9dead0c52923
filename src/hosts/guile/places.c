#include "places.h"

#include "../unwind/pages.h"
#include "guile.h"
#include "image.h"

#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

_Atomic uint64_t *_Atomic place_cache;

static _Atomic(struct image *) newest_image;

bool places_prepare(void) {
    const size_t bytes = sizeof(uint64_t) << CACHE_BITS;
    _Atomic uint64_t *found = place_cache;
    _Atomic uint64_t *made = found ? NULL : pages_take(bytes);
    if (made && !atomic_compare_exchange_strong(&place_cache, &found, made))
        pages_release(made, bytes);
    return place_cache;
}

static int take_name(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    const uintptr_t *address = context;
    for (size_t index = 0; index < object->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[index];
        if (segment->p_type == PT_LOAD &&
            *address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return strstr(object->dlpi_name, "/libguile-3.0.") ? 1 : -1;
    }
    return 0;
}

static bool is_in_guile(uintptr_t address) { return dl_iterate_phdr(take_name, &address) == 1; }

void guile_notice_roots(uintptr_t caller, const void *start) {
    const int errno_before = errno;
    struct image found;
    struct image *image =
        is_in_guile(caller) && image_around(start, &found) ? malloc(sizeof *image) : NULL;
    if (image) {
        *image = found;
        image->older = newest_image;
        while (!atomic_compare_exchange_weak(&newest_image, &image->older, image))
            continue;
    }
    errno = errno_before;
}

bool guile_is_loaded(void) { return newest_image; }

tmk_place place_learn(uintptr_t address) {
    const int errno_before = errno;
    struct image *image = newest_image;
    while (image && address - (uintptr_t)image->base >= image->code_bytes)
        image = image->older;
    const tmk_place place = image ? image_place(image, address - (uintptr_t)image->base) : 0;
    if (place >> PLACE_BITS == 0) {
        _Atomic uint64_t *entries = place_entries(address);
        entries[1] = entries[0];
        entries[0] = place_key(address) | place;
    }
    errno = errno_before;
    return place;
}
