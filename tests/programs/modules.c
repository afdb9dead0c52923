/* Sites in more than one file, library or copy of the recorder. */
#include "twins.h"

#include <dlfcn.h>

#pragma weak part_run

SCENARIO(linked) {
    start();
    emit_twins();
    emit_steps(0, 0, 5);
    part_run(1);
    emit_steps(0, 5, 10);
}

static void load_and_run(const char *path, uint32_t source) {
    void (*run)(uint32_t);
    void *module = dlopen(path, RTLD_NOW);
    CHECK(module);
    *(void **)&run = dlsym(module, "part_run");
    run(source);
    CHECK(dlclose(module) == 0);
}

SCENARIO(loading) {
    start();
    emit_twins();
    for (uint32_t source = 1; source <= 3; source++) {
        load_and_run(arguments[0], source);
#ifdef __GLIBC__ /* musl never unloads */
        CHECK(!dlopen(arguments[0], RTLD_NOW | RTLD_NOLOAD));
#endif
        tmk_pause();
        tmk_resume();
    }
    emit_steps(0, 0, 10);
}

static const char *module_path;

static void load_in_thread(uint32_t source) { load_and_run(module_path, source); }

/* The thread ends, and the process forks, after the module that recorded is unloaded. */
SCENARIO(outliving) {
    module_path = arguments[0];
    run_workers(1, 1, load_in_thread);
    const pid_t child = fork();
    if (child == 0) {
        _exit(0);
    }
    await_success(child);
}

MAIN(NAMED(linked), NAMED(loading), NAMED(outliving))
