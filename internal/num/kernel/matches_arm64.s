#include "textflag.h"
#include "neon_arm64.h"

// The counts lie in V0–V15 and the label in V24. A match compares as −1.
#define COUNT(i, s)   CMEQ8H(24, 16+i, 16+i); SUB8H(16+i, s+i, s+i)
#define COUNT_NEXT(s) VLD1.P 64(R1), [V16.H8, V17.H8, V18.H8, V19.H8]; EACH4(COUNT, s)

TEXT ·matchesNEON(SB), NOSPLIT, $0-32
	MOVD counts+0(FP), R0
	MOVD tile+8(FP), R1
	MOVD labels+16(FP), R2
	MOVD runs+24(FP), R3
	EACH8(CLEAR, 0)
	EACH8(CLEAR, 8)

run:
	VLD1R.P 2(R2), [V24.H8]
	COUNT_NEXT(0)
	COUNT_NEXT(4)
	COUNT_NEXT(8)
	COUNT_NEXT(12)
	SUBS    $1, R3
	BNE     run

	VST1.P [V0.H8, V1.H8, V2.H8, V3.H8], 64(R0)
	VST1.P [V4.H8, V5.H8, V6.H8, V7.H8], 64(R0)
	VST1.P [V8.H8, V9.H8, V10.H8, V11.H8], 64(R0)
	VST1   [V12.H8, V13.H8, V14.H8, V15.H8], (R0)
	RET
