/* Lua's API. The preloaded library also enters processes that have no Lua, so there it is weak. */
#pragma once

#include <lauxlib.h>
#include <lua.h>
#include <stdbool.h>
#include <string.h>

#ifdef PRELOADED
#pragma weak luaL_loadbufferx
#pragma weak luaL_loadfilex
#pragma weak lua_callk
#pragma weak lua_checkstack
#pragma weak lua_close
#pragma weak lua_createtable
#pragma weak lua_error
#pragma weak lua_gc
#pragma weak lua_getallocf
#pragma weak lua_getinfo
#pragma weak lua_getmetatable
#pragma weak lua_ident
#pragma weak lua_newstate
#pragma weak lua_newuserdatauv
#pragma weak lua_pcallk
#pragma weak lua_pushcclosure
#pragma weak lua_pushlightuserdata
#pragma weak lua_pushstring
#pragma weak lua_pushvalue
#pragma weak lua_rawgeti
#pragma weak lua_rawseti
#pragma weak lua_rawsetp
#pragma weak lua_setallocf
#pragma weak lua_setfield
#pragma weak lua_setmetatable
#pragma weak lua_settop
#pragma weak lua_tothread
#pragma weak lua_touserdata
#endif

static inline bool lua_is_supported(void) {
    const char *volatile identity = lua_ident;
    return identity && strstr(identity, "Lua 5.4.");
}
