// Resamples an image with bilinear weights.
__kernel __attribute__((reqd_work_group_size(16, 16, 1)))
void bilinear_resize(__global const float *restrict source,
                     __global float *restrict resized,
                     int width,
                     int height,
                     int new_width,
                     float step) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= new_width)
        return;
    const float u = x * step, v = y * step, fu = u - floor(u), fv = v - floor(v);
    const int x0 = min((int)u, width - 1), x1 = min(x0 + 1, width - 1);
    const int y0 = min((int)v, height - 1), y1 = min(y0 + 1, height - 1);
    const float top = source[y0 * width + x0] * (1 - fu) + source[y0 * width + x1] * fu;
    const float bottom = source[y1 * width + x0] * (1 - fu) + source[y1 * width + x1] * fu;
    resized[y * new_width + x] = top * (1 - fv) + bottom * fv;
}
