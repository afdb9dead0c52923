/* Interned strings, labels, thread names and marks. */
#include "scenario.h"

TMK_EVENT(named, names, "An interned string", (u32, index), (interned, text))
TMK_EVENT(touched, names, "Addresses", (ptr, pointer), (addr, address), (u64, number))

enum { TEXTS = 5000, THREADS = 3 };

SCENARIO(interning) {
    char text[] = "early";
    const tmk_string early = tmk_intern(text);
    strcpy(text, "later");
    start();
    tmk_kind_clear("all");
    const tmk_string later = tmk_intern(text);
    tmk_kind_set("all");
    CHECK(early != later && tmk_intern("early") == early && tmk_intern(NULL) == 0);
    TMK_EMIT(named, 0, early);
    TMK_EMIT(named, 1, later);
    TMK_EMIT(named, 2, tmk_intern(""));
    TMK_EMIT(named, 3, 0);
    tmk_stop();
    CHECK(tmk_start(&(struct tmk_config){.path = arguments[0]}) == 0);
    TMK_EMIT(named, 0, later);
}

static tmk_string results[THREADS][TEXTS];

static void intern_many(uint32_t source) {
    for (uint32_t index = 0; index < TEXTS; index++) {
        char text[32];
        snprintf(text, sizeof text, "text %u", index);
        results[source][index] = tmk_intern(text);
        TMK_EMIT(named, index, results[source][index]);
    }
}

SCENARIO(interning_at_once) {
    start();
    run_workers(THREADS, 0, intern_many);
    for (int source = 1; source < THREADS; source++) {
        CHECK(memcmp(results[0], results[source], sizeof *results) == 0);
    }
}

static void touch(uint32_t address) { TMK_EMIT(touched, (void *)(uintptr_t)address, address, 16); }

SCENARIO(labels) {
    start();
    touch(16);
    tmk_kind_clear("all");
    tmk_label((void *)16, "nursery");
    tmk_kind_set("all");
    touch(16);
    touch(17);
    tmk_label((void *)16, "old space");
    run_workers(1, 16, touch);
    tmk_label((void *)16, NULL);
    touch(16);
}

static void name_and_emit(uint32_t source) {
    char name[64];
    snprintf(name, sizeof name, "marker thread number %u", source);
    tmk_thread_name(name);
    emit_step(source, 0);
}

SCENARIO(thread_names) {
    tmk_thread_name("named before the start");
    start();
    emit_step(0, 0);
    run_workers(2, 1, name_and_emit);
}

SCENARIO(marks) {
    start();
    emit_step(0, 0);
    tmk_mark("cache warmed");
    emit_step(0, 1);
}

MAIN(NAMED(interning), NAMED(interning_at_once), NAMED(labels), NAMED(thread_names), NAMED(marks))
