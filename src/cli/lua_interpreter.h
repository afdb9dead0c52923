/* Recognises what the Lua adapter can get into. */
#pragma once

#include <stdbool.h>

/* Whether `program` is the stand-alone interpreter of Lua 5.4. */
bool is_lua_interpreter(const char *program);
