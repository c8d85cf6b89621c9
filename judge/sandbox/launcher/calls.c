/* Answering the system calls that the seccomp filter passes to the launcher.
 *
 * Most are refused, and their names kept for the report. A call is let through only on the
 * strength of its numeric arguments. A path can be changed by another thread after it has been
 * read here, so a path decides no more than which harmless answer is given. */
#include "filter.h"

#ifndef ARCHITECTURE

void answer_call(struct run *run) { (void)run; }

#else

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static long ask_listener(const struct run *run, unsigned long request, void *argument) {
    return own_call(SYS_ioctl, run->launcher->listener, (long)request, (long)argument);
}

static struct response refuse(struct run *run, int number) {
    char word[32];
    snprintf(word, sizeof word, "%s ", call_name(number));
    if (!strstr(run->refused, word) && strlen(run->refused) + strlen(word) < sizeof run->refused)
        strcat(run->refused, word);
    return (struct response){.error = -EPERM};
}

/* tmpfile(3) asks for a nameless file in /tmp, whatever TMPDIR says. It gets one in the scratch
 * folder, where it counts like any other. */
static struct response give_temporary_file(const struct run *run, const struct notification *note) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/.XXXXXX", run->launcher->scratch);
    int file = mkostemp(path, O_CLOEXEC);
    if (file < 0) return (struct response){.error = -errno};
    unlink(path);
    struct added_file added = {
        .id = note->id, .source = (uint32_t)file, .target_flags = note->call.args[2] & O_CLOEXEC};
    long fd = ask_listener(run, ADD_FILE, &added);
    struct response response = {.value = fd, .error = fd < 0 ? -errno : 0};
    close(file);
    return response;
}

static bool read_path(uint32_t thread, uint64_t address, char path[PATH_MAX]) {
    char name[32];
    snprintf(name, sizeof name, "/proc/%u/mem", thread);
    int memory = open(name, O_RDONLY | O_CLOEXEC);
    if (memory < 0) return false;
    bool is_read = pread(memory, path, PATH_MAX - 1, (off_t)address) > 0;
    close(memory);
    return is_read;
}

/* Copying a file also copies its mode and times. That seems to work on the program's own files.
 * The file is given as to the *at calls: by a descriptor, and perhaps a path at `address`. */
static struct response change_metadata(struct run *run, const struct notification *note, int fd,
                                       uint64_t address) {
    char path[PATH_MAX] = "", start[64], whole[2 * PATH_MAX] = "";
    if (fd == AT_FDCWD) snprintf(start, sizeof start, "/proc/%u/cwd", note->thread);
    else snprintf(start, sizeof start, "/proc/%u/fd/%d", note->thread, fd);
    if (address && !read_path(note->thread, address, path)) return refuse(run, note->call.nr);
    if (path[0] != '/' && readlink(start, whole, PATH_MAX - 1) > 0 && path[0]) strcat(whole, "/");
    if (!is_writable_path(run->request, strcat(whole, path))) return refuse(run, note->call.nr);
    return (struct response){.error = path[0] && access(whole, F_OK) != 0 ? -ENOENT : 0};
}

static struct response respond(struct run *run, const struct notification *note) {
    const struct response allowed = {.flags = CONTINUE}, pretended = {0};
    const __u64 *args = note->call.args;
    switch (note->call.nr) {
    case SYS_mmap: {
        int64_t size = args[1] >> 48 ? 0 : (int64_t)(args[1] | 0xffff); /* to a whole page */
        run->shared_largest = larger(run->shared_largest, size);
        run->shared_total = smaller(run->shared_total + size, INT64_MAX / 2);
        return allowed;
    }
    case SYS_clone:
        if (is_fork_server((pid_t)note->thread)) return allowed;
        break;
    case SYS_openat: return give_temporary_file(run, note);
    case SYS_prlimit64:
        if ((pid_t)args[0] == run->pid) return allowed;
        break;
    case SYS_setpriority:
        if ((pid_t)args[1] == run->pid || args[1] == note->thread) return pretended;
        break;
    case SYS_socket: /* the C library asks nscd for a user's name this way, and can do without */
        if (args[0] == AF_UNIX && args[1] == (SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK))
            return (struct response){.error = -EPERM};
        break;
    case SYS_fchmod: return change_metadata(run, note, (int)args[0], 0);
    case SYS_fchmodat:
    case SYS_utimensat: return change_metadata(run, note, (int)args[0], args[1]);
#ifdef SYS_chmod
    case SYS_chmod: return change_metadata(run, note, AT_FDCWD, args[0]);
#endif
    }
    return refuse(run, note->call.nr);
}

/* Call it when the listener is readable. Either step fails if the caller has been killed. */
void answer_call(struct run *run) {
    struct notification note = {0};
    if (ask_listener(run, RECEIVE_NOTIFICATION, &note) != 0) return;
    struct response response = respond(run, &note);
    response.id = note.id;
    ask_listener(run, SEND_RESPONSE, &response);
}

#endif
