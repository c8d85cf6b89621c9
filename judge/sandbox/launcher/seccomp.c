/* Which system calls a program may not make: those that reach past Landlock.
 * It is a deny list, because an allow list breaks with each new C library.
 *
 * Compiling a filter is a large part of a tiny test's cost. So the launcher puts most of
 * the list on itself, once, for its children to inherit, and each run adds only the rest. */
#include "launcher.h"

#if defined(__x86_64__) && !defined(__ILP32__)
#define ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__) && defined(__AARCH64EL__)
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

#include <errno.h>

#ifndef ARCHITECTURE

bool seccomp_start(void) { return false; }

bool seccomp_enter(const struct request *request, struct failure *failure) {
    (void)request;
    errno = ENOSYS;
    return failed(failure, "install", "the seccomp filter");
}

#else

#include <asm/ioctls.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* From 424 on, every architecture has the same numbers. A program can do without all of those
 * calls (io_uring, pidfd, clone3, openat2, fchmodat2...), since it must also run on kernels that
 * lack them. So all but Landlock's are said not to exist, as are those of the x32 ABI. */
enum { FIRST_MODERN_CALL = 424, LAST_RULE = LANDLOCK_RESTRICT_SELF + 1 };
enum { TCGETS2_NUMBER = 0x802c542a };

#define ALLOW SECCOMP_RET_ALLOW
#define FAIL(error) (SECCOMP_RET_ERRNO | (error))

static const int refused[] = {
    /* The network, and other processes. */
    SYS_socket, SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_kcmp,
    SYS_perf_event_open, SYS_migrate_pages, SYS_move_pages, SYS_setpriority, SYS_ioprio_set,
    SYS_sched_setparam, SYS_sched_setscheduler, SYS_sched_setattr,
    /* What outlives a run, or holds memory that is not counted as resident. */
    SYS_shmget, SYS_shmat, SYS_shmctl, SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_semget,
    SYS_semop, SYS_semtimedop, SYS_semctl, SYS_mq_open, SYS_mq_unlink, SYS_add_key,
    SYS_request_key, SYS_keyctl,
    /* What Landlock leaves open about files. */
    SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr,
    SYS_fremovexattr, SYS_inotify_add_watch, SYS_fanotify_init, SYS_open_by_handle_at,
    /* Kernel features that no solution needs. */
    SYS_unshare, SYS_setns, SYS_mount, SYS_bpf, SYS_userfaultfd, SYS_syslog,
};

static const int changing_metadata[] = {
    SYS_fchmod, SYS_fchown, SYS_fchownat, SYS_utimensat,
#ifdef SYS_chmod
    SYS_chmod,  SYS_chown,  SYS_lchown,   SYS_utime,     SYS_utimes, SYS_futimesat,
#endif
};

static const int signalling[] = {
    SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo,
};

/* What to answer a call: `listed` if one masked argument is among `values`, else `otherwise`.
 * The kernel reads only the low 32 bits of each argument that is tested here. */
struct rule {
    uint32_t listed, otherwise;
    unsigned argument;
    uint32_t mask;
    size_t count;
    const int *values;
};

#define VALUES(...) COUNT(((const int[]){__VA_ARGS__})), (const int[]){__VA_ARGS__}
#define ALWAYS(action) (&(const struct rule){.otherwise = action})
#define ONLY(argument, mask, error, ...) \
    (&(const struct rule){ALLOW, FAIL(error), argument, mask, VALUES(__VA_ARGS__)})
#define EXCEPT(argument, mask, error, ...) \
    (&(const struct rule){FAIL(error), ALLOW, argument, mask, VALUES(__VA_ARGS__)})

static const struct rule refuse = {.otherwise = FAIL(EPERM)}, pretend = {.otherwise = FAIL(0)};

/* The filter is written from its end backwards, so that every jump's target is known. Places in
 * it count instructions from the end. It stays under 256 of them, which any jump can span. */
struct filter {
    struct sock_filter code[256];
    unsigned length;
    const struct rule *rules[LAST_RULE + 1]; /* NULL allows the call */
    struct {
        const struct rule *rule;
        unsigned place;
    } written[32];
};

static unsigned emit(struct filter *f, uint16_t operation, uint32_t value) {
    if (f->length == COUNT(f->code)) abort();
    f->code[COUNT(f->code) - ++f->length] = (struct sock_filter){operation, 0, 0, value};
    return f->length;
}

static unsigned jump(struct filter *f, uint16_t test, uint32_t value, unsigned yes, unsigned no) {
    unsigned place = emit(f, BPF_JMP | test | BPF_K, value);
    f->code[COUNT(f->code) - place].jt = (uint8_t)(place - 1 - yes);
    f->code[COUNT(f->code) - place].jf = (uint8_t)(place - 1 - no);
    return place;
}

static unsigned load(struct filter *f, size_t offset) {
    return emit(f, BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset);
}

static unsigned write_rule(struct filter *f, const struct rule *rule) {
    unsigned place = emit(f, BPF_RET | BPF_K, rule ? rule->otherwise : ALLOW);
    if (!rule || !rule->count) return place;
    unsigned listed = emit(f, BPF_RET | BPF_K, rule->listed);
    for (size_t i = 0; i < rule->count; i++)
        place = jump(f, BPF_JEQ, (uint32_t)rule->values[i], listed, place);
    if (~rule->mask) emit(f, BPF_ALU | BPF_AND | BPF_K, rule->mask);
    return load(f, offsetof(struct seccomp_data, args) + sizeof(uint64_t) * rule->argument);
}

static unsigned place_of(struct filter *f, const struct rule *rule) {
    size_t i = 0;
    while (f->written[i].place && f->written[i].rule != rule) i++;
    if (!f->written[i].place) {
        f->written[i].rule = rule;
        f->written[i].place = write_rule(f, rule);
    }
    return f->written[i].place;
}

/* A binary search among the calls at which the rule changes. The kernel tries a new filter on
 * every call number, so a plain chain of tests is slow to install. */
static unsigned search(struct filter *f, const unsigned *starts, size_t count) {
    if (count == 1) return place_of(f, f->rules[*starts]);
    unsigned upper = search(f, starts + count / 2, count - count / 2);
    unsigned lower = search(f, starts, count / 2);
    return jump(f, BPF_JGE, starts[count / 2], upper, lower);
}

static void write_filter(struct filter *f) {
    unsigned starts[LAST_RULE + 1] = {0};
    size_t count = 1;
    for (unsigned call = 1; call <= LAST_RULE; call++)
        if (f->rules[call] != f->rules[call - 1]) starts[count++] = call;
    unsigned foreign = emit(f, BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS);
    search(f, starts, count);
    jump(f, BPF_JEQ, ARCHITECTURE, load(f, offsetof(struct seccomp_data, nr)), foreign);
    load(f, offsetof(struct seccomp_data, arch));
}

static void apply(struct filter *f, size_t count, const int *calls, const struct rule *rule) {
    for (size_t i = 0; i < count; i++) f->rules[calls[i]] = rule;
}

/* Call it while the rules, which live in the caller's block, are still there. Without SPEC_ALLOW,
 * kernels before 5.16 slow a filtered program down, which would count against its time. */
static bool install(struct filter *f) {
    write_filter(f);
    struct sock_fprog program = {(unsigned short)f->length, f->code + COUNT(f->code) - f->length};
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) == 0;
}

/* Refuses all that the launcher does not need itself. Says whether filters work here. */
bool seccomp_start(void) {
    struct filter f = {.length = 0};
    apply(&f, COUNT(refused), refused, &refuse);
    apply(&f, COUNT(changing_metadata), changing_metadata, &refuse);
    const struct rule *unknown = ALWAYS(FAIL(ENOSYS));
    for (int call = FIRST_MODERN_CALL; call < LANDLOCK_CREATE_RULESET; call++) f.rules[call] = unknown;
    f.rules[LAST_RULE] = unknown; /* the last rule covers all higher numbers */
    f.rules[SYS_fallocate] = ALWAYS(FAIL(EOPNOTSUPP)); /* it can pass the file size limit */
    f.rules[SYS_ioctl] = ONLY(1, ~0u, ENOTTY, TCGETS, (int)TCGETS2_NUMBER, TIOCGWINSZ, FIONREAD,
                              FIONBIO, FIOCLEX, FIONCLEX);
    /* A datagram pair could be aimed at another socket. */
    f.rules[SYS_socketpair] = ONLY(1, 0xf, EPERM, SOCK_STREAM, SOCK_SEQPACKET);
    f.rules[SYS_prlimit64] = f.rules[SYS_sched_setaffinity] = ONLY(0, ~0u, EPERM, 0);
    f.rules[SYS_fcntl] = EXCEPT(1, ~0u, EPERM, F_SETOWN, F_SETOWN_EX, F_SETLEASE);
    f.rules[SYS_setsid] = &refuse;
    return install(&f);
}

bool seccomp_enter(const struct request *request, struct failure *failure) {
    struct filter f = {.length = 0};
    f.rules[SYS_memfd_create] = &refuse; /* memory that would not count as resident */
    f.rules[SYS_setpgid] = &refuse;      /* the group is killed as one */
    f.rules[SYS_prctl] = EXCEPT(0, ~0u, EPERM, PR_SET_PDEATHSIG, PR_SET_DUMPABLE);
    f.rules[SYS_clone] = request->may_fork ? ONLY(0, CLONE_NEWUSER, EPERM, 0)
                                           : ONLY(0, CLONE_THREAD, EPERM, CLONE_THREAD);
#ifdef SYS_fork
    f.rules[SYS_fork] = f.rules[SYS_vfork] = request->may_fork ? NULL : &refuse;
#endif

    /* Linkers and build scripts give up when chmod fails, so for them it does nothing instead.
     * Of two filters' errors, the newer one's counts. */
    f.rules[SYS_fchmodat] = request->may_fork ? &pretend : &refuse;
    if (request->may_fork) apply(&f, COUNT(changing_metadata), changing_metadata, &pretend);

    /* Before version 3, Landlock lets any file be truncated: by name, or by opening it with
     * O_TRUNC but not for writing. */
    bool truncates = request->landlock < 3;
    int mode = O_ACCMODE | O_TRUNC;
    f.rules[SYS_truncate] = truncates ? &refuse : NULL;
    f.rules[SYS_openat] = truncates ? EXCEPT(2, (uint32_t)mode, EACCES, O_TRUNC, mode) : NULL;
#ifdef SYS_open
    f.rules[SYS_open] = truncates ? EXCEPT(1, (uint32_t)mode, EACCES, O_TRUNC, mode) : NULL;
#endif

    /* Before version 6, it lets signals out. A program may still signal itself and its group. */
    int self = getpid();
    const struct rule *signals = request->landlock < 6 ? ONLY(0, ~0u, EPERM, 0, self, -self) : NULL;
    apply(&f, COUNT(signalling), signalling, signals);

    return install(&f) || failed(failure, "install", "the seccomp filter");
}

#endif
