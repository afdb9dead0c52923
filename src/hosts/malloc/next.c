#include "next.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

struct allocator next;

void *next_named(const char *name, void *function) {
    void *address = dlsym(RTLD_NEXT, name);
    memcpy(function, &address, sizeof address);
    return address;
}

/* The first allocation comes before there can be a second thread. */
bool next_find(void) {
    static volatile bool searching;
    if (next.malloc || searching)
        return next.malloc;
    searching = true;
    next_named("free", &next.free);
    next_named("calloc", &next.calloc);
    next_named("realloc", &next.realloc);
    next_named("posix_memalign", &next.posix_memalign);
    next_named("aligned_alloc", &next.aligned_alloc);
    next_named("memalign", &next.memalign);
    next_named("valloc", &next.valloc);
    next_named("pvalloc", &next.pvalloc);
    return next_named("malloc", &next.malloc);
}

bool in_same_module(const void *left, const void *right) {
    Dl_info left_module;
    Dl_info right_module;
    return dladdr(left, &left_module) && dladdr(right, &right_module) &&
           left_module.dli_fbase == right_module.dli_fbase;
}

/* An executable that only takes a function's address has a stub for it, which is undefined. */
bool is_preempted(const char *name) {
    const void *first = dlsym(RTLD_DEFAULT, name);
    const ElfW(Sym) *symbol = NULL;
    Dl_info module;
    return !in_same_module(first, &next) &&
           dladdr1(first, &module, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
           symbol->st_shndx != SHN_UNDEF;
}
