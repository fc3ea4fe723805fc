; Each kernel reaches a variable without an address, or an input that it denies, by another form of call.
; RUN: not ldslower check %s | filecheck %s
; CHECK: kernel @whole_wave: address: @lost (via @whole_wave -> @wave)
; CHECK: kernel @invokes: address: @lost (via @invokes -> @bad)
; CHECK: kernel @outer: address: @lost (via @outer -> @whole_wave -> @wave)
; CHECK: kernel @undeclared: attribute: @undeclared has "amdgpu-no-workitem-id-y"
target triple = "amdgcn-amd-amdhsa"
@lost = internal addrspace(3) global i32 poison
declare i32 @personality(...)
declare void @good()
define internal amdgpu_gfx_whole_wave i32 @wave(i1 %active) {
  store i32 1, ptr addrspace(3) @lost
  ret i32 0
}
define void @bad() {
  store i32 1, ptr addrspace(3) @lost
  ret void
}
define amdgpu_kernel void @whole_wave() {
  %r = call i32 (ptr, ...) @llvm.amdgcn.call.whole.wave.i32.p0(ptr @wave)
  ret void
}
define amdgpu_kernel void @invokes(i1 %c) personality ptr @personality {
  %f = select i1 %c, ptr @bad, ptr @good
  invoke void @good() to label %next unwind label %pad
next:
  invoke void %f() to label %end unwind label %pad
pad:
  %caught = landingpad i32 cleanup
  ret void
end:
  ret void
}
define amdgpu_kernel void @outer() {
  call amdgpu_kernel void @whole_wave()
  ret void
}
define amdgpu_kernel void @undeclared() "amdgpu-no-workitem-id-y" {
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  ret void
}
