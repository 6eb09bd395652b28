source_filename = "naive_particles.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite, inaccessiblemem: readwrite)
define protected amdgpu_kernel void @naive_particles(ptr addrspace(1) noalias noundef align 4 captures(none) %0, ptr addrspace(1) noalias noundef align 4 captures(none) %1, i32 noundef %2, float noundef %3) local_unnamed_addr #0 !kernel_arg_addr_space !10 !kernel_arg_access_qual !11 !kernel_arg_type !12 !kernel_arg_base_type !12 !kernel_arg_type_qual !13 !reqd_work_group_size !14 {
  tail call void @llvm.experimental.noalias.scope.decl(metadata !15)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !18)
  %5 = icmp sgt i32 %2, 0
  br i1 %5, label %6, label %61

6:                                                ; preds = %4
  %7 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %8 = shl i32 %7, 7
  %9 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %10 = add i32 %8, %9
  %11 = mul nsw i32 %10, 3
  %12 = sext i32 %11 to i64
  %13 = getelementptr inbounds float, ptr addrspace(1) %1, i64 %12
  %14 = getelementptr inbounds float, ptr addrspace(1) %0, i64 %12
  %15 = add nsw i32 %11, 1
  %16 = sext i32 %15 to i64
  %17 = getelementptr inbounds float, ptr addrspace(1) %1, i64 %16
  %18 = getelementptr inbounds float, ptr addrspace(1) %0, i64 %16
  %19 = add nsw i32 %11, 2
  %20 = sext i32 %19 to i64
  %21 = getelementptr inbounds float, ptr addrspace(1) %1, i64 %20
  %22 = getelementptr inbounds float, ptr addrspace(1) %0, i64 %20
  %23 = load float, ptr addrspace(1) %13, align 4, !tbaa !20, !alias.scope !18, !noalias !15
  %24 = load float, ptr addrspace(1) %14, align 4, !tbaa !20, !alias.scope !15, !noalias !18
  %25 = load float, ptr addrspace(1) %17, align 4, !tbaa !20, !alias.scope !18, !noalias !15
  %26 = load float, ptr addrspace(1) %18, align 4, !tbaa !20, !alias.scope !15, !noalias !18
  %27 = load float, ptr addrspace(1) %21, align 4, !tbaa !20, !alias.scope !18, !noalias !15
  %28 = load float, ptr addrspace(1) %22, align 4, !tbaa !20, !alias.scope !15, !noalias !18
  br label %29

29:                                               ; preds = %6, %56
  %30 = phi float [ %28, %6 ], [ %51, %56 ]
  %31 = phi float [ %27, %6 ], [ %57, %56 ]
  %32 = phi float [ %26, %6 ], [ %44, %56 ]
  %33 = phi float [ %25, %6 ], [ %50, %56 ]
  %34 = phi float [ %24, %6 ], [ %37, %56 ]
  %35 = phi float [ %23, %6 ], [ %43, %56 ]
  %36 = phi i32 [ 0, %6 ], [ %58, %56 ]
  %37 = tail call float @llvm.fmuladd.f32(float %35, float %3, float %34)
  %38 = tail call float @llvm.fabs.f32(float %37)
  %39 = fcmp ogt float %38, 1.000000e+00
  br i1 %39, label %40, label %42

40:                                               ; preds = %29
  %41 = fneg float %35
  store float %41, ptr addrspace(1) %13, align 4, !tbaa !20, !alias.scope !18, !noalias !15
  br label %42

42:                                               ; preds = %40, %29
  %43 = phi float [ %41, %40 ], [ %35, %29 ]
  %44 = tail call float @llvm.fmuladd.f32(float %33, float %3, float %32)
  %45 = tail call float @llvm.fabs.f32(float %44)
  %46 = fcmp ogt float %45, 1.000000e+00
  br i1 %46, label %47, label %49

47:                                               ; preds = %42
  %48 = fneg float %33
  store float %48, ptr addrspace(1) %17, align 4, !tbaa !20, !alias.scope !18, !noalias !15
  br label %49

49:                                               ; preds = %47, %42
  %50 = phi float [ %48, %47 ], [ %33, %42 ]
  %51 = tail call float @llvm.fmuladd.f32(float %31, float %3, float %30)
  %52 = tail call float @llvm.fabs.f32(float %51)
  %53 = fcmp ogt float %52, 1.000000e+00
  br i1 %53, label %54, label %56

54:                                               ; preds = %49
  %55 = fneg float %31
  store float %55, ptr addrspace(1) %21, align 4, !tbaa !20, !alias.scope !18, !noalias !15
  br label %56

56:                                               ; preds = %54, %49
  %57 = phi float [ %55, %54 ], [ %31, %49 ]
  %58 = add nuw nsw i32 %36, 1
  %59 = icmp eq i32 %58, %2
  br i1 %59, label %60, label %29

60:                                               ; preds = %56
  store float %37, ptr addrspace(1) %14, align 4, !tbaa !20, !alias.scope !15, !noalias !18
  store float %44, ptr addrspace(1) %18, align 4, !tbaa !20, !alias.scope !15, !noalias !18
  store float %51, ptr addrspace(1) %22, align 4, !tbaa !20, !alias.scope !15, !noalias !18
  br label %61

61:                                               ; preds = %60, %4
  ret void
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @llvm.experimental.noalias.scope.decl(metadata) #3

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fabs.f32(float) #4

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite, inaccessiblemem: readwrite) "amdgpu-flat-work-group-size"="128,128" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }
attributes #4 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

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
!10 = !{i32 1, i32 1, i32 0, i32 0}
!11 = !{!"none", !"none", !"none", !"none"}
!12 = !{!"float*", !"float*", !"int", !"float"}
!13 = !{!"restrict", !"restrict", !"", !""}
!14 = !{i32 128, i32 1, i32 1}
!15 = !{!16}
!16 = distinct !{!16, !17, !"__clang_ocl_kern_imp_naive_particles: argument 0"}
!17 = distinct !{!17, !"__clang_ocl_kern_imp_naive_particles"}
!18 = !{!19}
!19 = distinct !{!19, !17, !"__clang_ocl_kern_imp_naive_particles: argument 1"}
!20 = !{!21, !21, i64 0}
!21 = !{!"float", !7, i64 0}
