/* Gets into the stand-alone interpreter, which may have Lua linked in and so out of a preloaded
   library's reach. It runs the code in LUA_INIT_5_4 before any other. The answer to that one getenv
   is changed, and the environment stays as it is for the script and its children. */
#include "profile.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <tickmark.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define VERSIONED_INIT "LUA_INIT_5_4"

EXPORTED int tmk_lua_init(lua_State *state);

static atomic_bool asked;
static bool attached;

static char *variable(const char *name) {
    const size_t length = strlen(name);
    for (char **entry = environ; length && entry && *entry; entry++) {
        if (!strncmp(*entry, name, length) && (*entry)[length] == '=') {
            return *entry + length + 1;
        }
    }
    return NULL;
}

/* Lua code that calls tmk_lua_init, or NULL. */
static char *first_code(void) {
    static char code[4 * PATH_MAX + 64] = "package.loadlib('";
    Dl_info self;
    if (!dladdr(code, &self) || strlen(self.dli_fname) >= PATH_MAX) {
        return NULL;
    }
    char *end = code + strlen(code);
    for (const char *next = self.dli_fname; *next; next++) {
        end += sprintf(end, "\\%03u", (unsigned char)*next);
    }
    sprintf(end, "', 'tmk_lua_init')()");
    return code;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORTED char *getenv(const char *name) {
    const bool is_first =
        !strcmp(name, VERSIONED_INIT) && lua_is_supported() && !atomic_exchange(&asked, true);
    char *code = is_first ? first_code() : NULL;
    return code ? code : variable(name);
}

/* As the interpreter would have. */
static void run_own_init(lua_State *state) {
    const char *name = variable(VERSIONED_INIT) ? "=" VERSIONED_INIT : "=LUA_INIT";
    const char *code = variable(name + 1);
    if (!code) {
        return;
    }
    if ((code[0] == '@' ? luaL_loadfile(state, code + 1)
                        : luaL_loadbuffer(state, code, strlen(code), name)) != LUA_OK) {
        lua_error(state);
    }
    lua_call(state, 0, 0);
}

int tmk_lua_init(lua_State *state) {
    attached = tmk_lua_attach(state, true) == 0;
    run_own_init(state);
    return 0;
}

__attribute__((destructor)) static void explain_absence(void) {
    if (!attached && lua_is_supported() && tmk_lua_start() == 0) {
        tmk_warning(asked ? "This build of Lua could not be profiled."
                          : "Lua was not profiled, because the program ignored LUA_INIT, as -E "
                            "asks. A program that embeds Lua can call tmk_lua_profile.");
    }
}
