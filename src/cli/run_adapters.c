#include "cli/run_adapters.h"

#include "base/error.h"
#include "cli/boehm_host.h"
#include "cli/lua_interpreter.h"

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

static bool suits(const struct adapter *adapter, const char *name, bool heap, const char *program) {
    if (name)
        return g_str_equal(adapter->name, name) && (adapter->profiles_heap || !heap);
    return adapter->profiles_heap == heap && (!adapter->fits || adapter->fits(program));
}

const struct adapter *adapter_choose(const char *name, bool heap, const char *program,
                                     GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(adapters); i++) {
        if (suits(&adapters[i], name, heap, program))
            return &adapters[i];
    }
    g_autofree char *names = list_names(heap);
    fail(error, "no adapter%s is named %s: choose from %s", heap ? " for --heap" : "", name, names);
    return NULL;
}
