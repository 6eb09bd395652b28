// Integrates particles that bounce between walls.
__kernel __attribute__((reqd_work_group_size(128, 1, 1)))
void naive_particles(__global float *restrict position,
                     __global float *restrict velocity,
                     int steps,
                     float dt) {
    int i = get_global_id(0);
    for (int step = 0; step < steps; step++)
        for (int axis = 0; axis < 3; axis++) {
            position[i * 3 + axis] += velocity[i * 3 + axis] * dt;
            if (position[i * 3 + axis] > 1 || position[i * 3 + axis] < -1)
                velocity[i * 3 + axis] = -velocity[i * 3 + axis];
        }
}
