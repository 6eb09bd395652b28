source_filename = "rms_norm.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@rms_norm.partial = internal unnamed_addr addrspace(3) global [128 x float] undef, align 4

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @rms_norm(ptr addrspace(1) noalias noundef readonly align 4 captures(none) %0, ptr addrspace(1) noalias noundef readonly align 4 captures(none) %1, ptr addrspace(1) noalias noundef writeonly align 4 captures(none) %2, i32 noundef %3) local_unnamed_addr #0 !kernel_arg_addr_space !10 !kernel_arg_access_qual !11 !kernel_arg_type !12 !kernel_arg_base_type !12 !kernel_arg_type_qual !13 !reqd_work_group_size !14 {
  tail call void @llvm.experimental.noalias.scope.decl(metadata !15)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !18)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !20)
  %5 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %6 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %7 = mul i32 %3, %6
  %8 = icmp ult i32 %5, %3
  br i1 %8, label %13, label %9

9:                                                ; preds = %13, %4
  %10 = phi float [ 0.000000e+00, %4 ], [ %20, %13 ]
  %11 = getelementptr inbounds nuw float, ptr addrspace(3) @rms_norm.partial, i32 %5
  store float %10, ptr addrspace(3) %11, align 4, !tbaa !22, !noalias !24
  fence syncscope("workgroup") release, !noalias !24
  tail call void @llvm.amdgcn.s.barrier(), !noalias !24
  fence syncscope("workgroup") acquire, !noalias !24
  %12 = icmp samesign ult i32 %5, 64
  br i1 %12, label %23, label %28

13:                                               ; preds = %4, %13
  %14 = phi float [ %20, %13 ], [ 0.000000e+00, %4 ]
  %15 = phi i32 [ %21, %13 ], [ %5, %4 ]
  %16 = add i32 %15, %7
  %17 = zext i32 %16 to i64
  %18 = getelementptr inbounds nuw float, ptr addrspace(1) %0, i64 %17
  %19 = load float, ptr addrspace(1) %18, align 4, !tbaa !22, !alias.scope !15, !noalias !25, !amdgpu.noclobber !26
  %20 = tail call float @llvm.fmuladd.f32(float %19, float %19, float %14)
  %21 = add i32 %15, 128
  %22 = icmp ult i32 %21, %3
  br i1 %22, label %13, label %9

23:                                               ; preds = %9
  %24 = getelementptr inbounds nuw i8, ptr addrspace(3) %11, i32 256
  %25 = load float, ptr addrspace(3) %24, align 4, !tbaa !22, !noalias !24
  %26 = load float, ptr addrspace(3) %11, align 4, !tbaa !22, !noalias !24
  %27 = fadd float %25, %26
  store float %27, ptr addrspace(3) %11, align 4, !tbaa !22, !noalias !24
  br label %28

28:                                               ; preds = %23, %9
  fence syncscope("workgroup") release, !noalias !24
  tail call void @llvm.amdgcn.s.barrier(), !noalias !24
  fence syncscope("workgroup") acquire, !noalias !24
  %29 = icmp samesign ult i32 %5, 32
  br i1 %29, label %30, label %35

30:                                               ; preds = %28
  %31 = getelementptr inbounds nuw i8, ptr addrspace(3) %11, i32 128
  %32 = load float, ptr addrspace(3) %31, align 4, !tbaa !22, !noalias !24
  %33 = load float, ptr addrspace(3) %11, align 4, !tbaa !22, !noalias !24
  %34 = fadd float %32, %33
  store float %34, ptr addrspace(3) %11, align 4, !tbaa !22, !noalias !24
  br label %35

35:                                               ; preds = %30, %28
  fence syncscope("workgroup") release, !noalias !24
  tail call void @llvm.amdgcn.s.barrier(), !noalias !24
  fence syncscope("workgroup") acquire, !noalias !24
  %36 = icmp samesign ult i32 %5, 16
  br i1 %36, label %37, label %42

37:                                               ; preds = %35
  %38 = getelementptr inbounds nuw i8, ptr addrspace(3) %11, i32 64
  %39 = load float, ptr addrspace(3) %38, align 4, !tbaa !22, !noalias !24
  %40 = load float, ptr addrspace(3) %11, align 4, !tbaa !22, !noalias !24
  %41 = fadd float %39, %40
  store float %41, ptr addrspace(3) %11, align 4, !tbaa !22, !noalias !24
  br label %42

42:                                               ; preds = %37, %35
  fence syncscope("workgroup") release, !noalias !24
  tail call void @llvm.amdgcn.s.barrier(), !noalias !24
  fence syncscope("workgroup") acquire, !noalias !24
  %43 = icmp samesign ult i32 %5, 8
  br i1 %43, label %44, label %49

44:                                               ; preds = %42
  %45 = getelementptr inbounds nuw i8, ptr addrspace(3) %11, i32 32
  %46 = load float, ptr addrspace(3) %45, align 4, !tbaa !22, !noalias !24
  %47 = load float, ptr addrspace(3) %11, align 4, !tbaa !22, !noalias !24
  %48 = fadd float %46, %47
  store float %48, ptr addrspace(3) %11, align 4, !tbaa !22, !noalias !24
  br label %49

49:                                               ; preds = %44, %42
  fence syncscope("workgroup") release, !noalias !24
  tail call void @llvm.amdgcn.s.barrier(), !noalias !24
  fence syncscope("workgroup") acquire, !noalias !24
  %50 = icmp samesign ult i32 %5, 4
  br i1 %50, label %51, label %56

51:                                               ; preds = %49
  %52 = getelementptr inbounds nuw i8, ptr addrspace(3) %11, i32 16
  %53 = load float, ptr addrspace(3) %52, align 4, !tbaa !22, !noalias !24
  %54 = load float, ptr addrspace(3) %11, align 4, !tbaa !22, !noalias !24
  %55 = fadd float %53, %54
  store float %55, ptr addrspace(3) %11, align 4, !tbaa !22, !noalias !24
  br label %56

56:                                               ; preds = %51, %49
  fence syncscope("workgroup") release, !noalias !24
  tail call void @llvm.amdgcn.s.barrier(), !noalias !24
  fence syncscope("workgroup") acquire, !noalias !24
  %57 = icmp samesign ult i32 %5, 2
  br i1 %57, label %58, label %63

58:                                               ; preds = %56
  %59 = getelementptr inbounds nuw i8, ptr addrspace(3) %11, i32 8
  %60 = load float, ptr addrspace(3) %59, align 4, !tbaa !22, !noalias !24
  %61 = load float, ptr addrspace(3) %11, align 4, !tbaa !22, !noalias !24
  %62 = fadd float %60, %61
  store float %62, ptr addrspace(3) %11, align 4, !tbaa !22, !noalias !24
  br label %63

63:                                               ; preds = %58, %56
  fence syncscope("workgroup") release, !noalias !24
  tail call void @llvm.amdgcn.s.barrier(), !noalias !24
  fence syncscope("workgroup") acquire, !noalias !24
  %64 = icmp eq i32 %5, 0
  br i1 %64, label %65, label %70

65:                                               ; preds = %63
  %66 = load <2 x float>, ptr addrspace(3) %11, align 4, !tbaa !22, !noalias !24
  %67 = extractelement <2 x float> %66, i64 0
  %68 = extractelement <2 x float> %66, i64 1
  %69 = fadd float %68, %67
  store float %69, ptr addrspace(3) %11, align 4, !tbaa !22, !noalias !24
  br label %70

70:                                               ; preds = %65, %63
  fence syncscope("workgroup") release, !noalias !24
  tail call void @llvm.amdgcn.s.barrier(), !noalias !24
  fence syncscope("workgroup") acquire, !noalias !24
  %71 = load float, ptr addrspace(3) @rms_norm.partial, align 4, !tbaa !22, !noalias !24
  %72 = uitofp i32 %3 to float
  %73 = fdiv float %71, %72
  %74 = fadd float %73, 0x3EE4F8B580000000
  %75 = tail call fastcc float @llvm.sqrt.f32(float noundef %74) #5
  %76 = fdiv float 1.000000e+00, %75
  br i1 %8, label %77, label %91

77:                                               ; preds = %70, %77
  %78 = phi i32 [ %89, %77 ], [ %5, %70 ]
  %79 = add i32 %78, %7
  %80 = zext i32 %79 to i64
  %81 = getelementptr inbounds nuw float, ptr addrspace(1) %0, i64 %80
  %82 = load float, ptr addrspace(1) %81, align 4, !tbaa !22, !alias.scope !15, !noalias !25, !amdgpu.noclobber !26
  %83 = fmul float %76, %82
  %84 = zext i32 %78 to i64
  %85 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %84
  %86 = load float, ptr addrspace(1) %85, align 4, !tbaa !22, !alias.scope !18, !noalias !27, !amdgpu.noclobber !26
  %87 = fmul float %83, %86
  %88 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %80
  store float %87, ptr addrspace(1) %88, align 4, !tbaa !22, !alias.scope !20, !noalias !28
  %89 = add i32 %78, 128
  %90 = icmp ult i32 %89, %3
  br i1 %90, label %77, label %91

91:                                               ; preds = %77, %70
  ret void
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #3

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.sqrt.f32(float) #1

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @llvm.experimental.noalias.scope.decl(metadata) #4

attributes #0 = { convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="128,128" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #4 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }
attributes #5 = { convergent nounwind willreturn memory(none) }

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
!14 = !{i32 128, i32 1, i32 1}
!15 = !{!16}
!16 = distinct !{!16, !17, !"__clang_ocl_kern_imp_rms_norm: argument 0"}
!17 = distinct !{!17, !"__clang_ocl_kern_imp_rms_norm"}
!18 = !{!19}
!19 = distinct !{!19, !17, !"__clang_ocl_kern_imp_rms_norm: argument 1"}
!20 = !{!21}
!21 = distinct !{!21, !17, !"__clang_ocl_kern_imp_rms_norm: argument 2"}
!22 = !{!23, !23, i64 0}
!23 = !{!"float", !7, i64 0}
!24 = !{!16, !19, !21}
!25 = !{!19, !21}
!26 = !{}
!27 = !{!16, !21}
!28 = !{!16, !19}
