source_filename = "chacha20.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite, inaccessiblemem: readwrite)
define protected amdgpu_kernel void @chacha20(ptr addrspace(1) noalias noundef readonly align 4 captures(none) %0, ptr addrspace(1) noalias noundef writeonly align 4 captures(none) %1, i32 noundef %2) local_unnamed_addr #0 !kernel_arg_addr_space !10 !kernel_arg_access_qual !11 !kernel_arg_type !12 !kernel_arg_base_type !12 !kernel_arg_type_qual !13 !reqd_work_group_size !14 {
  tail call void @llvm.experimental.noalias.scope.decl(metadata !15)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !18)
  %4 = load i32, ptr addrspace(1) %0, align 4, !tbaa !5, !alias.scope !15, !noalias !18, !amdgpu.noclobber !20
  %5 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 4
  %6 = load i32, ptr addrspace(1) %5, align 4, !tbaa !5, !alias.scope !15, !noalias !18, !amdgpu.noclobber !20
  %7 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 8
  %8 = load i32, ptr addrspace(1) %7, align 4, !tbaa !5, !alias.scope !15, !noalias !18, !amdgpu.noclobber !20
  %9 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 12
  %10 = load i32, ptr addrspace(1) %9, align 4, !tbaa !5, !alias.scope !15, !noalias !18, !amdgpu.noclobber !20
  %11 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 16
  %12 = load i32, ptr addrspace(1) %11, align 4, !tbaa !5, !alias.scope !15, !noalias !18, !amdgpu.noclobber !20
  %13 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 20
  %14 = load i32, ptr addrspace(1) %13, align 4, !tbaa !5, !alias.scope !15, !noalias !18, !amdgpu.noclobber !20
  %15 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 24
  %16 = load i32, ptr addrspace(1) %15, align 4, !tbaa !5, !alias.scope !15, !noalias !18, !amdgpu.noclobber !20
  %17 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 28
  %18 = load i32, ptr addrspace(1) %17, align 4, !tbaa !5, !alias.scope !15, !noalias !18, !amdgpu.noclobber !20
  %19 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 32
  %20 = load i32, ptr addrspace(1) %19, align 4, !tbaa !5, !alias.scope !15, !noalias !18, !amdgpu.noclobber !20
  %21 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 36
  %22 = load i32, ptr addrspace(1) %21, align 4, !tbaa !5, !alias.scope !15, !noalias !18, !amdgpu.noclobber !20
  %23 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 40
  %24 = load i32, ptr addrspace(1) %23, align 4, !tbaa !5, !alias.scope !15, !noalias !18, !amdgpu.noclobber !20
  %25 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 44
  %26 = load i32, ptr addrspace(1) %25, align 4, !tbaa !5, !alias.scope !15, !noalias !18, !amdgpu.noclobber !20
  %27 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 52
  %28 = load i32, ptr addrspace(1) %27, align 4, !tbaa !5, !alias.scope !15, !noalias !18, !amdgpu.noclobber !20
  %29 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 56
  %30 = load i32, ptr addrspace(1) %29, align 4, !tbaa !5, !alias.scope !15, !noalias !18, !amdgpu.noclobber !20
  %31 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 60
  %32 = load i32, ptr addrspace(1) %31, align 4, !tbaa !5, !alias.scope !15, !noalias !18, !amdgpu.noclobber !20
  %33 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %34 = shl i32 %33, 6
  %35 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %36 = add i32 %34, %35
  %37 = add i32 %2, %36
  br label %73

38:                                               ; preds = %73
  %39 = zext i32 %36 to i64
  %40 = shl nuw nsw i64 %39, 6
  %41 = getelementptr inbounds nuw i8, ptr addrspace(1) %1, i64 %40
  %42 = add i32 %4, %145
  store i32 %42, ptr addrspace(1) %41, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  %43 = add i32 %6, %157
  %44 = getelementptr inbounds nuw i8, ptr addrspace(1) %41, i64 4
  store i32 %43, ptr addrspace(1) %44, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  %45 = add i32 %8, %169
  %46 = getelementptr inbounds nuw i8, ptr addrspace(1) %41, i64 8
  store i32 %45, ptr addrspace(1) %46, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  %47 = add i32 %10, %181
  %48 = getelementptr inbounds nuw i8, ptr addrspace(1) %41, i64 12
  store i32 %47, ptr addrspace(1) %48, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  %49 = add i32 %12, %186
  %50 = getelementptr inbounds nuw i8, ptr addrspace(1) %41, i64 16
  store i32 %49, ptr addrspace(1) %50, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  %51 = add i32 %14, %150
  %52 = getelementptr inbounds nuw i8, ptr addrspace(1) %41, i64 20
  store i32 %51, ptr addrspace(1) %52, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  %53 = add i32 %16, %162
  %54 = getelementptr inbounds nuw i8, ptr addrspace(1) %41, i64 24
  store i32 %53, ptr addrspace(1) %54, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  %55 = add i32 %18, %174
  %56 = getelementptr inbounds nuw i8, ptr addrspace(1) %41, i64 28
  store i32 %55, ptr addrspace(1) %56, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  %57 = add i32 %20, %172
  %58 = getelementptr inbounds nuw i8, ptr addrspace(1) %41, i64 32
  store i32 %57, ptr addrspace(1) %58, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  %59 = add i32 %22, %184
  %60 = getelementptr inbounds nuw i8, ptr addrspace(1) %41, i64 36
  store i32 %59, ptr addrspace(1) %60, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  %61 = add i32 %24, %148
  %62 = getelementptr inbounds nuw i8, ptr addrspace(1) %41, i64 40
  store i32 %61, ptr addrspace(1) %62, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  %63 = add i32 %26, %160
  %64 = getelementptr inbounds nuw i8, ptr addrspace(1) %41, i64 44
  store i32 %63, ptr addrspace(1) %64, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  %65 = add i32 %37, %159
  %66 = getelementptr inbounds nuw i8, ptr addrspace(1) %41, i64 48
  store i32 %65, ptr addrspace(1) %66, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  %67 = add i32 %28, %171
  %68 = getelementptr inbounds nuw i8, ptr addrspace(1) %41, i64 52
  store i32 %67, ptr addrspace(1) %68, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  %69 = add i32 %30, %183
  %70 = getelementptr inbounds nuw i8, ptr addrspace(1) %41, i64 56
  store i32 %69, ptr addrspace(1) %70, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  %71 = add i32 %32, %147
  %72 = getelementptr inbounds nuw i8, ptr addrspace(1) %41, i64 60
  store i32 %71, ptr addrspace(1) %72, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  ret void

73:                                               ; preds = %3, %73
  %74 = phi i32 [ 0, %3 ], [ %187, %73 ]
  %75 = phi i32 [ %12, %3 ], [ %186, %73 ]
  %76 = phi i32 [ %4, %3 ], [ %145, %73 ]
  %77 = phi i32 [ %37, %3 ], [ %159, %73 ]
  %78 = phi i32 [ %20, %3 ], [ %172, %73 ]
  %79 = phi i32 [ %14, %3 ], [ %150, %73 ]
  %80 = phi i32 [ %6, %3 ], [ %157, %73 ]
  %81 = phi i32 [ %28, %3 ], [ %171, %73 ]
  %82 = phi i32 [ %22, %3 ], [ %184, %73 ]
  %83 = phi i32 [ %16, %3 ], [ %162, %73 ]
  %84 = phi i32 [ %8, %3 ], [ %169, %73 ]
  %85 = phi i32 [ %30, %3 ], [ %183, %73 ]
  %86 = phi i32 [ %24, %3 ], [ %148, %73 ]
  %87 = phi i32 [ %18, %3 ], [ %174, %73 ]
  %88 = phi i32 [ %10, %3 ], [ %181, %73 ]
  %89 = phi i32 [ %32, %3 ], [ %147, %73 ]
  %90 = phi i32 [ %26, %3 ], [ %160, %73 ]
  %91 = add i32 %76, %75
  %92 = xor i32 %77, %91
  %93 = tail call noundef i32 @llvm.fshl.i32(i32 %92, i32 %92, i32 16)
  %94 = add i32 %78, %93
  %95 = xor i32 %94, %75
  %96 = tail call noundef i32 @llvm.fshl.i32(i32 %95, i32 %95, i32 12)
  %97 = add i32 %96, %91
  %98 = xor i32 %97, %93
  %99 = tail call noundef i32 @llvm.fshl.i32(i32 %98, i32 %98, i32 8)
  %100 = add i32 %99, %94
  %101 = xor i32 %100, %96
  %102 = tail call noundef i32 @llvm.fshl.i32(i32 %101, i32 %101, i32 7)
  %103 = add i32 %80, %79
  %104 = xor i32 %81, %103
  %105 = tail call noundef i32 @llvm.fshl.i32(i32 %104, i32 %104, i32 16)
  %106 = add i32 %82, %105
  %107 = xor i32 %106, %79
  %108 = tail call noundef i32 @llvm.fshl.i32(i32 %107, i32 %107, i32 12)
  %109 = add i32 %108, %103
  %110 = xor i32 %109, %105
  %111 = tail call noundef i32 @llvm.fshl.i32(i32 %110, i32 %110, i32 8)
  %112 = add i32 %111, %106
  %113 = xor i32 %112, %108
  %114 = tail call noundef i32 @llvm.fshl.i32(i32 %113, i32 %113, i32 7)
  %115 = add i32 %84, %83
  %116 = xor i32 %85, %115
  %117 = tail call noundef i32 @llvm.fshl.i32(i32 %116, i32 %116, i32 16)
  %118 = add i32 %86, %117
  %119 = xor i32 %118, %83
  %120 = tail call noundef i32 @llvm.fshl.i32(i32 %119, i32 %119, i32 12)
  %121 = add i32 %120, %115
  %122 = xor i32 %121, %117
  %123 = tail call noundef i32 @llvm.fshl.i32(i32 %122, i32 %122, i32 8)
  %124 = add i32 %123, %118
  %125 = xor i32 %124, %120
  %126 = tail call noundef i32 @llvm.fshl.i32(i32 %125, i32 %125, i32 7)
  %127 = add i32 %88, %87
  %128 = xor i32 %89, %127
  %129 = tail call noundef i32 @llvm.fshl.i32(i32 %128, i32 %128, i32 16)
  %130 = add i32 %90, %129
  %131 = xor i32 %130, %87
  %132 = tail call noundef i32 @llvm.fshl.i32(i32 %131, i32 %131, i32 12)
  %133 = add i32 %132, %127
  %134 = xor i32 %133, %129
  %135 = tail call noundef i32 @llvm.fshl.i32(i32 %134, i32 %134, i32 8)
  %136 = add i32 %135, %130
  %137 = xor i32 %136, %132
  %138 = tail call noundef i32 @llvm.fshl.i32(i32 %137, i32 %137, i32 7)
  %139 = add i32 %114, %97
  %140 = xor i32 %135, %139
  %141 = tail call noundef i32 @llvm.fshl.i32(i32 %140, i32 %140, i32 16)
  %142 = add i32 %141, %124
  %143 = xor i32 %142, %114
  %144 = tail call noundef i32 @llvm.fshl.i32(i32 %143, i32 %143, i32 12)
  %145 = add i32 %144, %139
  %146 = xor i32 %145, %141
  %147 = tail call noundef i32 @llvm.fshl.i32(i32 %146, i32 %146, i32 8)
  %148 = add i32 %147, %142
  %149 = xor i32 %148, %144
  %150 = tail call noundef i32 @llvm.fshl.i32(i32 %149, i32 %149, i32 7)
  %151 = add i32 %126, %109
  %152 = xor i32 %151, %99
  %153 = tail call noundef i32 @llvm.fshl.i32(i32 %152, i32 %152, i32 16)
  %154 = add i32 %136, %153
  %155 = xor i32 %154, %126
  %156 = tail call noundef i32 @llvm.fshl.i32(i32 %155, i32 %155, i32 12)
  %157 = add i32 %156, %151
  %158 = xor i32 %157, %153
  %159 = tail call noundef i32 @llvm.fshl.i32(i32 %158, i32 %158, i32 8)
  %160 = add i32 %159, %154
  %161 = xor i32 %160, %156
  %162 = tail call noundef i32 @llvm.fshl.i32(i32 %161, i32 %161, i32 7)
  %163 = add i32 %138, %121
  %164 = xor i32 %163, %111
  %165 = tail call noundef i32 @llvm.fshl.i32(i32 %164, i32 %164, i32 16)
  %166 = add i32 %165, %100
  %167 = xor i32 %166, %138
  %168 = tail call noundef i32 @llvm.fshl.i32(i32 %167, i32 %167, i32 12)
  %169 = add i32 %168, %163
  %170 = xor i32 %169, %165
  %171 = tail call noundef i32 @llvm.fshl.i32(i32 %170, i32 %170, i32 8)
  %172 = add i32 %171, %166
  %173 = xor i32 %172, %168
  %174 = tail call noundef i32 @llvm.fshl.i32(i32 %173, i32 %173, i32 7)
  %175 = add i32 %133, %102
  %176 = xor i32 %175, %123
  %177 = tail call noundef i32 @llvm.fshl.i32(i32 %176, i32 %176, i32 16)
  %178 = add i32 %177, %112
  %179 = xor i32 %178, %102
  %180 = tail call noundef i32 @llvm.fshl.i32(i32 %179, i32 %179, i32 12)
  %181 = add i32 %180, %175
  %182 = xor i32 %181, %177
  %183 = tail call noundef i32 @llvm.fshl.i32(i32 %182, i32 %182, i32 8)
  %184 = add i32 %183, %178
  %185 = xor i32 %184, %180
  %186 = tail call noundef i32 @llvm.fshl.i32(i32 %185, i32 %185, i32 7)
  %187 = add nuw nsw i32 %74, 1
  %188 = icmp eq i32 %187, 10
  br i1 %188, label %38, label %73
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.fshl.i32(i32, i32, i32) #2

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
!10 = !{i32 1, i32 1, i32 0}
!11 = !{!"none", !"none", !"none"}
!12 = !{!"uint*", !"uint*", !"uint"}
!13 = !{!"restrict const", !"restrict", !""}
!14 = !{i32 64, i32 1, i32 1}
!15 = !{!16}
!16 = distinct !{!16, !17, !"__clang_ocl_kern_imp_chacha20: argument 0"}
!17 = distinct !{!17, !"__clang_ocl_kern_imp_chacha20"}
!18 = !{!19}
!19 = distinct !{!19, !17, !"__clang_ocl_kern_imp_chacha20: argument 1"}
!20 = !{}
