package kernel

import "golang.org/x/sys/cpu"

// supported lists the usable instruction sets, fastest first. GODEBUG clears
// only the flag that it names, so AVX-512 asks for the flags of AVX2 too.
func supported() []instructionSet {
	switch x := cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return []instructionSet{portable}
	case x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL:
		return []instructionSet{avx512, avx2, portable}
	default:
		return []instructionSet{avx2, portable}
	}
}
