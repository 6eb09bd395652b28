source_filename = "naive_blur.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite, inaccessiblemem: readwrite)
define protected amdgpu_kernel void @naive_blur(ptr addrspace(1) noalias noundef readonly align 4 captures(none) %0, ptr addrspace(1) noalias noundef writeonly align 4 captures(none) %1, i32 noundef %2, i32 noundef %3) local_unnamed_addr #0 !kernel_arg_addr_space !10 !kernel_arg_access_qual !11 !kernel_arg_type !12 !kernel_arg_base_type !12 !kernel_arg_type_qual !13 !reqd_work_group_size !14 {
  tail call void @llvm.experimental.noalias.scope.decl(metadata !15)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !18)
  %5 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %6 = shl i32 %5, 4
  %7 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %8 = add i32 %6, %7
  %9 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %10 = shl i32 %9, 4
  %11 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %12 = add i32 %10, %11
  %13 = icmp sgt i32 %2, %8
  %14 = icmp sgt i32 %3, %12
  %15 = and i1 %13, %14
  br i1 %15, label %16, label %88

16:                                               ; preds = %4
  %17 = add nsw i32 %2, -1
  %18 = add nsw i32 %3, -1
  %19 = tail call i32 @llvm.smax.i32(i32 %8, i32 1)
  %20 = add nsw i32 %19, -1
  %21 = tail call i32 @llvm.smin.i32(i32 %20, i32 %17)
  %22 = tail call i32 @llvm.smax.i32(i32 %12, i32 1)
  %23 = add nsw i32 %22, -1
  %24 = tail call i32 @llvm.smin.i32(i32 %23, i32 %18)
  %25 = mul nsw i32 %24, %2
  %26 = add nsw i32 %21, %25
  %27 = sext i32 %26 to i64
  %28 = getelementptr inbounds float, ptr addrspace(1) %0, i64 %27
  %29 = load float, ptr addrspace(1) %28, align 4, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %30 = fadd float %29, 0.000000e+00
  %31 = tail call i32 @llvm.smax.i32(i32 %8, i32 0)
  %32 = tail call i32 @llvm.smin.i32(i32 %31, i32 %17)
  %33 = add nsw i32 %32, %25
  %34 = sext i32 %33 to i64
  %35 = getelementptr inbounds float, ptr addrspace(1) %0, i64 %34
  %36 = load float, ptr addrspace(1) %35, align 4, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %37 = fadd float %30, %36
  %38 = tail call i32 @llvm.smax.i32(i32 %8, i32 -1)
  %39 = add nsw i32 %38, 1
  %40 = tail call i32 @llvm.smin.i32(i32 %39, i32 %17)
  %41 = add nsw i32 %40, %25
  %42 = sext i32 %41 to i64
  %43 = getelementptr inbounds float, ptr addrspace(1) %0, i64 %42
  %44 = load float, ptr addrspace(1) %43, align 4, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %45 = fadd float %37, %44
  %46 = tail call i32 @llvm.smax.i32(i32 %12, i32 0)
  %47 = tail call i32 @llvm.smin.i32(i32 %46, i32 %18)
  %48 = mul nsw i32 %47, %2
  %49 = add nsw i32 %21, %48
  %50 = sext i32 %49 to i64
  %51 = getelementptr inbounds float, ptr addrspace(1) %0, i64 %50
  %52 = load float, ptr addrspace(1) %51, align 4, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %53 = fadd float %45, %52
  %54 = add nsw i32 %32, %48
  %55 = sext i32 %54 to i64
  %56 = getelementptr inbounds float, ptr addrspace(1) %0, i64 %55
  %57 = load float, ptr addrspace(1) %56, align 4, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %58 = fadd float %53, %57
  %59 = add nsw i32 %40, %48
  %60 = sext i32 %59 to i64
  %61 = getelementptr inbounds float, ptr addrspace(1) %0, i64 %60
  %62 = load float, ptr addrspace(1) %61, align 4, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %63 = fadd float %58, %62
  %64 = tail call i32 @llvm.smax.i32(i32 %12, i32 -1)
  %65 = add nsw i32 %64, 1
  %66 = tail call i32 @llvm.smin.i32(i32 %65, i32 %18)
  %67 = mul nsw i32 %66, %2
  %68 = add nsw i32 %21, %67
  %69 = sext i32 %68 to i64
  %70 = getelementptr inbounds float, ptr addrspace(1) %0, i64 %69
  %71 = load float, ptr addrspace(1) %70, align 4, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %72 = fadd float %63, %71
  %73 = add nsw i32 %32, %67
  %74 = sext i32 %73 to i64
  %75 = getelementptr inbounds float, ptr addrspace(1) %0, i64 %74
  %76 = load float, ptr addrspace(1) %75, align 4, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %77 = fadd float %72, %76
  %78 = add nsw i32 %40, %67
  %79 = sext i32 %78 to i64
  %80 = getelementptr inbounds float, ptr addrspace(1) %0, i64 %79
  %81 = load float, ptr addrspace(1) %80, align 4, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %82 = fadd float %77, %81
  %83 = fmul float %82, 0x3FBC71C720000000
  %84 = mul nsw i32 %2, %12
  %85 = add nsw i32 %84, %8
  %86 = sext i32 %85 to i64
  %87 = getelementptr inbounds float, ptr addrspace(1) %1, i64 %86
  store float %83, ptr addrspace(1) %87, align 4, !tbaa !20, !alias.scope !18, !noalias !15
  br label %88

88:                                               ; preds = %4, %16
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.y() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.y() #1

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smax.i32(i32, i32) #2

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @llvm.experimental.noalias.scope.decl(metadata) #3

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smin.i32(i32, i32) #2

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite, inaccessiblemem: readwrite) "amdgpu-flat-work-group-size"="256,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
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
!10 = !{i32 1, i32 1, i32 0, i32 0}
!11 = !{!"none", !"none", !"none", !"none"}
!12 = !{!"float*", !"float*", !"int", !"int"}
!13 = !{!"restrict const", !"restrict", !"", !""}
!14 = !{i32 16, i32 16, i32 1}
!15 = !{!16}
!16 = distinct !{!16, !17, !"__clang_ocl_kern_imp_naive_blur: argument 0"}
!17 = distinct !{!17, !"__clang_ocl_kern_imp_naive_blur"}
!18 = !{!19}
!19 = distinct !{!19, !17, !"__clang_ocl_kern_imp_naive_blur: argument 1"}
!20 = !{!21, !21, i64 0}
!21 = !{!"float", !7, i64 0}
!22 = !{}
