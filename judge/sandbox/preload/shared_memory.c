/* POSIX semaphores and shared memory for a confined program, through LD_PRELOAD.
 *
 * The C library keeps them in /dev/shm, which all of the machine's programs share, and which the
 * sandbox therefore closes. Python's `multiprocessing` needs them, even for a ThreadPool. These
 * replacements keep them in $TMPDIR, which is the run's own folder. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

static const char *object_path(char path[PATH_MAX], const char *kind, const char *name) {
    const char *folder = getenv("TMPDIR");
    snprintf(path, PATH_MAX, "%s/.%s.%s", folder ? folder : ".", kind, name + strspn(name, "/"));
    return path;
}

int shm_open(const char *name, int flags, mode_t mode) {
    char path[PATH_MAX];
    return open(object_path(path, "shm", name), flags | O_CLOEXEC, mode);
}

int shm_unlink(const char *name) {
    char path[PATH_MAX];
    return unlink(object_path(path, "shm", name));
}

sem_t *sem_open(const char *name, int flags, ...) {
    char path[PATH_MAX];
    object_path(path, "sem", name);
    int fd = flags & O_CREAT ? open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    int is_new = fd >= 0;
    if (!is_new && !(flags & O_EXCL)) fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0) return SEM_FAILED;
    sem_t *semaphore = MAP_FAILED;
    if (ftruncate(fd, sizeof *semaphore) == 0)
        semaphore = mmap(NULL, sizeof *semaphore, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (semaphore == MAP_FAILED) return SEM_FAILED;
    if (!is_new) return semaphore;
    va_list more;
    va_start(more, flags);
    (void)va_arg(more, mode_t);
    unsigned value = va_arg(more, unsigned);
    va_end(more);
    return sem_init(semaphore, 1, value) == 0 ? semaphore : SEM_FAILED;
}

int sem_close(sem_t *semaphore) { return munmap(semaphore, sizeof *semaphore); }

/* The file gets another name. Deleted but still mapped, it would be taken for a large one. */
int sem_unlink(const char *name) {
    char path[PATH_MAX], unused[PATH_MAX];
    int fd = mkstemp((char *)object_path(unused, "sem", "XXXXXX"));
    if (fd < 0) return -1;
    close(fd);
    return rename(object_path(path, "sem", name), unused);
}

/* `multiprocessing` puts shared arrays in /dev/shm if there is room, and otherwise in $TMPDIR. */
int statvfs64(const char *path, struct statvfs64 *facts) {
    int fd = open(path, O_PATH | O_CLOEXEC);
    if (fd < 0) return -1;
    int result = fstatvfs64(fd, facts);
    close(fd);
    if (!strcmp(path, "/dev/shm")) facts->f_bavail = 0;
    return result;
}
