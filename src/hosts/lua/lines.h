/* A cache of the places of Lua instructions. */
#pragma once

#include "internals.h"

#include <tickmark/places.h>

struct line {
    const uint32_t *saved_pc;
    const struct prototype *prototype;
    uint32_t epoch;
    tmk_place place;
};

struct lines {
    lua_State *state;
    struct line *table;
    size_t mask;
    size_t evictions; /* since the table last grew */
    uint32_t epoch;
};

/* Returns false if memory has run out. */
bool tmk_lua_lines_init(struct lines *lines, lua_State *state);
tmk_place tmk_lua_lines_look_up(struct lines *lines, struct call *call);

/* Call it for each new prototype, which may take the addresses of one that is gone. */
static inline void lines_forget(struct lines *lines) { lines->epoch++; }

static inline struct line *lines_entry(const struct lines *lines, const uint32_t *saved_pc) {
    return &lines->table[(uintptr_t)saved_pc * UINT64_C(0x9e3779b97f4a7c15) >> 40 & lines->mask];
}

static inline tmk_place lines_place(struct lines *lines, struct call *call) {
    const struct line *line = lines_entry(lines, call->saved_pc);
    const bool known = line->saved_pc == call->saved_pc && line->epoch == lines->epoch &&
                       line->prototype == call_prototype(call);
    return known ? line->place : tmk_lua_lines_look_up(lines, call);
}
