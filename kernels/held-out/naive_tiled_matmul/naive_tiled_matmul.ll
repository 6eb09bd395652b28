source_filename = "naive_tiled_matmul.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@naive_tiled_matmul.a_tile = internal unnamed_addr addrspace(3) global [16 x [16 x float]] undef, align 4
@naive_tiled_matmul.b_tile = internal unnamed_addr addrspace(3) global [16 x [16 x float]] undef, align 4

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @naive_tiled_matmul(ptr addrspace(1) noalias noundef readonly align 4 captures(none) %0, ptr addrspace(1) noalias noundef readonly align 4 captures(none) %1, ptr addrspace(1) noalias noundef writeonly align 4 captures(none) %2, i32 noundef %3, i32 noundef %4) local_unnamed_addr #0 !kernel_arg_addr_space !10 !kernel_arg_access_qual !11 !kernel_arg_type !12 !kernel_arg_base_type !12 !kernel_arg_type_qual !13 !reqd_work_group_size !14 {
  tail call void @llvm.experimental.noalias.scope.decl(metadata !15)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !18)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !20)
  %6 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %7 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %8 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %9 = shl i32 %8, 4
  %10 = add i32 %9, %6
  %11 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %12 = shl i32 %11, 4
  %13 = add i32 %12, %7
  %14 = sdiv i32 %4, 16
  %15 = icmp sgt i32 %4, 15
  br i1 %15, label %16, label %118

16:                                               ; preds = %5
  %17 = mul nsw i32 %4, %13
  %18 = add i32 %17, %6
  %19 = getelementptr inbounds nuw [16 x float], ptr addrspace(3) @naive_tiled_matmul.a_tile, i32 %7
  %20 = getelementptr inbounds nuw float, ptr addrspace(3) %19, i32 %6
  %21 = getelementptr inbounds nuw [16 x float], ptr addrspace(3) @naive_tiled_matmul.b_tile, i32 %7
  %22 = getelementptr inbounds nuw float, ptr addrspace(3) %21, i32 %6
  %23 = getelementptr inbounds nuw float, ptr addrspace(3) @naive_tiled_matmul.b_tile, i32 %6
  %24 = getelementptr inbounds nuw i8, ptr addrspace(3) %19, i32 4
  %25 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 64
  %26 = getelementptr inbounds nuw i8, ptr addrspace(3) %19, i32 8
  %27 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 128
  %28 = getelementptr inbounds nuw i8, ptr addrspace(3) %19, i32 12
  %29 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 192
  %30 = getelementptr inbounds nuw i8, ptr addrspace(3) %19, i32 16
  %31 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 256
  %32 = getelementptr inbounds nuw i8, ptr addrspace(3) %19, i32 20
  %33 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 320
  %34 = getelementptr inbounds nuw i8, ptr addrspace(3) %19, i32 24
  %35 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 384
  %36 = getelementptr inbounds nuw i8, ptr addrspace(3) %19, i32 28
  %37 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 448
  %38 = getelementptr inbounds nuw i8, ptr addrspace(3) %19, i32 32
  %39 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 512
  %40 = getelementptr inbounds nuw i8, ptr addrspace(3) %19, i32 36
  %41 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 576
  %42 = getelementptr inbounds nuw i8, ptr addrspace(3) %19, i32 40
  %43 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 640
  %44 = getelementptr inbounds nuw i8, ptr addrspace(3) %19, i32 44
  %45 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 704
  %46 = getelementptr inbounds nuw i8, ptr addrspace(3) %19, i32 48
  %47 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 768
  %48 = getelementptr inbounds nuw i8, ptr addrspace(3) %19, i32 52
  %49 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 832
  %50 = getelementptr inbounds nuw i8, ptr addrspace(3) %19, i32 56
  %51 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 896
  %52 = getelementptr inbounds nuw i8, ptr addrspace(3) %19, i32 60
  %53 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 960
  br label %54

54:                                               ; preds = %16, %54
  %55 = phi i32 [ 0, %16 ], [ %116, %54 ]
  %56 = phi float [ 0.000000e+00, %16 ], [ %115, %54 ]
  %57 = shl nsw i32 %55, 4
  %58 = add i32 %18, %57
  %59 = sext i32 %58 to i64
  %60 = getelementptr inbounds float, ptr addrspace(1) %0, i64 %59
  %61 = load float, ptr addrspace(1) %60, align 4, !tbaa !22, !alias.scope !15, !noalias !24, !amdgpu.noclobber !25
  store float %61, ptr addrspace(3) %20, align 4, !tbaa !22, !noalias !26
  %62 = add nuw nsw i32 %57, %7
  %63 = mul nsw i32 %62, %3
  %64 = add nsw i32 %63, %10
  %65 = sext i32 %64 to i64
  %66 = getelementptr inbounds float, ptr addrspace(1) %1, i64 %65
  %67 = load float, ptr addrspace(1) %66, align 4, !tbaa !22, !alias.scope !18, !noalias !27, !amdgpu.noclobber !25
  store float %67, ptr addrspace(3) %22, align 4, !tbaa !22, !noalias !26
  fence syncscope("workgroup") release, !noalias !26
  tail call void @llvm.amdgcn.s.barrier(), !noalias !26
  fence syncscope("workgroup") acquire, !noalias !26
  %68 = load float, ptr addrspace(3) %19, align 4, !tbaa !22, !noalias !26
  %69 = load float, ptr addrspace(3) %23, align 4, !tbaa !22, !noalias !26
  %70 = tail call float @llvm.fmuladd.f32(float %68, float %69, float %56)
  %71 = load float, ptr addrspace(3) %24, align 4, !tbaa !22, !noalias !26
  %72 = load float, ptr addrspace(3) %25, align 4, !tbaa !22, !noalias !26
  %73 = tail call float @llvm.fmuladd.f32(float %71, float %72, float %70)
  %74 = load float, ptr addrspace(3) %26, align 4, !tbaa !22, !noalias !26
  %75 = load float, ptr addrspace(3) %27, align 4, !tbaa !22, !noalias !26
  %76 = tail call float @llvm.fmuladd.f32(float %74, float %75, float %73)
  %77 = load float, ptr addrspace(3) %28, align 4, !tbaa !22, !noalias !26
  %78 = load float, ptr addrspace(3) %29, align 4, !tbaa !22, !noalias !26
  %79 = tail call float @llvm.fmuladd.f32(float %77, float %78, float %76)
  %80 = load float, ptr addrspace(3) %30, align 4, !tbaa !22, !noalias !26
  %81 = load float, ptr addrspace(3) %31, align 4, !tbaa !22, !noalias !26
  %82 = tail call float @llvm.fmuladd.f32(float %80, float %81, float %79)
  %83 = load float, ptr addrspace(3) %32, align 4, !tbaa !22, !noalias !26
  %84 = load float, ptr addrspace(3) %33, align 4, !tbaa !22, !noalias !26
  %85 = tail call float @llvm.fmuladd.f32(float %83, float %84, float %82)
  %86 = load float, ptr addrspace(3) %34, align 4, !tbaa !22, !noalias !26
  %87 = load float, ptr addrspace(3) %35, align 4, !tbaa !22, !noalias !26
  %88 = tail call float @llvm.fmuladd.f32(float %86, float %87, float %85)
  %89 = load float, ptr addrspace(3) %36, align 4, !tbaa !22, !noalias !26
  %90 = load float, ptr addrspace(3) %37, align 4, !tbaa !22, !noalias !26
  %91 = tail call float @llvm.fmuladd.f32(float %89, float %90, float %88)
  %92 = load float, ptr addrspace(3) %38, align 4, !tbaa !22, !noalias !26
  %93 = load float, ptr addrspace(3) %39, align 4, !tbaa !22, !noalias !26
  %94 = tail call float @llvm.fmuladd.f32(float %92, float %93, float %91)
  %95 = load float, ptr addrspace(3) %40, align 4, !tbaa !22, !noalias !26
  %96 = load float, ptr addrspace(3) %41, align 4, !tbaa !22, !noalias !26
  %97 = tail call float @llvm.fmuladd.f32(float %95, float %96, float %94)
  %98 = load float, ptr addrspace(3) %42, align 4, !tbaa !22, !noalias !26
  %99 = load float, ptr addrspace(3) %43, align 4, !tbaa !22, !noalias !26
  %100 = tail call float @llvm.fmuladd.f32(float %98, float %99, float %97)
  %101 = load float, ptr addrspace(3) %44, align 4, !tbaa !22, !noalias !26
  %102 = load float, ptr addrspace(3) %45, align 4, !tbaa !22, !noalias !26
  %103 = tail call float @llvm.fmuladd.f32(float %101, float %102, float %100)
  %104 = load float, ptr addrspace(3) %46, align 4, !tbaa !22, !noalias !26
  %105 = load float, ptr addrspace(3) %47, align 4, !tbaa !22, !noalias !26
  %106 = tail call float @llvm.fmuladd.f32(float %104, float %105, float %103)
  %107 = load float, ptr addrspace(3) %48, align 4, !tbaa !22, !noalias !26
  %108 = load float, ptr addrspace(3) %49, align 4, !tbaa !22, !noalias !26
  %109 = tail call float @llvm.fmuladd.f32(float %107, float %108, float %106)
  %110 = load float, ptr addrspace(3) %50, align 4, !tbaa !22, !noalias !26
  %111 = load float, ptr addrspace(3) %51, align 4, !tbaa !22, !noalias !26
  %112 = tail call float @llvm.fmuladd.f32(float %110, float %111, float %109)
  %113 = load float, ptr addrspace(3) %52, align 4, !tbaa !22, !noalias !26
  %114 = load float, ptr addrspace(3) %53, align 4, !tbaa !22, !noalias !26
  %115 = tail call float @llvm.fmuladd.f32(float %113, float %114, float %112)
  fence syncscope("workgroup") release, !noalias !26
  tail call void @llvm.amdgcn.s.barrier(), !noalias !26
  fence syncscope("workgroup") acquire, !noalias !26
  %116 = add nuw nsw i32 %55, 1
  %117 = icmp eq i32 %116, %14
  br i1 %117, label %118, label %54

118:                                              ; preds = %54, %5
  %119 = phi float [ 0.000000e+00, %5 ], [ %115, %54 ]
  %120 = mul nsw i32 %3, %13
  %121 = add nsw i32 %120, %10
  %122 = sext i32 %121 to i64
  %123 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %122
  store float %119, ptr addrspace(1) %123, align 4, !tbaa !22, !alias.scope !20, !noalias !28
  ret void
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.y() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.y() #2

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #3

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @llvm.experimental.noalias.scope.decl(metadata) #4

attributes #0 = { convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="256,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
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
!10 = !{i32 1, i32 1, i32 1, i32 0, i32 0}
!11 = !{!"none", !"none", !"none", !"none", !"none"}
!12 = !{!"float*", !"float*", !"float*", !"int", !"int"}
!13 = !{!"restrict const", !"restrict const", !"restrict", !"", !""}
!14 = !{i32 16, i32 16, i32 1}
!15 = !{!16}
!16 = distinct !{!16, !17, !"__clang_ocl_kern_imp_naive_tiled_matmul: argument 0"}
!17 = distinct !{!17, !"__clang_ocl_kern_imp_naive_tiled_matmul"}
!18 = !{!19}
!19 = distinct !{!19, !17, !"__clang_ocl_kern_imp_naive_tiled_matmul: argument 1"}
!20 = !{!21}
!21 = distinct !{!21, !17, !"__clang_ocl_kern_imp_naive_tiled_matmul: argument 2"}
!22 = !{!23, !23, i64 0}
!23 = !{!"float", !7, i64 0}
!24 = !{!19, !21}
!25 = !{}
!26 = !{!16, !19, !21}
!27 = !{!16, !21}
!28 = !{!16, !19}
