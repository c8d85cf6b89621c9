/* Marking one's own file as executable, for a confined build script, through LD_PRELOAD.
 *
 * Landlock cannot restrict chmod, so for programs that may start processes the sandbox makes it
 * do nothing. A script that builds a helper and runs it would then fail. A program may choose the
 * mode of a file that it creates, though, so these replacements put such a copy in the file's
 * place. They do nothing that the program could not do itself. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static int copy_content(int from, int to) {
    char buffer[1 << 16];
    ssize_t got;
    while ((got = read(from, buffer, sizeof buffer)) > 0)
        if (write(to, buffer, (size_t)got) != got) return -1;
    return (int)got;
}

static void replace_by_executable_copy(int folder, const char *path) {
    char name[PATH_MAX + 32];
    snprintf(name, sizeof name, "%s.%d.copy", path, getpid());
    int original = openat(folder, path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (original < 0) return;
    int copy = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0755);
    if (copy >= 0) {
        int failed = copy_content(original, copy);
        if (close(copy) != 0 || failed || renameat(folder, name, folder, path) != 0)
            unlinkat(folder, name, 0);
    }
    close(original);
}

int fchmodat(int folder, const char *path, mode_t mode, int flags) {
    (void)flags; /* the system call takes none */
    if (syscall(SYS_fchmodat, folder, path, mode) != 0) return -1;
    struct stat facts;
    if (mode & S_IXUSR && fstatat(folder, path, &facts, AT_SYMLINK_NOFOLLOW) == 0 &&
        S_ISREG(facts.st_mode) && !(facts.st_mode & S_IXUSR))
        replace_by_executable_copy(folder, path);
    return 0;
}

int chmod(const char *path, mode_t mode) { return fchmodat(AT_FDCWD, path, mode, 0); }
