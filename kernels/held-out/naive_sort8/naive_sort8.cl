// Sorts eight numbers in a private array.
__kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void naive_sort8(__global const int *restrict unsorted,
                 __global int *restrict sorted) {
    int v[8];
    for (int i = 0; i < 8; i++)
        v[i] = unsorted[get_global_id(0) * 8 + i];
    for (int pass = 0; pass < 7; pass++)
        for (int i = 0; i < 7; i++)
            if (v[i] > v[i + 1]) {
                int larger = v[i];
                v[i] = v[i + 1];
                v[i + 1] = larger;
            }
    for (int i = 0; i < 8; i++)
        sorted[get_global_id(0) * 8 + i] = v[i];
}
