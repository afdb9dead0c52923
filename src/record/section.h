/* Sections: the only places where the recorder takes its lock or makes system calls. Signals are
   blocked in them, so no collector can stop a thread, and no handler can run, with the lock held.
 */
#pragma once

#include "record/os.h"
#include "record/state.h"

struct section {
    sigset_t blocked_before;
    int errno_before;
    int cancellation_before;
    uint64_t work_began_ns; /* 0 unless the section has done something slow */
};

/* Takes the lock. False, with nothing to undo, if the thread is in a section already: the call then
   comes from an output function, a fault's handler, or the host's wrapper of a system call. */
bool tmk_enter(struct section *section);
void tmk_leave(struct section *section);

/* For the stretches of a section that must not hold up other threads. */
void tmk_unlock(void);
void tmk_lock(void);

/* The time from the first such call to the section's end is the recorder's own. */
void tmk_section_works(void);

/* Unlocked: waits until `descriptor`, or -1, takes more bytes, and lets signals in meanwhile. */
void tmk_section_poll(int descriptor, unsigned milliseconds);
