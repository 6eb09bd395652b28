source_filename = "bfs_level.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nofree norecurse nounwind memory(argmem: readwrite, inaccessiblemem: readwrite)
define protected amdgpu_kernel void @bfs_level(ptr addrspace(1) noalias noundef readonly align 4 captures(none) %0, ptr addrspace(1) noalias noundef readonly align 4 captures(none) %1, ptr addrspace(1) noalias noundef readonly align 4 captures(none) %2, ptr addrspace(1) noalias noundef align 4 captures(none) %3, i32 noundef %4) local_unnamed_addr #0 !kernel_arg_addr_space !10 !kernel_arg_access_qual !11 !kernel_arg_type !12 !kernel_arg_base_type !12 !kernel_arg_type_qual !13 !reqd_work_group_size !14 {
  tail call void @llvm.experimental.noalias.scope.decl(metadata !15)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !18)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !20)
  %6 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %7 = shl i32 %6, 7
  %8 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %9 = add i32 %7, %8
  %10 = zext i32 %9 to i64
  %11 = getelementptr inbounds nuw i32, ptr addrspace(1) %2, i64 %10
  %12 = load i32, ptr addrspace(1) %11, align 4, !tbaa !5, !alias.scope !20, !noalias !22, !amdgpu.noclobber !24
  %13 = icmp eq i32 %12, %4
  br i1 %13, label %14, label %41

14:                                               ; preds = %5
  %15 = getelementptr inbounds nuw i32, ptr addrspace(1) %0, i64 %10
  %16 = load i32, ptr addrspace(1) %15, align 4, !tbaa !5, !alias.scope !15, !noalias !25, !amdgpu.noclobber !24
  %17 = add nuw nsw i64 %10, 1
  %18 = and i64 %17, 4294967295
  %19 = getelementptr inbounds nuw i32, ptr addrspace(1) %0, i64 %18
  %20 = load i32, ptr addrspace(1) %19, align 4, !tbaa !5, !alias.scope !15, !noalias !25, !amdgpu.noclobber !24
  %21 = icmp ult i32 %16, %20
  br i1 %21, label %22, label %41

22:                                               ; preds = %14, %38
  %23 = phi i32 [ %39, %38 ], [ %16, %14 ]
  %24 = zext i32 %23 to i64
  %25 = getelementptr inbounds nuw i32, ptr addrspace(1) %1, i64 %24
  %26 = load i32, ptr addrspace(1) %25, align 4, !tbaa !5, !alias.scope !18, !noalias !26, !amdgpu.noclobber !24
  %27 = zext i32 %26 to i64
  %28 = getelementptr inbounds nuw i32, ptr addrspace(1) %2, i64 %27
  %29 = load i32, ptr addrspace(1) %28, align 4, !tbaa !5, !alias.scope !20, !noalias !22, !amdgpu.noclobber !24
  %30 = icmp ugt i32 %29, %4
  br i1 %30, label %31, label %38

31:                                               ; preds = %22
  %32 = and i32 %26, 31
  %33 = shl nuw i32 1, %32
  %34 = lshr i32 %26, 5
  %35 = zext nneg i32 %34 to i64
  %36 = getelementptr inbounds nuw i32, ptr addrspace(1) %3, i64 %35
  %37 = atomicrmw or ptr addrspace(1) %36, i32 %33 syncscope("agent") monotonic, align 4, !noalias !27, !amdgpu.no.fine.grained.memory !24, !amdgpu.no.remote.memory !24
  br label %38

38:                                               ; preds = %31, %22
  %39 = add nuw i32 %23, 1
  %40 = icmp ult i32 %39, %20
  br i1 %40, label %22, label %41

41:                                               ; preds = %38, %14, %5
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @llvm.experimental.noalias.scope.decl(metadata) #2

attributes #0 = { nofree norecurse nounwind memory(argmem: readwrite, inaccessiblemem: readwrite) "amdgpu-flat-work-group-size"="128,128" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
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
!10 = !{i32 1, i32 1, i32 1, i32 1, i32 0}
!11 = !{!"none", !"none", !"none", !"none", !"none"}
!12 = !{!"uint*", !"uint*", !"uint*", !"uint*", !"uint"}
!13 = !{!"restrict const", !"restrict const", !"restrict const", !"restrict", !""}
!14 = !{i32 128, i32 1, i32 1}
!15 = !{!16}
!16 = distinct !{!16, !17, !"__clang_ocl_kern_imp_bfs_level: argument 0"}
!17 = distinct !{!17, !"__clang_ocl_kern_imp_bfs_level"}
!18 = !{!19}
!19 = distinct !{!19, !17, !"__clang_ocl_kern_imp_bfs_level: argument 1"}
!20 = !{!21}
!21 = distinct !{!21, !17, !"__clang_ocl_kern_imp_bfs_level: argument 2"}
!22 = !{!16, !19, !23}
!23 = distinct !{!23, !17, !"__clang_ocl_kern_imp_bfs_level: argument 3"}
!24 = !{}
!25 = !{!19, !21, !23}
!26 = !{!16, !21, !23}
!27 = !{!16, !19, !21}
