/* The platform layer of a shared library: memory, clock, embedded data and CPU detection. */

#include <stdlib.h>
#include <time.h>
#ifdef _WIN32
#include <windows.h>
#endif
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "internal.h"

alignas(8) static const unsigned char DATA[] = {
#embed "data.bin"
};

const unsigned char *get_embedded_data(void) { return DATA; }
void *allocate_zeroed(size_t bytes) { return calloc(bytes, 1); }
void free_memory(void *memory) { free(memory); }

double get_seconds(void) {
#ifdef _WIN32
    LARGE_INTEGER ticks, frequency;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&frequency);
    return (double)ticks.QuadPart / frequency.QuadPart;
#else
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
#endif
}

Callback *select_evaluation(void) {
#ifdef __x86_64__
    const unsigned baseline_bits = bit_SSE4_2 | bit_POPCNT;
    /* x86-64-v3 needs these bits in CPUID leaves 1 and 7, and an OS that saves the XMM and YMM registers. */
    const unsigned leaf1_bits = bit_OSXSAVE | bit_FMA | bit_MOVBE;
    const unsigned leaf7_bits = bit_AVX2 | bit_BMI | bit_BMI2;
    const unsigned xcr0_bits = 6;
    unsigned eax, ebx, ecx, edx;
    if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx) || (ecx & baseline_bits) != baseline_bits) return NULL;
    if ((ecx & leaf1_bits) == leaf1_bits && __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) &&
        (ebx & leaf7_bits) == leaf7_bits) {
        __asm__("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
        if ((eax & xcr0_bits) == xcr0_bits) return kernel_evaluate_avx2;
    }
#endif
    return kernel_evaluate;
}
