/* Starting a program, with its resource limits and confinement. */
#include "launcher.h"

#include <errno.h>
#include <linux/capability.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OPEN_FILES = 1024 };

/* What the child needs, and where it leaves its failure. */
struct start {
    const struct run *run;
    int rules;
    int socket; /* for a fork server, or else -1 */
    struct failure *failure;
};

/* Records errno. Always false, so that callers can `return failed(...)`. */
bool failed(struct failure *failure, const char *step, const char *subject) {
    *failure = (struct failure){step, subject, errno};
    return false;
}

/* Sets a limit, or the hard limit that was inherited if that is lower. */
static bool limit(int resource, int64_t value, bool may_be_raised) {
    struct rlimit bound;
    if (getrlimit(resource, &bound) != 0) return false;
    bound.rlim_cur = (rlim_t)value < bound.rlim_max ? (rlim_t)value : bound.rlim_max;
    if (!may_be_raised) bound.rlim_max = bound.rlim_cur;
    return setrlimit(resource, &bound) == 0;
}

static bool set_limits(const struct confinement *confinement) {
    /* One byte over the output limit tells "too much" from "exactly enough". The CPU limit only
     * backs up watch(), which is more exact. A larger stack still counts as memory. */
    return limit(RLIMIT_FSIZE, confinement->output_bytes + 1, false) &&
           limit(RLIMIT_STACK, confinement->stack_bytes, true) &&
           limit(RLIMIT_CPU, confinement->cpu_us / 1000000 + 2, false) &&
           limit(RLIMIT_CORE, 0, false) && limit(RLIMIT_NOFILE, OPEN_FILES, false);
}

/* With no_new_privs set, not even root gets them back at execve. */
static bool drop_capabilities(void) {
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};
    return syscall(SYS_capset, &header, none) == 0;
}

/* Makes the calling process ready to run a program, whether it then starts cold or warm. */
bool confine(const struct confinement *confinement, const char *cwd, const struct streams *streams,
             int rules, bool has_own_filter, struct failure *failure) {
    sigset_t none;
    sigemptyset(&none);
    if (dup2(streams->in, STDIN_FILENO) < 0 || dup2(streams->out, STDOUT_FILENO) < 0 ||
        dup2(streams->err, STDERR_FILENO) < 0)
        return failed(failure, "redirect", "the standard streams");
    if (chdir(cwd) != 0) return failed(failure, "enter", cwd);
    if (own_call(SYS_setpgid, 0, 0, 0) != 0) return failed(failure, "create", "a process group");
    if (!set_limits(confinement)) return failed(failure, "set", "the resource limits");
    if (!drop_capabilities()) return failed(failure, "drop", "capabilities");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (rules >= 0 && !landlock_enter(rules, failure)) return false;
    if (has_own_filter && !seccomp_enter(confinement->landlock, failure)) return false;
    if (!use_all_cores()) return failed(failure, "restore", "the choice of cores");
    sigprocmask(SIG_SETMASK, &none, NULL);
    return true;
}

static int child_main(void *argument) {
    const struct start *start = argument;
    const struct request *request = start->run->request;
    /* A program's own filter names its process id, so a fork server leaves that to its children. */
    bool has_own_filter = start->run->launcher->has_seccomp && start->socket < 0;
    if (confine(&request->confinement, request->cwd, start->run->streams, start->rules,
                has_own_filter, start->failure)) {
        if (start->socket >= 0) dup2(start->socket, SERVER_SOCKET);
        execve(request->argv.items[0], request->argv.items, request->env.items);
        failed(start->failure, "start", request->argv.items[0]);
    }
    _exit(127);
}

/* Sets the run's process id. As after vfork, the child shares this memory until execve, so its
 * failures arrive here and cannot be mistaken for an exit code. */
bool spawn(struct run *run, int rules, int socket, struct failure *failure) {
    static _Alignas(16) char stack[1 << 16];
    struct start start = {run, rules, socket, failure};
    run->started_us = now_us();
    run->pid = clone(child_main, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, &start,
                     (pid_t *)(uintptr_t)password());
    if (run->pid < 0) return failed(failure, "create", "a process");
    if (failure->step) waitpid(run->pid, NULL, 0);
    return !failure->step;
}
