/* Lua announces no collection. But it finalises an object that nothing refers to, once a cycle has
   swept; and as it closes, one that the registry refers to. */
#pragma once

#include "api.h"

struct cycle_watcher {
    void (*cycle_ended)(struct cycle_watcher *watcher);
    void (*closing)(struct cycle_watcher *watcher, lua_State *state);
    bool allocating; /* what Lua allocates now is for the watch */
};

/* Returns false if memory has run out. Otherwise `watcher` must last until the state is closed. */
bool tmk_lua_cycles_watch(lua_State *state, struct cycle_watcher *watcher);
