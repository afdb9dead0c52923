#include "record/threads.h"

#include "record/arena.h"
#include "record/os.h"

#define SLOTS_TO_CHECK 8
#define DETOUR_LIMIT 1024
#define STREAM_LIMIT 32

static struct tmk_stream_ always_busy = {.busy = 1};

TMK_THREAD_LOCAL_ struct tmk_thread_ tmk_thread_ = {.stream = &always_busy};
TMK_THREAD_LOCAL_ struct thread_state tmk_self;

/* A child finds its streams' limits wiped, so even after _Fork it cannot emit into the parent's
   buffers. */
static struct threads {
    struct arena arena;
    struct slot *newest;
    struct slot *next_to_check;
    uint32_t serial;
} threads = {.arena.wiped_on_fork = true};

struct slot *tmk_slots_newest(void) {
    return LOAD(threads.newest);
}

uint64_t tmk_thread_identity(void) {
    if (!tmk_self.identity) {
        tmk_self.identity = (uint64_t)++threads.serial << 32 | tmk_os_thread_id();
    }
    return tmk_self.identity;
}

/* A thread's destructor could not free its slot, as later destructors may still emit. Checking a
   few slots for each new thread keeps the idle ones to a fraction of those in use. */
static struct slot *find_vacant(void) {
    const uint32_t own_id = (uint32_t)tmk_self.identity;
    for (int checked = 0; threads.newest && checked < SLOTS_TO_CHECK; checked++) {
        struct slot *slot = threads.next_to_check ? threads.next_to_check : threads.newest;
        threads.next_to_check = slot->older;
        if ((uint32_t)slot->thread == own_id || tmk_os_thread_is_gone((uint32_t)slot->thread)) {
            return slot;
        }
    }
    return NULL;
}

/* The last owner may have left in the middle of an emit. */
static void take_over(struct stream *stream) {
    if (LOAD(stream->shared.busy) && stream->buffer) {
        uint64_t *words = stream->buffer->pages->words;
        stream->shared.cursor = words + tmk_buffer_published(stream->buffer, 0);
    }
    tmk_stream_leave_(&stream->shared);
    tmk_stream_shut(stream);
}

struct slot *tmk_thread_slot(void) {
    if (tmk_self.slot) {
        return tmk_self.slot;
    }
    const uint64_t identity = tmk_thread_identity();
    struct slot *slot = find_vacant();
    if (slot) {
        for (struct stream *stream = slot->streams; stream; stream = stream->next) {
            take_over(stream);
        }
    } else if ((slot = tmk_arena_take(&threads.arena, sizeof *slot, APART))) {
        slot->older = threads.newest;
        STORE(threads.newest, slot);
    } else {
        return NULL;
    }
    STORE(slot->thread, identity);
    STORE(slot->name, tmk_self.name);
    return tmk_self.slot = slot;
}

static struct stream *add_stream(struct slot *slot, enum lane lane) {
    struct stream *stream = tmk_arena_take(&threads.arena, sizeof *stream, APART);
    if (stream) {
        *stream = (struct stream){.next = slot->streams, .lane = lane};
        slot->streams = stream;
        slot->stream_count++;
    }
    return stream;
}

/* A stream that stays busy was probably left by longjmp. It may also be waiting under a long
   handler, so it is only set aside, and used again if it ever comes free. */
static void replace_usual(struct slot *slot, enum lane lane) {
    struct lane_streams *streams = &slot->lanes[lane];
    struct stream *stream = slot->streams;
    while (stream && (stream->lane != lane || stream == streams->guarded || stream->shared.busy)) {
        stream = stream->next;
    }
    if (!stream && slot->stream_count < STREAM_LIMIT) {
        stream = add_stream(slot, lane);
    }
    if (stream) {
        stream->thread = 0;
        streams->usual = stream;
    }
}

struct stream *tmk_thread_stream(struct slot *slot, enum lane lane) {
    struct lane_streams *streams = &slot->lanes[lane];
    if (!streams->usual && !(streams->usual = add_stream(slot, lane))) {
        return NULL;
    }
    if (streams->usual->shared.busy) {
        const uint64_t *cursor = streams->usual->shared.cursor;
        streams->detours = cursor == streams->stuck_at ? streams->detours + 1 : 0;
        streams->stuck_at = cursor;
        if (streams->detours == DETOUR_LIMIT) {
            replace_usual(slot, lane);
        }
    }
    if (lane == LANE_EVENTS) {
        tmk_thread_.stream = &streams->usual->shared;
    }
    if (!streams->usual->shared.busy) {
        return streams->usual;
    }
    if (!streams->guarded) {
        streams->guarded = add_stream(slot, lane);
    }
    return streams->guarded;
}

void tmk_threads_shut(void) {
    for (struct slot *slot = threads.newest; slot; slot = slot->older) {
        for (struct stream *stream = slot->streams; stream; stream = stream->next) {
            tmk_stream_shut(stream);
        }
    }
}

void tmk_threads_forked(void) {
    threads = (struct threads){.arena.wiped_on_fork = true};
    tmk_thread_ = (struct tmk_thread_){.stream = &always_busy};
    tmk_self.slot = NULL;
    tmk_self.identity = 0;
}
