source_filename = "fir_filter.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@fir_filter.window = internal unnamed_addr addrspace(3) global [144 x float] undef, align 4

; Function Attrs: convergent mustprogress nofree norecurse nounwind willreturn
define protected amdgpu_kernel void @fir_filter(ptr addrspace(1) noalias noundef readonly align 4 captures(none) %0, ptr addrspace(1) noalias noundef readonly align 4 captures(none) %1, ptr addrspace(1) noalias noundef writeonly align 4 captures(none) %2) local_unnamed_addr #0 !kernel_arg_addr_space !10 !kernel_arg_access_qual !11 !kernel_arg_type !12 !kernel_arg_base_type !12 !kernel_arg_type_qual !13 !reqd_work_group_size !14 {
  tail call void @llvm.experimental.noalias.scope.decl(metadata !15)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !18)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !20)
  %4 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %5 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %6 = shl i32 %5, 7
  %7 = add i32 %6, %4
  %8 = zext i32 %7 to i64
  %9 = getelementptr inbounds nuw float, ptr addrspace(1) %0, i64 %8
  %10 = load float, ptr addrspace(1) %9, align 4, !tbaa !22, !alias.scope !15, !noalias !24, !amdgpu.noclobber !25
  %11 = getelementptr inbounds nuw float, ptr addrspace(3) @fir_filter.window, i32 %4
  store float %10, ptr addrspace(3) %11, align 4, !tbaa !22, !noalias !26
  %12 = icmp samesign ult i32 %4, 16
  br i1 %12, label %13, label %17

13:                                               ; preds = %3
  %14 = getelementptr inbounds nuw i8, ptr addrspace(3) %11, i32 512
  %15 = getelementptr inbounds nuw i8, ptr addrspace(1) %9, i64 512
  %16 = load float, ptr addrspace(1) %15, align 4, !tbaa !22, !alias.scope !15, !noalias !24, !amdgpu.noclobber !25
  store float %16, ptr addrspace(3) %14, align 4, !tbaa !22, !noalias !26
  br label %17

17:                                               ; preds = %13, %3
  fence syncscope("workgroup") release, !noalias !26
  tail call void @llvm.amdgcn.s.barrier(), !noalias !26
  fence syncscope("workgroup") acquire, !noalias !26
  %18 = load float, ptr addrspace(1) %1, align 4, !tbaa !22, !alias.scope !18, !noalias !27, !amdgpu.noclobber !25
  %19 = load float, ptr addrspace(3) %11, align 4, !tbaa !22, !noalias !26
  %20 = tail call float @llvm.fmuladd.f32(float %18, float %19, float 0.000000e+00)
  %21 = getelementptr inbounds nuw i8, ptr addrspace(1) %1, i64 4
  %22 = load float, ptr addrspace(1) %21, align 4, !tbaa !22, !alias.scope !18, !noalias !27, !amdgpu.noclobber !25
  %23 = getelementptr inbounds nuw i8, ptr addrspace(3) %11, i32 4
  %24 = load float, ptr addrspace(3) %23, align 4, !tbaa !22, !noalias !26
  %25 = tail call float @llvm.fmuladd.f32(float %22, float %24, float %20)
  %26 = getelementptr inbounds nuw i8, ptr addrspace(1) %1, i64 8
  %27 = load float, ptr addrspace(1) %26, align 4, !tbaa !22, !alias.scope !18, !noalias !27, !amdgpu.noclobber !25
  %28 = getelementptr inbounds nuw i8, ptr addrspace(3) %11, i32 8
  %29 = load float, ptr addrspace(3) %28, align 4, !tbaa !22, !noalias !26
  %30 = tail call float @llvm.fmuladd.f32(float %27, float %29, float %25)
  %31 = getelementptr inbounds nuw i8, ptr addrspace(1) %1, i64 12
  %32 = load float, ptr addrspace(1) %31, align 4, !tbaa !22, !alias.scope !18, !noalias !27, !amdgpu.noclobber !25
  %33 = getelementptr inbounds nuw i8, ptr addrspace(3) %11, i32 12
  %34 = load float, ptr addrspace(3) %33, align 4, !tbaa !22, !noalias !26
  %35 = tail call float @llvm.fmuladd.f32(float %32, float %34, float %30)
  %36 = getelementptr inbounds nuw i8, ptr addrspace(1) %1, i64 16
  %37 = load float, ptr addrspace(1) %36, align 4, !tbaa !22, !alias.scope !18, !noalias !27, !amdgpu.noclobber !25
  %38 = getelementptr inbounds nuw i8, ptr addrspace(3) %11, i32 16
  %39 = load float, ptr addrspace(3) %38, align 4, !tbaa !22, !noalias !26
  %40 = tail call float @llvm.fmuladd.f32(float %37, float %39, float %35)
  %41 = getelementptr inbounds nuw i8, ptr addrspace(1) %1, i64 20
  %42 = load float, ptr addrspace(1) %41, align 4, !tbaa !22, !alias.scope !18, !noalias !27, !amdgpu.noclobber !25
  %43 = getelementptr inbounds nuw i8, ptr addrspace(3) %11, i32 20
  %44 = load float, ptr addrspace(3) %43, align 4, !tbaa !22, !noalias !26
  %45 = tail call float @llvm.fmuladd.f32(float %42, float %44, float %40)
  %46 = getelementptr inbounds nuw i8, ptr addrspace(1) %1, i64 24
  %47 = load float, ptr addrspace(1) %46, align 4, !tbaa !22, !alias.scope !18, !noalias !27, !amdgpu.noclobber !25
  %48 = getelementptr inbounds nuw i8, ptr addrspace(3) %11, i32 24
  %49 = load float, ptr addrspace(3) %48, align 4, !tbaa !22, !noalias !26
  %50 = tail call float @llvm.fmuladd.f32(float %47, float %49, float %45)
  %51 = getelementptr inbounds nuw i8, ptr addrspace(1) %1, i64 28
  %52 = load float, ptr addrspace(1) %51, align 4, !tbaa !22, !alias.scope !18, !noalias !27, !amdgpu.noclobber !25
  %53 = getelementptr inbounds nuw i8, ptr addrspace(3) %11, i32 28
  %54 = load float, ptr addrspace(3) %53, align 4, !tbaa !22, !noalias !26
  %55 = tail call float @llvm.fmuladd.f32(float %52, float %54, float %50)
  %56 = getelementptr inbounds nuw i8, ptr addrspace(1) %1, i64 32
  %57 = load float, ptr addrspace(1) %56, align 4, !tbaa !22, !alias.scope !18, !noalias !27, !amdgpu.noclobber !25
  %58 = getelementptr inbounds nuw i8, ptr addrspace(3) %11, i32 32
  %59 = load float, ptr addrspace(3) %58, align 4, !tbaa !22, !noalias !26
  %60 = tail call float @llvm.fmuladd.f32(float %57, float %59, float %55)
  %61 = getelementptr inbounds nuw i8, ptr addrspace(1) %1, i64 36
  %62 = load float, ptr addrspace(1) %61, align 4, !tbaa !22, !alias.scope !18, !noalias !27, !amdgpu.noclobber !25
  %63 = getelementptr inbounds nuw i8, ptr addrspace(3) %11, i32 36
  %64 = load float, ptr addrspace(3) %63, align 4, !tbaa !22, !noalias !26
  %65 = tail call float @llvm.fmuladd.f32(float %62, float %64, float %60)
  %66 = getelementptr inbounds nuw i8, ptr addrspace(1) %1, i64 40
  %67 = load float, ptr addrspace(1) %66, align 4, !tbaa !22, !alias.scope !18, !noalias !27, !amdgpu.noclobber !25
  %68 = getelementptr inbounds nuw i8, ptr addrspace(3) %11, i32 40
  %69 = load float, ptr addrspace(3) %68, align 4, !tbaa !22, !noalias !26
  %70 = tail call float @llvm.fmuladd.f32(float %67, float %69, float %65)
  %71 = getelementptr inbounds nuw i8, ptr addrspace(1) %1, i64 44
  %72 = load float, ptr addrspace(1) %71, align 4, !tbaa !22, !alias.scope !18, !noalias !27, !amdgpu.noclobber !25
  %73 = getelementptr inbounds nuw i8, ptr addrspace(3) %11, i32 44
  %74 = load float, ptr addrspace(3) %73, align 4, !tbaa !22, !noalias !26
  %75 = tail call float @llvm.fmuladd.f32(float %72, float %74, float %70)
  %76 = getelementptr inbounds nuw i8, ptr addrspace(1) %1, i64 48
  %77 = load float, ptr addrspace(1) %76, align 4, !tbaa !22, !alias.scope !18, !noalias !27, !amdgpu.noclobber !25
  %78 = getelementptr inbounds nuw i8, ptr addrspace(3) %11, i32 48
  %79 = load float, ptr addrspace(3) %78, align 4, !tbaa !22, !noalias !26
  %80 = tail call float @llvm.fmuladd.f32(float %77, float %79, float %75)
  %81 = getelementptr inbounds nuw i8, ptr addrspace(1) %1, i64 52
  %82 = load float, ptr addrspace(1) %81, align 4, !tbaa !22, !alias.scope !18, !noalias !27, !amdgpu.noclobber !25
  %83 = getelementptr inbounds nuw i8, ptr addrspace(3) %11, i32 52
  %84 = load float, ptr addrspace(3) %83, align 4, !tbaa !22, !noalias !26
  %85 = tail call float @llvm.fmuladd.f32(float %82, float %84, float %80)
  %86 = getelementptr inbounds nuw i8, ptr addrspace(1) %1, i64 56
  %87 = load float, ptr addrspace(1) %86, align 4, !tbaa !22, !alias.scope !18, !noalias !27, !amdgpu.noclobber !25
  %88 = getelementptr inbounds nuw i8, ptr addrspace(3) %11, i32 56
  %89 = load float, ptr addrspace(3) %88, align 4, !tbaa !22, !noalias !26
  %90 = tail call float @llvm.fmuladd.f32(float %87, float %89, float %85)
  %91 = getelementptr inbounds nuw i8, ptr addrspace(1) %1, i64 60
  %92 = load float, ptr addrspace(1) %91, align 4, !tbaa !22, !alias.scope !18, !noalias !27, !amdgpu.noclobber !25
  %93 = getelementptr inbounds nuw i8, ptr addrspace(3) %11, i32 60
  %94 = load float, ptr addrspace(3) %93, align 4, !tbaa !22, !noalias !26
  %95 = tail call float @llvm.fmuladd.f32(float %92, float %94, float %90)
  %96 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %8
  store float %95, ptr addrspace(1) %96, align 4, !tbaa !22, !alias.scope !20, !noalias !28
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

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @llvm.experimental.noalias.scope.decl(metadata) #4

attributes #0 = { convergent mustprogress nofree norecurse nounwind willreturn "amdgpu-flat-work-group-size"="128,128" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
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
!10 = !{i32 1, i32 1, i32 1}
!11 = !{!"none", !"none", !"none"}
!12 = !{!"float*", !"float*", !"float*"}
!13 = !{!"restrict const", !"restrict const", !"restrict"}
!14 = !{i32 128, i32 1, i32 1}
!15 = !{!16}
!16 = distinct !{!16, !17, !"__clang_ocl_kern_imp_fir_filter: argument 0"}
!17 = distinct !{!17, !"__clang_ocl_kern_imp_fir_filter"}
!18 = !{!19}
!19 = distinct !{!19, !17, !"__clang_ocl_kern_imp_fir_filter: argument 1"}
!20 = !{!21}
!21 = distinct !{!21, !17, !"__clang_ocl_kern_imp_fir_filter: argument 2"}
!22 = !{!23, !23, i64 0}
!23 = !{!"float", !7, i64 0}
!24 = !{!19, !21}
!25 = !{}
!26 = !{!16, !19, !21}
!27 = !{!16, !21}
!28 = !{!16, !19}
