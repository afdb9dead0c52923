#include "cycles.h"

enum { WATCHER = lua_upvalueindex(1), WEAK_TABLE = lua_upvalueindex(2) };

static int new_object(lua_State *state) {
    lua_newuserdatauv(state, 0, 0);
    return 1;
}

/* The next object is a new one, so that minor collections find it too. */
static int finalise_unreachable(lua_State *state) {
    struct cycle_watcher *watcher = lua_touserdata(state, WATCHER);
    /* Only a cycle clears a weak value; lua_close does not. */
    if (lua_rawgeti(state, WEAK_TABLE, 1) != LUA_TNIL) {
        return 0;
    }
    watcher->allocating = true;
    lua_pushcfunction(state, new_object);
    if (lua_pcall(state, 0, 1, 0) != LUA_OK) {
        lua_settop(state, 1);
    }
    watcher->allocating = false;
    lua_getmetatable(state, 1);
    lua_setmetatable(state, -2);
    lua_rawseti(state, WEAK_TABLE, 1);
    watcher->cycle_ended(watcher);
    return 0;
}

static int finalise_anchored(lua_State *state) {
    struct cycle_watcher *watcher = lua_touserdata(state, WATCHER);
    watcher->closing(watcher, state);
    return 0;
}

/* Pushes an object, and the metatable that it is to have. */
static void push_pair(lua_State *state, lua_CFunction finaliser) {
    new_object(state);
    lua_createtable(state, 0, 1);
    lua_pushvalue(state, 1);
    lua_pushvalue(state, 2);
    lua_pushcclosure(state, finaliser, 2);
    lua_setfield(state, -2, "__gc");
}

/* No finaliser is set until all that can fail is done. */
static int set_up(lua_State *state) {
    lua_createtable(state, 1, 0);
    lua_createtable(state, 0, 1);
    lua_pushstring(state, "v");
    lua_setfield(state, -2, "__mode");
    lua_setmetatable(state, 2);

    push_pair(state, finalise_unreachable);
    push_pair(state, finalise_anchored);
    lua_pushvalue(state, -2);
    lua_rawsetp(state, LUA_REGISTRYINDEX, lua_touserdata(state, 1));

    lua_setmetatable(state, -2);
    lua_pop(state, 1);
    lua_setmetatable(state, -2);
    lua_rawseti(state, 2, 1);
    return 0;
}

bool tmk_lua_cycles_watch(lua_State *state, struct cycle_watcher *watcher) {
    lua_pushcfunction(state, set_up);
    lua_pushlightuserdata(state, watcher);
    const bool done = lua_pcall(state, 1, 0, 0) == LUA_OK;
    lua_pop(state, !done);
    return done;
}
