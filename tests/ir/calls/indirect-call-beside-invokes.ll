; A count of the word `call` once hid the indirect call behind the direct invokes.
; Right: the kernel holds @own.
; RUN: ldslower %s --verify ir -o - | holds '"amdgpu-lds-size"="256"'

target triple = "amdgcn-amd-amdhsa"
@own = internal addrspace(3) global [64 x i32] poison, align 4
@pointer = addrspace(1) global ptr @target
define internal void @target() #0 {
  store volatile i32 1, ptr addrspace(3) @own
  ret void
}
define internal void @idle() #0 {
  ret void
}
define amdgpu_kernel void @k(ptr %f) #0 personality ptr @idle {
  invoke void @idle() to label %second unwind label %pad
second:
  invoke void %f() to label %done unwind label %pad
done:
  ret void
pad:
  %l = landingpad { ptr, i32 } cleanup
  ret void
}
attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,64" }
