; @state is packed into the frame of @k before @later is known. Right: a note, and after the link both mean one
; variable.
; RUN: split-file-22 %s %t
; RUN: ldslower %t/first.ll --no-lds-in '*' -o %t/once.ll 2>&1 | grep "@later.*not counted"
; RUN: grep -v "^declare void @later" %t/once.ll | cat - %t/later.ll | ldslower - -o %t/twice.ll
; RUN: ldslower check %t/twice.ll && execute %t/twice.ll --group 1 --expect 7

;--- first.ll
target triple = "amdgcn-amd-amdhsa"
@state = addrspace(3) global [4 x i8] poison, align 4
declare void @later()

define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  store i32 1, ptr addrspace(3) @state
  call void @later()
  %v = load i32, ptr addrspace(3) @state
  store i32 %v, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "target-cpu"="gfx90a" "amdgpu-flat-work-group-size"="1,1" }

;--- later.ll
@state = external addrspace(3) global [4 x i8]

define void @later() #0 {
  store i32 7, ptr addrspace(3) @state
  ret void
}
