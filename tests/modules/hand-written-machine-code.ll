; Instruction sequences for the emulator's own tests. In each, $0 is a buffer, and v1 and m0 start at 0.
; A kernel whose name starts with `right_` has all the waits that it needs, and one with `early_` lacks one.

target triple = "amdgcn-amd-amdhsa"

; A use of the destination, with no wait.
define amdgpu_kernel void @early_register(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    global_load_dword v2, v1, $0
    v_mov_b32 v3, v2
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

; The load would land on top of the later value.
define amdgpu_kernel void @early_overwrite(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    global_load_dword v2, v1, $0
    v_mov_b32 v2, 0
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @early_upper_register(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    ds_read_b64 v[2:3], v1
    v_mov_b32 v4, v3
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @early_other_counter(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    ds_read_b32 v2, v1
    s_waitcnt vmcnt(0)
    v_mov_b32 v3, v2
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

; Vector memory finishes in order, and stores count.
define amdgpu_kernel void @right_older_load(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    global_load_dword v2, v1, $0
    global_store_dword v1, v1, $0
    s_waitcnt vmcnt(1)
    v_mov_b32 v3, v2
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @early_younger_load(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    global_load_dword v2, v1, $0
    global_load_dword v3, v1, $0
    s_waitcnt vmcnt(1)
    v_mov_b32 v4, v3
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @right_same_destination(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    ds_read_b32 v2, v1
    ds_read_b32 v2, v1 offset:4
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

; Two counters do not order their loads.
define amdgpu_kernel void @early_same_destination(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    ds_read_b32 v2, v1
    global_load_dword v2, v1, $0
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @right_older_lds_read(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    ds_read_b32 v2, v1
    ds_write_b32 v1, v1
    s_waitcnt lgkmcnt(1)
    v_mov_b32 v3, v2
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

; Scalar loads finish in any order, so only a wait for 0 covers one.
define amdgpu_kernel void @early_older_scalar_load(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    s_load_dword s20, $0, 0
    s_load_dword s21, $0, 4
    s_waitcnt lgkmcnt(1)
    v_mov_b32 v3, s20
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @early_overtaken_by_scalar_load(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    ds_read_b32 v2, v1
    s_load_dword s20, $0, 0
    s_waitcnt lgkmcnt(1)
    v_mov_b32 v3, v2
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

; Flat loads finish in any order too.
define amdgpu_kernel void @early_flat(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    v_mov_b64 v[4:5], $0
    flat_load_dword v2, v[4:5]
    flat_load_dword v3, v[4:5]
    s_waitcnt vmcnt(1) lgkmcnt(0)
    v_mov_b32 v6, v2
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @right_flat(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    v_mov_b64 v[4:5], $0
    flat_load_dword v2, v[4:5]
    s_waitcnt vmcnt(0) lgkmcnt(0)
    v_mov_b32 v6, v2
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

; A direct-to-LDS load raises only vmcnt.
define amdgpu_kernel void @early_direct_load(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    global_load_lds_dword v1, $0
    s_waitcnt lgkmcnt(0)
    ds_read_b32 v2, v1
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @early_beside_direct_load(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    ds_read_b32 v2, v1 offset:256
    global_load_lds_dword v1, $0
    s_waitcnt lgkmcnt(1)
    v_mov_b32 v3, v2
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @early_store_under_direct_load(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    global_load_lds_dword v1, $0
    s_barrier
    ds_write_b32 v1, v1 offset:252
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @right_other_bytes(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    global_load_lds_dword v1, $0
    ds_read_b32 v2, v1 offset:256
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @right_older_direct_load(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    global_load_lds_dword v1, $0
    global_load_dword v3, v1, $0
    s_waitcnt vmcnt(1)
    ds_read_b32 v2, v1
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @past_the_frame(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    ds_read_b32 v2, v1 offset:16381
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @past_the_buffer(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    global_load_dword v2, v1, $0 offset:256
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @unknown_instruction(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    v_lerp_u8 v2, v1, v1, v1
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @traps(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    s_trap 2
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @spins(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    s_branch -1
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @leaks_unwritten_lds(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    ds_read_b32 v2, v1
    s_waitcnt lgkmcnt(0)
    global_store_dword v1, v2, $0
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

; Each of the 32 lanes of a phase wants another word of bank 0.
define amdgpu_kernel void @reads_a_column(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    v_lshlrev_b32 v2, 7, v0
    ds_read_b32 v3, v2
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @last_wave_wins(ptr addrspace(1) %buffer) #0 {
  call void asm sideeffect "
    ds_write_b32 v1, v0
    s_waitcnt lgkmcnt(0)
    s_barrier
    ds_read_b32 v2, v1
    s_waitcnt lgkmcnt(0)
    global_store_dword v1, v2, $0
  ", "s,{v1},{m0}"(ptr addrspace(1) %buffer, i32 0, i32 0)
  ret void
}

attributes #0 = { "target-cpu"="gfx942" "amdgpu-lds-size"="16384" }
