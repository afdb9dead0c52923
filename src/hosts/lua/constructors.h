/* Lua saves its program counter before every instruction that allocates, except the one that makes
   a table. The counter is then in a register that has been saved on the native stack, always at one
   distance from the allocator's frame. A trial with a known script finds that distance. */
#pragma once

#include "internals.h"

enum { TRIAL_WORDS = 64 };

struct counter_position {
    bool found;
    int word;       /* for native_word */
    uintptr_t bias; /* the word's value, less the address of the instruction */
};

struct trial {
    const struct thread *thread;
    uintptr_t biases[TRIAL_WORDS];
    bool ruled_out[TRIAL_WORDS];
    int next_instruction;
    int tables;
    bool layout_differs;
};

/* Runs the script in `state`, whose allocator must show each new table to tmk_lua_trial_observe.
   Returns 0 or an errno value. */
int tmk_lua_trial_run(struct trial *trial, lua_State *state, struct counter_position *position);
void tmk_lua_trial_observe(struct trial *trial, const uintptr_t *frame);

/* Saves the counter as Lua itself does if the instruction goes on to collect. The table's parts
   then have the right line too. Returns false if the word is not what it should be. */
static inline bool constructor_save_counter(const struct counter_position *position,
                                            const struct thread *thread, const uintptr_t *frame) {
    struct call *call = thread->call;
    const struct prototype *prototype = call_prototype(call);
    const uintptr_t offset =
        native_word(frame, position->word) - position->bias - (uintptr_t)prototype->code;
    const uintptr_t index = offset / sizeof *prototype->code;
    if (!position->found || offset % sizeof *prototype->code ||
        index + 1 >= (uintptr_t)prototype->code_count) {
        return false;
    }
    /* The opcode, and then the register of the result, which is the last one in use. */
    const uint32_t result = (uint32_t)(thread->top - call->function - 2);
    if ((prototype->code[index] & 0x7fff) != (OPCODE_NEW_TABLE | result << 7)) {
        return false;
    }
    call->saved_pc = prototype->code + index + 2;
    return true;
}
