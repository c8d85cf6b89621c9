/* The fork server's own loop, which the interpreter loads from a shared library. See warm.c. */
#include "launcher.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool say_ready(pid_t pid) {
    return send(SERVER_SOCKET, &pid, sizeof pid, MSG_NOSIGNAL) == sizeof pid;
}

/* As fork(3), but the child's parent is the launcher, which then measures and reaps it like any
 * program. `thread_id` is where the C library keeps the main thread's id. */
static long fork_for_launcher(pid_t *thread_id) {
    long flags = CLONE_PARENT | CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID | SIGCHLD;
#ifdef __x86_64__
    return syscall(SYS_clone, flags, NULL, NULL, thread_id, NULL);
#else
    return syscall(SYS_clone, flags, NULL, NULL, NULL, thread_id);
#endif
}

/* After execve, the C library would have sized the stacks of new threads by the stack limit. */
static bool size_thread_stacks(void) {
    struct rlimit stack;
    pthread_attr_t attributes;
    return getrlimit(RLIMIT_STACK, &stack) == 0 && pthread_attr_init(&attributes) == 0 &&
           pthread_attr_setstacksize(&attributes, stack.rlim_cur) == 0 &&
           pthread_setattr_default_np(&attributes) == 0;
}

/* Runs in the child. Returns the order's strings, with their size, or NULL on failure. */
static const char *take_order(size_t *size) {
    static struct order order;
    struct failure failure;
    int files[MAX_PASSED_FILES];
    ssize_t received = receive_message(SERVER_SOCKET, &order, sizeof order, files, COUNT(files));
    if (received < 0) return NULL;
    struct streams streams = {files[0], files[1], files[2]};
    if (!confine(&order.confinement, order.strings, &streams, files[3], true, &failure)) return NULL;
    for (size_t i = 0; i < COUNT(files); i++) close(files[i]);
    *size = (size_t)received - offsetof(struct order, strings);
    return size_thread_stacks() ? order.strings : NULL;
}

/* Forks a child at each SIGUSR1, and returns only in the children, once they are confined. A child
 * gets the run's arguments in `arguments`, each before a NUL, and their size as the result. */
__attribute__((visibility("default"))) size_t serve_forks(char arguments[MAX_ORDER_BYTES]) {
    pid_t *thread_id = NULL;
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    sigprocmask(SIG_BLOCK, &wanted, NULL);
    prctl(PR_GET_TID_ADDRESS, &thread_id);
    if (!thread_id || *thread_id != getpid() || !remember_cores() || !say_ready(getpid())) _exit(1);

    long child;
    do child = sigwaitinfo(&wanted, NULL) < 0 ? -1 : fork_for_launcher(thread_id);
    while (child > 0);

    size_t size = 0;
    const char *strings = child == 0 ? take_order(&size) : NULL;
    if (!say_ready(strings ? getpid() : -1) || !strings) _exit(1);
    close(SERVER_SOCKET);
    size_t cwd_size = strlen(strings) + 1;
    memcpy(arguments, strings + cwd_size, size - cwd_size);
    return size - cwd_size;
}
