/* Allocates from libgc in known amounts, and knows nothing of tickmark. Tests find a line by the
   name in its comment. libgc adds a byte to each size, and rounds up to 16. */
#define GC_THREADS
#include <gc/gc.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>
#include <gc/gc_typed.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline))

enum { COUNT = 10000, THREADS = 4 };

static void *volatile kept[THREADS][COUNT];
static void *volatile latest;

APART static void keep(void *volatile *row) {
    for (int i = 0; i < COUNT; i++)
        row[i] = GC_MALLOC(63); /* kept */
}

APART static void churn(int count) {
    for (int i = 0; i < count; i++)
        latest = GC_MALLOC_ATOMIC(111); /* garbage */
    latest = NULL;
}

static void drop(void *volatile *row) {
    for (int i = 0; i < COUNT; i++)
        row[i] = NULL;
}

static void peak(void) {
    keep(kept[0]); /* lasting */
    keep(kept[1]); /* passing */
    churn(20 * COUNT);
    GC_gcollect();
    drop(kept[1]);
    churn(COUNT);
    GC_gcollect();
}

static void forms(void) {
    void *volatile *next = kept[0];
    void *aligned;
    const GC_word bitmap = 1;
    const GC_descr layout = GC_make_descriptor(&bitmap, 1);
    *next++ = GC_malloc(31);                                /* form 32 normal */
    *next++ = GC_malloc_atomic(31);                         /* form 32 atomic */
    *next++ = GC_malloc_uncollectable(32);                  /* form 32 uncollectable */
    *next++ = GC_malloc_atomic_uncollectable(32);           /* form 32 atomic uncollectable */
    *next++ = GC_malloc_ignore_off_page(99999);             /* form 100000 normal */
    *next++ = GC_malloc_atomic_ignore_off_page(99999);      /* form 100000 atomic */
    *next++ = GC_generic_malloc(47, GC_I_NORMAL);           /* form 48 normal */
    *next++ = GC_malloc_kind(47, GC_I_PTRFREE);             /* form 48 atomic */
    *next++ = GC_malloc_explicitly_typed(56, layout);       /* form 64 other kind */
    *next++ = GC_memalign(64, 64);                          /* form 128 normal */
    *next++ = GC_realloc(NULL, 31);                         /* form 32 normal */
    *next++ = GC_strdup("fifteen letters");                 /* through 32 atomic */
    *next++ = GC_malloc_many(31);                           /* through 32 normal */
    const int failed = GC_posix_memalign(&aligned, 64, 64); /* through 128 normal */
    *next = failed ? NULL : aligned;
    GC_gcollect();
}

static void inline_lists(void) {
    static void *lists[GC_TINY_FREELISTS];
    for (long i = 0; i < 20 * COUNT; i++) {
        void *object;
        GC_MALLOC_WORDS(object, 3, lists); /* inline */
        if (memcmp(object, (char[32]){0}, 32) != 0)
            abort();
        *(long *)object = i;
        if (i % 20 == 0)
            kept[0][i / 20] = object;
    }
    GC_gcollect();
    for (long i = 0; i < COUNT; i++) {
        if (*(long *)kept[0][i] != 20 * i)
            abort();
    }
}

/* The pointers stay, and the places are used again, so only GC_free can tell of the deaths. */
static void frees(void) {
    keep(kept[0]);
    GC_gcollect();
    for (int i = 0; i < COUNT; i++) {
        if (i % 4 == 0)
            kept[0][i] = GC_REALLOC(kept[0][i], 255); /* grown */
        if (i % 4 == 1)
            kept[0][i] = GC_REALLOC(kept[0][i], 60); /* unmoved */
        if (i % 4 == 2)
            GC_FREE(kept[0][i]);
    }
    for (int i = 0; i < COUNT / 10; i++)
        kept[1][i] = GC_MALLOC(63); /* reused */
    if (GC_REALLOC(kept[0][1], SIZE_MAX / 4))
        abort();
    GC_gcollect();
}

static int finalised;
static GC_hidden_pointer links[COUNT];

static void finalise(void *object, void *unused) {
    (void)object, (void)unused;
    kept[1][finalised++] = GC_MALLOC(15); /* finaliser */
}

APART static void watch(void) {
    for (int i = 0; i < COUNT; i++) {
        void *object = kept[0][i] = GC_MALLOC(31); /* watched */
        GC_REGISTER_FINALIZER(object, finalise, NULL, NULL, NULL);
        links[i] = GC_HIDE_POINTER(object);
        GC_GENERAL_REGISTER_DISAPPEARING_LINK((void **)&links[i], object);
    }
}

/* Prints how many objects were finalised, and how many links have gone. */
static void weak(void) {
    watch();
    GC_gcollect();
    drop(kept[0]);
    churn(20 * COUNT);
    GC_gcollect();
    GC_gcollect();
    int gone = 0;
    for (int i = 0; i < COUNT; i++)
        gone += !links[i];
    printf("%d %d\n", finalised, gone);
}

static void *work(void *row) {
    for (int round = 0; round < 10; round++) {
        keep(row);
        churn(COUNT);
    }
    return NULL;
}

static void threads(void) {
    pthread_t workers[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&workers[i], NULL, work, (void *)kept[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i], NULL);
    for (int i = 0; i < COUNT; i++) {
        GC_FREE(kept[0][i]);
        kept[0][i] = NULL;
    }
    GC_gcollect();
}

static void forks(void) {
    keep(kept[0]);
    GC_gcollect();
    fflush(NULL);
    if (fork() == 0) {
        keep(kept[1]);
        GC_gcollect();
        exit(0);
    }
    wait(NULL);
}

static void killed(void) {
    peak();
    raise(SIGKILL);
}

static jmp_buf escape;

static void *leave(size_t size) {
    (void)size;
    longjmp(escape, 1);
}

static void escapes(void) {
    GC_set_oom_fn(leave);
    if (!setjmp(escape))
        latest = GC_MALLOC(SIZE_MAX / 4);
    forms();
}

int main(int count, char **arguments) {
    static const struct {
        const char *name;
        void (*function)(void);
    } scenarios[] = {{"peak", peak},   {"forms", forms},   {"inline_lists", inline_lists},
                     {"frees", frees}, {"weak", weak},     {"threads", threads},
                     {"forks", forks}, {"killed", killed}, {"escapes", escapes}};
    GC_set_handle_fork(1);
    GC_INIT();
    for (size_t i = 0; count > 1 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(arguments[1], scenarios[i].name) == 0)
            scenarios[i].function();
    }
    return 0;
}
