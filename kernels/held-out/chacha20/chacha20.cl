// One block of the ChaCha20 key stream for each work-item.
#define MIX(a, b, d, n) x[a] += x[b]; x[d] = rotate(x[d] ^ x[a], n##u);
#define QUARTER(a, b, c, d) MIX(a, b, d, 16) MIX(c, d, b, 12) MIX(a, b, d, 8) MIX(c, d, b, 7)
__kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void chacha20(__global const uint *restrict key,
              __global uint *restrict stream,
              uint counter) {
    uint start[16], x[16];
    for (int i = 0; i < 16; i++)
        start[i] = key[i];
    start[12] = counter + get_global_id(0);
    for (int i = 0; i < 16; i++)
        x[i] = start[i];
    for (int round = 0; round < 10; round++) {
        QUARTER(0, 4, 8, 12) QUARTER(1, 5, 9, 13) QUARTER(2, 6, 10, 14) QUARTER(3, 7, 11, 15)
        QUARTER(0, 5, 10, 15) QUARTER(1, 6, 11, 12) QUARTER(2, 7, 8, 13) QUARTER(3, 4, 9, 14)
    }
    for (int i = 0; i < 16; i++)
        stream[get_global_id(0) * 16 + i] = x[i] + start[i];
}
