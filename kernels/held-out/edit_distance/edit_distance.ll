source_filename = "edit_distance.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite, inaccessiblemem: readwrite)
define protected amdgpu_kernel void @edit_distance(ptr addrspace(1) noalias noundef readonly align 1 captures(none) %0, ptr addrspace(1) noalias noundef readonly align 1 captures(none) %1, ptr addrspace(1) noalias noundef writeonly align 4 captures(none) %2, i32 noundef %3) local_unnamed_addr #0 !kernel_arg_addr_space !10 !kernel_arg_access_qual !11 !kernel_arg_type !12 !kernel_arg_base_type !12 !kernel_arg_type_qual !13 !reqd_work_group_size !14 {
  tail call void @llvm.experimental.noalias.scope.decl(metadata !15)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !18)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !20)
  %5 = icmp eq i32 %3, 0
  %6 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %7 = shl i32 %6, 6
  %8 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %9 = add i32 %7, %8
  %10 = zext i32 %9 to i64
  br i1 %5, label %130, label %11

11:                                               ; preds = %4
  %12 = mul nuw nsw i64 %10, 12
  %13 = getelementptr i8, ptr addrspace(1) %0, i64 %12
  %14 = getelementptr i8, ptr addrspace(1) %13, i64 2
  %15 = load i8, ptr addrspace(1) %14, align 1, !tbaa !22, !alias.scope !15, !noalias !23
  %16 = getelementptr i8, ptr addrspace(1) %13, i64 3
  %17 = load i8, ptr addrspace(1) %16, align 1, !tbaa !22, !alias.scope !15, !noalias !23
  %18 = getelementptr i8, ptr addrspace(1) %13, i64 4
  %19 = load i8, ptr addrspace(1) %18, align 1, !tbaa !22, !alias.scope !15, !noalias !23
  %20 = getelementptr i8, ptr addrspace(1) %13, i64 5
  %21 = load i8, ptr addrspace(1) %20, align 1, !tbaa !22, !alias.scope !15, !noalias !23
  %22 = getelementptr i8, ptr addrspace(1) %13, i64 6
  %23 = load i8, ptr addrspace(1) %22, align 1, !tbaa !22, !alias.scope !15, !noalias !23
  %24 = getelementptr i8, ptr addrspace(1) %13, i64 7
  %25 = load i8, ptr addrspace(1) %24, align 1, !tbaa !22, !alias.scope !15, !noalias !23
  %26 = getelementptr i8, ptr addrspace(1) %13, i64 8
  %27 = load i8, ptr addrspace(1) %26, align 1, !tbaa !22, !alias.scope !15, !noalias !23
  %28 = getelementptr i8, ptr addrspace(1) %13, i64 9
  %29 = load i8, ptr addrspace(1) %28, align 1, !tbaa !22, !alias.scope !15, !noalias !23
  %30 = load i8, ptr addrspace(1) %13, align 1, !tbaa !22, !alias.scope !15, !noalias !23
  %31 = getelementptr i8, ptr addrspace(1) %13, i64 1
  %32 = load i8, ptr addrspace(1) %31, align 1, !tbaa !22, !alias.scope !15, !noalias !23
  %33 = getelementptr i8, ptr addrspace(1) %13, i64 10
  %34 = load i8, ptr addrspace(1) %33, align 1, !tbaa !22, !alias.scope !15, !noalias !23
  %35 = getelementptr i8, ptr addrspace(1) %13, i64 11
  %36 = load i8, ptr addrspace(1) %35, align 1, !tbaa !22, !alias.scope !15, !noalias !23
  br label %37

37:                                               ; preds = %11, %37
  %38 = phi i32 [ 12, %11 ], [ %127, %37 ]
  %39 = phi i32 [ 11, %11 ], [ %121, %37 ]
  %40 = phi i32 [ 10, %11 ], [ %115, %37 ]
  %41 = phi i32 [ 9, %11 ], [ %109, %37 ]
  %42 = phi i32 [ 8, %11 ], [ %103, %37 ]
  %43 = phi i32 [ 7, %11 ], [ %97, %37 ]
  %44 = phi i32 [ 6, %11 ], [ %91, %37 ]
  %45 = phi i32 [ 5, %11 ], [ %85, %37 ]
  %46 = phi i32 [ 4, %11 ], [ %79, %37 ]
  %47 = phi i32 [ 3, %11 ], [ %73, %37 ]
  %48 = phi i32 [ 2, %11 ], [ %67, %37 ]
  %49 = phi i32 [ 1, %11 ], [ %61, %37 ]
  %50 = phi i32 [ 0, %11 ], [ %128, %37 ]
  %51 = phi i32 [ 0, %11 ], [ %52, %37 ]
  %52 = add i32 %51, 1
  %53 = zext i32 %50 to i64
  %54 = getelementptr inbounds nuw i8, ptr addrspace(1) %1, i64 %53
  %55 = load i8, ptr addrspace(1) %54, align 1, !tbaa !22, !alias.scope !18, !noalias !24, !amdgpu.noclobber !25
  %56 = icmp ne i8 %30, %55
  %57 = zext i1 %56 to i32
  %58 = add i32 %51, %57
  %59 = tail call noundef i32 @llvm.umin.i32(i32 %52, i32 %49)
  %60 = add i32 %59, 1
  %61 = tail call noundef i32 @llvm.umin.i32(i32 %60, i32 %58)
  %62 = icmp ne i8 %32, %55
  %63 = zext i1 %62 to i32
  %64 = add i32 %49, %63
  %65 = tail call noundef i32 @llvm.umin.i32(i32 %61, i32 %48)
  %66 = add i32 %65, 1
  %67 = tail call noundef i32 @llvm.umin.i32(i32 %66, i32 %64)
  %68 = icmp ne i8 %15, %55
  %69 = zext i1 %68 to i32
  %70 = add i32 %48, %69
  %71 = tail call noundef i32 @llvm.umin.i32(i32 %67, i32 %47)
  %72 = add i32 %71, 1
  %73 = tail call noundef i32 @llvm.umin.i32(i32 %72, i32 %70)
  %74 = icmp ne i8 %17, %55
  %75 = zext i1 %74 to i32
  %76 = add i32 %47, %75
  %77 = tail call noundef i32 @llvm.umin.i32(i32 %73, i32 %46)
  %78 = add i32 %77, 1
  %79 = tail call noundef i32 @llvm.umin.i32(i32 %78, i32 %76)
  %80 = icmp ne i8 %19, %55
  %81 = zext i1 %80 to i32
  %82 = add i32 %46, %81
  %83 = tail call noundef i32 @llvm.umin.i32(i32 %79, i32 %45)
  %84 = add i32 %83, 1
  %85 = tail call noundef i32 @llvm.umin.i32(i32 %84, i32 %82)
  %86 = icmp ne i8 %21, %55
  %87 = zext i1 %86 to i32
  %88 = add i32 %45, %87
  %89 = tail call noundef i32 @llvm.umin.i32(i32 %85, i32 %44)
  %90 = add i32 %89, 1
  %91 = tail call noundef i32 @llvm.umin.i32(i32 %90, i32 %88)
  %92 = icmp ne i8 %23, %55
  %93 = zext i1 %92 to i32
  %94 = add i32 %44, %93
  %95 = tail call noundef i32 @llvm.umin.i32(i32 %91, i32 %43)
  %96 = add i32 %95, 1
  %97 = tail call noundef i32 @llvm.umin.i32(i32 %96, i32 %94)
  %98 = icmp ne i8 %25, %55
  %99 = zext i1 %98 to i32
  %100 = add i32 %43, %99
  %101 = tail call noundef i32 @llvm.umin.i32(i32 %97, i32 %42)
  %102 = add i32 %101, 1
  %103 = tail call noundef i32 @llvm.umin.i32(i32 %102, i32 %100)
  %104 = icmp ne i8 %27, %55
  %105 = zext i1 %104 to i32
  %106 = add i32 %42, %105
  %107 = tail call noundef i32 @llvm.umin.i32(i32 %103, i32 %41)
  %108 = add i32 %107, 1
  %109 = tail call noundef i32 @llvm.umin.i32(i32 %108, i32 %106)
  %110 = icmp ne i8 %29, %55
  %111 = zext i1 %110 to i32
  %112 = add i32 %41, %111
  %113 = tail call noundef i32 @llvm.umin.i32(i32 %109, i32 %40)
  %114 = add i32 %113, 1
  %115 = tail call noundef i32 @llvm.umin.i32(i32 %114, i32 %112)
  %116 = icmp ne i8 %34, %55
  %117 = zext i1 %116 to i32
  %118 = add i32 %40, %117
  %119 = tail call noundef i32 @llvm.umin.i32(i32 %115, i32 %39)
  %120 = add i32 %119, 1
  %121 = tail call noundef i32 @llvm.umin.i32(i32 %120, i32 %118)
  %122 = icmp ne i8 %36, %55
  %123 = zext i1 %122 to i32
  %124 = add i32 %39, %123
  %125 = tail call noundef i32 @llvm.umin.i32(i32 %121, i32 %38)
  %126 = add i32 %125, 1
  %127 = tail call noundef i32 @llvm.umin.i32(i32 %126, i32 %124)
  %128 = add nuw i32 %50, 1
  %129 = icmp eq i32 %128, %3
  br i1 %129, label %130, label %37

130:                                              ; preds = %37, %4
  %131 = phi i32 [ 12, %4 ], [ %127, %37 ]
  %132 = getelementptr inbounds nuw i32, ptr addrspace(1) %2, i64 %10
  store i32 %131, ptr addrspace(1) %132, align 4, !tbaa !5, !alias.scope !20, !noalias !26
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.umin.i32(i32, i32) #2

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @llvm.experimental.noalias.scope.decl(metadata) #3

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite, inaccessiblemem: readwrite) "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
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
!12 = !{!"uchar*", !"uchar*", !"uint*", !"uint"}
!13 = !{!"restrict const", !"restrict const", !"restrict", !""}
!14 = !{i32 64, i32 1, i32 1}
!15 = !{!16}
!16 = distinct !{!16, !17, !"__clang_ocl_kern_imp_edit_distance: argument 0"}
!17 = distinct !{!17, !"__clang_ocl_kern_imp_edit_distance"}
!18 = !{!19}
!19 = distinct !{!19, !17, !"__clang_ocl_kern_imp_edit_distance: argument 1"}
!20 = !{!21}
!21 = distinct !{!21, !17, !"__clang_ocl_kern_imp_edit_distance: argument 2"}
!22 = !{!7, !7, i64 0}
!23 = !{!19, !21}
!24 = !{!16, !21}
!25 = !{}
!26 = !{!16, !19}
