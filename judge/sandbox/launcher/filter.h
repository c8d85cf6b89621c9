/* What the three files about system calls share: seccomp.c has the rules, filter.c compiles them,
 * and calls.c answers the calls that the rules pass to the launcher. */
#ifndef JUDGE_FILTER_H
#define JUDGE_FILTER_H

#include "launcher.h"

#include <linux/audit.h>
#include <linux/ioctl.h>
#include <linux/seccomp.h>
#include <sys/syscall.h>

#if defined(__x86_64__) && !defined(__ILP32__)
#define ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__) && defined(__AARCH64EL__)
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

/* Seccomp's notifications, as in seccomp_unotify(2). They are restated so that old kernel headers
 * can build a launcher for a new kernel. */
struct notification {
    uint64_t id;
    uint32_t thread, flags;
    struct seccomp_data call;
};

struct response {
    uint64_t id;
    int64_t value;
    int32_t error;
    uint32_t flags;
};

struct added_file {
    uint64_t id;
    uint32_t flags, source, target, target_flags;
};

enum { NEW_LISTENER = 1 << 3, CONTINUE = 1 };
#define RECEIVE_NOTIFICATION _IOWR('!', 0, struct notification)
#define SEND_RESPONSE _IOWR('!', 1, struct response)
#define ADD_FILE _IOW('!', 3, struct added_file)

/* What a filter can do with a call. */
#define ALLOW SECCOMP_RET_ALLOW
#define FAIL(error) (SECCOMP_RET_ERRNO | (error))
#define PRETEND FAIL(0) /* it succeeds, and does nothing */
#define NOTIFY 0x7fc00000u

/* What to do with a call: `listed` if one masked argument is among `values`, else `otherwise`.
 * The kernel reads only the low 32 bits of each argument that is tested here. */
struct rule {
    uint32_t listed, otherwise;
    unsigned argument;
    uint32_t mask;
    size_t count;
    const int *values;
    unsigned password_argument; /* if not 0, the call is allowed when this is the password */
    const struct rule *if_listed; /* if not NULL, this rule is applied instead of `listed` */
};

/* A table has a rule for each call number, or NULL to allow it. The last covers all higher ones. */
enum { LAST_RULE = LANDLOCK_RESTRICT_SELF + 1 };
int install_filter(const struct rule *const rules[LAST_RULE + 1], unsigned flags);

#endif
