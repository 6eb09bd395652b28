source_filename = "naive_max_pool.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite, inaccessiblemem: readwrite)
define protected amdgpu_kernel void @naive_max_pool(ptr addrspace(1) noalias noundef readonly align 4 captures(none) %0, ptr addrspace(1) noalias noundef writeonly align 4 captures(none) %1, i32 noundef %2, i32 noundef %3, i32 noundef %4) local_unnamed_addr #0 !kernel_arg_addr_space !10 !kernel_arg_access_qual !11 !kernel_arg_type !12 !kernel_arg_base_type !12 !kernel_arg_type_qual !13 !reqd_work_group_size !14 {
  tail call void @llvm.experimental.noalias.scope.decl(metadata !15)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !18)
  %6 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %7 = shl i32 %6, 8
  %8 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %9 = add i32 %7, %8
  %10 = mul nsw i32 %3, %2
  %11 = mul nsw i32 %10, %4
  %12 = icmp sgt i32 %11, %9
  br i1 %12, label %13, label %51

13:                                               ; preds = %5
  %14 = zext i32 %9 to i64
  %15 = sdiv i32 %9, %4
  %16 = mul i32 %15, %4
  %17 = sub i32 %9, %16
  %18 = shl i32 %15, 1
  %19 = mul nsw i32 %18, %4
  %20 = add i32 %19, %17
  %21 = shl i32 %20, 1
  %22 = sext i32 %21 to i64
  %23 = getelementptr inbounds float, ptr addrspace(1) %0, i64 %22
  %24 = load float, ptr addrspace(1) %23, align 4, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %25 = fcmp ogt float %24, 0xFFF0000000000000
  %26 = select i1 %25, float %24, float 0xFFF0000000000000
  %27 = sext i32 %21 to i64
  %28 = getelementptr float, ptr addrspace(1) %0, i64 %27
  %29 = getelementptr i8, ptr addrspace(1) %28, i64 4
  %30 = load float, ptr addrspace(1) %29, align 4, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %31 = fcmp ogt float %30, %26
  %32 = select i1 %31, float %30, float %26
  %33 = or disjoint i32 %18, 1
  %34 = mul nsw i32 %33, %4
  %35 = add i32 %34, %17
  %36 = shl i32 %35, 1
  %37 = sext i32 %36 to i64
  %38 = getelementptr inbounds float, ptr addrspace(1) %0, i64 %37
  %39 = load float, ptr addrspace(1) %38, align 4, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %40 = fcmp ogt float %39, %32
  %41 = select i1 %40, float %39, float %32
  %42 = sext i32 %36 to i64
  %43 = getelementptr float, ptr addrspace(1) %0, i64 %42
  %44 = getelementptr i8, ptr addrspace(1) %43, i64 4
  %45 = load float, ptr addrspace(1) %44, align 4, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %46 = fcmp ogt float %45, %41
  %47 = select i1 %46, float %45, float %41
  %48 = shl nuw i64 %14, 32
  %49 = ashr exact i64 %48, 30
  %50 = getelementptr inbounds i8, ptr addrspace(1) %1, i64 %49
  store float %47, ptr addrspace(1) %50, align 4, !tbaa !20, !alias.scope !18, !noalias !15
  br label %51

51:                                               ; preds = %5, %13
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @llvm.experimental.noalias.scope.decl(metadata) #2

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite, inaccessiblemem: readwrite) "amdgpu-flat-work-group-size"="256,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }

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
!10 = !{i32 1, i32 1, i32 0, i32 0, i32 0}
!11 = !{!"none", !"none", !"none", !"none", !"none"}
!12 = !{!"float*", !"float*", !"int", !"int", !"int"}
!13 = !{!"restrict const", !"restrict", !"", !"", !""}
!14 = !{i32 256, i32 1, i32 1}
!15 = !{!16}
!16 = distinct !{!16, !17, !"__clang_ocl_kern_imp_naive_max_pool: argument 0"}
!17 = distinct !{!17, !"__clang_ocl_kern_imp_naive_max_pool"}
!18 = !{!19}
!19 = distinct !{!19, !17, !"__clang_ocl_kern_imp_naive_max_pool: argument 1"}
!20 = !{!21, !21, i64 0}
!21 = !{!"float", !7, i64 0}
!22 = !{}
