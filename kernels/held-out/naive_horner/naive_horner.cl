// Evaluates a polynomial in a grid-stride loop.
__kernel __attribute__((reqd_work_group_size(128, 1, 1)))
void naive_horner(__global const float *restrict x,
                  __global const float *restrict coefficients,
                  __global float *restrict y,
                  int count,
                  int degree) {
    for (int i = get_global_id(0); i < count; i += get_global_size(0)) {
        float value = coefficients[degree];
        for (int d = degree - 1; d >= 0; d--)
            value = value * x[i] + coefficients[d];
        y[i] = value;
    }
}
