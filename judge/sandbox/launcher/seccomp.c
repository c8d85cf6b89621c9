/* Which system calls a program may not make: those that reach past Landlock.
 * It is a deny list, because an allow list breaks with each new C library. */
#include "launcher.h"

#if defined(__x86_64__) && !defined(__ILP32__)
#define ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__) && defined(__AARCH64EL__)
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

#include <errno.h>

#ifndef ARCHITECTURE

bool seccomp_available(void) { return false; }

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
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* From 424 on, every architecture has the same numbers. A program can do without all of those
 * calls (io_uring, pidfd, clone3, openat2, fchmodat2...), since it must also run on kernels that
 * lack them. So they are said not to exist, like any added later, and those of the x32 ABI. */
enum { FIRST_MODERN_CALL = 424, CLOSE_RANGE = 436, FACCESSAT2 = 439 };
enum { TCGETS2_NUMBER = 0x802c542a };

#define ALLOW SECCOMP_RET_ALLOW
#define FAIL(error) (SECCOMP_RET_ERRNO | (error))

static const int refused[] = {
    /* The network, and other processes. */
    SYS_socket, SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev, SYS_kcmp,
    SYS_perf_event_open, SYS_migrate_pages, SYS_move_pages, SYS_setpriority, SYS_ioprio_set,
    SYS_sched_setparam, SYS_sched_setscheduler, SYS_sched_setattr,
    /* Leaving the process group, which is killed as one. */
    SYS_setsid, SYS_setpgid,
    /* What outlives a run, or holds memory that is not counted as resident. */
    SYS_shmget, SYS_shmat, SYS_shmctl, SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_semget,
    SYS_semop, SYS_semtimedop, SYS_semctl, SYS_mq_open, SYS_mq_unlink, SYS_add_key,
    SYS_request_key, SYS_keyctl, SYS_memfd_create,
    /* What Landlock leaves open about files. */
    SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SYS_removexattr, SYS_lremovexattr,
    SYS_fremovexattr, SYS_inotify_add_watch, SYS_fanotify_init, SYS_open_by_handle_at,
    /* Kernel features that no solution needs. */
    SYS_unshare, SYS_setns, SYS_mount, SYS_bpf, SYS_userfaultfd, SYS_syslog,
};

static const int changing_metadata[] = {
    SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat,
#ifdef SYS_chmod
    SYS_chmod,  SYS_chown,    SYS_lchown, SYS_utime,    SYS_utimes,    SYS_futimesat,
#endif
};

static const int signalling[] = {
    SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo,
};

struct filter {
    struct sock_filter code[400];
    unsigned short length;
};

static void emit(struct filter *f, uint16_t operation, uint32_t value, uint8_t yes, uint8_t no) {
    f->code[f->length++] = (struct sock_filter){operation, yes, no, value};
}

static void load(struct filter *f, size_t offset) {
    emit(f, BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset, 0, 0);
}

static void answer(struct filter *f, uint32_t action) { emit(f, BPF_RET | BPF_K, action, 0, 0); }

static void answer_if(struct filter *f, uint16_t test, uint32_t value, uint32_t action) {
    emit(f, BPF_JMP | test | BPF_K, value, 0, 1);
    answer(f, action);
}

static void answer_each(struct filter *f, const int *calls, size_t count, uint32_t action) {
    for (size_t i = 0; i < count; i++)
        emit(f, BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)calls[i], (uint8_t)(count - 1 - i),
             i == count - 1);
    answer(f, action);
}

/* For `call`: `listed` if the masked argument is one of `values`, else `otherwise`. The kernel
 * reads only the low 32 bits of each argument that is tested here. */
static void by_argument(struct filter *f, int call, int argument, uint32_t mask, const int *values,
                        size_t count, uint32_t listed, uint32_t otherwise) {
    emit(f, BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)call, 0, (uint8_t)(count + 4));
    load(f, offsetof(struct seccomp_data, args) + sizeof(uint64_t) * (size_t)argument);
    emit(f, BPF_ALU | BPF_AND | BPF_K, mask, 0, 0);
    answer_each(f, values, count, listed);
    answer(f, otherwise);
}

#define VALUES(...) (const int[]){__VA_ARGS__}, COUNT(((const int[]){__VA_ARGS__}))
#define ONLY(call, argument, mask, error, ...) \
    by_argument(f, call, argument, mask, VALUES(__VA_ARGS__), ALLOW, FAIL(error))
#define EXCEPT(call, argument, mask, error, ...) \
    by_argument(f, call, argument, mask, VALUES(__VA_ARGS__), FAIL(error), ALLOW)

static void refuse_processes(struct filter *f) {
    ONLY(SYS_clone, 0, CLONE_THREAD, EPERM, CLONE_THREAD);
#ifdef SYS_fork
    answer_each(f, VALUES(SYS_fork, SYS_vfork), FAIL(EPERM));
#endif
}

/* Before version 3, Landlock lets any file be truncated: by name, or by opening it with O_TRUNC
 * but not for writing. */
static void refuse_truncation(struct filter *f) {
    answer_if(f, BPF_JEQ, SYS_truncate, FAIL(EACCES));
    EXCEPT(SYS_openat, 2, O_ACCMODE | O_TRUNC, EACCES, O_TRUNC, O_ACCMODE | O_TRUNC);
#ifdef SYS_open
    EXCEPT(SYS_open, 1, O_ACCMODE | O_TRUNC, EACCES, O_TRUNC, O_ACCMODE | O_TRUNC);
#endif
}

/* Before version 6, Landlock lets signals out. A program may still signal itself and its group. */
static void refuse_signals(struct filter *f) {
    int self = getpid();
    for (size_t i = 0; i < COUNT(signalling); i++) ONLY(signalling[i], 0, ~0u, EPERM, 0, self, -self);
}

static void compile(struct filter *f, const struct request *request) {
    load(f, offsetof(struct seccomp_data, arch));
    emit(f, BPF_JMP | BPF_JEQ | BPF_K, ARCHITECTURE, 1, 0);
    answer(f, SECCOMP_RET_KILL_PROCESS);
    load(f, offsetof(struct seccomp_data, nr));

    answer_each(f, VALUES(CLOSE_RANGE, FACCESSAT2), ALLOW);
    answer_if(f, BPF_JGE, FIRST_MODERN_CALL, FAIL(ENOSYS));
    answer_each(f, refused, COUNT(refused), FAIL(EPERM));
    /* Linkers and build scripts give up when chmod fails, so for them it does nothing instead. */
    answer_each(f, changing_metadata, COUNT(changing_metadata), FAIL(request->may_fork ? 0 : EPERM));
    answer_if(f, BPF_JEQ, SYS_fallocate, FAIL(EOPNOTSUPP)); /* it can pass the file size limit */

    ONLY(SYS_ioctl, 1, ~0u, ENOTTY, TCGETS, (int)TCGETS2_NUMBER, TIOCGWINSZ, FIONREAD, FIONBIO,
         FIOCLEX, FIONCLEX);
    /* A datagram pair could be aimed at another socket. */
    ONLY(SYS_socketpair, 1, 0xf, EPERM, SOCK_STREAM, SOCK_SEQPACKET);
    ONLY(SYS_prlimit64, 0, ~0u, EPERM, 0);
    ONLY(SYS_sched_setaffinity, 0, ~0u, EPERM, 0);
    EXCEPT(SYS_fcntl, 1, ~0u, EPERM, F_SETOWN, F_SETOWN_EX, F_SETLEASE);
    EXCEPT(SYS_prctl, 0, ~0u, EPERM, PR_SET_PDEATHSIG, PR_SET_DUMPABLE);

    if (request->may_fork) ONLY(SYS_clone, 0, CLONE_NEWUSER, EPERM, 0);
    else refuse_processes(f);
    if (request->landlock < 3) refuse_truncation(f);
    if (request->landlock < 6) refuse_signals(f);
    answer(f, ALLOW);
}

/* A kernel that has filters looks at the pointer, and finds it bad. */
bool seccomp_available(void) {
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, NULL) < 0 && errno == EFAULT;
}

bool seccomp_enter(const struct request *request, struct failure *failure) {
    struct filter filter = {.length = 0};
    compile(&filter, request);
    struct sock_fprog program = {filter.length, filter.code};
    /* Without SPEC_ALLOW, kernels before 5.16 slow a filtered program down, and so its time. */
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) == 0 ||
           failed(failure, "install", "the seccomp filter");
}

#endif
