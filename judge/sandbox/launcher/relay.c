/* Passing bytes between two programs for as long as nothing else happens. The judge loads this
 * from the shared library; ../native_relay.py has the same structures. */
#include "launcher.h"

#include <poll.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

enum { KEPT_PIECES = 64, KEPT_BYTES = 2048, READ_BYTES = 1 << 16 };

/* The end of what one read gave, for the transcript. */
struct piece {
    int32_t side, size;
    char bytes[KEPT_BYTES];
};

/* Each pair is indexed by the side that sends. */
struct relay {
    int32_t from[2], to[2];
    int32_t ended[2];     /* readable once that side's program has ended */
    int64_t allowance[2]; /* the bytes that it may yet send, which are counted down */
    int64_t piece_count;  /* of which the last KEPT_PIECES are kept, in a ring */
    struct piece pieces[KEPT_PIECES];
    int32_t unsent_size; /* the bytes of the last read that did not fit in the pipe */
    char unsent[READ_BYTES];
};

static bool pass_on(struct relay *relay, int side) {
    ssize_t size = read(relay->from[side], relay->unsent, READ_BYTES);
    if (size <= 0) return false;
    ssize_t sent = larger(write(relay->to[side], relay->unsent, (size_t)size), 0);
    struct piece *piece = &relay->pieces[relay->piece_count++ % KEPT_PIECES];
    piece->side = side;
    piece->size = (int32_t)smaller(size, KEPT_BYTES);
    memcpy(piece->bytes, relay->unsent + size - piece->size, (size_t)piece->size);
    relay->unsent_size = (int32_t)(size - sent);
    memmove(relay->unsent, relay->unsent + sent, (size_t)relay->unsent_size);
    relay->allowance[side] -= size;
    return sent == size && relay->allowance[side] >= 0;
}

/* Returns after `microseconds`, or as soon as a pipe is full or closed, a program has ended, or a
 * side has used up its allowance. The result is the core that it ran on. */
__attribute__((visibility("default"))) int relay_for(struct relay *relay, int microseconds) {
    struct pollfd events[] = {{relay->from[0], POLLIN, 0},
                              {relay->from[1], POLLIN, 0},
                              {relay->ended[0], POLLIN, 0},
                              {relay->ended[1], POLLIN, 0}};
    int64_t deadline = now_us() + microseconds;
    relay->piece_count = relay->unsent_size = 0;
    bool goes_on = true;
    for (int64_t left; goes_on && (left = deadline - now_us()) > 0;) {
        if (poll(events, COUNT(events), (int)(left / 1000 + 1)) <= 0) break;
        if ((events[0].revents | events[1].revents) & ~POLLIN) break;
        if (events[2].revents || events[3].revents) break;
        for (int side = 0; side < 2 && goes_on; side++)
            goes_on = !events[side].revents || pass_on(relay, side);
    }
    return sched_getcpu();
}
