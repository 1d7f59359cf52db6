// Prints the rate, in bytes per second, at which THREADS threads read 1 GiB of huge pages in the fastest of several
// ways. It shares no code with Lungo, so that decode speed is held against an independent limit.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define BYTES (1L << 30)
#define MAX_THREADS 256
#define TRIAL_PASSES 3
#define TIMED_PASSES 32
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
static const struct way WAYS[] = {{1, 0}, {1, 512},  {1, 1024}, {1, 2048}, {1, 4096}, {1, 8192},
                                  {2, 0}, {2, 1024}, {2, 2048}, {4, 0},    {4, 512},  {4, 1024}};
static volatile long sink;

static void* read_share(void* index) {
    const long streams = way.streams, ahead = way.ahead, count = BYTES / 128 / threads / streams * 2 * PER_LINE;
    const vector* share = memory + (long)index * streams * count;
    vector sum = {0};
    for (long i = 0; i < count; i += 2 * PER_LINE) {
        for (long stream = 0; stream < streams; stream++) {
            const vector* from = share + stream * count + i;
            if (ahead) {
                __builtin_prefetch((const char*)from + ahead);
                __builtin_prefetch((const char*)from + ahead + 64);
            }
            sum ^= PER_LINE == 1 ? from[0] ^ from[1] : from[0] ^ from[1] ^ from[2] ^ from[3];
        }
    }
    for (unsigned i = 0; i < sizeof(vector) / sizeof(long); i++) sink ^= sum[i];
    return NULL;
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

static double seconds_to_read(int passes) {
    double start = seconds();
    for (int pass = 0; pass < passes; pass++) {
        pthread_t workers[MAX_THREADS];
        for (long t = 0; t < threads; t++) pthread_create(&workers[t], NULL, read_share, (void*)t);
        for (long t = 0; t < threads; t++) pthread_join(workers[t], NULL);
    }
    return seconds() - start;
}

int main(int count, char** arguments) {
    threads = count == 2 ? atol(arguments[1]) : 0;
    memory = aligned_alloc(2 << 20, BYTES);
    if (threads < 1 || threads > MAX_THREADS || !memory) {
        fprintf(stderr, "Usage: read_bandwidth THREADS, with 1 GiB of memory free\n");
        return 2;
    }
    madvise(memory, BYTES, MADV_HUGEPAGE);
    memset(memory, 1, BYTES);
    double taken[WAY_COUNT] = {0};
    for (unsigned trial = 0; trial < TRIAL_PASSES * WAY_COUNT; trial++) {
        way = WAYS[trial % WAY_COUNT];
        taken[trial % WAY_COUNT] += seconds_to_read(1);
    }
    unsigned best = 0;
    for (unsigned i = 1; i < WAY_COUNT; i++) best = taken[i] < taken[best] ? i : best;
    // Decoding is timed over seconds, so the read is too: one lucky pass would say more about the machine's neighbours.
    way = WAYS[best];
    printf("%.0f\n", TIMED_PASSES * BYTES / seconds_to_read(TIMED_PASSES));
    return 0;
}
