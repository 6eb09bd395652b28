source_filename = "rgb_to_yuv.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite, inaccessiblemem: readwrite)
define protected amdgpu_kernel void @rgb_to_yuv(ptr addrspace(1) noalias noundef readonly align 1 captures(none) %0, ptr addrspace(1) noalias noundef writeonly align 1 captures(none) %1, i32 noundef %2) local_unnamed_addr #0 !kernel_arg_addr_space !10 !kernel_arg_access_qual !11 !kernel_arg_type !12 !kernel_arg_base_type !12 !kernel_arg_type_qual !13 !reqd_work_group_size !14 {
  tail call void @llvm.experimental.noalias.scope.decl(metadata !15)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !18)
  %4 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %5 = shl i32 %4, 8
  %6 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %7 = add i32 %5, %6
  %8 = icmp ugt i32 %2, %7
  br i1 %8, label %9, label %61

9:                                                ; preds = %3
  %10 = zext i32 %7 to i64
  %11 = mul i32 %7, 3
  %12 = zext i32 %11 to i64
  %13 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 %12
  %14 = load i8, ptr addrspace(1) %13, align 1, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !21
  %15 = zext i8 %14 to i32
  %16 = add i32 %11, 1
  %17 = zext i32 %16 to i64
  %18 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 %17
  %19 = load i8, ptr addrspace(1) %18, align 1, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !21
  %20 = zext i8 %19 to i32
  %21 = add i32 %11, 2
  %22 = zext i32 %21 to i64
  %23 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 %22
  %24 = load i8, ptr addrspace(1) %23, align 1, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !21
  %25 = zext i8 %24 to i32
  %26 = mul nuw nsw i32 %15, 66
  %27 = mul nuw nsw i32 %20, 129
  %28 = mul nuw nsw i32 %25, 25
  %29 = add nuw nsw i32 %26, 128
  %30 = add nuw nsw i32 %29, %27
  %31 = add nuw nsw i32 %30, %28
  %32 = lshr i32 %31, 8
  %33 = trunc nuw i32 %32 to i8
  %34 = add nuw i8 %33, 16
  %35 = getelementptr inbounds nuw i8, ptr addrspace(1) %1, i64 %10
  store i8 %34, ptr addrspace(1) %35, align 1, !tbaa !20, !alias.scope !18, !noalias !15
  %36 = mul nuw nsw i32 %15, 65498
  %37 = mul nuw nsw i32 %20, 65462
  %38 = mul nuw nsw i32 %25, 112
  %39 = add nuw nsw i32 %36, 128
  %40 = add nuw nsw i32 %39, %37
  %41 = add nuw nsw i32 %40, %38
  %42 = lshr i32 %41, 8
  %43 = trunc i32 %42 to i8
  %44 = xor i8 %43, -128
  %45 = add i32 %2, %7
  %46 = zext i32 %45 to i64
  %47 = getelementptr inbounds nuw i8, ptr addrspace(1) %1, i64 %46
  store i8 %44, ptr addrspace(1) %47, align 1, !tbaa !20, !alias.scope !18, !noalias !15
  %48 = mul nuw nsw i32 %15, 112
  %49 = mul nuw nsw i32 %20, 65442
  %50 = mul nuw nsw i32 %25, 65518
  %51 = add nuw nsw i32 %48, 128
  %52 = add nuw nsw i32 %51, %49
  %53 = add nuw nsw i32 %52, %50
  %54 = lshr i32 %53, 8
  %55 = trunc i32 %54 to i8
  %56 = xor i8 %55, -128
  %57 = shl i32 %2, 1
  %58 = add i32 %57, %7
  %59 = zext i32 %58 to i64
  %60 = getelementptr inbounds nuw i8, ptr addrspace(1) %1, i64 %59
  store i8 %56, ptr addrspace(1) %60, align 1, !tbaa !20, !alias.scope !18, !noalias !15
  br label %61

61:                                               ; preds = %3, %9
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
!10 = !{i32 1, i32 1, i32 0}
!11 = !{!"none", !"none", !"none"}
!12 = !{!"uchar*", !"uchar*", !"uint"}
!13 = !{!"restrict const", !"restrict", !""}
!14 = !{i32 256, i32 1, i32 1}
!15 = !{!16}
!16 = distinct !{!16, !17, !"__clang_ocl_kern_imp_rgb_to_yuv: argument 0"}
!17 = distinct !{!17, !"__clang_ocl_kern_imp_rgb_to_yuv"}
!18 = !{!19}
!19 = distinct !{!19, !17, !"__clang_ocl_kern_imp_rgb_to_yuv: argument 1"}
!20 = !{!7, !7, i64 0}
!21 = !{}
