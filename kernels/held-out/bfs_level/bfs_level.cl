// Advances a breadth-first search by one level.
__kernel __attribute__((reqd_work_group_size(128, 1, 1)))
void bfs_level(__global const uint *restrict starts,
               __global const uint *restrict edges,
               __global const uint *restrict level,
               __global uint *restrict reached,
               uint current) {
    const uint vertex = get_global_id(0);
    if (level[vertex] != current)
        return;
    for (uint e = starts[vertex]; e < starts[vertex + 1]; e++)
        if (level[edges[e]] > current)
            atomic_or(&reached[edges[e] / 32], 1u << edges[e] % 32);
}
