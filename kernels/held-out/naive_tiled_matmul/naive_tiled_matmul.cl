// A matrix product through 16 by 16 tiles in LDS.
__kernel __attribute__((reqd_work_group_size(16, 16, 1)))
void naive_tiled_matmul(__global const float *restrict a,
                        __global const float *restrict b,
                        __global float *restrict c,
                        int n,
                        int k) {
    __local float a_tile[16][16], b_tile[16][16];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int t = 0; t < k / 16; t++) {
        a_tile[y][x] = a[row * k + t * 16 + x];
        b_tile[y][x] = b[(t * 16 + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < 16; i++)
            sum += a_tile[y][i] * b_tile[i][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}
