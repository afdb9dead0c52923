#include "constructors.h"

#include <errno.h>

/* Its constructors run in order, at uneven distances, and one follows a call. */
static const char script[] = "local a = {} local b, c = 1, {} a = {{}, b, b} "
                             "local function f() end f() c = b > 0 and {}";
enum { SCRIPT_TABLES = 5 };

void tmk_lua_trial_observe(struct trial *trial, const uintptr_t *frame) {
    if (!trial->thread || trial->layout_differs) {
        return;
    }
    const struct call *call = trial->thread->call;
    if (!call_is_lua(call)) {
        trial->layout_differs = true;
        return;
    }
    const struct prototype *prototype = call_prototype(call);
    int index = trial->next_instruction;
    while (index < prototype->code_count && (prototype->code[index] & 0x7f) != OPCODE_NEW_TABLE) {
        index++;
    }
    trial->layout_differs = index >= prototype->code_count || call->saved_pc < prototype->code ||
                            call->saved_pc > prototype->code + prototype->code_count;
    trial->next_instruction = index + 1;
    for (int word = 0; word < TRIAL_WORDS; word++) {
        const uintptr_t bias =
            native_word(frame, FIRST_NATIVE_WORD + word) - (uintptr_t)(prototype->code + index);
        trial->ruled_out[word] |= trial->tables && bias != trial->biases[word];
        trial->biases[word] = bias;
    }
    trial->tables++;
}

int tmk_lua_trial_run(struct trial *trial, lua_State *state, struct counter_position *position) {
    if (luaL_loadbuffer(state, script, sizeof script - 1, "=trial") != LUA_OK) {
        return ENOMEM;
    }
    trial->thread = (const struct thread *)state;
    if (lua_pcall(state, 0, 0, 0) != LUA_OK) {
        return ENOMEM;
    }
    *position = (struct counter_position){0};
    for (int word = 0; word < TRIAL_WORDS && !position->found; word++) {
        if (!trial->ruled_out[word]) {
            *position =
                (struct counter_position){true, FIRST_NATIVE_WORD + word, trial->biases[word]};
        }
    }
    return trial->layout_differs || trial->tables != SCRIPT_TABLES ? ENOTSUP : 0;
}
