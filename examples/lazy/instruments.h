/* What the runtime declares to tickmark, beyond the ready-made counters of a machine. */
#pragma once

#include <tickmark.h>
#include <tickmark/machine.h>

TMK_PHASE(compile, 0, "Reading and compiling the program")
TMK_PHASE(minor, TMK_PAUSE, "Collecting the young generation")
TMK_PHASE(major, TMK_PAUSE, "Collecting both generations")
TMK_PHASE(roots, 0, "Copying what the stack and the remembered set point to")
TMK_PHASE(scan, 0, "Copying what the copies point to")
TMK_PHASE(snapshot, 0, "Taking a snapshot")

TMK_GAUGE(stack_size, bytes, "The stack of values, at each collection")
TMK_EVENT(old_limit_set, heap_policy, "The old generation may grow to a new limit", (bytes, limit))
TMK_LOG_HISTOGRAM(frames_unwound, exceptions, "Exceptions, by the frames that they unwound")
