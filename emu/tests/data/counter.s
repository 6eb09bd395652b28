// Three small kernels for the loader's and the device's tests. To remake counter.hsaco:
//   llvm-mc-22 -triple amdgcn-amd-amdhsa -mcpu=gfx1200 -filetype=obj counter.s -o counter.o
//   ld.lld-22 -shared counter.o -o counter.hsaco

.macro kernel name
.rodata
.p2align 6
.amdhsa_kernel \name
  .amdhsa_kernarg_size 16
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 2
  .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
.text
.p2align 8
.globl \name
.protected \name
.type \name, @function
\name:
.endm

// Every work-item adds the grid's width to `total`, which it finds through a relocated pointer.
// Work-items whose id is at least the argument then trap.
kernel count
  s_getpc_b64 s[4:5]
  s_add_co_u32 s4, s4, pointer@rel32@lo+4
  s_add_co_ci_u32 s5, s5, pointer@rel32@hi+12
  s_load_b64 s[4:5], s[4:5], 0
  s_load_b32 s2, s[0:1], 0
  s_load_b32 s3, s[0:1], 8
  s_wait_kmcnt 0
  v_cmp_le_u32 vcc_lo, s2, v0
  v_dual_mov_b32 v0, 0 :: v_dual_mov_b32 v1, s3
  global_atomic_add_u32 v0, v1, s[4:5]
  s_and_b32 exec_lo, exec_lo, vcc_lo
  s_cbranch_execz 1
  s_trap 2
  s_endpgm
.size count, . - count

kernel spin
  s_branch -1
.size spin, . - spin

kernel wait_alone
  s_barrier_wait -1
  s_endpgm
.size wait_alone, . - wait_alone

.data
.p2align 3
pointer:
  .quad total
.globl total
.type total, @object
total:
  .long 5
.size total, 4

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.target: amdgcn-amd-amdhsa--gfx1200
amdhsa.kernels:
  - {.name: count, .symbol: count.kd, .kernarg_segment_size: 16, .kernarg_segment_align: 8,
     .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .wavefront_size: 32,
     .sgpr_count: 10, .vgpr_count: 2, .max_flat_workgroup_size: 128,
     .args: [{.offset: 0, .size: 4, .value_kind: by_value},
             {.offset: 8, .size: 4, .value_kind: hidden_block_count_x}]}
  - {.name: spin, .symbol: spin.kd, .kernarg_segment_size: 16, .kernarg_segment_align: 8,
     .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .wavefront_size: 32,
     .sgpr_count: 10, .vgpr_count: 2, .max_flat_workgroup_size: 128,
     .args: [{.offset: 0, .size: 4, .value_kind: by_value},
             {.offset: 8, .size: 4, .value_kind: hidden_block_count_x}]}
  - {.name: wait_alone, .symbol: wait_alone.kd, .kernarg_segment_size: 16, .kernarg_segment_align: 8,
     .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .wavefront_size: 32,
     .sgpr_count: 10, .vgpr_count: 2, .max_flat_workgroup_size: 128,
     .args: [{.offset: 0, .size: 4, .value_kind: by_value},
             {.offset: 8, .size: 4, .value_kind: hidden_block_count_x}]}
.end_amdgpu_metadata
