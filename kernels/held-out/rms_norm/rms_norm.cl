// Scales each row by the reciprocal of its root mean square.
__kernel __attribute__((reqd_work_group_size(128, 1, 1)))
void rms_norm(__global const float *restrict x,
              __global const float *restrict gain,
              __global float *restrict y,
              uint width) {
    __local float partial[128];
    const uint lane = get_local_id(0), row = get_group_id(0) * width;
    float sum = 0;
    for (uint i = lane; i < width; i += 128)
        sum += x[row + i] * x[row + i];
    partial[lane] = sum;
    for (uint half_ = 64; half_ > 0; half_ /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < half_)
            partial[lane] += partial[lane + half_];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const float scale = 1 / sqrt(partial[0] / width + 1e-5f);
    for (uint i = lane; i < width; i += 128)
        y[row + i] = x[row + i] * scale * gain[i];
}
