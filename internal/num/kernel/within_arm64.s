#include "textflag.h"
#include "neon_arm64.h"

#define ALLOWED(i, s) FADD4S(30, 4+i, 4+i); FCMGE4S(s+i, 4+i, s+i)

// SIXTEEN sets a byte of answers for each of the next 16 values: its bit of V31, or 0.
#define SIXTEEN(answers) \
	VLD1.P 64(R1), [V0.S4, V1.S4, V2.S4, V3.S4]; \
	VLD1.P 64(R2), [V4.S4, V5.S4, V6.S4, V7.S4]; \
	EACH4(ALLOWED, 0);                           \
	VUZP1  V1.H8, V0.H8, V0.H8;                  \
	VUZP1  V3.H8, V2.H8, V2.H8;                  \
	VUZP1  V2.B16, V0.B16, V0.B16;               \
	VAND   V31.B16, V0.B16, answers

TEXT ·withinNEON(SB), NOSPLIT, $0-40
	MOVD  masks+0(FP), R0
	MOVD  values+8(FP), R1
	MOVD  allowances+16(FP), R2
	MOVD  limit+24(FP), R3
	MOVD  words+32(FP), R4
	VLD1R (R3), [V30.S4]
	MOVD  $0x8040201008040201, R3
	VDUP  R3, V31.D2

word:
	SIXTEEN(V16.B16)
	SIXTEEN(V17.B16)

	// Three rounds of adding neighbours make one byte of every eight.
	VADDP   V17.B16, V16.B16, V16.B16
	VADDP   V16.B16, V16.B16, V16.B16
	VADDP   V16.B16, V16.B16, V16.B16
	FMOVS.P F16, 4(R0)
	SUBS    $1, R4
	BNE     word
	RET
