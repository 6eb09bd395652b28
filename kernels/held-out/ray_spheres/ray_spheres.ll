source_filename = "ray_spheres.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: convergent nofree norecurse nosync nounwind memory(argmem: readwrite, inaccessiblemem: readwrite)
define protected amdgpu_kernel void @ray_spheres(ptr addrspace(1) noalias noundef readonly align 16 captures(none) %0, ptr addrspace(1) noalias noundef readonly align 16 captures(none) %1, ptr addrspace(1) noalias noundef writeonly align 4 captures(none) %2, i32 noundef %3) local_unnamed_addr #0 !kernel_arg_addr_space !10 !kernel_arg_access_qual !11 !kernel_arg_type !12 !kernel_arg_base_type !13 !kernel_arg_type_qual !14 !reqd_work_group_size !15 {
  tail call void @llvm.experimental.noalias.scope.decl(metadata !16)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !19)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !21)
  %5 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %6 = shl i32 %5, 6
  %7 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %8 = add i32 %6, %7
  %9 = zext i32 %8 to i64
  %10 = getelementptr inbounds nuw <4 x float>, ptr addrspace(1) %0, i64 %9
  %11 = load <4 x float>, ptr addrspace(1) %10, align 16, !tbaa !23, !alias.scope !16, !noalias !24, !amdgpu.noclobber !25
  %12 = extractelement <4 x float> %11, i64 0
  %13 = extractelement <4 x float> %11, i64 1
  %14 = fmul float %13, %13
  %15 = tail call float @llvm.fmuladd.f32(float %12, float %12, float %14)
  %16 = extractelement <4 x float> %11, i64 2
  %17 = tail call float @llvm.fmuladd.f32(float %16, float %16, float %15)
  %18 = icmp sgt i32 %3, 0
  br i1 %18, label %19, label %53

19:                                               ; preds = %4, %49
  %20 = phi float [ %50, %49 ], [ 1.000000e+09, %4 ]
  %21 = phi i32 [ %51, %49 ], [ 0, %4 ]
  %22 = zext nneg i32 %21 to i64
  %23 = getelementptr inbounds nuw <4 x float>, ptr addrspace(1) %1, i64 %22
  %24 = load <4 x float>, ptr addrspace(1) %23, align 16, !tbaa !23, !alias.scope !19, !noalias !26, !amdgpu.noclobber !25
  %25 = extractelement <4 x float> %24, i64 0
  %26 = extractelement <4 x float> %24, i64 1
  %27 = fmul float %13, %26
  %28 = tail call float @llvm.fmuladd.f32(float %12, float %25, float %27)
  %29 = extractelement <4 x float> %24, i64 2
  %30 = tail call float @llvm.fmuladd.f32(float %16, float %29, float %28)
  %31 = fmul float %26, %26
  %32 = tail call float @llvm.fmuladd.f32(float %25, float %25, float %31)
  %33 = tail call float @llvm.fmuladd.f32(float %29, float %29, float %32)
  %34 = extractelement <4 x float> %24, i64 3
  %35 = fneg float %34
  %36 = tail call float @llvm.fmuladd.f32(float %35, float %34, float %33)
  %37 = fneg float %36
  %38 = fmul float %17, %37
  %39 = tail call float @llvm.fmuladd.f32(float %30, float %30, float %38)
  %40 = fcmp ogt float %39, 0.000000e+00
  br i1 %40, label %41, label %49

41:                                               ; preds = %19
  %42 = tail call fastcc float @llvm.sqrt.f32(float noundef %39) #4
  %43 = fsub float %30, %42
  %44 = fdiv float %43, %17
  %45 = fcmp ogt float %44, 0.000000e+00
  %46 = fcmp olt float %44, %20
  %47 = select i1 %45, i1 %46, i1 false
  %48 = select i1 %47, float %44, float %20
  br label %49

49:                                               ; preds = %41, %19
  %50 = phi float [ %48, %41 ], [ %20, %19 ]
  %51 = add nuw nsw i32 %21, 1
  %52 = icmp eq i32 %51, %3
  br i1 %52, label %53, label %19

53:                                               ; preds = %49, %4
  %54 = phi float [ 1.000000e+09, %4 ], [ %50, %49 ]
  %55 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %9
  store float %54, ptr addrspace(1) %55, align 4, !tbaa !27, !alias.scope !21, !noalias !29
  ret void
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.sqrt.f32(float) #1

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @llvm.experimental.noalias.scope.decl(metadata) #3

attributes #0 = { convergent nofree norecurse nosync nounwind memory(argmem: readwrite, inaccessiblemem: readwrite) "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }
attributes #4 = { convergent nounwind willreturn memory(none) }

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
!12 = !{!"float4*", !"float4*", !"float*", !"int"}
!13 = !{!"float __attribute__((ext_vector_type(4)))*", !"float __attribute__((ext_vector_type(4)))*", !"float*", !"int"}
!14 = !{!"restrict const", !"restrict const", !"restrict", !""}
!15 = !{i32 64, i32 1, i32 1}
!16 = !{!17}
!17 = distinct !{!17, !18, !"__clang_ocl_kern_imp_ray_spheres: argument 0"}
!18 = distinct !{!18, !"__clang_ocl_kern_imp_ray_spheres"}
!19 = !{!20}
!20 = distinct !{!20, !18, !"__clang_ocl_kern_imp_ray_spheres: argument 1"}
!21 = !{!22}
!22 = distinct !{!22, !18, !"__clang_ocl_kern_imp_ray_spheres: argument 2"}
!23 = !{!7, !7, i64 0}
!24 = !{!20, !22}
!25 = !{}
!26 = !{!17, !22}
!27 = !{!28, !28, i64 0}
!28 = !{!"float", !7, i64 0}
!29 = !{!17, !20}
