// Package kernel holds the hot loops, in AVX-512, AVX2, NEON and plain Go. Items
// lie in the lanes and features are added in order, so all give the same bits.
//
// A kernel x has a reference, xGo, and a switch in each dispatch file. It is a switch
// because a call through a function value would move the caller's arrays to the heap.
//
// Assembly cannot be preempted, so each call into it does a small piece of work.
package kernel

//go:generate go -C ../../../tools run ./kernelgen -out ../internal/num/kernel/kernels_amd64.s -stubs ../internal/num/kernel/kernels_amd64.go -pkg kernel

// instructionSet names the code that a kernel runs.
type instructionSet int

const (
	portable instructionSet = iota
	avx2
	avx512
	neon
)

// active is the fastest set that the processor has. Only tests change it.
var active = supported()[0]

// Name returns the instruction set in use: "avx512", "avx2", "neon" or "go".
func Name() string { return active.String() }

func (s instructionSet) String() string {
	return [...]string{portable: "go", avx2: "avx2", avx512: "avx512", neon: "neon"}[s]
}
