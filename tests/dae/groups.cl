/* Kernels whose work-items cooperate, and kernels of vectors. */

kernel void identities(global int *y)
{
    size_t number = 0;
    for (uint d = get_work_dim(); d-- > 0;)
        number = number * get_global_size(d) + get_global_id(d) - get_global_offset(d);
    for (uint d = 0; d < 3; d++)
        y[3 * number + d] = 10000 * get_global_id(d) + 1000 * get_group_id(d) + 100 * get_local_id(d)
            + 10 * get_local_size(d) + get_num_groups(d);
}

__attribute__((reqd_work_group_size(3, 3, 1)))
kernel void tiled_product(int n, global const int *a, global const int *b, global int *c)
{
    local int left[3][3], right[3][3];
    int x = get_local_id(0), y = get_local_id(1), sum = 0;
    for (int start = 0; start < n; start += 3) {
        left[y][x] = a[get_global_id(1) * n + start + x];
        right[y][x] = b[(start + y) * n + get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 3; k++)
            sum += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[get_global_id(1) * n + get_global_id(0)] = sum;
}

kernel void local_histogram(global const uchar *samples, global uint *bins)
{
    local uint own[4];
    if (get_local_id(0) < 4)
        own[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&own[samples[get_global_id(0)] % 4]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) < 4)
        atomic_add(&bins[get_local_id(0)], own[get_local_id(0)]);
}

/* How often its loop goes round is known only from local memory. */
kernel void odd_even_sort(global int *keys, global int *rounds)
{
    local int held[8], has_moved;
    int own = get_local_id(0), round = 0;
    held[own] = keys[get_global_id(0)];
    do {
        barrier(CLK_LOCAL_MEM_FENCE);
        has_moved = 0;
        for (int phase = 0; phase < 2; phase++) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (own % 2 == phase && own + 1 < (int)get_local_size(0) && held[own] > held[own + 1]) {
                int larger = held[own];
                held[own] = held[own + 1], held[own + 1] = larger, has_moved = 1;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        round++;
    } while (has_moved);
    keys[get_global_id(0)] = held[own];
    rounds[get_group_id(0)] = round;
}

/* A private array outlasts barriers, of which the groups take different ones. */
kernel void lasting(global const int *x, global int *y)
{
    local int passed[2][2][2];
    int own[5], first = 0, second = 1;
    size_t i = get_local_id(0), j = get_local_id(1), k = get_local_id(2);
    size_t number = (k * 2 + j) * get_global_size(0) + get_global_id(0);
    for (int index = 0; index < 5; index++)
        own[index] = x[number + index];
    passed[k][j][i] = own[x[number] % 5];
    if (get_group_id(0) % 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        own[1] += passed[i][j][k];
    } else {
        for (int round = 0; round < x[0]; round++) {
            barrier(CLK_LOCAL_MEM_FENCE);
            int sum = first + second + passed[1 - k][i][j] + own[round % 5];
            first = second, second = sum;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    y[number] = own[x[number + 1] % 5] + x[own[2]] + 3 * first;
}

/* Its work-items talk through a buffer. */
kernel void rotate_in_place(int steps, global int *y)
{
    for (int step = 0; step < steps; step++) {
        int next = y[(get_global_id(0) + 1) % get_global_size(0)];
        barrier(CLK_GLOBAL_MEM_FENCE);
        y[get_global_id(0)] = next + step;
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

kernel void vectors(float4 scale, global const float4 *x, global uchar4 *pixels, global long2 *wides,
                    global float4 *y)
{
    local float4 mirror[4];
    size_t i = get_global_id(0);
    float4 own = x[i] * scale.wzyx + 0.5f;
    mirror[get_local_id(0)] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    float4 other = mirror[3 - get_local_id(0)];
    for (int round = 0; round < pixels[i].x % 3; round++)
        own.xz += other.lo, other = other.yzwx;
    int4 is_less = own < other;
    float3 chosen = (is_less ? own : -other).xyw;
    y[i].s123 = chosen * chosen.zxy;
    pixels[i] = as_uchar4(as_uint(pixels[i].wzyx + (uchar4)(1, 2, 3, 4)) >> 1);
    wides[i] ^= as_long2(is_less + as_int4(own));
}
