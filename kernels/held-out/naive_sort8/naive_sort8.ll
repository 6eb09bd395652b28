source_filename = "naive_sort8.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite, inaccessiblemem: readwrite)
define protected amdgpu_kernel void @naive_sort8(ptr addrspace(1) noalias noundef readonly align 4 captures(none) %0, ptr addrspace(1) noalias noundef writeonly align 4 captures(none) %1) local_unnamed_addr #0 !kernel_arg_addr_space !10 !kernel_arg_access_qual !11 !kernel_arg_type !12 !kernel_arg_base_type !12 !kernel_arg_type_qual !13 !reqd_work_group_size !14 {
  tail call void @llvm.experimental.noalias.scope.decl(metadata !15)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !18)
  %3 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %4 = shl i32 %3, 6
  %5 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %6 = add i32 %4, %5
  %7 = zext i32 %6 to i64
  %8 = shl nuw nsw i64 %7, 5
  %9 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 %8
  %10 = getelementptr inbounds nuw i8, ptr addrspace(1) %9, i64 28
  %11 = load i32, ptr addrspace(1) %10, align 4, !tbaa !5, !alias.scope !15, !noalias !18, !amdgpu.noclobber !20
  %12 = getelementptr inbounds nuw i8, ptr addrspace(1) %9, i64 24
  %13 = load i32, ptr addrspace(1) %12, align 4, !tbaa !5, !alias.scope !15, !noalias !18, !amdgpu.noclobber !20
  %14 = getelementptr inbounds nuw i8, ptr addrspace(1) %9, i64 20
  %15 = load i32, ptr addrspace(1) %14, align 4, !tbaa !5, !alias.scope !15, !noalias !18, !amdgpu.noclobber !20
  %16 = getelementptr inbounds nuw i8, ptr addrspace(1) %9, i64 16
  %17 = load i32, ptr addrspace(1) %16, align 4, !tbaa !5, !alias.scope !15, !noalias !18, !amdgpu.noclobber !20
  %18 = getelementptr inbounds nuw i8, ptr addrspace(1) %9, i64 12
  %19 = load i32, ptr addrspace(1) %18, align 4, !tbaa !5, !alias.scope !15, !noalias !18, !amdgpu.noclobber !20
  %20 = getelementptr inbounds nuw i8, ptr addrspace(1) %9, i64 8
  %21 = load i32, ptr addrspace(1) %20, align 4, !tbaa !5, !alias.scope !15, !noalias !18, !amdgpu.noclobber !20
  %22 = getelementptr inbounds nuw i8, ptr addrspace(1) %9, i64 4
  %23 = load i32, ptr addrspace(1) %22, align 4, !tbaa !5, !alias.scope !15, !noalias !18, !amdgpu.noclobber !20
  %24 = load i32, ptr addrspace(1) %9, align 4, !tbaa !5, !alias.scope !15, !noalias !18, !amdgpu.noclobber !20
  %25 = tail call i32 @llvm.smax.i32(i32 %24, i32 %23)
  %26 = tail call i32 @llvm.smin.i32(i32 %24, i32 %23)
  %27 = tail call i32 @llvm.smax.i32(i32 %25, i32 %21)
  %28 = tail call i32 @llvm.smin.i32(i32 %25, i32 %21)
  %29 = tail call i32 @llvm.smax.i32(i32 %27, i32 %19)
  %30 = tail call i32 @llvm.smin.i32(i32 %27, i32 %19)
  %31 = tail call i32 @llvm.smax.i32(i32 %29, i32 %17)
  %32 = tail call i32 @llvm.smin.i32(i32 %29, i32 %17)
  %33 = tail call i32 @llvm.smax.i32(i32 %31, i32 %15)
  %34 = tail call i32 @llvm.smin.i32(i32 %31, i32 %15)
  %35 = tail call i32 @llvm.smax.i32(i32 %33, i32 %13)
  %36 = tail call i32 @llvm.smin.i32(i32 %33, i32 %13)
  %37 = tail call i32 @llvm.smax.i32(i32 %35, i32 %11)
  %38 = tail call i32 @llvm.smin.i32(i32 %35, i32 %11)
  %39 = tail call i32 @llvm.smax.i32(i32 %26, i32 %28)
  %40 = tail call i32 @llvm.smin.i32(i32 %26, i32 %28)
  %41 = tail call i32 @llvm.smax.i32(i32 %39, i32 %30)
  %42 = tail call i32 @llvm.smin.i32(i32 %39, i32 %30)
  %43 = tail call i32 @llvm.smax.i32(i32 %41, i32 %32)
  %44 = tail call i32 @llvm.smin.i32(i32 %41, i32 %32)
  %45 = tail call i32 @llvm.smax.i32(i32 %43, i32 %34)
  %46 = tail call i32 @llvm.smin.i32(i32 %43, i32 %34)
  %47 = tail call i32 @llvm.smax.i32(i32 %45, i32 %36)
  %48 = tail call i32 @llvm.smin.i32(i32 %45, i32 %36)
  %49 = tail call i32 @llvm.smax.i32(i32 %47, i32 %38)
  %50 = tail call i32 @llvm.smin.i32(i32 %47, i32 %38)
  %51 = tail call i32 @llvm.smax.i32(i32 %49, i32 %37)
  %52 = tail call i32 @llvm.smin.i32(i32 %49, i32 %37)
  %53 = tail call i32 @llvm.smax.i32(i32 %40, i32 %42)
  %54 = tail call i32 @llvm.smin.i32(i32 %40, i32 %42)
  %55 = tail call i32 @llvm.smax.i32(i32 %53, i32 %44)
  %56 = tail call i32 @llvm.smin.i32(i32 %53, i32 %44)
  %57 = tail call i32 @llvm.smax.i32(i32 %55, i32 %46)
  %58 = tail call i32 @llvm.smin.i32(i32 %55, i32 %46)
  %59 = tail call i32 @llvm.smax.i32(i32 %57, i32 %48)
  %60 = tail call i32 @llvm.smin.i32(i32 %57, i32 %48)
  %61 = tail call i32 @llvm.smax.i32(i32 %59, i32 %50)
  %62 = tail call i32 @llvm.smin.i32(i32 %59, i32 %50)
  %63 = tail call i32 @llvm.smax.i32(i32 %61, i32 %52)
  %64 = tail call i32 @llvm.smin.i32(i32 %61, i32 %52)
  %65 = tail call i32 @llvm.smax.i32(i32 %63, i32 %51)
  %66 = tail call i32 @llvm.smin.i32(i32 %63, i32 %51)
  %67 = tail call i32 @llvm.smax.i32(i32 %54, i32 %56)
  %68 = tail call i32 @llvm.smin.i32(i32 %54, i32 %56)
  %69 = tail call i32 @llvm.smax.i32(i32 %67, i32 %58)
  %70 = tail call i32 @llvm.smin.i32(i32 %67, i32 %58)
  %71 = tail call i32 @llvm.smax.i32(i32 %69, i32 %60)
  %72 = tail call i32 @llvm.smin.i32(i32 %69, i32 %60)
  %73 = tail call i32 @llvm.smax.i32(i32 %71, i32 %62)
  %74 = tail call i32 @llvm.smin.i32(i32 %71, i32 %62)
  %75 = tail call i32 @llvm.smax.i32(i32 %73, i32 %64)
  %76 = tail call i32 @llvm.smin.i32(i32 %73, i32 %64)
  %77 = tail call i32 @llvm.smax.i32(i32 %75, i32 %66)
  %78 = tail call i32 @llvm.smin.i32(i32 %75, i32 %66)
  %79 = tail call i32 @llvm.smax.i32(i32 %77, i32 %65)
  %80 = tail call i32 @llvm.smin.i32(i32 %77, i32 %65)
  %81 = tail call i32 @llvm.smax.i32(i32 %68, i32 %70)
  %82 = tail call i32 @llvm.smin.i32(i32 %68, i32 %70)
  %83 = tail call i32 @llvm.smax.i32(i32 %81, i32 %72)
  %84 = tail call i32 @llvm.smin.i32(i32 %81, i32 %72)
  %85 = tail call i32 @llvm.smax.i32(i32 %83, i32 %74)
  %86 = tail call i32 @llvm.smin.i32(i32 %83, i32 %74)
  %87 = tail call i32 @llvm.smax.i32(i32 %85, i32 %76)
  %88 = tail call i32 @llvm.smin.i32(i32 %85, i32 %76)
  %89 = tail call i32 @llvm.smax.i32(i32 %87, i32 %78)
  %90 = tail call i32 @llvm.smin.i32(i32 %87, i32 %78)
  %91 = tail call i32 @llvm.smax.i32(i32 %89, i32 %80)
  %92 = tail call i32 @llvm.smin.i32(i32 %89, i32 %80)
  %93 = tail call i32 @llvm.smax.i32(i32 %91, i32 %79)
  %94 = tail call i32 @llvm.smin.i32(i32 %91, i32 %79)
  %95 = tail call i32 @llvm.smax.i32(i32 %82, i32 %84)
  %96 = tail call i32 @llvm.smin.i32(i32 %82, i32 %84)
  %97 = tail call i32 @llvm.smax.i32(i32 %95, i32 %86)
  %98 = tail call i32 @llvm.smin.i32(i32 %95, i32 %86)
  %99 = tail call i32 @llvm.smax.i32(i32 %97, i32 %88)
  %100 = tail call i32 @llvm.smin.i32(i32 %97, i32 %88)
  %101 = tail call i32 @llvm.smax.i32(i32 %99, i32 %90)
  %102 = tail call i32 @llvm.smin.i32(i32 %99, i32 %90)
  %103 = tail call i32 @llvm.smax.i32(i32 %101, i32 %92)
  %104 = tail call i32 @llvm.smin.i32(i32 %101, i32 %92)
  %105 = tail call i32 @llvm.smax.i32(i32 %103, i32 %94)
  %106 = tail call i32 @llvm.smin.i32(i32 %103, i32 %94)
  %107 = tail call i32 @llvm.smax.i32(i32 %105, i32 %93)
  %108 = tail call i32 @llvm.smin.i32(i32 %105, i32 %93)
  %109 = tail call i32 @llvm.smax.i32(i32 %96, i32 %98)
  %110 = tail call i32 @llvm.smin.i32(i32 %96, i32 %98)
  %111 = tail call i32 @llvm.smax.i32(i32 %109, i32 %100)
  %112 = tail call i32 @llvm.smin.i32(i32 %109, i32 %100)
  %113 = tail call i32 @llvm.smax.i32(i32 %111, i32 %102)
  %114 = tail call i32 @llvm.smin.i32(i32 %111, i32 %102)
  %115 = tail call i32 @llvm.smax.i32(i32 %113, i32 %104)
  %116 = tail call i32 @llvm.smin.i32(i32 %113, i32 %104)
  %117 = tail call i32 @llvm.smax.i32(i32 %115, i32 %106)
  %118 = tail call i32 @llvm.smin.i32(i32 %115, i32 %106)
  %119 = tail call i32 @llvm.smax.i32(i32 %117, i32 %108)
  %120 = tail call i32 @llvm.smin.i32(i32 %117, i32 %108)
  %121 = tail call i32 @llvm.smax.i32(i32 %119, i32 %107)
  %122 = tail call i32 @llvm.smin.i32(i32 %119, i32 %107)
  %123 = getelementptr inbounds nuw i8, ptr addrspace(1) %1, i64 %8
  store i32 %110, ptr addrspace(1) %123, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  %124 = getelementptr inbounds nuw i8, ptr addrspace(1) %123, i64 4
  store i32 %112, ptr addrspace(1) %124, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  %125 = getelementptr inbounds nuw i8, ptr addrspace(1) %123, i64 8
  store i32 %114, ptr addrspace(1) %125, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  %126 = getelementptr inbounds nuw i8, ptr addrspace(1) %123, i64 12
  store i32 %116, ptr addrspace(1) %126, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  %127 = getelementptr inbounds nuw i8, ptr addrspace(1) %123, i64 16
  store i32 %118, ptr addrspace(1) %127, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  %128 = getelementptr inbounds nuw i8, ptr addrspace(1) %123, i64 20
  store i32 %120, ptr addrspace(1) %128, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  %129 = getelementptr inbounds nuw i8, ptr addrspace(1) %123, i64 24
  store i32 %122, ptr addrspace(1) %129, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  %130 = getelementptr inbounds nuw i8, ptr addrspace(1) %123, i64 28
  store i32 %121, ptr addrspace(1) %130, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @llvm.experimental.noalias.scope.decl(metadata) #2

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smax.i32(i32, i32) #3

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smin.i32(i32, i32) #3

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite, inaccessiblemem: readwrite) "amdgpu-flat-work-group-size"="64,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }
attributes #3 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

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
!10 = !{i32 1, i32 1}
!11 = !{!"none", !"none"}
!12 = !{!"int*", !"int*"}
!13 = !{!"restrict const", !"restrict"}
!14 = !{i32 64, i32 1, i32 1}
!15 = !{!16}
!16 = distinct !{!16, !17, !"__clang_ocl_kern_imp_naive_sort8: argument 0"}
!17 = distinct !{!17, !"__clang_ocl_kern_imp_naive_sort8"}
!18 = !{!19}
!19 = distinct !{!19, !17, !"__clang_ocl_kern_imp_naive_sort8: argument 1"}
!20 = !{}
