#include "lines.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 128, CAPACITY_LIMIT = 1 << 16 };

bool tmk_lua_lines_init(struct lines *lines, lua_State *state) {
    *lines = (struct lines){
        .state = state,
        .table = calloc(FIRST_CAPACITY, sizeof *lines->table),
        .mask = FIRST_CAPACITY - 1,
    };
    return lines->table;
}

static void grow(struct lines *lines) {
    const size_t capacity = 2 * (lines->mask + 1);
    struct line *table = capacity <= CAPACITY_LIMIT ? calloc(capacity, sizeof *table) : NULL;
    if (table) {
        free(lines->table);
        lines->table = table;
        lines->mask = capacity - 1;
    }
    lines->evictions = 0;
}

/* A Lua function has no name but the one that its caller knows it by. None of this allocates. */
static tmk_place place_of(lua_State *state, struct call *call) {
    lua_Debug facts = {.i_ci = (struct CallInfo *)call};
    lua_getinfo(state, "Sln", &facts);
    char unnamed[32] = "main chunk";
    if (facts.linedefined) {
        snprintf(unnamed, sizeof unnamed, "function at line %d", facts.linedefined);
    }
    const bool named = facts.linedefined && facts.name && strcmp(facts.name, "?") != 0;
    return tmk_place_in_source(named ? facts.name : unnamed,
                               facts.source[0] == '@' ? facts.source + 1 : facts.short_src,
                               facts.currentline > 0 ? (uint32_t)facts.currentline : 0);
}

tmk_place tmk_lua_lines_look_up(struct lines *lines, struct call *call) {
    const int errno_before = errno;
    const struct line *old = lines_entry(lines, call->saved_pc);
    if (old->saved_pc && old->epoch == lines->epoch && ++lines->evictions > lines->mask) {
        grow(lines);
    }
    const tmk_place place = place_of(lines->state, call);
    *lines_entry(lines, call->saved_pc) =
        (struct line){call->saved_pc, call_prototype(call), lines->epoch, place};
    errno = errno_before;
    return place;
}
