source_filename = "morton_codes.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: convergent mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite, inaccessiblemem: readwrite)
define protected amdgpu_kernel void @morton_codes(ptr addrspace(1) noalias noundef readonly align 4 captures(none) %0, ptr addrspace(1) noalias noundef writeonly align 4 captures(none) %1, float noundef %2) local_unnamed_addr #0 !kernel_arg_addr_space !10 !kernel_arg_access_qual !11 !kernel_arg_type !12 !kernel_arg_base_type !12 !kernel_arg_type_qual !13 !reqd_work_group_size !14 {
  tail call void @llvm.experimental.noalias.scope.decl(metadata !15)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !18)
  %4 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %5 = shl i32 %4, 8
  %6 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %7 = add i32 %5, %6
  %8 = zext i32 %7 to i64
  %9 = mul nuw nsw i64 %8, 12
  %10 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 %9
  %11 = load float, ptr addrspace(1) %10, align 4, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %12 = fmul float %2, %11
  %13 = tail call fastcc float @llvm.maxnum.f32(float noundef %12, float noundef 0.000000e+00) #4
  %14 = tail call fastcc float @llvm.minnum.f32(float noundef %13, float noundef 1.023000e+03) #4
  %15 = fptoui float %14 to i32
  %16 = mul i32 %15, 65537
  %17 = and i32 %16, 50331903
  %18 = mul i32 %17, 257
  %19 = and i32 %18, 50393103
  %20 = mul nuw nsw i32 %19, 17
  %21 = and i32 %20, 51130563
  %22 = mul nuw nsw i32 %21, 20
  %23 = and i32 %22, 613566756
  %24 = getelementptr inbounds nuw i8, ptr addrspace(1) %10, i64 4
  %25 = load float, ptr addrspace(1) %24, align 4, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %26 = fmul float %2, %25
  %27 = tail call fastcc float @llvm.maxnum.f32(float noundef %26, float noundef 0.000000e+00) #4
  %28 = tail call fastcc float @llvm.minnum.f32(float noundef %27, float noundef 1.023000e+03) #4
  %29 = fptoui float %28 to i32
  %30 = mul i32 %29, 65537
  %31 = and i32 %30, 251658495
  %32 = mul i32 %31, 257
  %33 = and i32 %32, 251719695
  %34 = mul nuw i32 %33, 17
  %35 = and i32 %34, 1124872387
  %36 = mul i32 %35, 10
  %37 = and i32 %36, -1840700270
  %38 = or disjoint i32 %37, %23
  %39 = getelementptr inbounds nuw i8, ptr addrspace(1) %10, i64 8
  %40 = load float, ptr addrspace(1) %39, align 4, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %41 = fmul float %2, %40
  %42 = tail call fastcc float @llvm.maxnum.f32(float noundef %41, float noundef 0.000000e+00) #4
  %43 = tail call fastcc float @llvm.minnum.f32(float noundef %42, float noundef 1.023000e+03) #4
  %44 = fptoui float %43 to i32
  %45 = mul i32 %44, 65537
  %46 = and i32 %45, 251658495
  %47 = mul i32 %46, 257
  %48 = and i32 %47, 251719695
  %49 = mul nuw i32 %48, 17
  %50 = and i32 %49, 1124872387
  %51 = mul i32 %50, 5
  %52 = and i32 %51, 1227133513
  %53 = or disjoint i32 %38, %52
  %54 = getelementptr inbounds nuw i32, ptr addrspace(1) %1, i64 %8
  store i32 %53, ptr addrspace(1) %54, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.minnum.f32(float, float) #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.maxnum.f32(float, float) #2

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @llvm.experimental.noalias.scope.decl(metadata) #3

attributes #0 = { convergent mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite, inaccessiblemem: readwrite) "amdgpu-flat-work-group-size"="256,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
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
!10 = !{i32 1, i32 1, i32 0}
!11 = !{!"none", !"none", !"none"}
!12 = !{!"float*", !"uint*", !"float"}
!13 = !{!"restrict const", !"restrict", !""}
!14 = !{i32 256, i32 1, i32 1}
!15 = !{!16}
!16 = distinct !{!16, !17, !"__clang_ocl_kern_imp_morton_codes: argument 0"}
!17 = distinct !{!17, !"__clang_ocl_kern_imp_morton_codes"}
!18 = !{!19}
!19 = distinct !{!19, !17, !"__clang_ocl_kern_imp_morton_codes: argument 1"}
!20 = !{!21, !21, i64 0}
!21 = !{!"float", !7, i64 0}
!22 = !{}
