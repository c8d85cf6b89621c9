/* Waiting for a program, and stopping it at its limits. */
#include "launcher.h"

#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Looking at one process is cheap. Looking at all of them, or at a folder, is not. */
enum { POLL_MS = 5, POLLS_PER_SCAN = 10 };

int64_t now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* SIGTERM ends the launcher. SIGUSR1 ends the run, as if at its wall limit. */
int take_signals(int signals) {
    struct signalfd_siginfo pending[3];
    ssize_t size = read(signals, pending, sizeof pending);
    int orders = 0;
    for (ssize_t i = 0; i < size / (ssize_t)sizeof *pending; i++) {
        if (pending[i].ssi_signo == SIGTERM) orders |= END_LAUNCHER;
        if (pending[i].ssi_signo == SIGUSR1) orders |= END_RUN;
    }
    return orders;
}

static int64_t size_of(int fd) {
    struct stat facts;
    return fstat(fd, &facts) == 0 ? facts.st_size : 0;
}

/* The program stays a zombie, so that its id cannot be reused before its group is killed. */
static bool has_ended(pid_t pid) {
    siginfo_t child = {0};
    return waitid(P_PID, (id_t)pid, &child, WEXITED | WNOHANG | WNOWAIT) != 0 || child.si_pid;
}

static enum stop check_usage(struct usage usage, const struct request *request,
                        const struct streams *streams, struct report *report) {
    if (usage.resident_bytes / 1024 > report->peak_kib)
        report->peak_kib = usage.resident_bytes / 1024;
    if (usage.resident_bytes > request->memory_bytes) return STOP_MEMORY;
    if (size_of(streams->out) > request->output_bytes ||
        size_of(streams->err) > request->output_bytes)
        return STOP_OUTPUT;
    if (usage.cpu_us > request->cpu_us) return STOP_CPU;
    if (usage.tasks > request->tasks) return STOP_TASKS;
    return STOP_NONE;
}

static enum stop full_scan(pid_t pid, const struct request *request, const struct streams *streams,
                        struct report *report) {
    if (folder_bytes(request->measured) + unlinked_bytes(pid) > request->files_bytes)
        return STOP_FILES;
    if (request->may_fork || !request->seccomp)
        return check_usage(group_usage(pid), request, streams, report);
    return STOP_NONE;
}

static void add_usage(struct report *report, const struct rusage *usage) {
    report->cpu_us += (usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * INT64_C(1000000) +
                      usage->ru_utime.tv_usec + usage->ru_stime.tv_usec;
    if (usage->ru_maxrss > report->peak_kib) report->peak_kib = usage->ru_maxrss;
}

/* Kills the program and all that it started, and adds up what they used. */
static void reap(pid_t pid, struct report *report) {
    struct rusage usage = {0};
    int status = 0;
    kill(-pid, SIGKILL);
    kill(pid, SIGKILL);
    wait4(pid, &status, 0, &usage);
    report->status = status;
    add_usage(report, &usage);
    for (pid_t orphan; (orphan = wait4(-1, NULL, WNOHANG | __WALL, &usage)) >= 0;) {
        if (orphan) {
            add_usage(report, &usage);
        } else {
            kill_children();
            poll(NULL, 0, 1);
        }
    }
}

/* Fills in the report. Returns false if the judge has gone or wants the launcher to stop. */
bool watch(pid_t pid, const struct request *request, const struct streams *streams, int signals,
           int64_t started_us, struct report *report) {
    struct pollfd events[] = {{signals, POLLIN, 0}, {STDIN_FILENO, 0, 0}};
    enum stop stop = STOP_NONE;
    bool abandoned = false;
    for (int polls = 1; !stop; polls++) {
        poll(events, COUNT(events), POLL_MS);
        report->wall_us = now_us() - started_us;
        int orders = events[0].revents ? take_signals(signals) : 0;
        abandoned = events[1].revents || (orders & END_LAUNCHER);
        if (abandoned || has_ended(pid)) break;
        stop = check_usage(process_usage(pid), request, streams, report);
        if (!stop && polls % POLLS_PER_SCAN == 0) stop = full_scan(pid, request, streams, report);
        if (!stop && (report->wall_us > request->wall_us || (orders & END_RUN))) {
            stop = STOP_WALL;
            report->queued_us = queued_us(pid);
        }
    }
    reap(pid, report);
    report->stdout_size = size_of(streams->out);
    report->stderr_size = size_of(streams->err);
    if (!stop && folder_bytes(request->measured) > request->files_bytes) stop = STOP_FILES;
    report->stopped_by = stop;
    return !abandoned;
}
