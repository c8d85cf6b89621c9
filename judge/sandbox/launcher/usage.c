/* What a running program uses, including the memory and files that it holds out of plain sight.
 *
 * The resident size misses shared pages that have been unmapped, pages in swap, and the buffers
 * of pipes and sockets. A folder's size misses deleted files. Without privileges, /proc does not
 * give the size of a shared mapping's object or of a deleted file that is only mapped. So each is
 * taken to be as large as it may be, but no larger than what the program can have filled. */
#include "launcher.h"

#include <fcntl.h>
#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A pipe holds 16 pages, and a socket about 200 KiB. Any runtime may have a few of each. */
enum { PIPE_PAGES = 16, SOCKET_BYTES = 256 << 10, FREE_CHANNELS = 16 };

/* More than any limit, but small enough to multiply by a count of mappings. */
#define UNKNOWN_BYTES (INT64_C(1) << 36)

struct inodes {
    void *tree;
    int64_t count;
};

/* What has been found in a program's processes. Sizes are in bytes. */
struct tally {
    struct usage usage;
    int64_t resident, anonymous, shared, swapped, page_tables; /* the most of any one process */
    int64_t proportional; /* the sum of the resident sizes, with each page split among its users */
    int64_t page_faults, written;
    struct inodes pipes, sockets, shared_objects, deleted_files;
    int64_t shared_extent;    /* the furthest that a mapping reaches into its shared object */
    int64_t deleted_and_open; /* how many of the deleted files have a known size */
};

static int compare_inodes(const void *a, const void *b) { return (a > b) - (a < b); }

static void keep_inode(void *inode) { (void)inode; }

/* Says whether the inode is new to the set. */
static bool add_inode(struct inodes *set, uintptr_t inode) {
    if (tfind((void *)inode, &set->tree, compare_inodes)) return false;
    tsearch((void *)inode, &set->tree, compare_inodes);
    set->count++;
    return true;
}

static void tally_open_files(struct tally *tally, const struct run *run,
                             const struct process *process) {
    char path[PATH_MAX], name[16];
    snprintf(path, sizeof path, "%s/fd", process->folder);
    DIR *files = opendir(path);
    for (int fd; (fd = next_number(files)) >= 0;) {
        struct stat facts;
        snprintf(name, sizeof name, "%d", fd);
        if (fstatat(dirfd(files), name, &facts, 0) != 0) continue;
        if (S_ISFIFO(facts.st_mode)) add_inode(&tally->pipes, facts.st_ino);
        if (S_ISSOCK(facts.st_mode)) add_inode(&tally->sockets, facts.st_ino);
        if (!S_ISREG(facts.st_mode) || facts.st_nlink) continue;
        /* A path too long to be shown is the program's own making. */
        ssize_t length = readlinkat(dirfd(files), name, path, sizeof path - 1);
        path[larger(length, 0)] = '\0';
        if ((length < 0 || is_writable_path(run->request, path)) &&
            add_inode(&tally->deleted_files, facts.st_ino)) {
            tally->usage.deleted_bytes += facts.st_size;
            tally->deleted_and_open++;
        }
    }
}

static void tally_mappings(struct tally *tally, const struct run *run,
                           const struct process *process) {
    static char *line;
    static size_t capacity;
    FILE *maps = open_proc(process, "maps");
    while (maps && getline(&line, &capacity, maps) > 0) {
        unsigned long start, end, offset, inode;
        int at = 0;
        if (sscanf(line, "%lx-%lx %*s %lx %*s %lu %n", &start, &end, &offset, &inode, &at) != 4)
            continue;
        const char *name = line + at;
        if (!strcmp(name, "/dev/zero (deleted)\n") || !strncmp(name, "[anon_shmem:", 12)) {
            add_inode(&tally->shared_objects, inode);
            tally->shared_extent = larger(tally->shared_extent, (int64_t)(offset + end - start));
        } else if (strstr(name, " (deleted)\n") && is_writable_path(run->request, name)) {
            add_inode(&tally->deleted_files, inode);
        }
    }
    if (maps) fclose(maps);
}

static void tally_process(struct tally *tally, const struct run *run, pid_t pid, bool is_alone) {
    struct process process;
    char text[4096];
    if (!read_process(pid, &process)) return;
    tally->usage.cpu_us += process.cpu_us;
    tally->usage.tasks += process.threads;
    tally->usage.wants_core = tally->usage.wants_core || wants_core(pid);
    tally->page_faults += process.page_faults;
    if (!process.resident_bytes) return;

    tally->resident = larger(tally->resident, process.resident_bytes);
    if (!is_alone && read_proc(&process, "smaps_rollup", text, sizeof text))
        tally->proportional += number_after(text, "\nPss:") << 10;
    else
        tally->proportional += process.resident_bytes;

    read_proc(&process, "status", text, sizeof text);
    tally->anonymous = larger(tally->anonymous, number_after(text, "\nRssAnon:") << 10);
    tally->shared = larger(tally->shared, number_after(text, "\nRssShmem:") << 10);
    tally->swapped = larger(tally->swapped, number_after(text, "\nVmSwap:") << 10);
    tally->page_tables = larger(tally->page_tables, number_after(text, "\nVmPTE:") << 10);

    tally_open_files(tally, run, &process);
    tally_mappings(tally, run, &process);

    snprintf(process.folder, sizeof process.folder, "/proc/%d", pid); /* for all of its threads */
    bool is_known = read_proc(&process, "io", text, sizeof text);
    tally->written += is_known ? number_after(text, "\nwchar:") : UNKNOWN_BYTES;
}

static void tally_group(struct tally *tally, const struct run *run) {
    static pid_t members[4096]; /* more than a run may have */
    size_t count = 0;
    DIR *processes = opendir("/proc");
    for (pid_t pid; (pid = next_number(processes)) >= 0;)
        if (getpgid(pid) == run->pid && count < COUNT(members)) members[count++] = pid;
    for (size_t i = 0; i < count; i++) tally_process(tally, run, members[i], count == 1);
}

/* Each page that is filled through a mapping takes a page fault. */
static int64_t faulted_but_not_anonymous(const struct tally *tally) {
    return larger(tally->page_faults * sysconf(_SC_PAGESIZE) - tally->anonymous, 0);
}

static int64_t hidden_memory(const struct tally *tally, const struct run *run) {
    int64_t objects = tally->shared_objects.count;
    int64_t each = smaller(larger(run->shared_largest, tally->shared_extent), UNKNOWN_BYTES);
    int64_t shared = smaller(objects * each, faulted_but_not_anonymous(tally));
    if (run->shared_total) shared = smaller(shared, run->shared_total);
    int64_t usual_page_tables = tally->resident / 64 + (4 << 20);
    return larger(shared - tally->shared, 0) + tally->swapped +
           larger(tally->page_tables - usual_page_tables, 0) +
           larger(tally->pipes.count - FREE_CHANNELS, 0) * PIPE_PAGES * sysconf(_SC_PAGESIZE) +
           larger(tally->sockets.count - FREE_CHANNELS, 0) * SOCKET_BYTES;
}

static int64_t only_mapped_bytes(const struct tally *tally, const struct run *run) {
    int64_t files = tally->deleted_files.count - tally->deleted_and_open;
    int64_t printed = run->report.stdout_size + run->report.stderr_size;
    int64_t filled = larger(tally->written - printed, 0) + faulted_but_not_anonymous(tally);
    return smaller(files * smaller(run->request->confinement.output_bytes, UNKNOWN_BYTES), filled);
}

/* The CPU time, resident size and threads of the first process. This is cheap. */
struct usage quick_usage(pid_t pid) {
    struct process process = {0};
    read_process(pid, &process);
    clockid_t clock;
    struct timespec used; /* finer than the ticks in /proc */
    if (clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &used) == 0)
        process.cpu_us = (int64_t)used.tv_sec * 1000000 + used.tv_nsec / 1000;
    return (struct usage){
        .cpu_us = process.cpu_us, .memory_bytes = process.resident_bytes, .tasks = process.threads};
}

/* All that the program's processes use. Pages that they share with each other count once. */
struct usage full_usage(const struct run *run) {
    struct tally tally = {.usage = {0}};
    if (run->launcher->may_fork || !run->launcher->has_seccomp) tally_group(&tally, run);
    else tally_process(&tally, run, run->pid, true);
    int64_t resident = larger(tally.resident, tally.proportional);
    tally.usage.memory_bytes = resident + hidden_memory(&tally, run);
    tally.usage.deleted_bytes += only_mapped_bytes(&tally, run);
    tdestroy(tally.pipes.tree, keep_inode);
    tdestroy(tally.sockets.tree, keep_inode);
    tdestroy(tally.shared_objects.tree, keep_inode);
    tdestroy(tally.deleted_files.tree, keep_inode);
    return tally.usage;
}
