; Exported functions that lead to the module's own addresses get wrappers, which no other module can call.
; Right: each wrapper is valid, the module's own kernel runs, and a second run changes nothing.
; RUN: ldslower %s -o %t.ll && ldslower %t.ll --verify none -o - | cmp - %t.ll && ldslower check %t.ll
; RUN: test "$(grep -c '^define.*"dontcall-error"' %t.ll)" = 4
; RUN: opt-19 -passes=verify -disable-output %t.ll && opt-22 -O2 %t.ll | llc-22 -o /dev/null

target triple = "amdgcn-amd-amdhsa"
$inlined = comdat any
@tile = internal addrspace(3) global [64 x i32] poison, align 4

define hidden fastcc noundef zeroext range(i8 0, 9) i8 @attributes(i32 inreg noundef %0, ptr addrspace(5) byval({ i32, i32 }) align 4 %1) local_unnamed_addr #0 !annotation !{!"kept"} {
  store volatile i32 %0, ptr addrspace(3) @tile
  ret i8 1
}

define linkonce_odr { i32, float } @inlined(i32, i32 %named) alwaysinline #0 comdat align 4 {
  store volatile i32 %0, ptr addrspace(3) @tile
  ret { i32, float } zeroinitializer
}

define void @variadic(i32 %count, ...) #0 {
  store volatile i32 %count, ptr addrspace(3) @tile
  ret void
}

define void @"needs quotes"() noinline optnone {
  call void (i32, ...) @variadic(i32 1, i32 2)
  ret void
}

define void @no_kernel_calls_it() #0 {
  store volatile i32 0, ptr addrspace(3) @tile
  ret void
}

define amdgpu_kernel void @k() #0 {
  %pair = alloca { i32, i32 }, align 4, addrspace(5)
  %a = call fastcc zeroext i8 @attributes(i32 inreg 1, ptr addrspace(5) byval({ i32, i32 }) align 4 %pair)
  %b = call { i32, float } @inlined(i32 1, i32 2)
  call void @"needs quotes"()
  ret void
}

attributes #0 = { nounwind "target-cpu"="gfx942" }
