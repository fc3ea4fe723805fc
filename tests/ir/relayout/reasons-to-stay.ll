; @tile has a 32-way conflict in each case. Each has one use of it that a remap would break, or could not see.
; RUN: cases %s --no-lds-in '*' --relayout --verify none | filecheck %s

target triple = "amdgcn-amd-amdhsa"

define internal i32 @columns() {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %t
  store i32 %t, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %partner = xor i32 %t, 1
  %other = getelementptr inbounds [32 x i32], ptr addrspace(3) @tile, i32 %partner
  %value = load i32, ptr addrspace(3) %other
  ret i32 %value
}

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }

;--- no-obstacle
; The cases below differ from this one only in their obstacle.
; CHECK-LABEL: --- no-obstacle:
; CHECK: @tile is remapped
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @columns()
  ret void
}

;--- address-is-stored
; Whoever loads the pointer would use the old layout.
; CHECK-LABEL: --- address-is-stored:
; CHECK: @tile stays: {{.*}}stored{{.*}}@k
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @columns()
  store ptr addrspace(3) @tile, ptr addrspace(1) %out
  ret void
}

;--- address-is-an-integer
; An integer can become a pointer again, out of sight.
; CHECK-LABEL: --- address-is-an-integer:
; CHECK: @tile stays: {{.*}}integer{{.*}}@k
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @columns()
  %number = ptrtoint ptr addrspace(3) @tile to i32
  %again = inttoptr i32 %number to ptr addrspace(3)
  store i32 0, ptr addrspace(3) %again
  ret void
}

;--- trips-of-a-pointer-loop
; This is no obstacle. The optimiser counts the trips of `for (p = start; p < end; p++)` so, and the address cancels out.
; CHECK-LABEL: --- trips-of-a-pointer-loop:
; CHECK: @tile is remapped
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @columns()
  %end = getelementptr i32, ptr addrspace(3) @tile, i32 %t
  %number = ptrtoint ptr addrspace(3) %end to i32
  %second = add i32 ptrtoint (ptr addrspace(3) @tile to i32), 4
  %last = call i32 @llvm.umax.i32(i32 %number, i32 %second)
  %negated = xor i32 ptrtoint (ptr addrspace(3) @tile to i32), -1
  %bytes = add i32 %last, %negated
  store i32 %bytes, ptr addrspace(1) %out
  ret void
}

;--- address-does-not-cancel
; A difference added to an address is an address.
; CHECK-LABEL: --- address-does-not-cancel:
; CHECK: @tile stays: {{.*}}integer{{.*}}@k
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @columns()
  %end = getelementptr i32, ptr addrspace(3) @tile, i32 %t
  %number = ptrtoint ptr addrspace(3) %end to i32
  %twice = add i32 %number, %number
  %mirrored = sub i32 %twice, ptrtoint (ptr addrspace(3) @tile to i32)
  store i32 %mirrored, ptr addrspace(1) %out
  ret void
}

;--- distance-from-null
; Where %start is null, the difference is the address of a word of @tile.
; CHECK-LABEL: --- distance-from-null:
; CHECK: @tile stays: {{.*}}integer{{.*}}@k
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16
define amdgpu_kernel void @k(i1 %found) #0 {
  %t = call i32 @columns()
  %start = select i1 %found, ptr addrspace(3) @tile, ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3))
  %number = ptrtoint ptr addrspace(3) %start to i32
  %bytes = sub i32 ptrtoint (ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @tile, i32 128) to i32), %number
  %again = inttoptr i32 %bytes to ptr addrspace(3)
  store i32 0, ptr addrspace(3) %again
  ret void
}

;--- distance-from-null-in-a-callee
; CHECK-LABEL: --- distance-from-null-in-a-callee:
; CHECK: @tile stays: {{.*}}integer{{.*}}@clear
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16
define internal void @clear(ptr addrspace(3) %start) {
  %number = ptrtoint ptr addrspace(3) %start to i32
  %bytes = sub i32 ptrtoint (ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @tile, i32 128) to i32), %number
  %again = inttoptr i32 %bytes to ptr addrspace(3)
  store i32 0, ptr addrspace(3) %again
  ret void
}
define amdgpu_kernel void @k(i1 %found) #0 {
  %t = call i32 @columns()
  %start = select i1 %found, ptr addrspace(3) @tile, ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3))
  call void @clear(ptr addrspace(3) %start)
  ret void
}

;--- address-goes-round-a-loop
; The phi stands before the integer that it takes.
; CHECK-LABEL: --- address-goes-round-a-loop:
; CHECK: @tile stays: {{.*}}integer{{.*}}@k
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @columns()
  br label %loop
loop:
  %carried = phi i32 [ -1, %0 ], [ %number, %loop ]
  store i32 %carried, ptr addrspace(1) %out
  %number = ptrtoint ptr addrspace(3) @tile to i32
  %is_first = icmp eq i32 %carried, -1
  br i1 %is_first, label %loop, label %end
end:
  ret void
}

;--- pointer-may-be-null
; This is no obstacle either. It is how the optimiser writes C's null pointer.
; CHECK-LABEL: --- pointer-may-be-null:
; CHECK: @tile is remapped
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out, i1 %found) #0 {
  %t = call i32 @columns()
  %match = select i1 %found, ptr addrspace(3) @tile, ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3))
  br i1 %found, label %use, label %end
use:
  store i32 0, ptr addrspace(3) %match
  br label %end
end:
  ret void
}

;--- address-is-in-an-initializer
; Any code can load the pointer from @table.
; CHECK-LABEL: --- address-is-in-an-initializer:
; CHECK: @tile stays: @table holds its address
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16
@table = addrspace(1) global ptr addrspace(3) @tile
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @columns()
  ret void
}

;--- address-is-a-number
; The kernel counts on @tile starting at address 0, and reads its second row there.
; CHECK-LABEL: --- address-is-a-number:
; CHECK: @tile stays: @k addresses LDS by number
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @columns()
  %second = load volatile i32, ptr addrspace(3) inttoptr (i32 128 to ptr addrspace(3))
  ret void
}

;--- callee-may-be-replaced
; A link may put another body in place of the weak one, so a copy of it would be wrong.
; CHECK-LABEL: --- callee-may-be-replaced:
; CHECK: @tile stays: {{.*}}@clear in @k
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @columns()
  call void @clear(ptr addrspace(3) @tile)
  ret void
}
define weak void @clear(ptr addrspace(3) %p) {
  store i32 0, ptr addrspace(3) %p
  ret void
}

;--- callee-returns-the-address
; The offset of a pointer that a call returns is not known.
; CHECK-LABEL: --- callee-returns-the-address:
; CHECK: @tile stays: {{.*}}back{{.*}}@next{{.*}}@k
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @columns()
  %moved = call ptr addrspace(3) @next(ptr addrspace(3) @tile)
  store i32 0, ptr addrspace(3) %moved
  ret void
}
define internal ptr addrspace(3) @next(ptr addrspace(3) %p) {
  %q = getelementptr i32, ptr addrspace(3) %p, i32 1
  ret ptr addrspace(3) %q
}

;--- argument-is-copied
; The call itself reads the bytes of a `byval` argument, as if they were adjacent.
; CHECK-LABEL: --- argument-is-copied:
; CHECK: @tile stays: {{.*}}@take{{.*}}byval{{.*}}@k
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @columns()
  call void @take(ptr addrspace(3) byval([64 x i32]) @tile)
  ret void
}
define internal void @take(ptr addrspace(3) byval([64 x i32]) %p) {
  ret void
}

;--- pinned
; Code that is out of sight may know the address of a pin.
; CHECK-LABEL: --- pinned:
; CHECK: @tile stays: {{.*}}pinned
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16, !absolute_symbol !0
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @columns()
  ret void
}
!0 = !{i32 0, i32 1}

;--- dynamic --dynamic-lds 8192
; Only the kernel works out how much of a swizzle the size of dynamic LDS allows.
; CHECK-LABEL: --- dynamic:
; CHECK: @tile stays: {{.*}}dynamic LDS is named by @columns
@tile = external addrspace(3) global [0 x i32], align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @columns()
  ret void
}

;--- direct-load
; The hardware puts the lanes of a direct-to-LDS load side by side.
; CHECK-LABEL: --- direct-load:
; CHECK: @tile stays: {{.*}}@llvm.amdgcn.global.load.lds in @k
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @columns()
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %out, ptr addrspace(3) @tile, i32 4, i32 0, i32 0)
  ret void
}

;--- transposing-load --mcpu gfx950
; A transposing load gathers from the addresses of other lanes.
; CHECK-LABEL: --- transposing-load:
; CHECK: @tile stays: {{.*}}@llvm.amdgcn.ds.read.tr16.b64.v4i16 in @k
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @columns()
  %gathered = call <4 x i16> @llvm.amdgcn.ds.read.tr16.b64.v4i16(ptr addrspace(3) @tile)
  ret void
}

;--- copy-of-unknown-length
; The copy may cross any number of chunks.
; CHECK-LABEL: --- copy-of-unknown-length:
; CHECK: @tile stays: @llvm.memcpy.p3.p1.i32{{.*}}length{{.*}}@k
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %count) #0 {
  %t = call i32 @columns()
  %few = and i32 %count, 255
  call void @llvm.memcpy.p3.p1.i32(ptr addrspace(3) @tile, ptr addrspace(1) %out, i32 %few, i1 false)
  ret void
}

;--- copy-crosses-chunks
; The copy covers the whole variable, and is too long to be written out.
; CHECK-LABEL: --- copy-crosses-chunks:
; CHECK: @tile stays: {{.*}}8192 bytes{{.*}}64 parts
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @columns()
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) %out, ptr addrspace(3) @tile, i32 8192, i1 false)
  ret void
}

;--- access-may-straddle
; A word at any byte may lie across the end of a row, and a volatile one must stay whole.
; CHECK-LABEL: --- access-may-straddle:
; CHECK: @tile stays: {{.*}} 4 bytes{{.*}}straddle
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %offset) #0 {
  %t = call i32 @columns()
  %anywhere = getelementptr i8, ptr addrspace(3) @tile, i32 %offset
  %word = load volatile i32, ptr addrspace(3) %anywhere, align 1
  ret void
}

;--- copy-into-a-buffer
; A buffer drops a store that ends beyond it, so the width of the stores matters.
; CHECK-LABEL: --- copy-into-a-buffer:
; CHECK: @tile stays: {{.*}} 256 bytes{{.*}}straddle
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(7) %out, i32 %word) #0 {
  %t = call i32 @columns()
  %anywhere = getelementptr i32, ptr addrspace(3) @tile, i32 %word
  call void @llvm.memcpy.p7.p3.i32(ptr addrspace(7) %out, ptr addrspace(3) %anywhere, i32 256, i1 false)
  ret void
}

;--- pointer-may-be-in-other-memory
; A remap of the flat pointer would scramble global memory too.
; CHECK-LABEL: --- pointer-may-be-in-other-memory:
; CHECK: @tile stays: {{.*}}@k{{.*}}other memory
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr %global) #0 {
  %t = call i32 @columns()
  %flat = addrspacecast ptr addrspace(3) @tile to ptr
  %is_odd = trunc i32 %t to i1
  %either = select i1 %is_odd, ptr %flat, ptr %global
  store i32 0, ptr %either
  ret void
}

;--- pointer-may-be-in-a-pin
; One pointer serves two variables, of which one cannot move.
; CHECK-LABEL: --- pointer-may-be-in-a-pin:
; CHECK: @tile stays: {{.*}}@pin{{.*}}pinned
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16
@pin = internal addrspace(3) global i32 poison, align 4, !absolute_symbol !0
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @columns()
  %is_odd = trunc i32 %t to i1
  %either = select i1 %is_odd, ptr addrspace(3) @tile, ptr addrspace(3) @pin
  store i32 0, ptr addrspace(3) %either
  ret void
}
!0 = !{i32 0, i32 1}

;--- vector-of-pointers
; Only scalar pointers are followed.
; CHECK-LABEL: --- vector-of-pointers:
; CHECK: @tile stays: {{.*}}vector of pointers{{.*}}@k
@tile = internal addrspace(3) global [64 x [32 x i32]] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {
  %t = call i32 @columns()
  %pair = getelementptr i32, ptr addrspace(3) @tile, <2 x i32> <i32 1, i32 40>
  call void @llvm.masked.scatter.v2i32.v2p3(<2 x i32> zeroinitializer, <2 x ptr addrspace(3)> %pair, i32 4, <2 x i1> <i1 true, i1 true>)
  ret void
}
