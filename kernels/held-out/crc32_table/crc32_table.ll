source_filename = "crc32_table.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@crc32_table.table = internal unnamed_addr addrspace(3) global [256 x i32] undef, align 4
@.crctable = private unnamed_addr addrspace(1) constant [256 x i32] [i32 0, i32 1996959894, i32 -301047508, i32 -1727442502, i32 124634137, i32 1886057615, i32 -379345611, i32 -1637575261, i32 249268274, i32 2044508324, i32 -522852066, i32 -1747789432, i32 162941995, i32 2125561021, i32 -407360249, i32 -1866523247, i32 498536548, i32 1789927666, i32 -205950648, i32 -2067906082, i32 450548861, i32 1843258603, i32 -187386543, i32 -2083289657, i32 325883990, i32 1684777152, i32 -43845254, i32 -1973040660, i32 335633487, i32 1661365465, i32 -99664541, i32 -1928851979, i32 997073096, i32 1281953886, i32 -715111964, i32 -1570279054, i32 1006888145, i32 1258607687, i32 -770865667, i32 -1526024853, i32 901097722, i32 1119000684, i32 -608450090, i32 -1396901568, i32 853044451, i32 1172266101, i32 -589951537, i32 -1412350631, i32 651767980, i32 1373503546, i32 -925412992, i32 -1076862698, i32 565507253, i32 1454621731, i32 -809855591, i32 -1195530993, i32 671266974, i32 1594198024, i32 -972236366, i32 -1324619484, i32 795835527, i32 1483230225, i32 -1050600021, i32 -1234817731, i32 1994146192, i32 31158534, i32 -1731059524, i32 -271249366, i32 1907459465, i32 112637215, i32 -1614814043, i32 -390540237, i32 2013776290, i32 251722036, i32 -1777751922, i32 -519137256, i32 2137656763, i32 141376813, i32 -1855689577, i32 -429695999, i32 1802195444, i32 476864866, i32 -2056965928, i32 -228458418, i32 1812370925, i32 453092731, i32 -2113342271, i32 -183516073, i32 1706088902, i32 314042704, i32 -1950435094, i32 -54949764, i32 1658658271, i32 366619977, i32 -1932296973, i32 -69972891, i32 1303535960, i32 984961486, i32 -1547960204, i32 -725929758, i32 1256170817, i32 1037604311, i32 -1529756563, i32 -740887301, i32 1131014506, i32 879679996, i32 -1385723834, i32 -631195440, i32 1141124467, i32 855842277, i32 -1442165665, i32 -586318647, i32 1342533948, i32 654459306, i32 -1106571248, i32 -921952122, i32 1466479909, i32 544179635, i32 -1184443383, i32 -832445281, i32 1591671054, i32 702138776, i32 -1328506846, i32 -942167884, i32 1504918807, i32 783551873, i32 -1212326853, i32 -1061524307, i32 -306674912, i32 -1698712650, i32 62317068, i32 1957810842, i32 -355121351, i32 -1647151185, i32 81470997, i32 1943803523, i32 -480048366, i32 -1805370492, i32 225274430, i32 2053790376, i32 -468791541, i32 -1828061283, i32 167816743, i32 2097651377, i32 -267414716, i32 -2029476910, i32 503444072, i32 1762050814, i32 -144550051, i32 -2140837941, i32 426522225, i32 1852507879, i32 -19653770, i32 -1982649376, i32 282753626, i32 1742555852, i32 -105259153, i32 -1900089351, i32 397917763, i32 1622183637, i32 -690576408, i32 -1580100738, i32 953729732, i32 1340076626, i32 -776247311, i32 -1497606297, i32 1068828381, i32 1219638859, i32 -670225446, i32 -1358292148, i32 906185462, i32 1090812512, i32 -547295293, i32 -1469587627, i32 829329135, i32 1181335161, i32 -882789492, i32 -1134132454, i32 628085408, i32 1382605366, i32 -871598187, i32 -1156888829, i32 570562233, i32 1426400815, i32 -977650754, i32 -1296233688, i32 733239954, i32 1555261956, i32 -1026031705, i32 -1244606671, i32 752459403, i32 1541320221, i32 -1687895376, i32 -328994266, i32 1969922972, i32 40735498, i32 -1677130071, i32 -351390145, i32 1913087877, i32 83908371, i32 -1782625662, i32 -491226604, i32 2075208622, i32 213261112, i32 -1831694693, i32 -438977011, i32 2094854071, i32 198958881, i32 -2032938284, i32 -237706686, i32 1759359992, i32 534414190, i32 -2118248755, i32 -155638181, i32 1873836001, i32 414664567, i32 -2012718362, i32 -15766928, i32 1711684554, i32 285281116, i32 -1889165569, i32 -127750551, i32 1634467795, i32 376229701, i32 -1609899400, i32 -686959890, i32 1308918612, i32 956543938, i32 -1486412191, i32 -799009033, i32 1231636301, i32 1047427035, i32 -1362007478, i32 -640263460, i32 1088359270, i32 936918000, i32 -1447252397, i32 -558129467, i32 1202900863, i32 817233897, i32 -1111625188, i32 -893730166, i32 1404277552, i32 615818150, i32 -1160759803, i32 -841546093, i32 1423857449, i32 601450431, i32 -1285129682, i32 -1000256840, i32 1567103746, i32 711928724, i32 -1274298825, i32 -1022587231, i32 1510334235, i32 755167117]

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @crc32_table(ptr addrspace(1) noalias noundef readonly align 1 captures(none) %0, ptr addrspace(1) noalias noundef writeonly align 4 captures(none) %1, i32 noundef %2) local_unnamed_addr #0 !kernel_arg_addr_space !10 !kernel_arg_access_qual !11 !kernel_arg_type !12 !kernel_arg_base_type !12 !kernel_arg_type_qual !13 !reqd_work_group_size !14 {
  tail call void @llvm.experimental.noalias.scope.decl(metadata !15)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !18)
  %4 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %5 = lshr i32 %4, 8
  %6 = and i32 %4, 255
  %7 = zext nneg i32 %6 to i64
  %8 = getelementptr inbounds nuw i32, ptr addrspace(1) @.crctable, i64 %7
  %9 = load i32, ptr addrspace(1) %8, align 4
  %10 = xor i32 %5, %9
  %11 = getelementptr inbounds nuw i32, ptr addrspace(3) @crc32_table.table, i32 %4
  store i32 %10, ptr addrspace(3) %11, align 4, !tbaa !5, !noalias !20
  fence syncscope("workgroup") release, !noalias !20
  tail call void @llvm.amdgcn.s.barrier(), !noalias !20
  fence syncscope("workgroup") acquire, !noalias !20
  %12 = icmp eq i32 %2, 0
  %13 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %14 = shl i32 %13, 8
  %15 = add i32 %14, %4
  %16 = zext i32 %15 to i64
  br i1 %12, label %145, label %17

17:                                               ; preds = %3
  %18 = zext i32 %2 to i64
  %19 = mul nuw i64 %16, %18
  %20 = getelementptr inbounds nuw i8, ptr addrspace(1) %0, i64 %19
  %21 = and i32 %2, 7
  %22 = icmp ult i32 %2, 8
  br i1 %22, label %121, label %23

23:                                               ; preds = %17
  %24 = and i32 %2, -8
  br label %25

25:                                               ; preds = %25, %23
  %26 = phi i32 [ 0, %23 ], [ %116, %25 ]
  %27 = phi i32 [ -1, %23 ], [ %115, %25 ]
  %28 = phi i32 [ 0, %23 ], [ %117, %25 ]
  %29 = zext i32 %26 to i64
  %30 = getelementptr inbounds nuw i8, ptr addrspace(1) %20, i64 %29
  %31 = load i8, ptr addrspace(1) %30, align 1, !tbaa !21, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %32 = trunc i32 %27 to i8
  %33 = xor i8 %31, %32
  %34 = zext i8 %33 to i32
  %35 = getelementptr inbounds nuw i32, ptr addrspace(3) @crc32_table.table, i32 %34
  %36 = load i32, ptr addrspace(3) %35, align 4, !tbaa !5, !noalias !20
  %37 = lshr i32 %27, 8
  %38 = xor i32 %36, %37
  %39 = or disjoint i32 %26, 1
  %40 = zext i32 %39 to i64
  %41 = getelementptr inbounds nuw i8, ptr addrspace(1) %20, i64 %40
  %42 = load i8, ptr addrspace(1) %41, align 1, !tbaa !21, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %43 = trunc i32 %38 to i8
  %44 = xor i8 %42, %43
  %45 = zext i8 %44 to i32
  %46 = getelementptr inbounds nuw i32, ptr addrspace(3) @crc32_table.table, i32 %45
  %47 = load i32, ptr addrspace(3) %46, align 4, !tbaa !5, !noalias !20
  %48 = lshr i32 %38, 8
  %49 = xor i32 %47, %48
  %50 = or disjoint i32 %26, 2
  %51 = zext i32 %50 to i64
  %52 = getelementptr inbounds nuw i8, ptr addrspace(1) %20, i64 %51
  %53 = load i8, ptr addrspace(1) %52, align 1, !tbaa !21, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %54 = trunc i32 %49 to i8
  %55 = xor i8 %53, %54
  %56 = zext i8 %55 to i32
  %57 = getelementptr inbounds nuw i32, ptr addrspace(3) @crc32_table.table, i32 %56
  %58 = load i32, ptr addrspace(3) %57, align 4, !tbaa !5, !noalias !20
  %59 = lshr i32 %49, 8
  %60 = xor i32 %58, %59
  %61 = or disjoint i32 %26, 3
  %62 = zext i32 %61 to i64
  %63 = getelementptr inbounds nuw i8, ptr addrspace(1) %20, i64 %62
  %64 = load i8, ptr addrspace(1) %63, align 1, !tbaa !21, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %65 = trunc i32 %60 to i8
  %66 = xor i8 %64, %65
  %67 = zext i8 %66 to i32
  %68 = getelementptr inbounds nuw i32, ptr addrspace(3) @crc32_table.table, i32 %67
  %69 = load i32, ptr addrspace(3) %68, align 4, !tbaa !5, !noalias !20
  %70 = lshr i32 %60, 8
  %71 = xor i32 %69, %70
  %72 = or disjoint i32 %26, 4
  %73 = zext i32 %72 to i64
  %74 = getelementptr inbounds nuw i8, ptr addrspace(1) %20, i64 %73
  %75 = load i8, ptr addrspace(1) %74, align 1, !tbaa !21, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %76 = trunc i32 %71 to i8
  %77 = xor i8 %75, %76
  %78 = zext i8 %77 to i32
  %79 = getelementptr inbounds nuw i32, ptr addrspace(3) @crc32_table.table, i32 %78
  %80 = load i32, ptr addrspace(3) %79, align 4, !tbaa !5, !noalias !20
  %81 = lshr i32 %71, 8
  %82 = xor i32 %80, %81
  %83 = or disjoint i32 %26, 5
  %84 = zext i32 %83 to i64
  %85 = getelementptr inbounds nuw i8, ptr addrspace(1) %20, i64 %84
  %86 = load i8, ptr addrspace(1) %85, align 1, !tbaa !21, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %87 = trunc i32 %82 to i8
  %88 = xor i8 %86, %87
  %89 = zext i8 %88 to i32
  %90 = getelementptr inbounds nuw i32, ptr addrspace(3) @crc32_table.table, i32 %89
  %91 = load i32, ptr addrspace(3) %90, align 4, !tbaa !5, !noalias !20
  %92 = lshr i32 %82, 8
  %93 = xor i32 %91, %92
  %94 = or disjoint i32 %26, 6
  %95 = zext i32 %94 to i64
  %96 = getelementptr inbounds nuw i8, ptr addrspace(1) %20, i64 %95
  %97 = load i8, ptr addrspace(1) %96, align 1, !tbaa !21, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %98 = trunc i32 %93 to i8
  %99 = xor i8 %97, %98
  %100 = zext i8 %99 to i32
  %101 = getelementptr inbounds nuw i32, ptr addrspace(3) @crc32_table.table, i32 %100
  %102 = load i32, ptr addrspace(3) %101, align 4, !tbaa !5, !noalias !20
  %103 = lshr i32 %93, 8
  %104 = xor i32 %102, %103
  %105 = or disjoint i32 %26, 7
  %106 = zext i32 %105 to i64
  %107 = getelementptr inbounds nuw i8, ptr addrspace(1) %20, i64 %106
  %108 = load i8, ptr addrspace(1) %107, align 1, !tbaa !21, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %109 = trunc i32 %104 to i8
  %110 = xor i8 %108, %109
  %111 = zext i8 %110 to i32
  %112 = getelementptr inbounds nuw i32, ptr addrspace(3) @crc32_table.table, i32 %111
  %113 = load i32, ptr addrspace(3) %112, align 4, !tbaa !5, !noalias !20
  %114 = lshr i32 %104, 8
  %115 = xor i32 %113, %114
  %116 = add nuw i32 %26, 8
  %117 = add i32 %28, 8
  %118 = icmp eq i32 %117, %24
  br i1 %118, label %119, label %25

119:                                              ; preds = %25
  %120 = icmp eq i32 %21, 0
  br i1 %120, label %142, label %121

121:                                              ; preds = %119, %17
  %122 = phi i32 [ 0, %17 ], [ %116, %119 ]
  %123 = phi i32 [ -1, %17 ], [ %115, %119 ]
  %124 = icmp ne i32 %21, 0
  tail call void @llvm.assume(i1 %124)
  br label %125

125:                                              ; preds = %125, %121
  %126 = phi i32 [ %122, %121 ], [ %139, %125 ]
  %127 = phi i32 [ %123, %121 ], [ %138, %125 ]
  %128 = phi i32 [ 0, %121 ], [ %140, %125 ]
  %129 = zext i32 %126 to i64
  %130 = getelementptr inbounds nuw i8, ptr addrspace(1) %20, i64 %129
  %131 = load i8, ptr addrspace(1) %130, align 1, !tbaa !21, !alias.scope !15, !noalias !18, !amdgpu.noclobber !22
  %132 = trunc i32 %127 to i8
  %133 = xor i8 %131, %132
  %134 = zext i8 %133 to i32
  %135 = getelementptr inbounds nuw i32, ptr addrspace(3) @crc32_table.table, i32 %134
  %136 = load i32, ptr addrspace(3) %135, align 4, !tbaa !5, !noalias !20
  %137 = lshr i32 %127, 8
  %138 = xor i32 %136, %137
  %139 = add nuw i32 %126, 1
  %140 = add i32 %128, 1
  %141 = icmp eq i32 %140, %21
  br i1 %141, label %142, label %125, !llvm.loop !23

142:                                              ; preds = %125, %119
  %143 = phi i32 [ %115, %119 ], [ %138, %125 ]
  %144 = xor i32 %143, -1
  br label %145

145:                                              ; preds = %3, %142
  %146 = phi i32 [ %144, %142 ], [ 0, %3 ]
  %147 = getelementptr inbounds nuw i32, ptr addrspace(1) %1, i64 %16
  store i32 %146, ptr addrspace(1) %147, align 4, !tbaa !5, !alias.scope !18, !noalias !15
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #2

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @llvm.experimental.noalias.scope.decl(metadata) #3

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write)
declare void @llvm.assume(i1 noundef) #4

attributes #0 = { convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="256,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #3 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }
attributes #4 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }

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
!12 = !{!"uchar*", !"uint*", !"uint"}
!13 = !{!"restrict const", !"restrict", !""}
!14 = !{i32 256, i32 1, i32 1}
!15 = !{!16}
!16 = distinct !{!16, !17, !"__clang_ocl_kern_imp_crc32_table: argument 0"}
!17 = distinct !{!17, !"__clang_ocl_kern_imp_crc32_table"}
!18 = !{!19}
!19 = distinct !{!19, !17, !"__clang_ocl_kern_imp_crc32_table: argument 1"}
!20 = !{!16, !19}
!21 = !{!7, !7, i64 0}
!22 = !{}
!23 = distinct !{!23, !24}
!24 = !{!"llvm.loop.unroll.disable"}
