// A 3 by 3 box blur that clamps at the edges.
__kernel __attribute__((reqd_work_group_size(16, 16, 1)))
void naive_blur(__global const float *restrict image,
                __global float *restrict blurred,
                int width,
                int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    float sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
            int u = x + dx, v = y + dy;
            if (u < 0) u = 0;
            if (u >= width) u = width - 1;
            if (v < 0) v = 0;
            if (v >= height) v = height - 1;
            sum += image[v * width + u];
        }
    blurred[y * width + x] = sum * (1.0f / 9);
}
