#include "coroutines.h"

#include <stdlib.h>

static size_t home_of(const struct coroutines *all, uintptr_t thread) {
    return (size_t)(thread * UINT64_C(0x9e3779b97f4a7c15) >> 32) & (all->capacity - 1);
}

/* The thread's slot, or the empty one where it would go. */
static size_t slot_of(const struct coroutines *all, uintptr_t thread) {
    size_t slot = home_of(all, thread);
    while (all->slots[slot] && all->slots[slot] != thread) {
        slot = (slot + 1) & (all->capacity - 1);
    }
    return slot;
}

static bool grow(struct coroutines *all) {
    struct coroutines larger = *all;
    larger.capacity = all->capacity ? 2 * all->capacity : 64;
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots) {
        return false;
    }
    for (size_t slot = 0; slot < all->capacity; slot++) {
        if (all->slots[slot]) {
            larger.slots[slot_of(&larger, all->slots[slot])] = all->slots[slot];
        }
    }
    free(all->slots);
    all->slots = larger.slots;
    all->capacity = larger.capacity;
    return true;
}

bool tmk_lua_coroutines_add(struct coroutines *all, uintptr_t thread) {
    if (all->count >= all->capacity / 2 && !grow(all)) {
        return false;
    }
    all->slots[slot_of(all, thread)] = thread;
    all->count++;
    return true;
}

void tmk_lua_coroutines_remove(struct coroutines *all, uintptr_t thread) {
    const size_t mask = all->capacity - 1;
    size_t hole = all->count ? slot_of(all, thread) : 0;
    if (!all->count || !all->slots[hole]) {
        return;
    }
    /* A later entry moves back if its search would stop at the hole. */
    for (size_t slot = (hole + 1) & mask; all->slots[slot]; slot = (slot + 1) & mask) {
        if (((slot - home_of(all, all->slots[slot])) & mask) >= ((slot - hole) & mask)) {
            all->slots[hole] = all->slots[slot];
            hole = slot;
        }
    }
    all->slots[hole] = 0;
    all->count--;
}

/* A thread that has calls, and has neither yielded nor failed, runs or waits for one that does. */
static bool extends(const struct chain *chain, const struct thread *thread) {
    if (thread->status != LUA_OK || !thread->call || !thread->call->previous) {
        return false;
    }
    for (size_t index = 0; index < chain->count; index++) {
        if (chain->threads[index] == thread) {
            return false;
        }
    }
    return true;
}

static const struct thread *thread_in(const struct chain *chain, const struct value *value) {
    return value->tag == TAG_THREAD && extends(chain, value->object) ? value->object : NULL;
}

/* coroutine.resume has it as its first argument, and coroutine.wrap as an upvalue. */
static const struct thread *resumed_by(const struct chain *chain, const struct thread *thread) {
    const struct value *function = thread->call->function;
    const struct thread *found = NULL;
    if (function->tag == TAG_C_CLOSURE) {
        found = thread_in(chain, &((const struct closure *)function->object)->first_upvalue);
    }
    return found || function + 1 >= thread->top ? found : thread_in(chain, function + 1);
}

/* C code may resume a coroutine that it keeps anywhere. But whatever calls the allocator needs the
   running thread afterwards, in case of failure, and so has it in a saved register. */
static const struct thread *in_registers(const struct coroutines *all, const struct chain *chain,
                                         const uintptr_t *frame) {
    const struct thread *found = NULL;
    for (int index = FIRST_NATIVE_WORD; index < SAVED_REGISTERS_END; index++) {
        const struct thread *thread = (void *)all->slots[slot_of(all, native_word(frame, index))];
        if (thread && extends(chain, thread) && (!found || call_is_lua(thread->call))) {
            found = thread;
        }
    }
    return found;
}

void tmk_lua_chain_find(const struct coroutines *all, const uintptr_t *frame, size_t moving_bytes,
                        struct chain *chain) {
    bool searched = !all->count;
    chain->count = 0;
    for (const struct thread *thread = all->main; thread && chain->count < CHAIN_LIMIT;) {
        /* Later releases turn a stack's pointers into offsets while they move it. */
        if ((uintptr_t)thread->top <= moving_bytes) {
            chain->count = 0;
            return;
        }
        chain->threads[chain->count++] = thread;
        if (call_is_lua(thread->call)) {
            return;
        }
        thread = resumed_by(chain, thread);
        if (!thread && !searched) {
            searched = true;
            thread = in_registers(all, chain, frame);
        }
    }
}
