source_filename = "monte_carlo_pi.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nofree norecurse nounwind memory(argmem: readwrite)
define protected amdgpu_kernel void @monte_carlo_pi(ptr addrspace(1) noalias noundef align 4 captures(none) %0, i64 noundef %1, i32 noundef %2) local_unnamed_addr #0 !kernel_arg_addr_space !10 !kernel_arg_access_qual !11 !kernel_arg_type !12 !kernel_arg_base_type !12 !kernel_arg_type_qual !13 !reqd_work_group_size !14 {
  %4 = icmp eq i32 %2, 0
  br i1 %4, label %37, label %5

5:                                                ; preds = %3
  %6 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %7 = shl i32 %6, 7
  %8 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %9 = add i32 %7, %8
  %10 = zext i32 %9 to i64
  %11 = mul i64 %10, -7046029254386353131
  %12 = add i64 %11, %1
  br label %13

13:                                               ; preds = %5, %13
  %14 = phi i64 [ %22, %13 ], [ %12, %5 ]
  %15 = phi i32 [ %34, %13 ], [ 0, %5 ]
  %16 = phi i32 [ %35, %13 ], [ 0, %5 ]
  %17 = shl i64 %14, 13
  %18 = xor i64 %17, %14
  %19 = lshr i64 %18, 7
  %20 = xor i64 %19, %18
  %21 = shl i64 %20, 17
  %22 = xor i64 %21, %20
  %23 = trunc i64 %22 to i32
  %24 = uitofp i32 %23 to float
  %25 = fmul float %24, 0x3DF0000000000000
  %26 = lshr i64 %22, 32
  %27 = trunc nuw i64 %26 to i32
  %28 = uitofp i32 %27 to float
  %29 = fmul float %28, 0x3DF0000000000000
  %30 = fmul float %29, %29
  %31 = tail call float @llvm.fmuladd.f32(float %25, float %25, float %30)
  %32 = fcmp olt float %31, 1.000000e+00
  %33 = zext i1 %32 to i32
  %34 = add i32 %15, %33
  %35 = add nuw i32 %16, 1
  %36 = icmp eq i32 %35, %2
  br i1 %36, label %37, label %13

37:                                               ; preds = %13, %3
  %38 = phi i32 [ 0, %3 ], [ %34, %13 ]
  %39 = atomicrmw add ptr addrspace(1) %0, i32 %38 syncscope("agent") monotonic, align 4, !amdgpu.no.fine.grained.memory !15, !amdgpu.no.remote.memory !15
  ret void
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

attributes #0 = { nofree norecurse nounwind memory(argmem: readwrite) "amdgpu-flat-work-group-size"="128,128" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2}
!opencl.ocl.version = !{!3, !4}
!llvm.errno.tbaa = !{!5}
!llvm.ident = !{!9}

!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!1 = !{i32 1, !"wchar_size", i32 4}
!2 = !{i32 8, !"PIC Level", i32 2}
!3 = !{i32 2, i32 0}
!4 = !{i32 3, i32 0}
!5 = !{!6, !6, i64 0}
!6 = !{!"int", !7, i64 0}
!7 = !{!"omnipotent char", !8, i64 0}
!8 = !{!"Simple C/C++ TBAA"}
!9 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!10 = !{i32 1, i32 0, i32 0}
!11 = !{!"none", !"none", !"none"}
!12 = !{!"uint*", !"ulong", !"uint"}
!13 = !{!"restrict", !"", !""}
!14 = !{i32 128, i32 1, i32 1}
!15 = !{}
