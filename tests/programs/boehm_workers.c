/* Allocates a MiB with no collection, and then forks three workers that each do the same. */
#include <gc/gc.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void allocate(void) {
    GC_disable();
    for (int block = 0; block < 16; block++) {
        GC_reachable_here(GC_MALLOC_ATOMIC(64 << 10));
    }
    GC_enable();
}

int main(void) {
    GC_set_handle_fork(1);
    GC_INIT();
    allocate();
    for (int worker = 0; worker < 3; worker++) {
        if (fork() == 0) {
            allocate();
            GC_gcollect();
            exit(0);
        }
        wait(NULL);
    }
    GC_gcollect();
    return 0;
}
