/* A toy allocator with a pause, a counter and an event. To try it:
   tickmark run -o first.tmk -- build/default/examples/first */
#include <string.h>
#include <tickmark.h>

TMK_PHASE(reset, TMK_PAUSE, "Emptying the arena")
TMK_COUNTER(blocks, "Blocks handed out")
TMK_EVENT(arena_full, arena, "A block did not fit", (bytes, used), (bytes, wanted))

static char arena[1 << 20];
static size_t used;

static void *allocate(size_t size) {
    if (used + size > sizeof arena) {
        TMK_EMIT(arena_full, used, size);
        TMK_BEGIN(reset);
        memset(arena, 0, used);
        used = 0;
        TMK_END(reset);
    }
    TMK_TICK(blocks);
    used += size;
    return arena + used - size;
}

int main(void) {
    tmk_start(NULL);
    for (int block = 0; block < 1000000; block++)
        memset(allocate(64), block, 64);
}
