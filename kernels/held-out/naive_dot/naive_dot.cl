// The dot product of two vectors, a partial sum for each workgroup.
__kernel __attribute__((reqd_work_group_size(256, 1, 1)))
void naive_dot(__global const float *restrict a,
               __global const float *restrict b,
               __global float *restrict sums,
               uint count) {
    __local float partial[256];
    uint lane = get_local_id(0);
    partial[lane] = 0;
    for (uint i = get_global_id(0); i < count; i += get_global_size(0))
        partial[lane] += a[i] * b[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint stride = 128; stride > 0; stride >>= 1) {
        if (lane < stride)
            partial[lane] += partial[lane + stride];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (lane == 0)
        sums[get_group_id(0)] = partial[0];
}
