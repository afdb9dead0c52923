/* Follows a trace while its program writes it. It only reads, and shares no lock with the program.

       while ((state = follower_refresh(follower, &error)) != FOLLOW_FAILED) {
           if (state != FOLLOW_WAITING)
               ... trace_read(follower_trace(follower), &batch) until it gives 0, then show ...
           if (state == FOLLOW_ENDED)
               break;
           ... sleep ...
       }

   A file that nobody is writing, and one that is compressed or of another format, is read as it
   stands: its first refresh is its last. A pipe is refused. */
#pragma once

#include "read/open.h"

enum follow_state {
    FOLLOW_WAITING, /* the file does not exist yet, or is empty */
    FOLLOW_RUNNING,
    FOLLOW_ENDED, /* the trace was closed, or its program is gone: these records are the last */
    FOLLOW_FAILED,
};

struct follower *follower_new(const char *path, const struct read_options *options);
void follower_free(struct follower *follower);

/* Takes in all that was recorded before the call, which lasts a twentieth of a second or more.
   trace_read then gives each record that it has not given before, and must give 0 before the next
   refresh. From then on the trace's other facts are current: counters, the profile, duration, lost
   events and warnings; it is `complete` if nothing is wrong so far. Types, threads, places, nodes
   and sites keep their indices.

   Records come in time order, except that one which reached the file late keeps its own time. One
   thread's times never go back. What flight mode overwrote between two refreshes is a gap. */
enum follow_state follower_refresh(struct follower *follower, GError **error);

/* NULL while waiting, and afterwards always the same. It belongs to the follower. */
struct trace *follower_trace(const struct follower *follower);

/* Whether the path now names another file, as after a new run, or a file that was read as it stood
   has changed. A follower stays with what it has. */
bool follower_is_replaced(const struct follower *follower);

/* What helps to choose among the traces of a run. */
struct follow_peek {
    uint64_t run; /* TICKMARK_RUN */
    bool running;
    uint64_t processor_ticks; /* that its process has used */
};

/* Returns false unless the path is a .tmk file. */
bool follow_peek(const char *path, struct follow_peek *peek);
