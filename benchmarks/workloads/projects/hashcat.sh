# hashcat: cipher tables in local memory and large private arrays.
fetch() { debian hashcat-data; }

hc=usr/share/hashcat/OpenCL
hashcat() {
  cl "$1" $hc/$2-pure.cl -I$hc -DKERNEL_STATIC -DINCLUDE_PATH=. '-DXM2S(x)=#x' '-DM2S(x)=XM2S(x)' \
    -DVENDOR_ID=1 -DDEVICE_TYPE=4 -DLOCAL_MEM_TYPE=1 -DVECT_SIZE=1 -DDGST_ELEM=4 -DDGST_R{0=0,1=1,2=2,3=3} \
    -DKERN_TYPE=0 -DATTACK_EXEC=11 -DATTACK_KERN=0 -DATTACK_MODE=0 "${@:3}"
}
hashcat hashcat-descrypt m01500_a0
hashcat hashcat-bcrypt m03200 -DFIXED_LOCAL_SIZE=8
hashcat hashcat-office2007 m09400
hashcat hashcat-office2007-noinline m09400 -fno-inline
