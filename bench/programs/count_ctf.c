/* count_ctf barectf|lttng STREAM PAYLOAD... walks every record of a stream that emit.c wrote, and
   prints how many there are. babeltrace2 would take minutes over all the runs of one benchmark.

   There is a PAYLOAD for each event id, from 0: its size in bytes, after an `s` if a string comes
   first. */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { MOST_TYPES = 16, LTTNG_EXTENDED_ID = 0xffff };

/* Offsets in a packet, as the tracer's metadata gives them. */
struct layout {
    size_t packet_bits, content_bits, discarded, first_record;
};

static const struct layout barectf_layout = {12, 20, 44, 52};
static const struct layout lttng_layout = {56, 48, 72, 84};

struct cursor {
    const char *at, *end;
};

static struct {
    bool has_string;
    size_t size;
} payloads[MOST_TYPES];
static size_t type_count;

static const char *take(struct cursor *in, size_t size) {
    if (size > (size_t)(in->end - in->at)) {
        errx(1, "a packet or a record is cut short");
    }
    in->at += size;
    return in->at - size;
}

static uint64_t take_number(struct cursor *in, size_t size) {
    uint64_t number = 0;
    memcpy(&number, take(in, size), size);
    return number;
}

static uint64_t number_at(struct cursor in, size_t offset) {
    take(&in, offset);
    return take_number(&in, 8);
}

/* Steps over a record's id and time, and gives the id. */
static uint64_t take_header(struct cursor *in, bool lttng) {
    uint64_t id = lttng ? take_number(in, 2) : take_number(in, 1);
    size_t time_size = lttng ? 4 : 8;
    if (id == LTTNG_EXTENDED_ID) {
        id = take_number(in, 4);
        time_size = 8;
    }
    take(in, time_size);
    return id;
}

static uint64_t count_records(struct cursor in, bool lttng) {
    uint64_t count = 0;
    for (; in.at < in.end; count++) {
        const uint64_t id = take_header(&in, lttng);
        if (id >= type_count) {
            errx(1, "no event has the id %" PRIu64, id);
        }
        if (payloads[id].has_string) {
            take(&in, strnlen(in.at, (size_t)(in.end - in.at)) + 1);
        }
        take(&in, payloads[id].size);
    }
    return count;
}

static uint64_t count_stream(struct cursor in, bool lttng) {
    const struct layout *layout = lttng ? &lttng_layout : &barectf_layout;
    uint64_t count = 0;
    while (in.at < in.end) {
        if (number_at(in, layout->discarded) != 0) {
            errx(1, "the tracer discarded events");
        }
        const size_t content_size = number_at(in, layout->content_bits) / 8;
        const size_t packet_size = number_at(in, layout->packet_bits) / 8;
        const char *start = take(&in, packet_size);
        struct cursor packet = {start, start + packet_size};
        take(&packet, content_size);
        struct cursor records = {start, packet.at};
        take(&records, layout->first_record);
        count += count_records(records, lttng);
    }
    return count;
}

int main(int argument_count, char **arguments) {
    if (argument_count < 4 || argument_count - 3 > MOST_TYPES) {
        errx(2, "usage: count_ctf barectf|lttng STREAM PAYLOAD...");
    }
    for (char **payload = arguments + 3; *payload; payload++, type_count++) {
        const bool has_string = **payload == 's';
        payloads[type_count].has_string = has_string;
        payloads[type_count].size = strtoul(*payload + has_string, NULL, 10);
    }
    struct stat status;
    const int file = open(arguments[2], O_RDONLY);
    if (file < 0 || fstat(file, &status) != 0) {
        err(1, "%s", arguments[2]);
    }
    const size_t size = (size_t)status.st_size;
    const char *bytes =
        size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0) : "";
    if (bytes == MAP_FAILED) {
        err(1, "%s", arguments[2]);
    }
    const bool lttng = strcmp(arguments[1], "lttng") == 0;
    printf("%" PRIu64 "\n", count_stream((struct cursor){bytes, bytes + size}, lttng));
    return 0;
}
