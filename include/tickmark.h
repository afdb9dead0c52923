/* tickmark: telemetry for garbage collectors, allocators and language runtimes.

       TMK_EVENT(seg_alloc, seg, "A segment was allocated", (addr, base), (bytes, size))
       TMK_PHASE(minor, TMK_PAUSE, "Young collection")

       tmk_start(NULL);
       TMK_BEGIN(minor);
       TMK_EMIT(seg_alloc, base, size);
       TMK_END(minor);

   Declarations stand at file scope, without a semicolon, and a header that holds them may be
   included anywhere. Events, phases, gauges and counters share one set of names.

   Define TMK_LEVEL before including this file: 0 compiles everything out and needs no library,
   1 (the default) keeps all but the critical sites, and 2 keeps all.

   Every macro and function is safe from any thread, in a signal handler and while other threads
   are stopped, and keeps errno, unless its comment says otherwise. Names that end in an underscore,
   and the files in detail/, are not for use by programs. */
#ifndef TICKMARK_H
#define TICKMARK_H

#define TMK_VERSION 100 /* major * 10000 + minor * 100 + patch */

#include <tickmark/blocks.h>
#include <tickmark/calls.h>
#include <tickmark/collector.h>
#include <tickmark/counters.h>
#include <tickmark/events.h>
#include <tickmark/heap.h>
#include <tickmark/names.h>
#include <tickmark/phases.h>
#include <tickmark/places.h>
#include <tickmark/session.h>

#endif
