#include "cli/run_adapters.h"

#include "base/error.h"
#include "cli/boehm_host.h"
#include "cli/lua_interpreter.h"

#include <stdio.h>

/* The more particular come first. Two may share a name if only one profiles the heap. */
static const struct adapter adapters[] = {
    {"boehm", "boehm", "the Boehm collector's pauses", false, false, NULL},
    {"lua", "lua", "the Lua heap", true, false, is_lua_interpreter},
    {"boehm", "boehm_heap", "the Boehm collector's heap", true, false, is_boehm_host},
    {"malloc", "malloc", "malloc and operator new", true, true, NULL},
};

static char *list_names(bool heap) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(adapters); i++) {
        if ((adapters[i].profiles_heap || !heap) &&
            !g_ptr_array_find_with_equal_func(names, adapters[i].name, g_str_equal, NULL))
            g_ptr_array_add(names, (char *)adapters[i].name);
    }
    return g_strjoinv(", ", (char **)names->pdata);
}

/* The interpreter of a script, or else the program itself. */
static char *executable_of(const char *program) {
    g_autofree char *path = g_find_program_in_path(program);
    FILE *file = path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    char line[256] = "";
    if (file) {
        line[fread(line, 1, sizeof line - 1, file)] = 0;
        fclose(file);
    }
    g_auto(GStrv) words = g_regex_split_simple("^#![ \t]*(?:\\S*/env[ \t]+(?:-S[ \t]*)?)?(\\S+)",
                                               line, G_REGEX_RAW, 0);
    return g_strdup(g_strv_length(words) < 2 ? program : words[1]);
}

static bool suits(const struct adapter *adapter, const char *name, bool heap, const char *program) {
    if (name)
        return g_str_equal(adapter->name, name) && (adapter->profiles_heap || !heap);
    return adapter->profiles_heap == heap && (!adapter->fits || adapter->fits(program));
}

const struct adapter *adapter_choose(const char *name, bool heap, const char *program,
                                     GError **error) {
    g_autofree char *executable = heap && !name ? executable_of(program) : g_strdup(program);
    for (size_t i = 0; i < G_N_ELEMENTS(adapters); i++) {
        if (suits(&adapters[i], name, heap, executable))
            return &adapters[i];
    }
    g_autofree char *names = list_names(heap);
    fail(error, "no adapter%s is named %s: choose from %s", heap ? " for --heap" : "", name, names);
    return NULL;
}
