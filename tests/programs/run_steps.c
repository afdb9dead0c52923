/* Usage: run_steps COUNT [PROGRAM ARGUMENT...]
   Records COUNT events, and then becomes the program if there is one. */
#include <stdlib.h>
#include <tickmark.h>
#include <unistd.h>

TMK_EVENT(step, test, "One step", (u64, number))

int main(int count, char **arguments) {
    if (count < 2 || tmk_start(NULL) != 0)
        return 1;
    for (uint64_t i = 0; i < strtoull(arguments[1], NULL, 10); i++)
        TMK_EMIT(step, i);
    return count > 2 ? execv(arguments[2], arguments + 2) : 0;
}
