/* What /proc says about running processes. See proc(5). */
#include "launcher.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

struct process {
    int parent;
    struct usage usage;
};

static bool read_text(const char *folder, pid_t id, const char *name, char *text, size_t size) {
    char path[96];
    snprintf(path, sizeof path, "%s/%d/%s", folder, id, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return false;
    ssize_t length = read(fd, text, size - 1);
    close(fd);
    if (length <= 0) return false;
    text[length] = '\0';
    return true;
}

static bool read_process(const char *folder, pid_t id, struct process *process) {
    char text[1024];
    if (!read_text(folder, id, "stat", text, sizeof text)) return false;
    const char *after_name = strrchr(text, ')'); /* the name may hold anything */
    long long ticks[4], threads, pages;
    if (!after_name ||
        sscanf(after_name,
               ") %*c %d %*s %*s %*s %*s %*s %*s %*s %*s %*s %lld %lld %lld %lld %*s %*s %lld "
               "%*s %*s %*s %lld",
               &process->parent, &ticks[0], &ticks[1], &ticks[2], &ticks[3],
               &threads, &pages) != 7)
        return false;
    process->usage = (struct usage){
        .cpu_us = (ticks[0] + ticks[1] + ticks[2] + ticks[3]) * 1000000 / sysconf(_SC_CLK_TCK),
        .resident_bytes = pages * sysconf(_SC_PAGESIZE),
        .tasks = threads,
    };
    return true;
}

/* The next entry that is a number above 0. At the end, closes the folder and returns 0. */
static int next_id(DIR *folder) {
    if (!folder) return 0;
    for (struct dirent *entry; (entry = readdir(folder));)
        if (atoi(entry->d_name) > 0) return atoi(entry->d_name);
    closedir(folder);
    return 0;
}

/* Once its main thread has ended, a process shows its memory only through the other threads. */
static int64_t resident_in_threads(pid_t pid) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *threads = opendir(path);
    struct process thread = {0};
    for (pid_t id; (id = next_id(threads));)
        if (!thread.usage.resident_bytes) read_process(path, id, &thread);
    return thread.usage.resident_bytes;
}

struct usage process_usage(pid_t pid) {
    struct process process = {0};
    if (read_process("/proc", pid, &process) && !process.usage.resident_bytes)
        process.usage.resident_bytes = resident_in_threads(pid);
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &used) == 0)
        process.usage.cpu_us = (int64_t)used.tv_sec * 1000000 + used.tv_nsec / 1000;
    return process.usage;
}

struct usage group_usage(pid_t group) {
    struct usage total = {0};
    struct process process;
    DIR *processes = opendir("/proc");
    for (pid_t pid; (pid = next_id(processes));) {
        if (getpgid(pid) != group || !read_process("/proc", pid, &process)) continue;
        total.cpu_us += process.usage.cpu_us;
        total.resident_bytes += process.usage.resident_bytes;
        total.tasks += process.usage.tasks;
    }
    return total;
}

/* The longest that one of the process's threads has been ready to run, but had no core. */
int64_t queued_us(pid_t pid) {
    char path[32], text[96];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *threads = opendir(path);
    long long longest = 0, waited;
    for (pid_t id; (id = next_id(threads));)
        if (read_text(path, id, "schedstat", text, sizeof text) &&
            sscanf(text, "%*s %lld", &waited) == 1 && waited > longest)
            longest = waited;
    return longest / 1000;
}

/* The size of the files that the process holds open, but that no folder lists any more. Its
 * standard streams are such files too; they are told apart by living in memory. */
int64_t unlinked_bytes(pid_t pid) {
    char path[64], target[8];
    snprintf(path, sizeof path, "/proc/%d/fd", pid);
    DIR *files = opendir(path);
    int64_t total = 0;
    for (int fd; (fd = next_id(files));) {
        struct stat facts;
        snprintf(path, sizeof path, "/proc/%d/fd/%d", pid, fd);
        if (stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_nlink == 0 &&
            readlink(path, target, 7) == 7 && memcmp(target, "/memfd:", 7) != 0)
            total += facts.st_size;
    }
    return total;
}

/* A child's id cannot be reused until the launcher reaps it, so this hits nothing else. */
void kill_children(void) {
    struct process process;
    DIR *processes = opendir("/proc");
    for (pid_t pid; (pid = next_id(processes));)
        if (read_process("/proc", pid, &process) && process.parent == getpid()) kill(pid, SIGKILL);
}
