// Prints two rates, in bytes per second, at which THREADS threads read 1 GiB of huge pages: that of the best pass in
// any of several ways, and what that way then sustains. On a shared machine they can be far apart. It shares no code
// with Lungo, so that decode speed is held against an independent limit.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

// Threads take pieces in turn, so that a slow one holds up no other. At a power of two, streams would share cache sets.
#define PIECE_BYTES (12L * 73 * 4096)
#define BYTES (300 * PIECE_BYTES)
#define MAX_THREADS 256
#define PASSES_EACH 2
#define SUSTAINED_PASSES 40
#define WAY_COUNT (sizeof WAYS / sizeof *WAYS)

// Wider than the CPU's registers, a vector would be copied through the stack.
#ifdef __AVX512F__
typedef long vector __attribute__((vector_size(64)));
#else
typedef long vector __attribute__((vector_size(32)));
#endif
#define PER_LINE (long)(64 / sizeof(vector))

static vector* memory;
static long threads;
// Each thread reads this many distant streams side by side, and prefetches this far ahead of each, or not at all.
static struct way {
    long streams, ahead;
} way;
static const struct way WAYS[] = {{1, 0},    {1, 512},  {1, 1024}, {1, 2048}, {1, 4096}, {1, 8192}, {2, 0},
                                  {2, 1024}, {2, 2048}, {3, 0},    {4, 0},    {4, 512},  {4, 1024}};
static volatile long sink;

static atomic_long next_piece;

static void* read_pieces(void* unused) {
    const long streams = way.streams, ahead = way.ahead, count = PIECE_BYTES / 128 / streams * 2 * PER_LINE;
    vector sum = {0};
    for (long piece; (piece = next_piece++) < BYTES / PIECE_BYTES;) {
        const vector* start = memory + piece * PIECE_BYTES / 64 * PER_LINE;
        for (long i = 0; i < count; i += 2 * PER_LINE) {
            for (long stream = 0; stream < streams; stream++) {
                const vector* from = start + stream * count + i;
                if (ahead) {
                    __builtin_prefetch((const char*)from + ahead);
                    __builtin_prefetch((const char*)from + ahead + 64);
                }
                sum ^= PER_LINE == 1 ? from[0] ^ from[1] : from[0] ^ from[1] ^ from[2] ^ from[3];
            }
        }
    }
    for (unsigned i = 0; i < sizeof(vector) / sizeof(long); i++) sink ^= sum[i];
    return unused;
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

static double rate_of_one_pass(void) {
    pthread_t workers[MAX_THREADS];
    next_piece = 0;
    double start = seconds();
    for (long t = 1; t < threads; t++) pthread_create(&workers[t], NULL, read_pieces, NULL);
    read_pieces(NULL);
    for (long t = 1; t < threads; t++) pthread_join(workers[t], NULL);
    return BYTES / (seconds() - start);
}

int main(int count, char** arguments) {
    threads = count == 2 ? atol(arguments[1]) : 0;
    memory = aligned_alloc(2 << 20, (BYTES | ((2 << 20) - 1)) + 1);
    if (threads < 1 || threads > MAX_THREADS || !memory) {
        fprintf(stderr, "Usage: read_bandwidth THREADS, with 1 GiB of memory free\n");
        return 2;
    }
    madvise(memory, BYTES, MADV_HUGEPAGE);
    memset(memory, 1, BYTES);
    double best = 0, sustained_seconds = 0;
    struct way best_way = WAYS[0];
    for (unsigned pass = 0; pass < PASSES_EACH * WAY_COUNT; pass++) {
        way = WAYS[pass % WAY_COUNT];
        double rate = rate_of_one_pass();
        if (rate > best) {
            best = rate;
            best_way = way;
        }
    }
    way = best_way;
    for (int pass = 0; pass < SUSTAINED_PASSES; pass++) sustained_seconds += BYTES / rate_of_one_pass();
    printf("%.0f %.0f\n", best, SUSTAINED_PASSES * BYTES / sustained_seconds);
    return 0;
}
