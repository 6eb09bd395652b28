source_filename = "heat_3d.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite, inaccessiblemem: readwrite)
define protected amdgpu_kernel void @heat_3d(ptr addrspace(1) noalias noundef readonly align 8 captures(none) %0, ptr addrspace(1) noalias noundef writeonly align 8 captures(none) %1, i32 noundef %2, i32 noundef %3, i32 noundef %4, double noundef %5) local_unnamed_addr #0 !kernel_arg_addr_space !10 !kernel_arg_access_qual !11 !kernel_arg_type !12 !kernel_arg_base_type !12 !kernel_arg_type_qual !13 !reqd_work_group_size !14 {
  tail call void @llvm.experimental.noalias.scope.decl(metadata !15)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !18)
  %7 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %8 = shl i32 %7, 4
  %9 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %10 = add i32 %8, %9
  %11 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %12 = shl i32 %11, 3
  %13 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %14 = add i32 %12, %13
  %15 = mul nsw i32 %3, %2
  %16 = icmp ne i32 %10, 0
  %17 = icmp ne i32 %14, 0
  %18 = and i1 %16, %17
  %19 = add nsw i32 %2, -1
  %20 = icmp sgt i32 %19, %10
  %21 = select i1 %18, i1 %20, i1 false
  %22 = add nsw i32 %3, -1
  %23 = icmp sgt i32 %22, %14
  %24 = select i1 %21, i1 %23, i1 false
  %25 = icmp sgt i32 %4, 2
  %26 = and i1 %24, %25
  br i1 %26, label %27, label %68

27:                                               ; preds = %6
  %28 = mul nsw i32 %2, %14
  %29 = add i32 %28, %10
  %30 = add nsw i32 %4, -2
  br label %31

31:                                               ; preds = %27, %31
  %32 = phi i32 [ 1, %27 ], [ %66, %31 ]
  %33 = mul nsw i32 %32, %15
  %34 = add i32 %29, %33
  %35 = sext i32 %34 to i64
  %36 = getelementptr double, ptr addrspace(1) %0, i64 %35
  %37 = getelementptr i8, ptr addrspace(1) %36, i64 -8
  %38 = load double, ptr addrspace(1) %37, align 8, !tbaa !20, !alias.scope !15, !noalias !18
  %39 = getelementptr i8, ptr addrspace(1) %36, i64 8
  %40 = load double, ptr addrspace(1) %39, align 8, !tbaa !20, !alias.scope !15, !noalias !18
  %41 = fadd double %38, %40
  %42 = sub nsw i32 %34, %2
  %43 = sext i32 %42 to i64
  %44 = getelementptr inbounds double, ptr addrspace(1) %0, i64 %43
  %45 = load double, ptr addrspace(1) %44, align 8, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %46 = fadd double %41, %45
  %47 = add nsw i32 %34, %2
  %48 = sext i32 %47 to i64
  %49 = getelementptr inbounds double, ptr addrspace(1) %0, i64 %48
  %50 = load double, ptr addrspace(1) %49, align 8, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %51 = fadd double %46, %50
  %52 = sub nsw i32 %34, %15
  %53 = sext i32 %52 to i64
  %54 = getelementptr inbounds double, ptr addrspace(1) %0, i64 %53
  %55 = load double, ptr addrspace(1) %54, align 8, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %56 = fadd double %51, %55
  %57 = add nsw i32 %34, %15
  %58 = sext i32 %57 to i64
  %59 = getelementptr inbounds double, ptr addrspace(1) %0, i64 %58
  %60 = load double, ptr addrspace(1) %59, align 8, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %61 = fadd double %56, %60
  %62 = load double, ptr addrspace(1) %36, align 8, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %63 = tail call double @llvm.fmuladd.f64(double %62, double -6.000000e+00, double %61)
  %64 = tail call double @llvm.fmuladd.f64(double %5, double %63, double %62)
  %65 = getelementptr inbounds double, ptr addrspace(1) %1, i64 %35
  store double %64, ptr addrspace(1) %65, align 8, !tbaa !20, !alias.scope !18, !noalias !15
  %66 = add nuw nsw i32 %32, 1
  %67 = icmp eq i32 %32, %30
  br i1 %67, label %68, label %31

68:                                               ; preds = %31, %6
  ret void
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.fmuladd.f64(double, double, double) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.y() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.y() #2

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @llvm.experimental.noalias.scope.decl(metadata) #3

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite, inaccessiblemem: readwrite) "amdgpu-flat-work-group-size"="128,128" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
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
!10 = !{i32 1, i32 1, i32 0, i32 0, i32 0, i32 0}
!11 = !{!"none", !"none", !"none", !"none", !"none", !"none"}
!12 = !{!"double*", !"double*", !"int", !"int", !"int", !"double"}
!13 = !{!"restrict const", !"restrict", !"", !"", !"", !""}
!14 = !{i32 16, i32 8, i32 1}
!15 = !{!16}
!16 = distinct !{!16, !17, !"__clang_ocl_kern_imp_heat_3d: argument 0"}
!17 = distinct !{!17, !"__clang_ocl_kern_imp_heat_3d"}
!18 = !{!19}
!19 = distinct !{!19, !17, !"__clang_ocl_kern_imp_heat_3d: argument 1"}
!20 = !{!21, !21, i64 0}
!21 = !{!"double", !7, i64 0}
!22 = !{}
