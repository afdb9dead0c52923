/* Allocates a MiB with no collection, and then forks three workers that each do the same.
   With an argument the parent is idle, and allocates only if that is "allocates". */
#include <gc/gc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void allocate(void) {
    GC_disable();
    for (int block = 0; block < 16; block++) {
        GC_reachable_here(GC_MALLOC_ATOMIC(64 << 10));
    }
    GC_enable();
}

int main(int count, char **arguments) {
    GC_set_handle_fork(1);
    GC_INIT();
    if (count == 1 || strcmp(arguments[1], "allocates") == 0) {
        allocate();
    }
    for (int worker = 0; worker < 3; worker++) {
        if (fork() == 0) {
            allocate();
            GC_gcollect();
            exit(0);
        }
        wait(NULL);
    }
    if (count == 1) {
        GC_gcollect();
    }
    return 0;
}
