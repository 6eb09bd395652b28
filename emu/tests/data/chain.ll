; Eight independent loads, then a chain of dependent arithmetic: it shows latency of both kinds.
define amdgpu_kernel void @k(ptr addrspace(1) %data) "amdgpu-flat-work-group-size"="1,64" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr float, ptr addrspace(1) %data, i32 %id
  %at0 = getelementptr float, ptr addrspace(1) %at, i32 0
  %x0 = load float, ptr addrspace(1) %at0
  %at1 = getelementptr float, ptr addrspace(1) %at, i32 64
  %x1 = load float, ptr addrspace(1) %at1
  %at2 = getelementptr float, ptr addrspace(1) %at, i32 128
  %x2 = load float, ptr addrspace(1) %at2
  %at3 = getelementptr float, ptr addrspace(1) %at, i32 192
  %x3 = load float, ptr addrspace(1) %at3
  %at4 = getelementptr float, ptr addrspace(1) %at, i32 256
  %x4 = load float, ptr addrspace(1) %at4
  %at5 = getelementptr float, ptr addrspace(1) %at, i32 320
  %x5 = load float, ptr addrspace(1) %at5
  %at6 = getelementptr float, ptr addrspace(1) %at, i32 384
  %x6 = load float, ptr addrspace(1) %at6
  %at7 = getelementptr float, ptr addrspace(1) %at, i32 448
  %x7 = load float, ptr addrspace(1) %at7
  %y1 = call float @llvm.fma.f32(float %x0, float %x1, float %x0)
  %y2 = call float @llvm.fma.f32(float %y1, float %x2, float %y1)
  %y3 = call float @llvm.fma.f32(float %y2, float %x3, float %y2)
  %y4 = call float @llvm.fma.f32(float %y3, float %x4, float %y3)
  %y5 = call float @llvm.fma.f32(float %y4, float %x5, float %y4)
  %y6 = call float @llvm.fma.f32(float %y5, float %x6, float %y5)
  %y7 = call float @llvm.fma.f32(float %y6, float %x7, float %y6)
  %y8 = call float @llvm.fma.f32(float %y7, float %x0, float %y7)
  %y9 = call float @llvm.fma.f32(float %y8, float %x1, float %y8)
  %y10 = call float @llvm.fma.f32(float %y9, float %x2, float %y9)
  %y11 = call float @llvm.fma.f32(float %y10, float %x3, float %y10)
  %y12 = call float @llvm.fma.f32(float %y11, float %x4, float %y11)
  %y13 = call float @llvm.fma.f32(float %y12, float %x5, float %y12)
  %y14 = call float @llvm.fma.f32(float %y13, float %x6, float %y13)
  %y15 = call float @llvm.fma.f32(float %y14, float %x7, float %y14)
  %y16 = call float @llvm.fma.f32(float %y15, float %x0, float %y15)
  %y17 = call float @llvm.fma.f32(float %y16, float %x1, float %y16)
  %y18 = call float @llvm.fma.f32(float %y17, float %x2, float %y17)
  %y19 = call float @llvm.fma.f32(float %y18, float %x3, float %y18)
  %y20 = call float @llvm.fma.f32(float %y19, float %x4, float %y19)
  %y21 = call float @llvm.fma.f32(float %y20, float %x5, float %y20)
  %y22 = call float @llvm.fma.f32(float %y21, float %x6, float %y21)
  %y23 = call float @llvm.fma.f32(float %y22, float %x7, float %y22)
  %y24 = call float @llvm.fma.f32(float %y23, float %x0, float %y23)
  store float %y24, ptr addrspace(1) %at
  ret void
}
