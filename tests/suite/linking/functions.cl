// With -DCALLER this is the kernel of caller.clif, and otherwise the functions of callees.clif.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

int16 gather(char a, ushort b, long c, half d, half2 e, uchar4 f, short2 g, int16 h, int16 i,
             double j, SPACE int *k);
half2 swap_halves(half2 pair);

#ifdef CALLER
kernel __attribute__((reqd_work_group_size(4, 2, 1))) void run(global int16 *out) {
    int id = __builtin_amdgcn_workitem_id_x() + 4 * __builtin_amdgcn_workitem_id_y();
    int own = 7 * id;
    SPACE int *cell = CELL;
    *cell = own;
    half2 pair = swap_halves((half2)(id, 9));
    int16 all = gather(-id, 0xfff0 + id, (long)id << 32 | 5, id, pair, (uchar4)(1, 2, 3, id),
                       (short2)(-2, id), (int16)(id + 100), (int16)(id + 200), id, cell);
    all.sf = *cell + own;
    out[id] = all;
}
#else
int16 gather(char a, ushort b, long c, half d, half2 e, uchar4 f, short2 g, int16 h, int16 i,
             double j, SPACE int *k) {
    return (int16)(a, b, c >> 32, c, d, e.x, e.y, as_int(f), as_int(g), h.s3, i.s0, i.sf, j,
                   (*k)++, __builtin_amdgcn_workitem_id_y(), 0);
}

half2 swap_halves(half2 pair) { return pair.yx; }
#endif
