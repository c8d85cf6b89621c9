/* Which system calls a program may not make: those that reach past Landlock, or past the
 * measuring of its memory. It is a deny list, because an allow list breaks with each new C library.
 *
 * Installing a filter would be a large part of a tiny test's cost. So the launcher installs it
 * once, on itself, and its children inherit it. The few forbidden calls that the launcher needs
 * carry a random password in an argument that the kernel ignores. No program can learn it: execve
 * wipes memory and registers, and reading a filter takes ptrace. */
#include "filter.h"

#include <errno.h>
#include <unistd.h>

static uint64_t secret;

uint64_t password(void) { return secret; }

/* Makes a system call that programs may not, with up to three arguments. */
long own_call(long number, long first, long second, long third) {
    return syscall(number, first, second, third, 0L, 0L, secret);
}

#ifndef ARCHITECTURE

void seccomp_start(struct launcher *launcher) { (void)launcher; }

bool seccomp_enter(int64_t landlock, struct failure *failure) {
    (void)landlock;
    errno = ENOSYS;
    return failed(failure, "install", "the seccomp filter");
}

#else

#include <asm/ioctls.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/socket.h>

/* From 424 on, every architecture has the same numbers. A program can do without all of those
 * calls (io_uring, pidfd, clone3, openat2, fchmodat2...), since it must also run on kernels that
 * lack them. So all but Landlock's are said not to exist, as are those of the x32 ABI. */
enum { FIRST_MODERN_CALL = 424 };
enum { TCGETS2_NUMBER = 0x802c542a };
enum { OWN_CALL_PASSWORD = 5, CLONE_PASSWORD = 2 }; /* which argument has it */

struct call {
    int number;
    const char *name;
};

#define CALL(name) {SYS_##name, #name}

static const struct call refused[] = {
    /* The network, and other processes. */
    CALL(socket), CALL(ptrace), CALL(process_vm_readv), CALL(process_vm_writev), CALL(kcmp),
    CALL(perf_event_open), CALL(migrate_pages), CALL(move_pages), CALL(setsid),
    /* What outlives a run, or holds memory where it cannot be counted. A message can carry open
     * files, which then show nowhere. */
    CALL(shmget), CALL(shmat), CALL(shmctl), CALL(msgget), CALL(msgsnd), CALL(msgrcv), CALL(msgctl),
    CALL(semget), CALL(semop), CALL(semtimedop), CALL(semctl), CALL(mq_open), CALL(mq_unlink),
    CALL(add_key), CALL(request_key), CALL(keyctl), CALL(memfd_create), CALL(sendmsg),
    CALL(sendmmsg), CALL(io_setup),
    /* What Landlock leaves open about files. */
    CALL(setxattr), CALL(lsetxattr), CALL(fsetxattr), CALL(removexattr), CALL(lremovexattr),
    CALL(fremovexattr), CALL(inotify_add_watch), CALL(fanotify_init), CALL(open_by_handle_at),
    /* Kernel features that no solution needs. */
    CALL(unshare), CALL(setns), CALL(mount), CALL(bpf), CALL(userfaultfd), CALL(syslog),
};

static const struct call changing_metadata[] = {
    CALL(fchmod), CALL(fchmodat), CALL(fchown), CALL(fchownat), CALL(utimensat),
#ifdef SYS_chmod
    CALL(chmod),  CALL(chown),    CALL(lchown), CALL(utime),    CALL(utimes),    CALL(futimesat),
#endif
};

/* Runtimes tune their own threads, and some give up if they cannot. */
static const struct call scheduling[] = {
    CALL(sched_setparam), CALL(sched_setscheduler), CALL(sched_setattr), CALL(ioprio_set),
};

static const struct call forking[] = {
    CALL(clone),
#ifdef SYS_fork
    CALL(fork),  CALL(vfork),
#endif
};

static const struct call signalling[] = {
    CALL(kill), CALL(tkill), CALL(tgkill), CALL(rt_sigqueueinfo), CALL(rt_tgsigqueueinfo),
};

static const struct call refused_for_some_arguments[] = {
    CALL(socketpair), CALL(prlimit64), CALL(setpriority), CALL(setpgid),
};

#define VALUES(...) COUNT(((const int[]){__VA_ARGS__})), (const int[]){__VA_ARGS__}
#define ALWAYS(action) (&(struct rule){.otherwise = action})
#define IF(argument, mask, listed, otherwise, ...) \
    (&(struct rule){listed, otherwise, argument, mask, VALUES(__VA_ARGS__), 0, NULL})
#define APPLY(rules, calls, rule) apply(rules, COUNT(calls), calls, rule)

static void apply(const struct rule **rules, size_t count, const struct call *calls,
                  const struct rule *rule) {
    for (size_t i = 0; i < count; i++) rules[calls[i].number] = rule;
}

static const struct rule *unless_own(struct rule *rule, unsigned password_argument) {
    rule->password_argument = password_argument;
    return rule;
}

/* With a listener, the launcher hears of each refusal, so that a failed run can be explained. */
static int install_rules(bool may_fork, bool has_listener) {
    const struct rule *rules[LAST_RULE + 1] = {0};
    uint32_t refuse = has_listener ? NOTIFY : FAIL(EPERM), oversee = has_listener ? NOTIFY : ALLOW;

    const struct rule *forbidden = unless_own(ALWAYS(refuse), OWN_CALL_PASSWORD);
    const struct rule *pretended = unless_own(ALWAYS(PRETEND), OWN_CALL_PASSWORD);
    const struct rule *unknown = ALWAYS(FAIL(ENOSYS));
    APPLY(rules, refused, forbidden);
    for (int call = FIRST_MODERN_CALL; call < LANDLOCK_CREATE_RULESET; call++)
        rules[call] = unknown;
    rules[LAST_RULE] = unknown;
    rules[SYS_ioctl] = unless_own(IF(1, ~0u, ALLOW, FAIL(ENOTTY), TCGETS, (int)TCGETS2_NUMBER,
                                     TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX),
                                  OWN_CALL_PASSWORD);

    /* Other processes. A datagram pair could be aimed at another socket. */
    rules[SYS_socketpair] = IF(1, 0xf, ALLOW, refuse, SOCK_STREAM, SOCK_SEQPACKET);
    rules[SYS_prlimit64] = IF(0, ~0u, ALLOW, refuse, 0);
    rules[SYS_sched_setaffinity] = unless_own(IF(0, ~0u, ALLOW, PRETEND, 0), OWN_CALL_PASSWORD);
    rules[SYS_setpriority] = IF(1, ~0u, PRETEND, refuse, 0);
    APPLY(rules, scheduling, pretended);

    /* New processes. A group is killed as one, so nothing may leave it. A thread must share the
     * table of open files, which is the only one that is measured. */
    enum { THREAD = CLONE_THREAD | CLONE_FILES };
    if (!may_fork) APPLY(rules, forking, forbidden);
    rules[SYS_clone] =
        may_fork ? IF(0, THREAD | CLONE_NEWUSER, ALLOW, refuse, THREAD, CLONE_FILES, 0)
                 : unless_own(IF(0, THREAD, ALLOW, refuse, THREAD), CLONE_PASSWORD);

    /* A fork server's child has no password, and makes these two calls: it becomes the leader of a
     * group, and asks to be killed with the launcher. For a program, they change nothing. */
    rules[SYS_setpgid] = may_fork ? forbidden : IF(1, ~0u, ALLOW, refuse, 0);
    struct rule *settings = IF(0, ~0u, 0, ALLOW, PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_THP_DISABLE);
    struct rule *death_signal = IF(0, ~0u, 0, FAIL(EPERM), PR_SET_PDEATHSIG);
    settings->if_listed = death_signal;
    death_signal->if_listed = IF(1, ~0u, ALLOW, FAIL(EPERM), SIGKILL);
    rules[SYS_prctl] = settings;

    /* Memory. usage.c relies on the size of shared mappings, and on the usual size of buffers. */
    enum { SHARED = MAP_SHARED | MAP_ANONYMOUS };
    rules[SYS_mmap] = IF(3, SHARED, oversee, ALLOW, SHARED);
    rules[SYS_setsockopt] = IF(2, ~0u, PRETEND, ALLOW, SO_SNDBUF);
    rules[SYS_fcntl] =
        IF(1, ~0u, FAIL(EPERM), ALLOW, F_SETPIPE_SZ, F_SETOWN, F_SETOWN_EX, F_SETLEASE);

    /* Files. Linkers and build scripts give up when chmod fails, so for them it does nothing. */
    APPLY(rules, changing_metadata, may_fork ? pretended : forbidden);
    if (has_listener) rules[SYS_utimensat] = forbidden; /* `touch` may ask if the file exists */
    rules[SYS_fallocate] = ALWAYS(FAIL(EOPNOTSUPP)); /* it can pass the file size limit */
    rules[SYS_splice] = unknown;                     /* what it writes is not counted in /proc */
    rules[SYS_openat] = IF(2, O_TMPFILE, oversee, ALLOW, O_TMPFILE);

    return install_filter(rules, has_listener ? NEW_LISTENER : 0);
}

/* A process can have only one listener, and some container runtimes have taken it already. Any
 * kernel that has Landlock has all that calls.c needs. */
void seccomp_start(struct launcher *launcher) {
    if (getrandom(&secret, sizeof secret, 0) != sizeof secret) return;
    if (landlock_version()) launcher->listener = install_rules(launcher->may_fork, true);
    launcher->has_seccomp =
        launcher->listener >= 0 || install_rules(launcher->may_fork, false) == 0;
}

/* Closes the gaps of an older Landlock, with a second filter in the program's own process. */
bool seccomp_enter(int64_t landlock, struct failure *failure) {
    if (landlock >= 6) return true;
    const struct rule *rules[LAST_RULE + 1] = {0};

    /* Before version 6, Landlock lets signals out. A program may signal itself and its group. */
    int self = getpid();
    APPLY(rules, signalling, IF(0, ~0u, ALLOW, FAIL(EPERM), 0, self, -self));

    /* Before version 3, it lets any file be truncated: by name, or by opening it with O_TRUNC but
     * not for writing. */
    enum { MODE = O_ACCMODE | O_TRUNC };
    bool truncates = landlock < 3;
    rules[SYS_truncate] = truncates ? ALWAYS(FAIL(EPERM)) : NULL;
    rules[SYS_openat] = truncates ? IF(2, MODE, FAIL(EACCES), ALLOW, O_TRUNC, MODE) : NULL;
#ifdef SYS_open
    rules[SYS_open] = truncates ? IF(1, MODE, FAIL(EACCES), ALLOW, O_TRUNC, MODE) : NULL;
#endif
    return install_filter(rules, 0) == 0 || failed(failure, "install", "the seccomp filter");
}

static const char *name_among(size_t count, const struct call *calls, int number) {
    for (size_t i = 0; i < count; i++)
        if (calls[i].number == number) return calls[i].name;
    return NULL;
}

#define NAME_AMONG(calls) name_among(COUNT(calls), calls, number)

const char *call_name(int number) {
    const char *names[] = {NAME_AMONG(refused), NAME_AMONG(changing_metadata), NAME_AMONG(forking),
                           NAME_AMONG(refused_for_some_arguments)};
    for (size_t i = 0; i < COUNT(names); i++)
        if (names[i]) return names[i];
    return "unknown";
}

#endif
