// Converts packed 8-bit RGB to planar YUV in fixed point.
__kernel __attribute__((reqd_work_group_size(256, 1, 1)))
void rgb_to_yuv(__global const uchar *restrict rgb,
                __global uchar *restrict yuv,
                uint pixels) {
    const uint i = get_global_id(0);
    if (i >= pixels)
        return;
    const int r = rgb[3 * i], g = rgb[3 * i + 1], b = rgb[3 * i + 2];
    yuv[i] = clamp(((66 * r + 129 * g + 25 * b + 128) >> 8) + 16, 0, 255);
    yuv[pixels + i] = clamp(((-38 * r - 74 * g + 112 * b + 128) >> 8) + 128, 0, 255);
    yuv[2 * pixels + i] = clamp(((112 * r - 94 * g - 18 * b + 128) >> 8) + 128, 0, 255);
}
