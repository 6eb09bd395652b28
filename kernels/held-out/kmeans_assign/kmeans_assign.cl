// Finds the nearest centre of each four-dimensional point.
__kernel __attribute__((reqd_work_group_size(128, 1, 1)))
void kmeans_assign(__global const float4 *restrict points,
                   __global const float4 *restrict centres,
                   __global uint *restrict nearest,
                   uint count) {
    const float4 p = points[get_global_id(0)];
    float best = INFINITY;
    uint choice = 0;
    for (uint c = 0; c < count; c++) {
        const float4 d = p - centres[c];
        const float distance = d.x * d.x + d.y * d.y + d.z * d.z + d.w * d.w;
        if (distance < best) {
            best = distance;
            choice = c;
        }
    }
    nearest[get_global_id(0)] = choice;
}
