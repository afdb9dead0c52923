/* Built with different values of BYTES, it has one layout of code, and different frames. */
#include <stdlib.h>

void plug_in(void);
void plug_in(void) {
    char frame[BYTES];
    void *block = malloc(BYTES);
    __asm__ volatile("" : : "r"(frame), "r"(block) : "memory");
    free(block);
}
