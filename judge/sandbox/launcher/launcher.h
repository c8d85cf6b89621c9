/* The launcher starts one program at a time, confines it, measures it and reports facts.
 * It knows nothing of verdicts. ../protocol.py describes the wire format. */
#ifndef JUDGE_LAUNCHER_H
#define JUDGE_LAUNCHER_H

#define _GNU_SOURCE
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Strings that point into the request's buffer. `items` ends with NULL. */
struct list {
    char **items;
    size_t count, capacity;
};

struct request {
    struct list argv, env;
    struct list readable, writable;
    struct list inputs; /* for each run, a file to copy to standard input; "" for none */
    const char *cwd;
    const char *measured; /* the folder whose size is held against files_bytes */
    int64_t cpu_us, wall_us, memory_bytes, output_bytes, files_bytes, stack_bytes, tasks;
    int64_t landlock; /* the Landlock version to use, or 0 */
    int64_t seccomp;
    int64_t may_fork;
    int64_t piped; /* whether the judge passes standard input and output after the request */
};

enum stop { STOP_NONE, STOP_CPU, STOP_WALL, STOP_MEMORY, STOP_OUTPUT, STOP_FILES, STOP_TASKS };

struct report {
    int64_t status; /* as from wait(2) */
    int64_t stopped_by;
    int64_t cpu_us, wall_us;
    int64_t queued_us; /* time spent waiting for a core; measured only at the wall limit */
    int64_t peak_kib;
    int64_t stdout_size, stderr_size;
};

/* A step of the launcher's own that went wrong. It is never blamed on the program. */
struct failure {
    const char *step, *subject;
    int error;
};

struct streams {
    int in, out, err;
};

struct usage {
    int64_t cpu_us, resident_bytes, tasks;
};

/* wire.c */
bool read_request(struct request *request);
bool receive_pipes(struct streams *streams);
bool send_report(const struct report *report, const struct streams *streams, bool is_last);
void send_failure(const struct failure *failure);

/* spawn.c */
bool failed(struct failure *failure, const char *step, const char *subject);
bool open_streams(const struct request *request, const char *input, struct streams *streams,
                  struct failure *failure);
void close_pipes(struct streams *streams);
void close_streams(struct streams *streams);
pid_t spawn(const struct request *request, const struct streams *streams, int rules,
            struct failure *failure);

/* cores.c */
void hold_core(void);
bool use_all_cores(void);
void release_core(void);

/* landlock.c. Its system calls have these numbers on every architecture. */
enum { LANDLOCK_CREATE_RULESET = 444, LANDLOCK_ADD_RULE, LANDLOCK_RESTRICT_SELF };
int landlock_version(void);
int landlock_rules(const struct request *request, struct failure *failure);
bool landlock_enter(int rules, struct failure *failure);

/* seccomp.c */
bool seccomp_start(void);
bool seccomp_enter(const struct request *request, struct failure *failure);

/* watch.c */
bool watch(pid_t pid, const struct request *request, const struct streams *streams, int signals,
           int64_t started_us, struct report *report);
int64_t now_us(void);
enum { END_LAUNCHER = 1, END_RUN = 2 };
int take_signals(int signals);

/* procfs.c */
struct usage process_usage(pid_t pid);
struct usage group_usage(pid_t group);
int64_t queued_us(pid_t pid);
int64_t unlinked_bytes(pid_t pid);
void kill_children(void);

/* folders.c */
bool empty_folder(const char *path);
int64_t folder_bytes(const char *path);

#endif
