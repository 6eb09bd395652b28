source_filename = "naive_dot.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@naive_dot.partial = internal unnamed_addr addrspace(3) global [256 x float] undef, align 4

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @naive_dot(ptr addrspace(1) noalias noundef readonly align 4 captures(none) %0, ptr addrspace(1) noalias noundef readonly align 4 captures(none) %1, ptr addrspace(1) noalias noundef writeonly align 4 captures(none) %2, i32 noundef %3) local_unnamed_addr #0 !kernel_arg_addr_space !10 !kernel_arg_access_qual !11 !kernel_arg_type !12 !kernel_arg_base_type !12 !kernel_arg_type_qual !13 !reqd_work_group_size !14 {
  tail call void @llvm.experimental.noalias.scope.decl(metadata !15)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !18)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !20)
  %5 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %6 = getelementptr inbounds nuw float, ptr addrspace(3) @naive_dot.partial, i32 %5
  store float 0.000000e+00, ptr addrspace(3) %6, align 4, !tbaa !22, !noalias !24
  %7 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %8 = zext i32 %7 to i64
  %9 = shl i32 %7, 8
  %10 = add i32 %9, %5
  %11 = icmp ugt i32 %3, %10
  br i1 %11, label %12, label %20

12:                                               ; preds = %4
  %13 = zext i32 %10 to i64
  %14 = tail call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %15 = load i32, ptr addrspace(4) %14, align 4, !tbaa !5
  %16 = zext i32 %15 to i64
  %17 = shl nuw nsw i64 %16, 8
  %18 = and i64 %17, 4294967040
  br label %22

19:                                               ; preds = %22
  store float %30, ptr addrspace(3) %6, align 4, !tbaa !22, !noalias !24
  br label %20

20:                                               ; preds = %19, %4
  fence syncscope("workgroup") release, !noalias !24
  tail call void @llvm.amdgcn.s.barrier(), !noalias !24
  fence syncscope("workgroup") acquire, !noalias !24
  %21 = icmp samesign ult i32 %5, 128
  br i1 %21, label %34, label %39

22:                                               ; preds = %12, %22
  %23 = phi float [ 0.000000e+00, %12 ], [ %30, %22 ]
  %24 = phi i64 [ %13, %12 ], [ %31, %22 ]
  %25 = and i64 %24, 4294967295
  %26 = getelementptr inbounds nuw float, ptr addrspace(1) %0, i64 %25
  %27 = load float, ptr addrspace(1) %26, align 4, !tbaa !22, !alias.scope !15, !noalias !25, !amdgpu.noclobber !26
  %28 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %25
  %29 = load float, ptr addrspace(1) %28, align 4, !tbaa !22, !alias.scope !18, !noalias !27, !amdgpu.noclobber !26
  %30 = tail call float @llvm.fmuladd.f32(float %27, float %29, float %23)
  %31 = add nuw nsw i64 %18, %25
  %32 = trunc i64 %31 to i32
  %33 = icmp ugt i32 %3, %32
  br i1 %33, label %22, label %19

34:                                               ; preds = %20
  %35 = getelementptr inbounds nuw i8, ptr addrspace(3) %6, i32 512
  %36 = load float, ptr addrspace(3) %35, align 4, !tbaa !22, !noalias !24
  %37 = load float, ptr addrspace(3) %6, align 4, !tbaa !22, !noalias !24
  %38 = fadd float %36, %37
  store float %38, ptr addrspace(3) %6, align 4, !tbaa !22, !noalias !24
  br label %39

39:                                               ; preds = %34, %20
  fence syncscope("workgroup") release, !noalias !24
  tail call void @llvm.amdgcn.s.barrier(), !noalias !24
  fence syncscope("workgroup") acquire, !noalias !24
  %40 = icmp samesign ult i32 %5, 64
  br i1 %40, label %41, label %46

41:                                               ; preds = %39
  %42 = getelementptr inbounds nuw i8, ptr addrspace(3) %6, i32 256
  %43 = load float, ptr addrspace(3) %42, align 4, !tbaa !22, !noalias !24
  %44 = load float, ptr addrspace(3) %6, align 4, !tbaa !22, !noalias !24
  %45 = fadd float %43, %44
  store float %45, ptr addrspace(3) %6, align 4, !tbaa !22, !noalias !24
  br label %46

46:                                               ; preds = %41, %39
  fence syncscope("workgroup") release, !noalias !24
  tail call void @llvm.amdgcn.s.barrier(), !noalias !24
  fence syncscope("workgroup") acquire, !noalias !24
  %47 = icmp samesign ult i32 %5, 32
  br i1 %47, label %48, label %53

48:                                               ; preds = %46
  %49 = getelementptr inbounds nuw i8, ptr addrspace(3) %6, i32 128
  %50 = load float, ptr addrspace(3) %49, align 4, !tbaa !22, !noalias !24
  %51 = load float, ptr addrspace(3) %6, align 4, !tbaa !22, !noalias !24
  %52 = fadd float %50, %51
  store float %52, ptr addrspace(3) %6, align 4, !tbaa !22, !noalias !24
  br label %53

53:                                               ; preds = %48, %46
  fence syncscope("workgroup") release, !noalias !24
  tail call void @llvm.amdgcn.s.barrier(), !noalias !24
  fence syncscope("workgroup") acquire, !noalias !24
  %54 = icmp samesign ult i32 %5, 16
  br i1 %54, label %55, label %60

55:                                               ; preds = %53
  %56 = getelementptr inbounds nuw i8, ptr addrspace(3) %6, i32 64
  %57 = load float, ptr addrspace(3) %56, align 4, !tbaa !22, !noalias !24
  %58 = load float, ptr addrspace(3) %6, align 4, !tbaa !22, !noalias !24
  %59 = fadd float %57, %58
  store float %59, ptr addrspace(3) %6, align 4, !tbaa !22, !noalias !24
  br label %60

60:                                               ; preds = %55, %53
  fence syncscope("workgroup") release, !noalias !24
  tail call void @llvm.amdgcn.s.barrier(), !noalias !24
  fence syncscope("workgroup") acquire, !noalias !24
  %61 = icmp samesign ult i32 %5, 8
  br i1 %61, label %62, label %67

62:                                               ; preds = %60
  %63 = getelementptr inbounds nuw i8, ptr addrspace(3) %6, i32 32
  %64 = load float, ptr addrspace(3) %63, align 4, !tbaa !22, !noalias !24
  %65 = load float, ptr addrspace(3) %6, align 4, !tbaa !22, !noalias !24
  %66 = fadd float %64, %65
  store float %66, ptr addrspace(3) %6, align 4, !tbaa !22, !noalias !24
  br label %67

67:                                               ; preds = %62, %60
  fence syncscope("workgroup") release, !noalias !24
  tail call void @llvm.amdgcn.s.barrier(), !noalias !24
  fence syncscope("workgroup") acquire, !noalias !24
  %68 = icmp samesign ult i32 %5, 4
  br i1 %68, label %69, label %74

69:                                               ; preds = %67
  %70 = getelementptr inbounds nuw i8, ptr addrspace(3) %6, i32 16
  %71 = load float, ptr addrspace(3) %70, align 4, !tbaa !22, !noalias !24
  %72 = load float, ptr addrspace(3) %6, align 4, !tbaa !22, !noalias !24
  %73 = fadd float %71, %72
  store float %73, ptr addrspace(3) %6, align 4, !tbaa !22, !noalias !24
  br label %74

74:                                               ; preds = %69, %67
  fence syncscope("workgroup") release, !noalias !24
  tail call void @llvm.amdgcn.s.barrier(), !noalias !24
  fence syncscope("workgroup") acquire, !noalias !24
  %75 = icmp samesign ult i32 %5, 2
  br i1 %75, label %76, label %81

76:                                               ; preds = %74
  %77 = getelementptr inbounds nuw i8, ptr addrspace(3) %6, i32 8
  %78 = load float, ptr addrspace(3) %77, align 4, !tbaa !22, !noalias !24
  %79 = load float, ptr addrspace(3) %6, align 4, !tbaa !22, !noalias !24
  %80 = fadd float %78, %79
  store float %80, ptr addrspace(3) %6, align 4, !tbaa !22, !noalias !24
  br label %81

81:                                               ; preds = %76, %74
  fence syncscope("workgroup") release, !noalias !24
  tail call void @llvm.amdgcn.s.barrier(), !noalias !24
  fence syncscope("workgroup") acquire, !noalias !24
  %82 = icmp eq i32 %5, 0
  br i1 %82, label %83, label %88

83:                                               ; preds = %81
  %84 = load <2 x float>, ptr addrspace(3) %6, align 4, !tbaa !22, !noalias !24
  %85 = extractelement <2 x float> %84, i64 0
  %86 = extractelement <2 x float> %84, i64 1
  %87 = fadd float %86, %85
  store float %87, ptr addrspace(3) %6, align 4, !tbaa !22, !noalias !24
  br label %88

88:                                               ; preds = %83, %81
  fence syncscope("workgroup") release, !noalias !24
  tail call void @llvm.amdgcn.s.barrier(), !noalias !24
  fence syncscope("workgroup") acquire, !noalias !24
  %89 = icmp eq i32 %5, 0
  br i1 %89, label %90, label %93

90:                                               ; preds = %88
  %91 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %8
  %92 = load float, ptr addrspace(3) @naive_dot.partial, align 4, !tbaa !22, !noalias !24
  store float %92, ptr addrspace(1) %91, align 4, !tbaa !22, !alias.scope !20, !noalias !28
  br label %93

93:                                               ; preds = %88, %90
  ret void
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #2

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #3

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @llvm.experimental.noalias.scope.decl(metadata) #4

attributes #0 = { convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="256,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #4 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }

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
!12 = !{!"float*", !"float*", !"float*", !"uint"}
!13 = !{!"restrict const", !"restrict const", !"restrict", !""}
!14 = !{i32 256, i32 1, i32 1}
!15 = !{!16}
!16 = distinct !{!16, !17, !"__clang_ocl_kern_imp_naive_dot: argument 0"}
!17 = distinct !{!17, !"__clang_ocl_kern_imp_naive_dot"}
!18 = !{!19}
!19 = distinct !{!19, !17, !"__clang_ocl_kern_imp_naive_dot: argument 1"}
!20 = !{!21}
!21 = distinct !{!21, !17, !"__clang_ocl_kern_imp_naive_dot: argument 2"}
!22 = !{!23, !23, i64 0}
!23 = !{!"float", !7, i64 0}
!24 = !{!16, !19, !21}
!25 = !{!19, !21}
!26 = !{}
!27 = !{!16, !21}
!28 = !{!16, !19}
