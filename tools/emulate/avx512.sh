#!/usr/bin/env bash
# Runs the AVX-512 kernels on a processor that lacks them: boots Linux in Bochs, runs
# the tests of internal/num/kernel and a few jobs, and compares the jobs' bytes with this machine's.
#
#   apt-get install bochs bochs-term bochsbios vgabios busybox-static cpio isolinux syslinux-common xorriso
#   tools/emulate/avx512.sh VMLINUZ    # from Debian's linux-image-*-cloud-amd64, say
set -euo pipefail
linux=$(realpath "${1:?the path of a Linux kernel for amd64}")
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{disc,here,root/{bin,dev,proc,tmp}}

go test -c -ldflags=-s -o "$work/root/bin/kernel.test" ./internal/num/kernel
go build -ldflags=-s -o "$work/root/bin/concord" ./cmd/concord
cp tools/emulate/jobs.sh "$work/root"
cd "$work"
cp /bin/busybox root/bin
{ ldd root/bin/* 2>/dev/null || true; } | { grep -o '/lib[^ ]*' || true; } | sort -u | xargs -r cp --parents -t root
cat >root/init <<'END'
#!/bin/busybox sh
/bin/busybox --install -s /bin
export PATH=/bin
mount -t proc proc /proc
mount -t devtmpfs dev /dev
cd /tmp
kernel.test -test.v -test.short && sh /jobs.sh avx512 concord 2>&1 | cat
sleep 1 # for the serial line to drain
poweroff -f
END
chmod +x root/init
(cd here && busybox sh ../root/jobs.sh 'avx2|go' ../root/bin/concord) | grep '^sum ' >here.sums

(cd root && find . | cpio --quiet -o -H newc) >disc/initrd
cp "$linux" disc/linux
cp /usr/lib/ISOLINUX/isolinux.bin /usr/lib/syslinux/modules/bios/ldlinux.c32 disc
# Linux turns AVX off if the sizes of compacted XSAVE areas are not as it expects, so they are not used.
echo 'default linux initrd=initrd console=ttyS0,115200 quiet mitigations=off cryptomgr.notests clearcpuid=xsaves,xsavec' >disc/isolinux.cfg
xorriso -as mkisofs -quiet -o disc.iso -b isolinux.bin -no-emul-boot -boot-load-size 4 -boot-info-table disc
cat >bochsrc <<'END'
cpu: model=corei7_skylake_x, ips=200000000, reset_on_triple_fault=0
memory: guest=1024, host=1024
ata0-master: type=cdrom, path=disc.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=there.log
display_library: term
speaker: enabled=0
sound: driver=dummy
panic: action=fatal
log: bochs.log
END
# Debian's Bochs starts in its debugger, and reports a power-off as a failure.
echo continue >commands
TERM=vt100 timeout 1h nice bochs -q -f bochsrc -rc commands </dev/null >bochs.out 2>&1 || true

tr -d '\r' <there.log | tee guest.log | grep -v '^sum \|^=== '
grep -q 'PASS: .*/avx512' guest.log
diff here.sums <(grep '^sum ' guest.log)
echo "With AVX-512 the tests pass, and all $(wc -l <here.sums) files are the same."
