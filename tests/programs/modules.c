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

static void *run_in(void *module, uint32_t source) {
    void (*run)(uint32_t);
    CHECK(module);
    *(void **)&run = dlsym(module, "part_run");
    run(source);
    return module;
}

static void load_and_run(const char *path, uint32_t source) {
    CHECK(dlclose(run_in(dlopen(path, RTLD_NOW), source)) == 0);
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

/* The second library goes on after the first is unloaded. */
SCENARIO(two_libraries) {
    const int scope = strcmp(arguments[0], "global") == 0 ? RTLD_GLOBAL : RTLD_LOCAL;
    void *first = run_in(dlopen(arguments[1], RTLD_NOW | scope), 1);
    void *second = run_in(dlopen(arguments[2], RTLD_NOW | scope), 2);
    CHECK(dlclose(first) == 0);
    run_in(second, 3);
}

/* A writer thread that outlived its code would wake in the last wait. */
SCENARIO(reloading) {
    for (uint32_t source = 1; source <= 3; source++) {
        load_and_run(arguments[0], source);
    }
    usleep(300000);
}

MAIN(NAMED(linked), NAMED(loading), NAMED(outliving), NAMED(two_libraries), NAMED(reloading))
