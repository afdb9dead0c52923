/* The payload of a symbols chunk: this header, the frames, and then texts that each end in a zero
   byte. A text is known by its offset among them, and the one at 0 is empty. */
#pragma once

#include <stdint.h>

struct symbols_chunk {
    uint32_t frame_count;
    uint32_t text_bytes; /* with the zeros that pad them to whole words */
};

/* The frames of a place follow one another in one chunk, innermost first. */
struct stored_frame {
    uint32_t place;
    uint32_t function;
    uint32_t file;
    uint32_t line;
};
