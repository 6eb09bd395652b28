// One element of a matrix product for each work-item.
__kernel __attribute__((reqd_work_group_size(16, 16, 1)))
void naive_matmul(__global const float *restrict a,
                  __global const float *restrict b,
                  __global float *restrict c,
                  int m,
                  int n,
                  int k) {
    int column = get_global_id(0), row = get_global_id(1);
    if (row < m && column < n) {
        float sum = 0;
        for (int i = 0; i < k; i++)
            sum += a[row * k + i] * b[i * n + column];
        c[row * n + column] = sum;
    }
}
