// Prints the best rate, in bytes per second, at which THREADS threads read 1 GiB of huge pages.
// It shares no code with Lungo, so that decode speed is held against an independent limit.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define BYTES (1L << 30)
#define MAX_THREADS 256

// Wider than the CPU's registers, a vector would be copied through the stack.
#ifdef __AVX512F__
typedef long vector __attribute__((vector_size(64)));
#else
typedef long vector __attribute__((vector_size(32)));
#endif
#define PER_LINE (long)(64 / sizeof(vector))

static vector* memory;
static long threads, ahead;
static volatile long sink;

static void* read_share(void* index) {
    long count = BYTES / 64 / threads * PER_LINE, distance = ahead;
    const vector* from = memory + (long)index * count;
    vector sum = {0};
    for (long i = 0; i < count; i += PER_LINE) {
        __builtin_prefetch((const char*)(from + i) + distance);
        sum ^= PER_LINE == 1 ? from[i] : from[i] ^ from[i + 1];
    }
    for (unsigned i = 0; i < sizeof(vector) / sizeof(long); i++) sink ^= sum[i];
    return NULL;
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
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
    double best = 0;
    for (int attempt = 0; attempt < 20; attempt++) {
        ahead = 512 << attempt % 5;
        pthread_t workers[MAX_THREADS];
        double start = seconds();
        for (long t = 0; t < threads; t++) pthread_create(&workers[t], NULL, read_share, (void*)t);
        for (long t = 0; t < threads; t++) pthread_join(workers[t], NULL);
        double rate = BYTES / (seconds() - start);
        if (rate > best) best = rate;
    }
    printf("%.0f\n", best);
    return 0;
}
