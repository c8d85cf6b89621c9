/* Compiling a table of rules into a seccomp filter, which is a BPF program, and installing it. */
#include "filter.h"

#ifdef ARCHITECTURE

#include <linux/filter.h>
#include <stdlib.h>
#include <unistd.h>

/* The filter is written from its end backwards, so that every jump's target is known. Places in
 * it count instructions from the end. It stays under 256 of them, which any jump can span. */
struct filter {
    struct sock_filter code[256];
    unsigned length;
    const struct rule *const *rules;
    struct {
        const struct rule *rule;
        unsigned place;
    } written[32];
};

static unsigned emit(struct filter *f, uint16_t operation, uint32_t value) {
    if (f->length == COUNT(f->code)) abort();
    f->code[COUNT(f->code) - ++f->length] = (struct sock_filter){operation, 0, 0, value};
    return f->length;
}

static unsigned jump(struct filter *f, uint16_t test, uint32_t value, unsigned yes, unsigned no) {
    unsigned place = emit(f, BPF_JMP | test | BPF_K, value);
    f->code[COUNT(f->code) - place].jt = (uint8_t)(place - 1 - yes);
    f->code[COUNT(f->code) - place].jf = (uint8_t)(place - 1 - no);
    return place;
}

static unsigned load(struct filter *f, size_t offset) {
    return emit(f, BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset);
}

static size_t argument_offset(unsigned index) {
    return offsetof(struct seccomp_data, args) + sizeof(uint64_t) * index;
}

static unsigned write_test(struct filter *f, const struct rule *rule) {
    unsigned place = emit(f, BPF_RET | BPF_K, rule ? rule->otherwise : ALLOW);
    if (!rule || !rule->count) return place;
    unsigned listed =
        rule->if_listed ? write_test(f, rule->if_listed) : emit(f, BPF_RET | BPF_K, rule->listed);
    for (size_t i = 0; i < rule->count; i++)
        place = jump(f, BPF_JEQ, (uint32_t)rule->values[i], listed, place);
    if (~rule->mask) emit(f, BPF_ALU | BPF_AND | BPF_K, rule->mask);
    return load(f, argument_offset(rule->argument));
}

static unsigned write_rule(struct filter *f, const struct rule *rule) {
    unsigned usual = write_test(f, rule);
    if (!rule || !rule->password_argument) return usual;
    size_t low = argument_offset(rule->password_argument), high = low + sizeof(uint32_t);
    jump(f, BPF_JEQ, (uint32_t)(password() >> 32), emit(f, BPF_RET | BPF_K, ALLOW), usual);
    jump(f, BPF_JEQ, (uint32_t)password(), load(f, high), usual);
    return load(f, low);
}

static unsigned place_of(struct filter *f, const struct rule *rule) {
    size_t i = 0;
    while (f->written[i].place && f->written[i].rule != rule) i++;
    if (!f->written[i].place) {
        if (i + 1 == COUNT(f->written)) abort();
        f->written[i].rule = rule;
        f->written[i].place = write_rule(f, rule);
    }
    return f->written[i].place;
}

/* A binary search among the calls at which the rule changes. The kernel tries a new filter on
 * every call number, so a plain chain of tests is slow to install. */
static unsigned search(struct filter *f, const unsigned *starts, size_t count) {
    if (count == 1) return place_of(f, f->rules[*starts]);
    unsigned upper = search(f, starts + count / 2, count - count / 2);
    unsigned lower = search(f, starts, count / 2);
    return jump(f, BPF_JGE, starts[count / 2], upper, lower);
}

static void write_filter(struct filter *f) {
    unsigned starts[LAST_RULE + 1] = {0};
    size_t count = 1;
    for (unsigned call = 1; call <= LAST_RULE; call++)
        if (f->rules[call] != f->rules[call - 1]) starts[count++] = call;
    unsigned foreign = emit(f, BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS);
    search(f, starts, count);
    jump(f, BPF_JEQ, ARCHITECTURE, load(f, offsetof(struct seccomp_data, nr)), foreign);
    load(f, offsetof(struct seccomp_data, arch));
}

/* Returns what seccomp(2) does. Without SPEC_ALLOW, kernels before 5.16 slow a filtered program
 * down, which would count against its time. */
int install_filter(const struct rule *const rules[LAST_RULE + 1], unsigned flags) {
    struct filter f = {.rules = rules};
    write_filter(&f);
    struct sock_fprog program = {(unsigned short)f.length, f.code + COUNT(f.code) - f.length};
    flags |= SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
}

#endif
