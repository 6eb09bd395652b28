// One step of a seven-point stencil, marching along z.
__kernel __attribute__((reqd_work_group_size(16, 8, 1)))
void heat_3d(__global const double *restrict u,
             __global double *restrict next,
             int nx,
             int ny,
             int nz,
             double rate) {
    const int x = get_global_id(0), y = get_global_id(1), plane = nx * ny;
    if (x == 0 || y == 0 || x >= nx - 1 || y >= ny - 1)
        return;
    for (int z = 1; z < nz - 1; z++) {
        const int i = z * plane + y * nx + x;
        const double around = u[i - 1] + u[i + 1] + u[i - nx] + u[i + nx] + u[i - plane] + u[i + plane];
        next[i] = u[i] + rate * (around - 6 * u[i]);
    }
}
