// Modular exponentiation by squaring.
__kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void mod_pow(__global const uint *restrict bases,
             __global const uint *restrict exponents,
             __global uint *restrict powers,
             uint modulus) {
    ulong base = bases[get_global_id(0)] % modulus, result = 1;
    for (uint e = exponents[get_global_id(0)]; e != 0; e >>= 1) {
        if (e & 1)
            result = result * base % modulus;
        base = base * base % modulus;
    }
    powers[get_global_id(0)] = result;
}
