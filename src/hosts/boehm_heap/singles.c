#include "singles.h"

#include <pthread.h>

_Thread_local void **singles_spare __attribute__((tls_model("initial-exec")));

static pthread_key_t key;
static bool has_key;

static void release(void *spare) {
    singles_spare = NULL;
    originals.GC_free(spare);
}

static void make_key(void) { has_key = pthread_key_create(&key, release) == 0; }

/* The allocation may run a finaliser that comes here too. */
static void make_spare(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    const size_t bytes = (TINY_BYTES / GRANULE_BYTES + 1) * sizeof(void *);
    void **spare = has_key ? originals.GC_malloc_uncollectable(bytes) : NULL;
    if (spare && !singles_spare && pthread_setspecific(key, spare) == 0)
        singles_spare = spare;
    else
        originals.GC_free(spare);
}

void *singles_take_slowly(size_t bytes, int kind) {
    if (kind == GC_I_NORMAL && bytes <= TINY_BYTES) {
        if (!singles_spare)
            make_spare();
        if (singles_spare) {
            void **list = &singles_spare[bytes / GRANULE_BYTES];
            originals.GC_generic_malloc_many(bytes, kind, list);
            return *list ? singles_pop(list) : NULL;
        }
    }
    /* The collector would not follow the links of other kinds. These two add a byte to the size if
       pointers may point just past an object. */
    const size_t size = bytes - (originals.GC_get_all_interior_pointers() != 0);
    void **object = kind == GC_I_PTRFREE ? originals.GC_malloc_kind(size, kind)
                                         : originals.GC_generic_malloc(size, kind);
    if (object)
        *object = NULL;
    return object;
}
