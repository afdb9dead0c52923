/* Uses libgc, and knows nothing of tickmark. Built as a program, and as a plug-in. */
#define GC_THREADS
#include <gc/gc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef EMBEDDING
#include <tickmark.h>
#endif

static void *kept;
static int collections_heard;
static int calls_until_stop = -1;

static void keep(size_t count) {
    for (size_t i = 0; i < count; i++) {
        void **cell = GC_MALLOC(2 * sizeof *cell);
        *cell = kept;
        kept = cell;
    }
}

static void *churn(void *unused) {
    for (int i = 0; i < 200000; i++)
        GC_MALLOC(100);
    return unused;
}

static void on_event(GC_EventType event) { collections_heard += event == GC_EVENT_RECLAIM_END; }

static int stop_in_time(void) { return calls_until_stop > 0 && --calls_until_stop == 0; }

static void sleep_a_second(void) {
    for (int i = 0; i < 10; i++)
        usleep(100000);
}

static void chain(void) {
    if (GC_get_on_collection_event())
        abort();
    GC_set_on_collection_event(on_event);
    if (GC_get_on_collection_event() != on_event)
        abort();
    GC_gcollect();
    GC_gcollect();
    GC_set_on_collection_event(NULL);
    GC_gcollect();
    printf("%d\n", collections_heard);
}

/* Gives up at each of the collector's first chances, before marking and during it. */
static void abandon(void) {
    keep(100000);
    for (int calls = 1; calls < 2000; calls *= 2) {
        calls_until_stop = calls;
        GC_try_to_collect(stop_in_time);
    }
    calls_until_stop = 3;
    GC_try_to_collect(stop_in_time);
    sleep_a_second();
    GC_gcollect();
}

static void abandon_unasked(void) {
    GC_set_stop_func(stop_in_time);
    keep(100000);
    calls_until_stop = 2;
    while (calls_until_stop > 0)
        GC_MALLOC(100);
    sleep_a_second();
    GC_gcollect();
}

static void incremental(void) {
    GC_set_time_limit(1);
    GC_enable_incremental();
    keep(2000000);
    while (!GC_collect_a_little())
        keep(1000);
    GC_gcollect(); /* while marking is under way */
}

static void threads(void) {
    pthread_t started[3];
    for (size_t i = 0; i < 3; i++)
        pthread_create(&started[i], NULL, churn, NULL);
    for (size_t i = 0; i < 3; i++)
        pthread_join(started[i], NULL);
}

static void forks(void) {
    GC_gcollect();
    if (fork() == 0) {
        for (int i = 0; i < 5; i++)
            GC_gcollect();
        exit(0);
    }
    wait(NULL);
}

static void count_threads(void) {
    char command[64];
    churn(NULL);
    snprintf(command, sizeof command, "ls /proc/%d/task | wc -l", (int)getpid());
    if (system(command) != 0)
        abort();
}

static void allocate(void) {
    churn(NULL);
    GC_gcollect();
    GC_gcollect_and_unmap();
}

static void crash(void) {
    GC_gcollect();
    raise(SIGKILL);
}

void play(const char *name);
void play(const char *name) {
    static const struct {
        const char *name;
        void (*function)(void);
    } scenarios[] = {{"allocate", allocate},
                     {"chain", chain},
                     {"abandon", abandon},
                     {"abandon_unasked", abandon_unasked},
                     {"incremental", incremental},
                     {"threads", threads},
                     {"forks", forks},
                     {"count_threads", count_threads},
                     {"crash", crash}};
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(name, scenarios[i].name) == 0) {
            GC_INIT();
            scenarios[i].function();
        }
    }
}

#ifdef IN_CONSTRUCTOR
__attribute__((constructor)) static void play_early(void) { play("allocate"); }
#else
int main(int count, char **arguments) {
#ifdef EMBEDDING
    GC_INIT();
    tmk_start(&(struct tmk_config){.path = arguments[2]});
    tmk_label(&kept, "the host's own");
#endif
    play(count > 1 ? arguments[1] : "");
    return 0;
}
#endif
