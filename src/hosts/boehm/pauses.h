/* Turns libgc's events into pauses, phases and collections. */
#pragma once

#include "libgc.h"

/* Takes one event, on the collecting thread and under the allocator's lock. */
void pauses_take_event(const struct libgc *libgc, GC_EventType event);

/* In a new child: what was allocated before the fork is the parent's to report. */
void pauses_forked(const struct libgc *libgc);

/* Brackets a call that asks for a collection, to give that collection its reason. */
void pauses_enter_request(const char *why);
void pauses_leave_request(void);

/* If the host calls libgc past the wrappers, a collection with no request has no known reason. */
void pauses_expect_unseen_requests(bool unseen);

/* The host has set a stop function, so any collection may be given up with no event to say so. */
void pauses_expect_abandonment(void);
