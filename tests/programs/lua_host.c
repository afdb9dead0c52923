/* Embeds Lua: lua_host SCRIPT THREADS STATES. Each thread runs the script in STATES states, which
   are all open at once, and then calls the script's `step` in each by turns. It prints what its own
   allocator saw from the start of the profile: allocations, their bytes, and the peak. */
#include <tickmark.h>
#include <tickmark/lua.h>

#include <errno.h>
#include <lauxlib.h>
#include <lualib.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

enum { MOST = 8, STEPS = 100, LARGEST_BLOCK = 1 << 24 };

static const char *script;
static int state_count;
static atomic_size_t allocations, allocated, live, peak;
static _Thread_local bool counting;
static _Thread_local long until_failure = -1;

static void check(bool condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "%s\n", what);
        exit(1);
    }
}

static void *allocate(void *context, void *block, size_t old_bytes, size_t bytes) {
    check(context == &script, "the allocator lost its context");
    if (bytes > LARGEST_BLOCK || (bytes && until_failure == 0)) {
        return NULL;
    }
    until_failure -= bytes && until_failure > 0;
    const size_t now = live += bytes - (block ? old_bytes : 0);
    peak = now > peak ? now : peak;
    allocations += counting && bytes;
    allocated += counting ? bytes : 0;
    if (!bytes) {
        free(block);
    }
    return bytes ? realloc(block, bytes) : NULL;
}

/* Resumes a coroutine that nothing on any Lua stack refers to. */
static int resume_hidden(lua_State *state) {
    lua_getglobal(state, "hidden");
    lua_State *coroutine = lua_tothread(state, -1);
    lua_pop(state, 1);
    int results = 0;
    check(!coroutine || lua_resume(coroutine, state, 0, &results) == LUA_YIELD, "no yield");
    return 0;
}

static int set_paused(lua_State *state) {
    (lua_toboolean(state, 1) ? tmk_pause : tmk_resume)();
    return 0;
}

/* Memory runs out at each point of the call in turn, until it succeeds. */
static void profile(lua_State *state) {
    int error = ENOMEM;
    for (long allowed = 0; error == ENOMEM; allowed++) {
        until_failure = allowed;
        error = tmk_lua_profile(state);
        until_failure = -1;
        check(lua_gettop(state) == 0, "the stack changed");
    }
    check(!error && tmk_lua_profile(state) == 0, "cannot profile");
}

static lua_State *open_state(void) {
    counting = false;
    lua_State *state = lua_newstate(allocate, &script);
    luaL_openlibs(state);
    lua_register(state, "resume_hidden", resume_hidden);
    lua_register(state, "set_paused", set_paused);
    check(!luaL_dostring(state, "early = {} for i = 1, 1000 do early[i] = {} end"), "no script");
    profile(state);
    counting = true;
    if (luaL_dofile(state, script)) {
        check(false, lua_tostring(state, -1));
    }
    return state;
}

static void *work(void *unused) {
    lua_State *states[MOST];
    for (int index = 0; index < state_count; index++) {
        states[index] = open_state();
    }
    for (int step = 0; step < STEPS * state_count; step++) {
        lua_State *state = states[step % state_count];
        if (lua_getglobal(state, "step") == LUA_TFUNCTION) {
            lua_call(state, 0, 0);
        }
        lua_settop(state, 0);
        resume_hidden(state);
    }
    for (int index = 0; index < state_count; index++) {
        lua_close(states[index]);
    }
    return unused;
}

int main(int count, char **arguments) {
    check(count == 4 && tmk_lua_profile(NULL) == EINVAL, "bad usage");
    script = arguments[1];
    const long thread_count = strtol(arguments[2], NULL, 10);
    state_count = (int)strtol(arguments[3], NULL, 10);
    pthread_t threads[MOST];
    for (int index = 0; index < thread_count; index++) {
        pthread_create(&threads[index], NULL, work, NULL);
    }
    for (int index = 0; index < thread_count; index++) {
        pthread_join(threads[index], NULL);
    }
    printf("%zu %zu %zu\n", allocations, allocated, peak);
    return 0;
}
