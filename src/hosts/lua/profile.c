#include "profile.h"

#include "constructors.h"
#include "cycles.h"
#include "stacks.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <tickmark.h>
#include <tickmark/lua.h>
#include <unistd.h>

struct profile {
    struct cycle_watcher watcher; /* first, so that it leads back to this */
    lua_Alloc allocate;
    void *context;
    struct trial *trial; /* only in the profile of the trial's own state */
    bool ends_the_program;
    bool warned_of_lines;

    uint64_t live_bytes;
    uint64_t allocated_bytes; /* since the last cycle */
    pid_t process;            /* in which that count began */
    uint64_t inherited_bytes; /* of what is live, those from before the profile began */
    tmk_site inherited_site;

    struct coroutines coroutines;
    size_t thread_bytes;
    uintptr_t thread_offset; /* of a thread in its block */
    struct counter_position counter;
    struct stack stack;
};

/* By what Lua passes as the old size of a new block. The first is for all other values. */
static const char *const type_names[] = {
    [0] = "part",
    [LUA_TSTRING] = "string",
    [LUA_TTABLE] = "table",
    [LUA_TFUNCTION] = "function",
    [LUA_TUSERDATA] = "userdata",
    [LUA_TTHREAD] = "thread",
    [TAG_UPVALUE] = "upvalue",
    [TAG_PROTOTYPE] = "prototype",
};
static tmk_object_type types[TAG_PROTOTYPE + 1];
static tmk_place own_place;
static int start_error;
static atomic_uint open_states;

static void snapshot_at_exit(void) {
    if (open_states) {
        tmk_blocks_snapshot("exit");
    }
}

static void start(void) {
    start_error = tmk_start(&(struct tmk_config){.options = TMK_NO_WRITER_THREAD});
    for (size_t tag = 0; tag <= TAG_PROTOTYPE; tag++) {
        types[tag] = tmk_object_type_named(type_names[type_names[tag] ? tag : 0]);
    }
    own_place = tmk_place_in_source("(tickmark)", NULL, 0);
    atexit(snapshot_at_exit);
}

int tmk_lua_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return start_error;
}

static void profile_free(struct profile *profile) {
    tmk_lua_stack_clear(&profile->stack);
    free(profile->coroutines.slots);
    free(profile);
}

static void note_freed(struct profile *profile, const void *block, size_t bytes) {
    profile->live_bytes -= bytes;
    if (!tmk_block_freed(block) && profile->inherited_bytes) {
        const uint64_t before = profile->inherited_bytes;
        profile->inherited_bytes = before > bytes ? before - bytes : 0;
        tmk_blocks_inherit(profile, profile->inherited_site, profile->inherited_bytes);
    }
}

static void *release(struct profile *profile, void *block, size_t bytes) {
    const lua_Alloc allocate = profile->allocate;
    void *context = profile->context;
    if (block && !profile->trial) {
        note_freed(profile, block, bytes);
        const uintptr_t thread = (uintptr_t)block + profile->thread_offset;
        if (bytes == profile->thread_bytes) {
            tmk_lua_coroutines_remove(&profile->coroutines, thread);
        } else if (thread == (uintptr_t)profile->coroutines.main) {
            tmk_blocks_inherit(profile, profile->inherited_site, 0);
            profile_free(profile);
        }
    }
    return allocate(context, block, bytes, 0);
}

static void correct_line(struct profile *profile, const struct thread *running,
                         const uintptr_t *frame) {
    if (call_is_lua(running->call) &&
        !constructor_save_counter(&profile->counter, running, frame) && !profile->warned_of_lines) {
        profile->warned_of_lines = true;
        tmk_warning_about_(
            TMK_ABOUT_NO_FIGURE_,
            "Some Lua tables may be charged to an earlier line of the right function.");
    }
}

static tmk_place enter(struct profile *profile, size_t moving_bytes, size_t tag,
                       const uintptr_t *frame) {
    struct chain chain;
    tmk_lua_chain_find(&profile->coroutines, frame, moving_bytes, &chain);
    if (tag == LUA_TTABLE && chain.count) {
        correct_line(profile, chain.threads[chain.count - 1], frame);
    }
    const tmk_place place = tmk_lua_stack_enter(&profile->stack, &chain);
    return profile->watcher.allocating ? own_place : place;
}

/* The block waits at an address of the profile's, since another thread may get its own at once,
   and since it stays as it was if this fails. */
static void *reallocate(struct profile *profile, void *old, size_t old_bytes, size_t bytes) {
    const void *waiting = &profile->stack;
    tmk_block_moved(old, waiting);
    void *block = profile->allocate(profile->context, old, old_bytes, bytes);
    if (block) {
        note_freed(profile, waiting, old_bytes);
    } else {
        tmk_block_moved(waiting, old);
    }
    return block;
}

static void note_allocated(struct profile *profile, void *block, size_t tag, size_t bytes) {
    TMK_ALLOCATION(bytes);
    profile->live_bytes += bytes;
    profile->allocated_bytes += bytes;
    if (tag == TAG_PROTOTYPE) {
        lines_forget(&profile->stack.lines);
    } else if (tag == LUA_TTHREAD) {
        /* Lua has not yet set it up, and until then it must not look as if it ran. */
        memset(block, 0, bytes);
        profile->thread_bytes = bytes;
        if (!tmk_lua_coroutines_add(&profile->coroutines,
                                    (uintptr_t)block + profile->thread_offset)) {
            tmk_warning("Memory ran out, so some Lua coroutines are charged to their resumers.");
        }
    }
}

/* A reallocation counts as a free and an allocation. The trial and the real state must both come
   through this one frame, which holds every register that its caller expects to keep. */
__attribute__((noinline)) static void *acquire(struct profile *profile, void *old, size_t old_bytes,
                                               size_t bytes) {
    __builtin_unwind_init();
    const uintptr_t *frame = __builtin_frame_address(0);
    const size_t tag = old || old_bytes > TAG_PROTOTYPE ? 0 : old_bytes;
    if (profile->trial) {
        if (tag == LUA_TTABLE) {
            tmk_lua_trial_observe(profile->trial, frame);
        }
        void *block = profile->allocate(profile->context, old, old_bytes, bytes);
        profile->thread_offset -= tag == LUA_TTHREAD ? (uintptr_t)block : 0;
        return block;
    }

    /* The stacks are read before any of them can move. */
    const bool recording = TMK_ENABLED(tmk_heap);
    const tmk_place place = recording ? enter(profile, old ? old_bytes : 0, tag, frame) : 0;
    void *block = old ? reallocate(profile, old, old_bytes, bytes)
                      : profile->allocate(profile->context, NULL, old_bytes, bytes);
    if (block && recording) {
        tmk_block_allocated(block, TMK_SITE_ALLOCATE(place, types[tag], bytes), bytes);
    }
    if (recording) {
        tmk_coroutine_switch(NULL);
    }
    if (block) {
        note_allocated(profile, block, tag, bytes);
    }
    return block;
}

static void *allocate(void *profile, void *block, size_t old_bytes, size_t bytes) {
    return bytes ? acquire(profile, block, old_bytes, bytes) : release(profile, block, old_bytes);
}

static void cycle_ended(struct cycle_watcher *watcher) {
    struct profile *profile = (struct profile *)watcher;
    struct tmk_collection collection = TMK_COLLECTION_INIT;
    collection.live_bytes = profile->live_bytes;
    const pid_t process = getpid();
    /* A forked child's first count includes some of its parent's. */
    collection.allocated_bytes =
        process == profile->process ? profile->allocated_bytes : TMK_UNKNOWN;
    profile->process = process;
    profile->allocated_bytes = 0;
    tmk_collection_record(&collection);
    if (tmk_snapshot_is_due()) {
        tmk_blocks_snapshot(NULL);
    }
}

static void closing(struct cycle_watcher *watcher, lua_State *state) {
    struct profile *profile = (struct profile *)watcher;
    open_states--;
    if (profile->ends_the_program || tmk_snapshot_is_due()) {
        tmk_blocks_snapshot("lua_close");
    }
    if (profile->ends_the_program && lua_getallocf(state, NULL) == allocate) {
        lua_setallocf(state, profile->allocate, profile->context);
    }
}

static void *allocate_plainly(void *context, void *block, size_t old_bytes, size_t bytes) {
    (void)context, (void)old_bytes;
    if (!bytes) {
        free(block);
    }
    return bytes ? realloc(block, bytes) : NULL;
}

/* Learns how this build of Lua lays things out, in a state of its own. */
static int calibrate(struct profile *profile) {
    struct trial trial = {0};
    struct profile on_trial = {.allocate = allocate_plainly, .trial = &trial};
    lua_State *state = lua_newstate(allocate, &on_trial);
    if (!state) {
        return ENOMEM;
    }
    profile->thread_offset = on_trial.thread_offset + (uintptr_t)state;
    const int error = tmk_lua_trial_run(&trial, state, &profile->counter);
    lua_close(state);
    return error;
}

static void begin(struct profile *profile, lua_State *state) {
    const uint64_t bytes =
        (uint64_t)lua_gc(state, LUA_GCCOUNT) * 1024 + (uint64_t)lua_gc(state, LUA_GCCOUNTB);
    profile->live_bytes = profile->inherited_bytes = bytes;
    profile->process = getpid();
    profile->inherited_site =
        TMK_SITE_ALLOCATE(tmk_place_in_source("(before profiling)", NULL, 0), 0, bytes);
    tmk_blocks_inherit(profile, profile->inherited_site, bytes);
    tmk_warning_about_(
        TMK_ABOUT_PAUSES_,
        "Lua does not announce the steps of its collector, so pauses are not measured.");
    open_states++;
    profile->allocate = lua_getallocf(state, &profile->context);
    lua_setallocf(state, allocate, profile);
}

int tmk_lua_attach(lua_State *state, bool ends_the_program) {
    if (!state || !lua_is_supported()) {
        return state ? ENOTSUP : EINVAL;
    }
    if (lua_getallocf(state, NULL) == allocate) {
        return 0;
    }
    if (lua_gc(state, LUA_GCCOUNT) < 0) {
        return EBUSY;
    }
    struct profile *profile = lua_checkstack(state, 2) ? calloc(1, sizeof *profile) : NULL;
    if (!profile) {
        return ENOMEM;
    }
    lua_rawgeti(state, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    lua_State *main_thread = lua_tothread(state, -1);
    lua_pop(state, 1);
    profile->coroutines.main = (const struct thread *)main_thread;
    profile->watcher = (struct cycle_watcher){.cycle_ended = cycle_ended, .closing = closing};
    profile->ends_the_program = ends_the_program;

    int error = calibrate(profile);
    error = error ? error : tmk_lua_start();
    if (!error && !(tmk_lua_stack_init(&profile->stack, main_thread) &&
                    tmk_lua_cycles_watch(state, &profile->watcher))) {
        error = ENOMEM;
    }
    if (error) {
        profile_free(profile);
    } else {
        begin(profile, state);
    }
    return error;
}

int tmk_lua_profile(struct lua_State *state) { return tmk_lua_attach(state, false); }
