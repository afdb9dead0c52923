#include "analyse/recording.h"

#include "model/figure.h"

static void set_paused(struct recording *recording, bool paused, uint64_t time_ns) {
    if (recording->paused) {
        recording->paused_ns += time_ns - recording->changed_ns;
    }
    recording->paused = paused;
    recording->changed_ns = time_ns;
}

void recording_add(struct recording *recording, const struct record *record) {
    switch (record->role) {
    case ROLE_RECORDING:
        set_paused(recording, !record->values[RECORDING_RUNNING].number, record->time_ns);
        break;
    case ROLE_GAP:
        recording->gaps++;
        break;
    case ROLE_OVERHEAD:
        recording->stall_count++;
        recording->stall_ns = saturating_add(recording->stall_ns, record->values[0].number);
        recording->max_stall_ns = MAX(recording->max_stall_ns, record->values[0].number);
        break;
    default:
        break;
    }
}

void recording_finish(struct recording *recording, uint64_t end_ns) {
    set_paused(recording, false, end_ns);
}
