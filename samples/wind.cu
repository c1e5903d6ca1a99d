// A wind tunnel: the lattice Boltzmann method (D3Q19) on a grid, with a cylinder that sheds vortices.
//
// Each cell holds 19 populations: how much fluid moves along each of 19 directions. A step streams them from the
// neighbours, and relaxes them towards equilibrium. Lengths are in cells, and times in steps.
#include <heddle/scene.cuh>

__host__ __device__ constexpr int cube_root(long long volume) {
    int side = 4;
    while (1LL * side * side * side < volume && side < 999) ++side;
    return side;
}

// The count is of cells.
constexpr int nz = cube_root(count_or(1 << 21, 64'000) / 8), ny = 2 * nz, nx = 4 * nz, cells = nx * ny * nz;
constexpr float radius = ny / 11.0F;

TUNABLE(int, steps, nz / 2, 1, 200);        // In each frame.
TUNABLE(float, speed, 0.1F, 0.01F, 0.15F);  // Of the wind. Sound's is 0.577.
TUNABLE(float, reynolds, 200, 1, 1000);     // Speed times the cylinder's diameter, over viscosity.
TUNABLE(float, swirl, 0.15F, 0.01F, 1);     // The Q-criterion at which the vortices are drawn.
TUNABLE(bool, channel, false);              // Poiseuille flow between two walls, in place of the tunnel.

BUFFER(float, now, nx, 19 * ny, nz);
BUFFER(float, later, nx, 19 * ny, nz);
BUFFER(float3, velocity, nx, ny, nz);
BUFFER(float, vorticity, nx, ny, nz);
BUFFER(float, vortices, nx, ny, nz);
BUFFER(float, obstacle, nx, ny, nz);
BUFFER(float, pushes, nx, ny, nz);
BUFFER(float, drag, 1);

// Direction 0 is rest, and each odd one is followed by its opposite.
__device__ constexpr int3 direction(int q) {
    if (q == 0) return {};
    const int pair = (q - 1) / 2, sign = q % 2 == 1 ? 1 : -1;
    const int turn = pair < 3 ? 0 : pair < 6 ? sign : -sign;
    return pair % 3 == 0 ? int3{sign, turn, 0} : pair % 3 == 1 ? int3{0, sign, turn} : int3{turn, 0, sign};
}
__device__ constexpr int opposite(int q) {
    return q == 0 ? 0 : q % 2 == 1 ? q + 1 : q - 1;
}
__device__ constexpr float weight(int q) {
    return q == 0 ? 1 / 3.0F : q < 7 ? 1 / 18.0F : 1 / 36.0F;
}

// For a direction's -1, 0 or 1. A compiler must keep `0 * x`, which could be NaN, but it can drop `+ -0`.
__device__ float times(int c, float x) {
    return c == 0 ? -0.0F : float(c) * x;
}

__device__ float equilibrium(int q, float density, float3 u) {
    const int3 c = direction(q);
    const float along = 3 * (times(c.x, u.x) + times(c.y, u.y) + times(c.z, u.z));
    return weight(q) * density * (1 + along + along * along / 2 - 1.5F * dot(u, u));
}

// The signed distance to the cylinder, which spans the tunnel. It is a little off centre, so that shedding starts soon.
__device__ float distance_to_obstacle(int x, int y) {
    return channel ? 1e9F : length(float2{float(x) + 0.5F - nx / 5.0F, float(y) + 0.5F - ny * 0.51F}) - radius;
}

__device__ int3 own_cell() {
    return {int(blockIdx.x * blockDim.x + threadIdx.x), int(blockIdx.y), int(blockIdx.z)};
}
__device__ int wrap(int i, int size) {
    return i < 0 ? size - 1 : i == size ? 0 : i;
}
__device__ int index_of(int x, int y, int z) {
    return (wrap(z, nz) * ny + wrap(y, ny)) * nx + wrap(x, nx);
}

// A whole row for each direction, so that neighbouring threads' loads coalesce. A row's 19 directions lie together,
// which keeps a block's accesses within few pages of memory.
__device__ int population(int q, int x, int y, int z) {
    return ((wrap(z, nz) * ny + wrap(y, ny)) * 19 + q) * nx + wrap(x, nx);
}

__global__ void fill(float* populations, float* obstacle) {
    const auto [x, y, z] = own_cell();
    if (x >= nx) return;
    const float distance = distance_to_obstacle(x, y),
                gust = 0.4F * speed * expf(-distance * distance / (4 * radius * radius));
    obstacle[index_of(x, y, z)] = -distance;
    for (int q = 0; q < 19; ++q)
        populations[population(q, x, y, z)] = equilibrium(q, 1, {channel ? 0 : speed, gust, 0});
}
COST(fill, .items = cells, .bytes = 20 * sizeof(float), .operations = 200);

// One thread streams and collides one cell. What would come from a solid is its own, bounced back from halfway there.
__global__ void stream_and_collide(const float* __restrict__ from, float* __restrict__ to, float viscosity,
                                   float force) {
    const auto [x, y, z] = own_cell();
    if (x >= nx) return;
    const bool is_near_solid = distance_to_obstacle(x, y) < 2 || (channel && (y == 0 || y == ny - 1));
    float density = 0, xx = 0, yy = 0, zz = 0, xy = 0, yz = 0, zx = 0;
    float3 u{};
#pragma unroll
    for (int q = 0; q < 19; ++q) {
        const int3 d = direction(q);
        int source = population(q, x - d.x, y - d.y, z - d.z);
        if (is_near_solid && (channel ? wrap(y - d.y, ny) != y - d.y : distance_to_obstacle(x - d.x, y - d.y) < 0))
            source = population(opposite(q), x, y, z);
        const float f = from[source];
        density += f;
        u += float3{times(d.x, f), times(d.y, f), times(d.z, f)};
        xx += times(d.x * d.x, f), yy += times(d.y * d.y, f), zz += times(d.z * d.z, f);
        xy += times(d.x * d.y, f), yz += times(d.y * d.z, f), zx += times(d.z * d.x, f);
    }
    u *= 1 / density;
    // Regularised collision: of all that departs from equilibrium, only the stress is kept. That is far more stable.
    xx -= density * (u.x * u.x + 1 / 3.0F), yy -= density * (u.y * u.y + 1 / 3.0F),
        zz -= density * (u.z * u.z + 1 / 3.0F);
    xy -= density * u.x * u.y, yz -= density * u.y * u.z, zx -= density * u.z * u.x;
    // Dropping its trace damps sound, and leaves the shear.
    const float mean = (xx + yy + zz) * (1 / 3.0F);
    xx -= mean, yy -= mean, zz -= mean;
    // Smagorinsky's model: eddies too small for the grid act as more viscosity, where the shear is strong.
    const float shear = sqrtf(xx * xx + yy * yy + zz * zz + 2 * (xy * xy + yz * yz + zx * zx));
    // Towards the outlet the fluid thickens, so that vortices do not echo back.
    const float added = channel ? 0 : 0.2F * shear + 0.1F * smoothstep(0.9F * nx, nx, float(x));
    float kept = 1 - 1 / (3 * (viscosity + added) + 0.5F);
    u.x += force;
    const bool is_open = !channel && (x == 0 || x == nx - 1),
               is_solid = is_near_solid && distance_to_obstacle(x, y) < 0;
    if (is_open || is_solid) density = 1, u = {is_solid ? 0 : speed, 0, 0}, kept = 0;
#pragma unroll
    for (int q = 0; q < 19; ++q) {
        const int3 d = direction(q);
        const float stress = times(d.x * d.x, xx) + times(d.y * d.y, yy) + times(d.z * d.z, zz) +
                             times(2 * d.x * d.y, xy) + times(2 * d.y * d.z, yz) + times(2 * d.z * d.x, zx);
        to[population(q, x, y, z)] = equilibrium(q, density, u) + kept * 4.5F * weight(q) * stress;
    }
}
COST(stream_and_collide, .items = cells, .bytes = 2 * 19 * sizeof(float), .operations = 330);

// The velocity as a share of the wind's, and each cell's part of the drag coefficient, by momentum exchange.
__global__ void measure(const float* populations, float3* velocity, float* pushes, float force) {
    const auto [x, y, z] = own_cell();
    if (x >= nx) return;
    const int cell = index_of(x, y, z);
    const float distance = distance_to_obstacle(x, y);
    float density = 0, push = 0;
    float3 momentum{};
#pragma unroll
    for (int q = 0; q < 19; ++q) {
        const int3 d = direction(q);
        const float f = populations[population(q, x, y, z)];
        density += f;
        momentum += to_float3(d) * f;
        if (distance >= 0 && distance < 2 && distance_to_obstacle(x + d.x, y + d.y) < 0)
            push += 2 * float(d.x) * (f - weight(q));
    }
    velocity[cell] = distance < 0 ? float3{} : (momentum / density - float3{force / 2, 0, 0}) / speed;
    pushes[cell] = push / (speed * speed * radius * nz);
}
COST(measure, .items = cells, .bytes = 23 * sizeof(float), .operations = 140);
COMPARE(measure, within(velocity, 1e-3), within(pushes, 1e-3));

// From the velocity's gradient, in units of the cylinder's diameter. Q is positive where rotation outweighs strain.
__global__ void find_vortices(const float3* velocity, float* vorticity, float* vortices) {
    const auto [x, y, z] = own_cell();
    if (x >= nx) return;
    const auto change = [&, x = x, y = y, z = z](int dx, int dy, int dz) {
        return (velocity[index_of(x + dx, y + dy, z + dz)] - velocity[index_of(x - dx, y - dy, z - dz)]) * radius;
    };
    const float3 a = change(1, 0, 0), b = change(0, 1, 0), c = change(0, 0, 1);
    const float clear = distance_to_obstacle(x, y) > radius / 2 ? 1 : 0;
    vorticity[index_of(x, y, z)] = length(float3{b.z - c.y, c.x - a.z, a.y - b.x});
    vortices[index_of(x, y, z)] =
        -clear * ((a.x * a.x + b.y * b.y + c.z * c.z) / 2 + a.y * b.x + a.z * c.x + b.z * c.y);
}
COST(find_vortices, .items = cells, .bytes = 5 * sizeof(float), .operations = 50);

constexpr unsigned block = nx < 128 ? nx : 128, blocks = (nx + block - 1) / block;

AT_START {
    fill<<<dim3(blocks, ny, nz), block>>>(now, obstacle);
}

EVERY_FRAME {
    const dim3 grid(blocks, ny, nz);
    const float viscosity = speed * 2 * radius / reynolds;
    // This force gives a channel a parabola whose peak is `speed`.
    const float force = channel ? 8 * viscosity * speed / (ny * ny) : 0;
    for (int i = 0; i < steps; ++i) {
        stream_and_collide<<<grid, block>>>(now, later, viscosity, force);
        swap(now, later);
    }
    measure<<<grid, block>>>(now, velocity, pushes, force);
    reduce_sum(pushes, drag);
    find_vortices<<<grid, block>>>(velocity, vorticity, vortices);
}

DRAW_ISOSURFACE(obstacle, nx, ny, nz, 0, .color = {0.75F, 0.75F, 0.75F});
DRAW_ISOSURFACE(vortices, nx, ny, nz, swirl, .color = {0.1F, 0.35F, 0.8F});
DRAW_VOLUME(vorticity, nx, ny, nz, .map = inferno, .low = 0, .high = 2.5, .density = 3,
            .opacity = {0, 0, 0.1F, 0.3F, 0.5F, 0.7F, 0.9F, 1});
DRAW_STREAMLINES(velocity, nx, ny, nz, .low = 0, .high = 1.5, .count = 32, .seeds_from = {0.05F, 0.3F, 0.2F},
                 .seeds_to = {0.05F, 0.7F, 0.8F}, .width = 1.5F);
PLOT(drag, .low = 0, .high = 4);

CAMERA({-0.6F, 0.5F, 1.95F}, {0.08F, -0.06F, 0});
SKY({{-0.3F, 0.8F, 0.6F},
     {2.2F, 2.1F, 2.0F},
     {0.05F, 0.06F, 0.09F},
     {0.03F, 0.035F, 0.05F},
     {0.015F, 0.015F, 0.02F},
     0});
