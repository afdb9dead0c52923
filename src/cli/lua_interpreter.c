#include "cli/lua_interpreter.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

/* The interpreter is far smaller, even with its debug information. */
enum { READ_LIMIT = 4 << 20 };

static GString *beginning_of(const char *program) {
    g_autofree char *path = g_find_program_in_path(program);
    FILE *file = path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    GString *bytes = g_string_sized_new(READ_LIMIT);
    if (file) {
        g_string_set_size(bytes, fread(bytes->str, 1, READ_LIMIT, file));
        fclose(file);
    }
    return bytes;
}

static bool holds(const GString *bytes, const char *text) {
    return memmem(bytes->str, bytes->len, text, strlen(text));
}

/* It reads this variable, and has Lua's API in view. The name is in two parts so that tickmark
   does not take itself for Lua. */
static bool is_executable_of_lua(const GString *bytes) {
    g_autofree char *variable = g_strconcat("=LUA_INIT", "_5_4", NULL);
    return g_str_has_prefix(bytes->str, "\177ELF") && holds(bytes, variable) &&
           (holds(bytes, "lua_setallocf") || holds(bytes, "liblua"));
}

bool is_lua_interpreter(const char *program) {
    g_autoptr(GString) bytes = beginning_of(program);
    return is_executable_of_lua(bytes);
}
