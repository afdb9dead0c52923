/* Stands between a Lua state and its allocator. */
#pragma once

#include "api.h"

/* As tmk_lua_profile. A state that `ends_the_program` is followed only up to lua_close, so that
   the profile shows what was live at the end. */
int tmk_lua_attach(lua_State *state, bool ends_the_program);

/* Returns 0 or an errno value, the same each time. */
int tmk_lua_start(void);
