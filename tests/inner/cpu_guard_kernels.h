// The kernels of cpu_guard_test.cpp. A comment such as `// @read` names a line at which a finding is expected.
#pragma once

namespace support {

inline constexpr const char* guarded_kernels = R"(#include <algorithm>
#include <cassert>
#include <cstdio>
TUNABLE(int, divisor, 0);
__device__ int counts[10], neighbours[10];
__constant__ int primes[5] = {2, 3, 5, 7, 11};
struct Odd { char bytes[7]; };
struct Large { int words[300]; };
#define KERNEL(name) __global__ void name(int* a, int* b, long long n)

KERNEL(reads) { b[0] = a[n] + 1; }  // @reads
KERNEL(writes) {
    a[n] = 5;  // @writes
    b[0] = 1;
}
KERNEL(bytes) { ((char*)a)[n] = 5; }  // @bytes
KERNEL(doubles) { b[0] = 1 + (int)((double*)a)[n]; }  // @doubles
KERNEL(vectors) { ((float4*)a)[n] += float4{1, 2, 3, 4}; }  // @vectors
KERNEL(odd_struct) { ((Odd*)a)[n] = *(Odd*)b; }  // @odd_struct
KERNEL(large_struct) { ((Large*)a)[n] = *(Large*)b; }  // @large_struct
KERNEL(adds) { atomicAdd(a + n, 1); }  // @adds
KERNEL(adds_float) { atomicAdd((float*)a + n, 1.F); }  // @adds_float
KERNEL(sets) { memset(a, 1, n); }  // @sets
KERNEL(copies) { memcpy(b, a, n); }  // @copies
KERNEL(sines) { sincosf(b[0], (float*)a + n, (float*)b); }  // @sines
KERNEL(swaps) { std::swap(a[n], b[0]); }  // @swaps
__device__ void put(int* to, long long i) {
    to[i] = 9;  // @put
}
KERNEL(helped) { put(a, n); }
KERNEL(each_item) {
    for (auto i : items(n))
        a[i] = 1 + b[i];  // @each_item
}
KERNEL(each_thread) { a[blockIdx.x * blockDim.x + threadIdx.x] = 1; }  // @each_thread
KERNEL(spans) { Span<int>{a, 4, 0}[n] = 1; }  // @spans
KERNEL(null) { b[0] = 1 + ((int*)n)[3]; }  // @null
KERNEL(misaligned) {
    *(float4*)(a + n) += float4{1, 2, 3, 4};  // @misaligned
    b[0] = a[n];
}
KERNEL(indirect) { **(int**)a = 4; }  // @indirect

KERNEL(shared) {
    __shared__ int tile[32], other[32];
    tile[threadIdx.x] = other[threadIdx.x] = 1;
    __syncthreads();
    if (threadIdx.x == 3) tile[n] = 2;  // @shared
    __syncthreads();
    b[threadIdx.x] = tile[threadIdx.x] + other[threadIdx.x];
}
KERNEL(dynamic) {
    extern __shared__ int room[];
    room[n] = 7;  // @dynamic
    __syncthreads();
    b[0] = room[a[0]];
}
KERNEL(local) {
    int own[6], other[6];
    for (int i = 0; i < 6; ++i) own[i] = other[i] = 1 + a[i];
    own[n] = 2;  // @local
    for (int i = 0; i < 6; ++i) b[i] = own[i + a[0]] + other[i + a[0]];
}
KERNEL(local_pointer) {
    int own[6] = {};
    put(own, n);
    b[0] = own[a[0]];
}
KERNEL(variable) {
    counts[n] += 3;  // @variable
    b[0] = ++neighbours[a[0]];
}
KERNEL(constant) { b[0] = primes[n]; }  // @constant
KERNEL(heap) {
    volatile int* block = (int*)malloc(40);
    block[n] = 1;  // @heap
    free((void*)block);
}

__device__ int descend(int* a, long long n) { if (n == 0) return 0; a[0] = descend(a, n - 1); return a[1]++; }  // @descend
KERNEL(recurses) { b[threadIdx.x] = 1 + descend(a, threadIdx.x == 1 ? n : 3); }
KERNEL(recurses_on_fibers) {
    descend(a, threadIdx.x == 1 ? n : 3);
    __syncthreads();
    b[threadIdx.x] = 1;
}
KERNEL(huge_array) { volatile int own[1 << 22]; own[n] = 1; b[0] = own[a[0]]; }  // @huge_array
KERNEL(traps) {
    if (threadIdx.x == 1) __trap();  // @traps
    b[threadIdx.x] = 1;
}
KERNEL(asserts) {
    assert(n == 0);  // @asserts
    b[0] = 1;
}
KERNEL(jumps) {
    if (threadIdx.x == 1) ((void (*)())n)();  // @jumps
    b[threadIdx.x] = 1;
}

KERNEL(forever) {
    for (;;) {}  // @forever
}
KERNEL(never_equal) {
    for (unsigned i = 0; i != n; i += 2) {}  // @never_equal
}
KERNEL(outer) {
    b[0] = 1;
    for (unsigned i = n; i >= 0; --i) {  // @outer
        for (int j = 0; j < a[0] + 9; ++j)
            b[j] += j;
    }
}
KERNEL(inner) {
    for (auto i : items(1000)) {
        int x = 0;
        while (a[i % 8] < n)  // @inner
            b[0] = ++x;
    }
}
KERNEL(barriers) {
    while (threadIdx.x < n) {  // @barriers
        __syncthreads();
    }
}
KERNEL(spins) {
    if (blockIdx.x + 1 == gridDim.x)
        while (atomicAdd(a, 0) == 0) {}  // @spins
}
__device__ int branch(int* a, long long n) { if (n > 0) a[0] = branch(a, n - 1) + branch(a, n - 1); return a[1]++; }  // @branch
KERNEL(branches) { branch(a, n); }
KERNEL(tiny) { b[0] = 1; }  // @tiny

struct Shape { __device__ virtual int sides() const { return 0; } __device__ virtual ~Shape() {} };
struct Square : Shape { __device__ int sides() const override { return 4; } };
__device__ __attribute__((noinline)) Large make_large(int seed) {
    Large large{};
    for (int i = 0; i < 300; i += 7) large.words[i] = seed + i;
    return large;
}
__device__ __attribute__((noinline)) int pick(Large large, int i) { return large.words[i]; }
KERNEL(valid) {
    static int calls = 3;
    const int table[4] = {8, 6, 4, 2}, t = threadIdx.x, zero = a[0];
    Shape* shape = n > 0 ? new Square : new Shape;
    int* block = (int*)calloc(5, 4), sorted[5] = {5, t, 9, 1, 7}, exponent;
    std::sort(sorted, sorted + 5 + zero);
    float sine, cosine, whole;
    sincosf(zero, &sine, &cosine);
    modff(2.5F + zero, &whole);
    frexpf(8.F + zero, &exponent);
    unsigned char pair[2] = {(unsigned char)(t * 300 >> 8), (unsigned char)t};
    b[t] = shape->sides() + block[4 + zero] + sorted[zero + 2] + table[t % 4] + "text"[t % 5] + int(cosine + whole) + exponent +
           pick(make_large(t), 7 + zero) + pair[zero] + (n > 9 ? ++calls : calls) + __shfl_xor_sync(~0U, t, 1) + t / divisor;
    volatile int first_of_many_long_names = 1, second_of_many_long_names = 2, third_of_many_long_names = 3;
    volatile int fourth_of_many_long_names = 4, fifth_of_many_long_names = 5, sixth_of_many_long_names = 6;
    b[t] += __syncthreads_count(t < 5) + int(__fadd_ru(zero, 1e-9F) > 0) - sixth_of_many_long_names;
    if (t == 0) printf("%s %d", "done", t);
    free(block);
    delete shape;
}
KERNEL(measures) { b[0] = strlen((char*)a); }
)";

}  // namespace support
