/* Heap profiles for programs that embed Lua 5.4. This is not part of libtickmark: link with
   -ltickmark-lua before -ltickmark and Lua, as `pkg-config --libs tickmark-lua` does. */
#ifndef TICKMARK_LUA_H
#define TICKMARK_LUA_H

#include <tickmark/detail/compiler.h>

TMK_BEGIN_C_

struct lua_State;

/* Profiles `state` and its coroutines until lua_close. Call it early, and after any lua_setallocf
   of your own. The first call also does a tmk_start, which lasts until exit. Returns 0, or else an
   errno value and changes nothing: ENOTSUP for another version of Lua, EBUSY inside a finaliser. */
TMK_API_ int tmk_lua_profile(struct lua_State *state);

TMK_END_C_

#if TMK_LEVEL == 0
#define tmk_lua_profile(state) TMK_NEVER_VALUE_(int, tmk_lua_profile(state))
#endif

#endif
