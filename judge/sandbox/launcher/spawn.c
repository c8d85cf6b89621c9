/* Starting a program: its standard streams, resource limits and confinement. */
#include "launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OPEN_FILES = 1024 };

/* Records errno. Always false, so that callers can `return failed(...)`. */
bool failed(struct failure *failure, const char *step, const char *subject) {
    *failure = (struct failure){step, subject, errno};
    return false;
}

static bool copy_file(const char *path, int target) {
    int source = open(path, O_RDONLY | O_CLOEXEC);
    if (source < 0) return false;
    ssize_t copied;
    while ((copied = sendfile(target, source, NULL, 1 << 30)) > 0) continue;
    close(source);
    return copied == 0;
}

/* A sealed copy in memory can be opened again as /dev/stdin, which Landlock would refuse for
 * the file itself, and does not give away where the tests are. It is reopened read-only because
 * older kernels will not map a sealed file through a writable descriptor. */
static int sealed_copy(const char *path) {
    int copy = memfd_create("stdin", MFD_CLOEXEC | MFD_ALLOW_SEALING), reopened = -1;
    if (copy < 0) return -1;
    if ((!*path || copy_file(path, copy)) &&
        fcntl(copy, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL) == 0) {
        char name[32];
        snprintf(name, sizeof name, "/proc/self/fd/%d", copy);
        reopened = open(name, O_RDONLY | O_CLOEXEC);
    }
    close(copy);
    return reopened;
}

bool open_streams(const struct request *request, const char *input, struct streams *streams,
                  struct failure *failure) {
    if (request->piped) {
        if (!receive_pipes(streams)) return failed(failure, "receive", "the pipes");
    } else if ((streams->in = sealed_copy(input)) < 0) {
        return failed(failure, "read", *input ? input : "an empty input");
    } else if ((streams->out = memfd_create("stdout", MFD_CLOEXEC)) < 0) {
        return failed(failure, "create", "standard output");
    }
    streams->err = memfd_create("stderr", MFD_CLOEXEC);
    return streams->err >= 0 || failed(failure, "create", "standard error");
}

void close_pipes(struct streams *streams) {
    if (streams->in >= 0) close(streams->in);
    if (streams->out >= 0) close(streams->out);
    streams->in = streams->out = -1;
}

void close_streams(struct streams *streams) {
    close_pipes(streams);
    if (streams->err >= 0) close(streams->err);
    streams->err = -1;
}

/* Sets a limit for good, or to the hard limit that was inherited if that is lower. */
static bool limit(int resource, int64_t value) {
    struct rlimit bound;
    if (getrlimit(resource, &bound) != 0) return false;
    if ((rlim_t)value < bound.rlim_max) bound.rlim_max = (rlim_t)value;
    bound.rlim_cur = bound.rlim_max;
    return setrlimit(resource, &bound) == 0;
}

static bool set_limits(const struct request *request) {
    /* One byte over the output limit tells "too much" from "exactly enough". The CPU limit
     * only backs up watch(), which is more exact. */
    return limit(RLIMIT_FSIZE, request->output_bytes + 1) &&
           limit(RLIMIT_STACK, request->stack_bytes) &&
           limit(RLIMIT_CPU, request->cpu_us / 1000000 + 2) && limit(RLIMIT_CORE, 0) &&
           limit(RLIMIT_NOFILE, OPEN_FILES);
}

/* With no_new_privs set, not even root gets them back at execve. */
static bool drop_capabilities(void) {
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};
    return syscall(SYS_capset, &header, none) == 0;
}

/* Runs in the child of vfork, and returns only on failure. */
__attribute__((noinline)) static bool become(const struct request *request,
                                             const struct streams *streams, int rules,
                                             struct failure *failure) {
    sigset_t none;
    sigemptyset(&none);
    if (dup2(streams->in, STDIN_FILENO) < 0 || dup2(streams->out, STDOUT_FILENO) < 0 ||
        dup2(streams->err, STDERR_FILENO) < 0)
        return failed(failure, "redirect", "the standard streams");
    if (chdir(request->cwd) != 0) return failed(failure, "enter", request->cwd);
    if (setpgid(0, 0) != 0) return failed(failure, "create", "a process group");
    if (!set_limits(request)) return failed(failure, "set", "the resource limits");
    if (!drop_capabilities()) return failed(failure, "drop", "capabilities");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (rules >= 0 && !landlock_enter(rules, failure)) return false;
    if (request->seccomp && !seccomp_enter(request, failure)) return false;
    if (!use_all_cores()) return failed(failure, "restore", "the choice of cores");
    sigprocmask(SIG_SETMASK, &none, NULL);
    execve(request->argv.items[0], request->argv.items, request->env.items);
    return failed(failure, "start", request->argv.items[0]);
}

/* Returns the program's process id, which is also its group's, or -1. The child shares this
 * memory until execve, so its failures arrive here and cannot be mistaken for an exit code. */
pid_t spawn(const struct request *request, const struct streams *streams, int rules,
            struct failure *failure) {
    pid_t pid = vfork();
    if (pid == 0) {
        become(request, streams, rules, failure);
        _exit(127);
    }
    if (pid < 0) failed(failure, "create", "a process");
    else if (failure->step) waitpid(pid, NULL, 0);
    return failure->step ? -1 : pid;
}
