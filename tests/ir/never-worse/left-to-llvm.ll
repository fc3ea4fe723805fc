; A function uses the variable, so the kernels cannot have LLVM's very layout, and ours gains nothing.
; Right: a whole program is left to LLVM. A module that may be linked with lowered ones gets its addresses, and so does
; one for which llc alone would not do what the options ask, or would make wrong code.
; RUN: cases %s --may-undo --whole-program | filecheck %s
; RUN: ldslower %s --whole-program -o %t.ll && not holds absolute_symbol %t.ll && same_code %s %t.ll
; RUN: ldslower check %t.ll && ldslower %t.ll --whole-program -o - | cmp - %t.ll
; RUN: ldslower report %s --whole-program | filecheck %s --check-prefix=REPORT
; RUN: ldslower report %s | filecheck %s --check-prefix=OPEN
; RUN: sed 's/@k(/@j(/; s/@other(/@another(/' %s > %t.second.ll
; RUN: ldslower %s %t.second.ll --out-dir %t.both && not holds absolute_symbol %t.both/*.ll

; REPORT: LLVM's own pass
; OPEN: show no gain

target triple = "amdgcn-amd-amdhsa"

@shared = internal addrspace(3) global [64 x i32] poison, align 16
attributes #0 = { noinline "target-cpu"="gfx942" "amdgpu-flat-work-group-size"="64,64" }

define internal void @mark() #0 {
  store volatile i32 1, ptr addrspace(3) @shared
  ret void
}

define amdgpu_kernel void @k() #0 {
  call void @mark()
  ret void
}

define amdgpu_kernel void @other() #0 {
  call void @mark()
  ret void
}

;--- plain
; CHECK-LABEL: --- plain:
; CHECK: note: {{.*}}left for LLVM
; CHECK: @k: 256 bytes
; CHECK-NOT: shared at

;--- strategy --always-lower
; CHECK-LABEL: --- strategy:
; CHECK-NOT: note
; CHECK: shared at 0: fixed

;--- limit --max-lds 256
; CHECK-LABEL: --- limit:
; CHECK-NOT: note
; CHECK: shared at 0: fixed
