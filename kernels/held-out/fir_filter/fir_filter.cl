// A 16-tap filter over samples staged in LDS.
__kernel __attribute__((reqd_work_group_size(128, 1, 1)))
void fir_filter(__global const float *restrict samples,
                __global const float *restrict taps,
                __global float *restrict filtered) {
    __local float window[144];
    const uint lane = get_local_id(0);
    window[lane] = samples[get_global_id(0)];
    if (lane < 16)
        window[128 + lane] = samples[get_global_id(0) + 128];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int t = 0; t < 16; t++)
        sum += taps[t] * window[lane + t];
    filtered[get_global_id(0)] = sum;
}
