// One generation of the game of life on a torus.
__kernel __attribute__((reqd_work_group_size(16, 16, 1)))
void naive_life(__global const uchar *restrict cells,
                __global uchar *restrict next,
                uint side) {
    uint x = get_global_id(0), y = get_global_id(1);
    int neighbours = 0;
    for (int dy = -1; dy < 2; dy++)
        for (int dx = -1; dx < 2; dx++)
            if (dx != 0 || dy != 0)
                neighbours += cells[(y + side + dy) % side * side + (x + side + dx) % side];
    bool alive = cells[y * side + x] != 0;
    next[y * side + x] = neighbours == 3 || (alive && neighbours == 2);
}
