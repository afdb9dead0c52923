/* The libFuzzer target of one reader, whose test of a file is RECOGNISES. */
#include "harness.h"

bool RECOGNISES(const void *head, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size && RECOGNISES(bytes, size)) {
        harness_run(bytes, size);
    }
    return 0;
}
