// Interleaves the bits of three quantised coordinates.
static uint spread(float coordinate) {
    uint v = fmin(fmax(coordinate, 0.0f), 1023.0f);
    v = v * 0x00010001u & 0xff0000ffu;
    v = v * 0x00000101u & 0x0f00f00fu;
    v = v * 0x00000011u & 0xc30c30c3u;
    return v * 0x00000005u & 0x49249249u;
}

__kernel __attribute__((reqd_work_group_size(256, 1, 1)))
void morton_codes(__global const float *restrict xyz,
                  __global uint *restrict codes,
                  float scale) {
    const size_t i = get_global_id(0);
    codes[i] = spread(xyz[3 * i] * scale) << 2 | spread(xyz[3 * i + 1] * scale) << 1 | spread(xyz[3 * i + 2] * scale);
}
