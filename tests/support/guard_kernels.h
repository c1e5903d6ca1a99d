// Kernels for the tests of the GPU's guards. Each takes (int* a, int* b, int n) unless it says otherwise. The buffers
// have 64 elements and lie side by side, and n is 64. A comment in capitals marks the line that a finding must name.
#pragma once

namespace support {

constexpr const char* guard_kernels = R"cuda(#include <heddle/kernel.cuh>
#define KERNEL(name) __global__ void name(int* a, int* b, int n)
#define T static_cast<int>(threadIdx.x)
struct Pair { int* at[2]; };
struct Wrapped { char tag; int* data; };
struct Shape { virtual int sides() const { return 0; } };
struct Square : Shape { int sides() const override { return 4; } };
__device__ int table[8] = {1, 2, 3, 4, 5, 6, 7, 8};
__device__ int* table_middle = table + 4;
__constant__ int weights[4] = {10, 20, 30, 40};
__device__ __noinline__ int get(const int* p, int i) { return p[i]; }  // GET
__device__ __noinline__ void put(int* p, int i, int value) { p[i] = value; }  // PUT
__device__ __noinline__ int* scratch() { __shared__ int own[32]; return own; }
__device__ __noinline__ int fibonacci(int k) { return k < 2 ? k : fibonacci(k - 1) + fibonacci(k - 2); }  // FIBONACCI
__device__ __noinline__ int descend(int* p, int k) { int own[8]; put(own, k & 7, k); return k == -1 ? 0 : descend(p, k + 1) + get(own, k & 7); }  // DESCEND
__device__ __noinline__ int sum_to(int k) { int sum = 0; for (int i = 0; i < k; ++i) sum = sum * 3 + i; return sum; }
__device__ __noinline__ void add_one(int* p) { atomicAdd(p, 1); }  // ADD_ONE
__device__ int twice(int x) { return 2 * x; }
__device__ int thrice(int x) { return 3 * x; }
__device__ int (*operations[2])(int) = {twice, thrice};

KERNEL(good_stencil) { if (T > 0) b[T] = a[T - 1] + a[T] + a[T + 1] + a[T + 32]; }
KERNEL(good_vectors) { if (T < 16) ((int4*)b)[T] = ((int4*)a)[15 - T]; }
KERNEL(good_bytes) { ((char*)b)[T] = ((signed char*)a)[4 * T] + ((short*)a)[2 * T]; }
KERNEL(good_wide_index) { for (size_t i = T; i < (size_t)n; i += 32) b[i] = a[n - 1 - i]; }
KERNEL(good_gather) { b[T] = a[a[T] % n] + a[a[T + 32] % n]; }
KERNEL(good_in_place) { int* p = b + 2 * T; p[0] = a[T]; p[1] = p[0] + p[1]; p[0] += p[1]; }
KERNEL(good_step_outside) { const int* p = a - 1000 * n; for (int i = 0; i < n; ++i) b[T] += p[1000 * n + i]; }
KERNEL(good_one_based) { b[T] = get(b - n, n + 32 + T) + get(a + 2 * n, T - 2 * n); }
KERNEL(good_difference) { const int* p = a; while (p < a + T && *p != -1) ++p; b[p - a] = *(int*)((char*)b + ((char*)p - (char*)b)); }
KERNEL(good_swap) { for (int i = 0; i < n / 20; ++i) { b[T] += a[T]; int* c = a; a = b; b = c; } }
KERNEL(good_rounding) { b[T] = *(int*)(((size_t)(a + T) + 15) / 16 * 16) + *(int*)((size_t)(a + T) & ~size_t{7}); }
KERNEL(good_shuffled) { b[T] = *(int*)__shfl_xor_sync(~0U, (unsigned long long)(a + T), 1); }
KERNEL(good_variables) { b[T] = table[T % 8] + table_middle[T % 8 - 4] + weights[T % 4] + get(weights, T % 4) + (T & 1 ? "odd" : "even")[T % 3]; }
KERNEL(good_local) { int own[9]; for (int i = 0; i < 9; ++i) own[i] = a[i]; put(own, T % 9, 5); b[T] = own[a[T] % 9] + get(own, 8); }
KERNEL(good_shared) {
    __shared__ int tile[32];
    extern __shared__ int more[];
    tile[T] = a[T], more[T] = T, put(scratch(), T, 7);
    __syncthreads();
    b[T] = tile[31 - T] + get(more, 31 - T) + (T & 1 ? tile : more)[T] + scratch()[0] + more[31];
}
KERNEL(good_masks) { if (T % 3 == 0) b[T] = __reduce_add_sync(0x49249249, a[T]); }
KERNEL(good_tiles) {
    __shared__ int left[32], right[32];
    left[T] = a[T], right[T] = b[T], a[T] = left[T] + 1, left[T] += a[T % n];
    __syncthreads();
    for (int i = 0; i < 32; ++i) b[T] += left[i] * right[31 - i];
}
KERNEL(good_atomics) { atomicAdd(b + T % 4, a[T]); atomicMax(b + 8, T); b[32 + T] = atomicCAS(a + T, T, 0); }
KERNEL(good_calls) { b[T] = fibonacci(T % 9) + operations[T & 1](T) + sum_to(T); }
KERNEL(good_heap) {
    Shape* shape = T & 1 ? new Square : new Shape;
    int* own = (int*)malloc(20);
    for (int i = 0; i < 5; ++i) put(own, i, i);
    b[T] = shape->sides() + own[T % 5];
    free(own), free(shape);
}
KERNEL(good_printf) { if (T == 0) printf("%d %s", a[1], n > 0 ? "yes" : "no"); assert(n == 64); }
KERNEL(good_maths) { b[T] = __float_as_int(sinf(1e20F * a[T])) + (int)(1e6 * cos(1e30 * a[T])); }
KERNEL(products) {
    const float product = 0.1F * a[T] * (0.3F * a[T + 32]);
    ((float*)b)[T] = product - a[0];
    ((float*)b)[T + 32] = a[1] - product;
}
KERNEL(good_inline_ptx) { int x = 9; asm("{ .reg .pred p; setp.lt.s32 p, %2, 4; @p ld.s32 %0, [%1]; }" : "+r"(x) : "l"(a + 16 * T), "r"(T)); b[T] = x; }
KERNEL(good_copy) {
    __shared__ int4 tile[16];
    const unsigned to = __cvta_generic_to_shared(tile + T % 16);
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16; cp.async.wait_all;" :: "r"(to), "l"(a + T % 16 * 4) : "memory");
    __syncthreads();
    b[T] = tile[T % 16].z;
}
__global__ void in_structs(Wrapped from, const __grid_constant__ Pair pair, Pair copied, int n) {
    pair.at[n & 1][T] = from.data[T + n] + get((const int*)&pair, 0) * 0;  // WRAPPED
    copied.at[~n & 1][T + 32] = 5;
}
__global__ void offsets(char* a, size_t offset, size_t base) { a[offset - base] = 1; }
__global__ void indirect(int** pointers, int i) { (*pointers)[i] = 77; }  // INDIRECT
__global__ void spans(Span<int> a, Span<int> b, int shift) { b[T] = a[T + shift] + a[size_t(T)]; }  // SPAN

KERNEL(write_past) { a[T + n - 31] = -1; }  // WRITE_PAST
KERNEL(read_before) { a[T] = b[T - 1] + b[T] + b[T + 1]; }  // READ_BEFORE
KERNEL(walk_past) { for (int* p = a + T; p <= a + n; p += 32) *p = -1; }  // WALK_PAST
KERNEL(write_null) { (T == 5 && n > 0 ? (int*)(size_t)(n - 64) : a)[T] = -1; }  // WRITE_NULL
KERNEL(misalign) { b[T] = ((long long*)(a + n / 64))[T % 4] / 3; }  // MISALIGN
KERNEL(atomic_past) { a[T] = atomicAdd(a + n, 1); }  // ATOMIC_PAST
KERNEL(atomic_local) { int own = 3; add_one(&own); add_one(a); a[T] = own; }
KERNEL(shared_past) { __shared__ int tile[32], next[32]; next[T] = 1; __syncthreads(); tile[T + 1] = 2; __syncthreads(); a[T] = next[T] + tile[31]; }  // SHARED_PAST
KERNEL(shared_span) { __shared__ int tile[64]; tile[T + 32] = 1; Span<int>{tile, n / 2U, 0}[T + 1] = 2; __syncthreads(); a[T] = tile[T + 32]; }  // SHARED_SPAN
KERNEL(shared_anywhere) { __shared__ int tile[32]; tile[T] = 1; __syncthreads(); a[T] = tile[T + n]; }
KERNEL(dynamic_past) { extern __shared__ int more[]; more[T + 1] = 2; }  // DYNAMIC_PAST
KERNEL(local_past) { int own[4] = {}; own[a[T] * n] = 1; a[T] = own[T % 4]; }  // LOCAL_PAST
KERNEL(callee_past) { int own[4] = {}; put(own, 1000, 1); a[T] = own[T % 4]; }
KERNEL(variable_past) { table[T] = 0; }  // VARIABLE_PAST
KERNEL(constant_past) { a[T] = weights[T]; }  // CONSTANT_PAST
KERNEL(write_constant) { put(weights, 0, 1); }
KERNEL(wild_callee) { a[T] = get(a, 1 << 28); }
KERNEL(heap_past) { int* own = new int[5]; put(own, 5, 1); delete[] own; }
KERNEL(use_freed) { int* own = new int[5]; put(own, 0, 1); delete[] own; a[T] = get(own, 0); }
KERNEL(free_twice) { if (T > 0) return; int* volatile own = (int*)malloc(8); free(own); free(own); }  // FREE_TWICE
KERNEL(free_buffer) { free(a); }  // FREE_BUFFER
KERNEL(copy_past) { __shared__ int4 tile[32]; asm volatile("cp.async.cg.shared.global [%0], [%1], 16; cp.async.wait_all;" :: "r"((unsigned)__cvta_generic_to_shared(tile + T)), "l"(a + 4 * T)); }  // COPY_PAST
KERNEL(overflow) { a[T] = descend(a, n); }
KERNEL(trap) { if (T == 3) __trap(); __syncthreads(); a[T] = -1; }  // TRAP
KERNEL(own_assert) { assert(T != 3); a[T] = -1; }  // OWN_ASSERT
KERNEL(library_assert) { if (T == 3) __assertfail("no", "file", 1, "function", 1); a[T] = -1; }  // LIBRARY_ASSERT
KERNEL(bad_call) { a[T] = ((int (*)(int))(size_t)n)(T); }  // BAD_CALL
KERNEL(bad_mask) { a[T] = __shfl_sync(n / 64, T, 0); }  // BAD_MASK
KERNEL(matrix) { asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(b[T]) : "r"(n)); }
KERNEL(texture) { a[T] = tex1Dfetch<int>(n, T); }

KERNEL(endless_outer) {
    for (int i = 0; i < n; i += a[0]) {  // ENDLESS_OUTER
        for (int j = 0; j < n; ++j)
            b[T] += j * a[j];
    }
}
KERNEL(endless_inner) {
    for (int i = 0; i < n; ++i) {
        __syncthreads();
        while (T == 40 && i == 2 && *(volatile int*)a == 0) {}  // ENDLESS_INNER
        b[T] = __shfl_down_sync(~0U, i, 1);
    }
}
KERNEL(endless_caller) {
    while (*(volatile int*)a == 0) b[T] += sum_to(b[T] & 15);  // ENDLESS_CALLER
}
KERNEL(endless_recursion) { a[T] = fibonacci(n); }
KERNEL(count_blocks) { if (T == 0) atomicAdd(a, 1); }  // COUNT_BLOCKS
)cuda";

}  // namespace support
