"""Memory and files count wherever a program holds them, and only as far as it does."""

import subprocess

import pytest

pytestmark = [pytest.mark.needs("containment", "c"), pytest.mark.slow]

PRELUDE = """
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#define MIB (1L << 20)
#define SHARED(size) ((char *)mmap(0, size, 3, MAP_SHARED | MAP_ANONYMOUS, -1, 0))
static char block[4 * MIB];
static void hide_files(long mapped) {
    for (int i = 0; i < 30; i++) {
        int fd = open("x", O_RDWR | O_CREAT, 0600);
        unlink("x");
        write(fd, block, sizeof block);
        mmap(0, mapped, PROT_READ, MAP_PRIVATE, fd, 0);
        close(fd);
    }
}
static void *in_a_thread(void *unused) { usleep(50000); hide_files(4096); sleep(1); exit(0); }
"""

# fmt: off
HOARDS = {
    "shared pages that are dropped": ("MLE", """char *p = SHARED(256 * MIB);
        for (int i = 0; i < 256; i++) {
            memset(p + i * MIB, 1, MIB); madvise(p + i * MIB, MIB, MADV_DONTNEED); }"""),
    "shared objects with one page mapped": ("MLE", """for (int i = 0; i < 64; i++) {
        char *p = SHARED(4 * MIB); memset(p, 1, 4 * MIB); munmap(p + 4096, 4 * MIB - 4096); }"""),
    "pipes": ("MLE", """for (int i = 0, p[2]; i < 1000 && !pipe2(p, O_NONBLOCK); i++) {
        fcntl(p[1], F_SETPIPE_SZ, MIB); write(p[1], block, MIB); close(p[1]); }"""),
    "sockets": ("MLE", """for (int i = 0, p[2]; i < 400; i++) {
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, p);
        write(p[1], block, MIB); close(p[1]); }"""),
    "page tables": ("MLE", """volatile char *p = mmap(0, 64L << 30, PROT_READ,
        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        for (long i = 0; i < 64L << 30; i += 2 * MIB) p[i];"""),
    "deleted files that are mapped": ("OLE", "hide_files(sizeof block);"),
    "deleted files with one page mapped": ("OLE", "hide_files(4096);"),
    "deleted files of a thread that outlives main": ("OLE",
        "pthread_t t; pthread_create(&t, 0, in_a_thread, 0); pthread_exit(0);"),
    "temporary files": ("OLE",
        "for (int i = 0; i < 5; i++) write(fileno(tmpfile()), block, sizeof block);"),
    "a large shared mapping, hardly used": ("AC", "memset(SHARED(1024 * MIB), 1, 8 * MIB);"),
    "shared mappings that come and go": ("AC", """for (int i = 0; i < 40; i++) {
        char *p = SHARED(8 * MIB); memset(p, 1, 8 * MIB); munmap(p, 8 * MIB); }"""),
    "small deleted files that are mapped": ("AC", """for (int i = 0; i < 5; i++) {
        FILE *f = tmpfile(); write(fileno(f), block, 9999);
        mmap(0, 9999, PROT_READ, MAP_SHARED, fileno(f), 0); fclose(f); }"""),
    "one file that is open many times": ("AC", """int fd = fileno(tmpfile());
        write(fd, block, sizeof block); for (int i = 0; i < 9; i++) dup(fd);"""),
}
# fmt: on


def attempt(workspace, body, *options, **more):
    source = f'{PRELUDE}int main(void) {{ {body} usleep(300000); puts("3"); }}'
    limits = ("--memory-limit", 32, "--output-limit", 8, "--time-limit", 5)
    return workspace.attempt("a.c", source, *limits, *options, **more)


@pytest.mark.parametrize("name", HOARDS)
def test_what_is_held(workspace, name):
    verdict, body = HOARDS[name]
    outcome = attempt(workspace, body)
    assert outcome.verdict == verdict, outcome.text


@pytest.mark.parametrize(("change", "verdict"), [("", "AC"), ("memset(p, 2, 20 * MIB);", "MLE")])
def test_pages_that_processes_share_count_once(workspace, change, verdict):
    workspace.write({"judge.yaml": "languages: {c: {processes: true}}"})
    body = f"""static char *volatile p; p = malloc(20 * MIB); memset(p, 1, 20 * MIB);
        for (int i = 0; i < 3; i++) if (!fork()) {{ {change} usleep(400000); _exit(0); }}
        while (wait(0) > 0);"""
    assert attempt(workspace, body).verdict == verdict


LISTENS = """
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
int main(int argc, char **argv) {
    struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    struct sock_fprog filter = {1, &allow};
    int status;
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (syscall(SYS_seccomp, 1, SECCOMP_FILTER_FLAG_NEW_LISTENER, &filter) < 0) return 99;
    if (!fork()) execv(argv[1], argv + 1);
    wait(&status);
    return WEXITSTATUS(status);
}
"""


def test_where_another_program_has_the_seccomp_listener(workspace, tmp_path):
    prefix = [tmp_path / "listens"]
    subprocess.run(["cc", "-x", "c", "-o", *prefix, "-"], input=LISTENS, text=True, check=True)
    outcome = attempt(workspace, "if (fork() >= 0) return 1;", prefix=prefix)
    assert (outcome.verdict, outcome.report["sandbox"]) == ("AC", "full")
    verdict, body = HOARDS["shared pages that are dropped"]
    assert attempt(workspace, body, prefix=prefix).verdict == verdict
