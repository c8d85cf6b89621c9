/* Keeping a series of short runs on one core. Otherwise each start and each exit wakes an idle
 * core, which in a virtual machine takes a fifth of a trivial run. A program is never held. */
#include "launcher.h"

#include <sched.h>

static cpu_set_t all_cores;
static bool is_held;

void hold_core(void) {
    int core = sched_getcpu();
    if (core < 0 || sched_getaffinity(0, sizeof all_cores, &all_cores) != 0) return;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)core, &one);
    is_held = sched_setaffinity(0, sizeof one, &one) == 0;
}

/* For the child of vfork, so it changes no memory. */
bool use_all_cores(void) {
    return !is_held || sched_setaffinity(0, sizeof all_cores, &all_cores) == 0;
}

void release_core(void) { is_held = !use_all_cores(); }
