// Counts random points inside the unit circle, with a 64-bit generator.
__kernel __attribute__((reqd_work_group_size(128, 1, 1)))
void monte_carlo_pi(__global uint *restrict hits,
                    ulong seed,
                    uint samples) {
    ulong state = seed + get_global_id(0) * 0x9e3779b97f4a7c15ul;
    uint inside = 0;
    for (uint i = 0; i < samples; i++) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        const float x = (uint)state * 0x1p-32f, y = (uint)(state >> 32) * 0x1p-32f;
        inside += x * x + y * y < 1;
    }
    atomic_add(hits, inside);
}
