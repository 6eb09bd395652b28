// The maximum of each 2 by 2 window, with the flat index taken apart by division.
__kernel __attribute__((reqd_work_group_size(256, 1, 1)))
void naive_max_pool(__global const float *restrict input,
                    __global float *restrict output,
                    int channels,
                    int height,
                    int width) {
    int i = get_global_id(0);
    if (i < channels * height * width) {
        int x = i % width, y = i / width % height, channel = i / width / height;
        float best = -INFINITY;
        for (int dy = 0; dy < 2; dy++)
            for (int dx = 0; dx < 2; dx++) {
                float value = input[(channel * height * 2 + y * 2 + dy) * width * 2 + x * 2 + dx];
                if (value > best)
                    best = value;
            }
        output[i] = best;
    }
}
