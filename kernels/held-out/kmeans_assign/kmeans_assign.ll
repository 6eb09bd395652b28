source_filename = "kmeans_assign.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite, inaccessiblemem: readwrite)
define protected amdgpu_kernel void @kmeans_assign(ptr addrspace(1) noalias noundef readonly align 16 captures(none) %0, ptr addrspace(1) noalias noundef readonly align 16 captures(none) %1, ptr addrspace(1) noalias noundef writeonly align 4 captures(none) %2, i32 noundef %3) local_unnamed_addr #0 !kernel_arg_addr_space !10 !kernel_arg_access_qual !11 !kernel_arg_type !12 !kernel_arg_base_type !13 !kernel_arg_type_qual !14 !reqd_work_group_size !15 {
  tail call void @llvm.experimental.noalias.scope.decl(metadata !16)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !19)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !21)
  %5 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %6 = shl i32 %5, 7
  %7 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %8 = add i32 %6, %7
  %9 = zext i32 %8 to i64
  %10 = getelementptr inbounds nuw <4 x float>, ptr addrspace(1) %0, i64 %9
  %11 = load <4 x float>, ptr addrspace(1) %10, align 16, !tbaa !23, !alias.scope !16, !noalias !24, !amdgpu.noclobber !25
  %12 = icmp eq i32 %3, 0
  br i1 %12, label %34, label %13

13:                                               ; preds = %4, %13
  %14 = phi float [ %31, %13 ], [ 0x7FF0000000000000, %4 ]
  %15 = phi i32 [ %30, %13 ], [ 0, %4 ]
  %16 = phi i32 [ %32, %13 ], [ 0, %4 ]
  %17 = zext i32 %16 to i64
  %18 = getelementptr inbounds nuw <4 x float>, ptr addrspace(1) %1, i64 %17
  %19 = load <4 x float>, ptr addrspace(1) %18, align 16, !tbaa !23, !alias.scope !19, !noalias !26, !amdgpu.noclobber !25
  %20 = fsub <4 x float> %11, %19
  %21 = extractelement <4 x float> %20, i64 0
  %22 = extractelement <4 x float> %20, i64 1
  %23 = fmul float %22, %22
  %24 = tail call float @llvm.fmuladd.f32(float %21, float %21, float %23)
  %25 = extractelement <4 x float> %20, i64 2
  %26 = tail call float @llvm.fmuladd.f32(float %25, float %25, float %24)
  %27 = extractelement <4 x float> %20, i64 3
  %28 = tail call float @llvm.fmuladd.f32(float %27, float %27, float %26)
  %29 = fcmp olt float %28, %14
  %30 = select i1 %29, i32 %16, i32 %15
  %31 = select i1 %29, float %28, float %14
  %32 = add nuw i32 %16, 1
  %33 = icmp eq i32 %32, %3
  br i1 %33, label %34, label %13

34:                                               ; preds = %13, %4
  %35 = phi i32 [ 0, %4 ], [ %30, %13 ]
  %36 = getelementptr inbounds nuw i32, ptr addrspace(1) %2, i64 %9
  store i32 %35, ptr addrspace(1) %36, align 4, !tbaa !5, !alias.scope !21, !noalias !27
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

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite, inaccessiblemem: readwrite) "amdgpu-flat-work-group-size"="128,128" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }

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
!10 = !{i32 1, i32 1, i32 1, i32 0}
!11 = !{!"none", !"none", !"none", !"none"}
!12 = !{!"float4*", !"float4*", !"uint*", !"uint"}
!13 = !{!"float __attribute__((ext_vector_type(4)))*", !"float __attribute__((ext_vector_type(4)))*", !"uint*", !"uint"}
!14 = !{!"restrict const", !"restrict const", !"restrict", !""}
!15 = !{i32 128, i32 1, i32 1}
!16 = !{!17}
!17 = distinct !{!17, !18, !"__clang_ocl_kern_imp_kmeans_assign: argument 0"}
!18 = distinct !{!18, !"__clang_ocl_kern_imp_kmeans_assign"}
!19 = !{!20}
!20 = distinct !{!20, !18, !"__clang_ocl_kern_imp_kmeans_assign: argument 1"}
!21 = !{!22}
!22 = distinct !{!22, !18, !"__clang_ocl_kern_imp_kmeans_assign: argument 2"}
!23 = !{!7, !7, i64 0}
!24 = !{!20, !22}
!25 = !{}
!26 = !{!17, !22}
!27 = !{!17, !20}
