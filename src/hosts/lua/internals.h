/* The beginnings of Lua's private structures, which are the same in every release of 5.4. Through
   the API a walk would take time in the square of the depth, and could not find the coroutine that
   runs, nor the line of a table constructor. */
#pragma once

#include "api.h"

#include <stdint.h>

enum {
    TAG_UPVALUE = 9,
    TAG_PROTOTYPE = 10,
    TAG_COLLECTABLE = 1 << 6,
    TAG_THREAD = LUA_TTHREAD | TAG_COLLECTABLE,
    TAG_C_CLOSURE = LUA_TFUNCTION | 2 << 4 | TAG_COLLECTABLE,
    CALL_IS_C = 1 << 1,
    OPCODE_NEW_TABLE = 19,
};

#define OBJECT_HEADER                                                                              \
    void *next;                                                                                    \
    uint8_t tag;                                                                                   \
    uint8_t colour

struct value {
    union {
        void *object;
        lua_Number number;
        lua_Integer integer;
    };
    uint8_t tag;
};

struct prototype {
    OBJECT_HEADER;
    uint8_t parameters, is_vararg, registers;
    int upvalue_count, constant_count, code_count;
    int other_counts[4];
    int first_line, last_line;
    void *constants;
    const uint32_t *code;
};

struct closure {
    OBJECT_HEADER;
    uint8_t upvalue_count;
    void *grey_list;
    const struct prototype *prototype; /* in a C closure, the function */
    struct value first_upvalue;        /* only in a C closure */
};

struct call {
    struct value *function;
    struct value *top;
    struct call *previous, *next;
    const uint32_t *saved_pc; /* the instruction after the one that runs; only in a Lua call */
    void *rest[2];
    int transfer;
    short results;
    unsigned short status;
};

struct thread {
    OBJECT_HEADER;
    uint8_t status, allows_hook;
    unsigned short call_count;
    struct value *top;
    void *global;
    struct call *call;
};

static inline bool call_is_lua(const struct call *call) { return !(call->status & CALL_IS_C); }

static inline const struct prototype *call_prototype(const struct call *call) {
    return ((const struct closure *)call->function->object)->prototype;
}

/* A word of the native stack, near the allocator's frame. Any of them may be padding. */
__attribute__((no_sanitize("address", "thread"))) static inline uintptr_t
native_word(const uintptr_t *frame, int index) {
    return ((const volatile uintptr_t *)frame)[index];
}

/* The allocator saves its caller's registers on one side of its frame address, or the other. */
enum { FIRST_NATIVE_WORD = -8, SAVED_REGISTERS_END = 16 };
