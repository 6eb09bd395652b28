// The CRC-32 of one short message for each work-item, through a table in LDS.
__kernel __attribute__((reqd_work_group_size(256, 1, 1)))
void crc32_table(__global const uchar *restrict text,
                 __global uint *restrict crc,
                 uint length) {
    __local uint table[256];
    uint entry = get_local_id(0);
    for (int bit = 0; bit < 8; bit++)
        entry = entry & 1 ? entry >> 1 ^ 0xedb88320 : entry >> 1;
    table[get_local_id(0)] = entry;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint state = ~0u;
    for (uint i = 0; i < length; i++)
        state = table[(state ^ text[get_global_id(0) * length + i]) & 255] ^ state >> 8;
    crc[get_global_id(0)] = ~state;
}
