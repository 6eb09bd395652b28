// The nearest sphere that each ray from the origin hits.
__kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void ray_spheres(__global const float4 *restrict directions,
                 __global const float4 *restrict spheres,
                 __global float *restrict depth,
                 int count) {
    const float4 d = directions[get_global_id(0)];
    const float a = d.x * d.x + d.y * d.y + d.z * d.z;
    float nearest = 1e9f;
    for (int i = 0; i < count; i++) {
        const float4 s = spheres[i];
        const float b = d.x * s.x + d.y * s.y + d.z * s.z;
        const float discriminant = b * b - a * (s.x * s.x + s.y * s.y + s.z * s.z - s.w * s.w);
        if (discriminant > 0) {
            const float t = (b - sqrt(discriminant)) / a;
            if (t > 0 && t < nearest)
                nearest = t;
        }
    }
    depth[get_global_id(0)] = nearest;
}
