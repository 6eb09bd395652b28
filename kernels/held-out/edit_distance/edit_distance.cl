// The Levenshtein distance from each 12-letter word to a query.
__kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void edit_distance(__global const uchar *restrict words,
                   __global const uchar *restrict query,
                   __global uint *restrict distances,
                   uint length) {
    uint row[13];
    for (int j = 0; j <= 12; j++)
        row[j] = j;
    for (uint i = 0; i < length; i++) {
        uint diagonal = row[0]++;
        for (int j = 1; j <= 12; j++) {
            const uint replace = diagonal + (words[get_global_id(0) * 12 + j - 1] != query[i]);
            diagonal = row[j];
            row[j] = min(replace, min(row[j], row[j - 1]) + 1);
        }
    }
    distances[get_global_id(0)] = row[12];
}
