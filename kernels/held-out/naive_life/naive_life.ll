source_filename = "naive_life.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite, inaccessiblemem: readwrite)
define protected amdgpu_kernel void @naive_life(ptr addrspace(1) noalias noundef readonly align 1 captures(none) %0, ptr addrspace(1) noalias noundef writeonly align 1 captures(none) %1, i32 noundef %2) local_unnamed_addr #0 !kernel_arg_addr_space !10 !kernel_arg_access_qual !11 !kernel_arg_type !12 !kernel_arg_base_type !12 !kernel_arg_type_qual !13 !reqd_work_group_size !14 {
  tail call void @llvm.experimental.noalias.scope.decl(metadata !15)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !18)
  %4 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %5 = shl i32 %4, 4
  %6 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %7 = add i32 %5, %6
  %8 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %9 = shl i32 %8, 4
  %10 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %11 = add i32 %9, %10
  %12 = add i32 %2, %11
  %13 = add i32 %2, %7
  %14 = add i32 %12, -1
  %15 = urem i32 %14, %2
  %16 = mul i32 %15, %2
  %17 = add i32 %13, -1
  %18 = urem i32 %17, %2
  %19 = add i32 %16, %18
  %20 = zext i32 %19 to i64
  %21 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 %20
  %22 = load i8, ptr addrspace(1) %21, align 1, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !21
  %23 = zext i8 %22 to i32
  %24 = urem i32 %14, %2
  %25 = mul i32 %24, %2
  %26 = urem i32 %13, %2
  %27 = add i32 %25, %26
  %28 = zext i32 %27 to i64
  %29 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 %28
  %30 = load i8, ptr addrspace(1) %29, align 1, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !21
  %31 = zext i8 %30 to i32
  %32 = add nuw nsw i32 %23, %31
  %33 = urem i32 %14, %2
  %34 = mul i32 %33, %2
  %35 = add i32 %13, 1
  %36 = urem i32 %35, %2
  %37 = add i32 %34, %36
  %38 = zext i32 %37 to i64
  %39 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 %38
  %40 = load i8, ptr addrspace(1) %39, align 1, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !21
  %41 = zext i8 %40 to i32
  %42 = add nuw nsw i32 %32, %41
  %43 = urem i32 %12, %2
  %44 = mul i32 %43, %2
  %45 = add i32 %13, -1
  %46 = urem i32 %45, %2
  %47 = add i32 %44, %46
  %48 = zext i32 %47 to i64
  %49 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 %48
  %50 = load i8, ptr addrspace(1) %49, align 1, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !21
  %51 = zext i8 %50 to i32
  %52 = add nuw nsw i32 %42, %51
  %53 = urem i32 %12, %2
  %54 = mul i32 %53, %2
  %55 = add i32 %13, 1
  %56 = urem i32 %55, %2
  %57 = add i32 %54, %56
  %58 = zext i32 %57 to i64
  %59 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 %58
  %60 = load i8, ptr addrspace(1) %59, align 1, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !21
  %61 = zext i8 %60 to i32
  %62 = add nuw nsw i32 %52, %61
  %63 = add i32 %12, 1
  %64 = urem i32 %63, %2
  %65 = mul i32 %64, %2
  %66 = add i32 %13, -1
  %67 = urem i32 %66, %2
  %68 = add i32 %65, %67
  %69 = zext i32 %68 to i64
  %70 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 %69
  %71 = load i8, ptr addrspace(1) %70, align 1, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !21
  %72 = zext i8 %71 to i32
  %73 = add nuw nsw i32 %62, %72
  %74 = urem i32 %63, %2
  %75 = mul i32 %74, %2
  %76 = urem i32 %13, %2
  %77 = add i32 %75, %76
  %78 = zext i32 %77 to i64
  %79 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 %78
  %80 = load i8, ptr addrspace(1) %79, align 1, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !21
  %81 = zext i8 %80 to i32
  %82 = add nuw nsw i32 %73, %81
  %83 = urem i32 %63, %2
  %84 = mul i32 %83, %2
  %85 = add i32 %13, 1
  %86 = urem i32 %85, %2
  %87 = add i32 %84, %86
  %88 = zext i32 %87 to i64
  %89 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 %88
  %90 = load i8, ptr addrspace(1) %89, align 1, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !21
  %91 = zext i8 %90 to i32
  %92 = add nuw nsw i32 %82, %91
  %93 = mul i32 %2, %11
  %94 = add i32 %93, %7
  %95 = zext i32 %94 to i64
  %96 = icmp eq i32 %92, 3
  br i1 %96, label %103, label %97

97:                                               ; preds = %3
  %98 = icmp eq i32 %92, 2
  %99 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 %95
  %100 = load i8, ptr addrspace(1) %99, align 1, !tbaa !20, !alias.scope !15, !noalias !18, !amdgpu.noclobber !21
  %101 = icmp ne i8 %100, 0
  %102 = and i1 %101, %98
  br label %103

103:                                              ; preds = %3, %97
  %104 = phi i1 [ true, %3 ], [ %102, %97 ]
  %105 = zext i1 %104 to i8
  %106 = getelementptr inbounds nuw i8, ptr addrspace(1) %1, i64 %95
  store i8 %105, ptr addrspace(1) %106, align 1, !tbaa !20, !alias.scope !18, !noalias !15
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

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @llvm.experimental.noalias.scope.decl(metadata) #2

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite, inaccessiblemem: readwrite) "amdgpu-flat-work-group-size"="256,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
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
!14 = !{i32 16, i32 16, i32 1}
!15 = !{!16}
!16 = distinct !{!16, !17, !"__clang_ocl_kern_imp_naive_life: argument 0"}
!17 = distinct !{!17, !"__clang_ocl_kern_imp_naive_life"}
!18 = !{!19}
!19 = distinct !{!19, !17, !"__clang_ocl_kern_imp_naive_life: argument 1"}
!20 = !{!7, !7, i64 0}
!21 = !{}
