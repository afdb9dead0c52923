/* Four snapshots, with and without the gauges that explain resident memory. */
#include <tickmark.h>

TMK_GAUGE(resident, bytes, "All")
TMK_GAUGE(code_pages, bytes, "Code")
TMK_GAUGE(nursery, bytes, "Young objects")
TMK_GAUGE(workers, u64, "No part, since it is not in bytes")

static void snapshot(void) {
    tmk_snapshot_begin(NULL);
    tmk_snapshot_end();
}

int main(void) {
    tmk_start(NULL);
    TMK_SET(nursery, 999);
    TMK_SET(resident, 500);
    TMK_SET(code_pages, 600);
    snapshot();
    TMK_SET(nursery, 998);
    snapshot();
    TMK_SET(resident, 900);
    TMK_SET(workers, 3);
    TMK_SET(code_pages, 100);
    TMK_SET(nursery, 250);
    snapshot();
    TMK_SET(resident, 700);
    snapshot();
    tmk_stop();
}
