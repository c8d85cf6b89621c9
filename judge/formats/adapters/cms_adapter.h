/* Lets CMS call the C or C++ checker or interactor that includes this header.
 *
 * Before `main` it rearranges the arguments and streams, and at `exit` it turns the verdict into a
 * score. Both hooks need glibc. Contestants get a stock message, and the program's own goes to the
 * administrators. The including file defines:
 *
 *   CMS_IS_MANAGER  1 for an interactor, 0 for a checker
 *   CMS_IS_ICPC     1 for the ICPC protocol, 0 for testlib's
 *   CMS_OUT_OF      the score of a perfect output, or 0 if the problem states none
 *   CMS_NO_SCORE    1 if the program's score is ignored
 *   CMS_USES_PC     1 if the program's source has testlib's _pc
 *   CMS_NEEDS_ALL   1 if a part of the score counts as none in every test
 *   CMS_MARK        the first line of an answer, or of a manager's input, that asks for the same
 */
#include <ctype.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int cms_stdout, cms_stderr, cms_needs_all = CMS_NEEDS_ALL;
static char cms_folder[4096];
static const char *cms_output; /* the file that a checker checks */

static const char *cms_path(const char *name) {
    static char path[4200];
    snprintf(path, sizeof path, "%s%s", cms_folder, name);
    return path;
}

static void cms_redirect(int stream, const char *path) {
    int opened = open(path, stream ? O_WRONLY | O_CREAT : O_RDONLY, 0600);
    if (opened < 0 || dup2(opened, stream) < 0) {
        perror(path);
        _exit(1);
    }
    close(opened);
}

/* The text of one of the folder's files, which is then removed. It is empty if there is none.
 * All of it is read, or a long quotation of the output could hide the verdict. */
static char *cms_take(const char *name) {
    FILE *file = fopen(cms_path(name), "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
    char *text = (char *)calloc(size + 1, 1);
    if (file) {
        rewind(file);
        for (long at = fread(text, 1, size, file); at-- > 0;)
            if (!text[at]) text[at] = ' ';
        fclose(file);
        unlink(cms_path(name));
    }
    return text;
}

/* What follows the prefix in the first line that starts with it, or NULL if no line does. */
static const char *cms_after(const char *text, const char *prefix) {
    for (; text; text = strchr(text, '\n'), text += text != NULL)
        if (strncmp(text, prefix, strlen(prefix)) == 0) return text + strlen(prefix);
    return NULL;
}

static char *cms_absolute(const char *path) {
    char *found = realpath(path, NULL);
    if (!found) {
        perror(path);
        _exit(1);
    }
    return found;
}

/* The path of the file or, if it begins with the mark, of a copy without that. */
static char *cms_unmarked(char *path) {
    char block[1 << 16];
    size_t size = strlen(CMS_MARK);
    FILE *file = fopen(path, "rb");
    if (file && fread(block, 1, size, file) == size && memcmp(block, CMS_MARK, size) == 0) {
        FILE *copy = fopen(path = strdup(cms_path("unmarked")), "wb");
        while (copy && (size = fread(block, 1, sizeof block, file))) fwrite(block, 1, size, copy);
        if (!copy || ferror(copy) || fclose(copy) != 0) {
            perror(path);
            _exit(1);
        }
        cms_needs_all = 1;
    }
    if (file) fclose(file);
    return path;
}

/* Whether the output has the words of testlib's _pc, in any case and with any spacing. */
static int cms_output_has_pc_words(void) {
    static const char words[] = "partiallycorrect(";
    FILE *file = fopen(cms_output, "rb");
    size_t matched = 0;
    for (int letter; file && words[matched] && (letter = tolower(getc(file))) != EOF;)
        if (!isspace(letter)) matched = letter == words[matched] ? matched + 1 : letter == words[0];
    if (file) fclose(file);
    return !words[matched];
}

/* The n of testlib's _pc(n), which exits with n or n + 50, or -1 if the program did not end so.
 * Its words may be quoted from the output, so in doubt a rejection stays a rejection. */
static int cms_partly_correct(int code, const char *message) {
    static const char *const rejections[] = {
        NULL, "wrong answer", "wrong output format", "FAIL", "wrong output format",
        NULL, NULL, NULL, "unexpected eof",
    };
    const char *usual = code <= 8 ? rejections[code] : NULL;
    int least = -1, has_other_meaning = usual || code == 0 || code == 7;
    if ((has_other_meaning && !CMS_USES_PC) || (usual && cms_after(message, usual))) return -1;
    while ((message = cms_after(message, "partially correct ("))) {
        char digits[4], end;
        if (sscanf(message, "%3[0123456789]%c", digits, &end) == 2 && end == ')') {
            int n = atoi(digits);
            if ((code == n % 256 || code == (n + 50) % 256) && (least < 0 || n < least)) least = n;
        }
        message = strchr(message, '\n');
    }
    return least > 0 && (cms_output ? cms_output_has_pc_words() : has_other_meaning) ? -1 : least;
}

/* The share of the test that the output earns, or -1 if the program failed.
 *
 * CMS runs this as one static executable, so it cannot use the judge's protocol_reader.py. It
 * restates that module's rules for scores, and the judge's tests check that the two agree. */
static double cms_share(int code, const char *message) {
    double number, out_of = CMS_OUT_OF > 0 ? CMS_OUT_OF : 1;
    if (CMS_IS_ICPC) {
        const char *multiplier = cms_take("score_multiplier.txt"), *score = cms_take("score.txt");
        if (code != 42) return code == 43 ? 0 : -1;
        if (CMS_NO_SCORE || !(*multiplier || *score)) return 1;
        if (*multiplier && *score) return -1;
        if (sscanf(*score ? score : multiplier, "%lf", &number) != 1) return -1;
        return *score ? number / out_of : number;
    }
    int percent = cms_partly_correct(code, message);
    const char *points = cms_after(message, "points ");
    if (percent >= 0 && code == 7 && points && sscanf(points, "%lf", &number) == 1) return -1;
    if (percent >= 0) return CMS_NO_SCORE ? 1 : percent / (CMS_OUT_OF > 0 ? out_of : 100);
    if (code != 7) return code == 0 ? 1 : code == 1 || code == 2 ? 0 : -1;
    if (!points) return -1;
    if (strncmp(points, "points_info=", 12) == 0) return CMS_NO_SCORE ? 1 : -1;
    if (sscanf(points, "%lf", &number) != 1) return -1;
    for (double other; (points = cms_after(strchr(points, '\n'), "points "));)
        if (sscanf(points, "%lf", &other) == 1 && other != number) return -1;
    return CMS_NO_SCORE ? 1 : number / out_of;
}

static void cms_finish(int code, void *unused) {
    (void)unused;
    fflush(NULL);
    char *said = cms_take("stderr"), *for_judges = cms_take("judgemessage.txt");
    char *message = *for_judges ? for_judges : said;
    double earned = cms_share(code & 255, said);
    unlink(cms_path("unmarked"));
    rmdir(cms_folder);
    for (char *letter = message; *letter; letter++)
        if (*letter < ' ' || *letter > '~') *letter = ' ';
    if (!(earned >= 0 && earned <= 1 + 1e-9)) {
        dprintf(cms_stderr, "the program exited with %d: %.500s\n", code, message);
        _exit(1);
    }
    earned = earned >= 1 - 1e-9 ? 1 : cms_needs_all ? 0 : earned;
    dprintf(cms_stdout, "%.17g\n", earned);
    dprintf(cms_stderr, "translate:%s\n", earned == 1 ? "success" : earned > 0 ? "partial" : "wrong");
    if (*message) dprintf(cms_stderr, "ADMIN_MESSAGE: %.500s\n", message);
    _exit(0);
}

__attribute__((constructor(101))) static void cms_start(int argc, char **argv) {
    /* All that a manager may write to in CMS's sandbox is /dev/shm. */
    const char *home = getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp";
    home = cms_absolute(access(home, W_OK) ? "/dev/shm" : home);
    snprintf(cms_folder, sizeof cms_folder - 1, "%s/XXXXXX", home);
    if (argc != (CMS_IS_MANAGER ? 3 : 4) || !mkdtemp(cms_folder)) {
        fputs("the arguments are not those that CMS gives, or there is no temporary folder\n", stderr);
        _exit(1);
    }
    strcat(cms_folder, "/");
    cms_stdout = dup(1);
    cms_stderr = dup(2);
    if (CMS_IS_MANAGER) {
        signal(SIGPIPE, SIG_IGN);
        cms_redirect(1, argv[2]); /* in the order in which CMS opens the other ends */
        cms_redirect(0, argv[1]);
        argv[1] = cms_unmarked(cms_absolute("input.txt"));
        argv[2] = strdup("/dev/null");
    } else {
        char *answer = cms_unmarked(cms_absolute(argv[2])), *output = cms_absolute(argv[3]);
        cms_output = output;
        argv[1] = cms_absolute(argv[1]);
        cms_redirect(0, output);
        cms_redirect(1, "/dev/null");
        argv[2] = CMS_IS_ICPC ? answer : output;
        argv[3] = CMS_IS_ICPC ? cms_folder : answer;
    }
    /* As in the judge, the program works in its feedback folder, and may write score.txt there. */
    if (chdir(cms_folder) != 0) {
        perror(cms_folder);
        _exit(1);
    }
    cms_redirect(2, cms_path("stderr"));
    on_exit(cms_finish, NULL);
}
