// Tests numbers for primality by trial division.
__kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void naive_primes(__global const uint *restrict numbers,
                  __global uchar *restrict is_prime) {
    uint n = numbers[get_global_id(0)];
    bool prime = n >= 2;
    for (uint d = 2; prime && d * d <= n; d++)
        if (n % d == 0)
            prime = false;
    is_prime[get_global_id(0)] = prime;
}
