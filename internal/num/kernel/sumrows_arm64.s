#include "textflag.h"
#include "neon_arm64.h"

// The four chains start at V0, V4, V8 and V12.
#define ADD_VECTOR(i, s) FADD4S(16+i, s+i, s+i)
#define ADD_CHAIN(i, s)  FADD4S(s+i, i, i)
#define SCALE(i, s)      FMUL4S(24, s+i, s+i)

#define ADD_ROW(s) \
	MOVWU.P 4(R2), R5;                              \
	ADD     R5<<6, R1, R5;                          \
	VLD1    (R5), [V16.S4, V17.S4, V18.S4, V19.S4]; \
	EACH4(ADD_VECTOR, s)

TEXT ·sumRowsNEON(SB), NOSPLIT, $0-40
	MOVD  dst+0(FP), R0
	MOVD  table+8(FP), R1
	MOVD  rows+16(FP), R2
	MOVD  count+24(FP), R3
	MOVD  scale+32(FP), R4
	VLD1R (R4), [V24.S4]
	EACH8(CLEAR, 0)
	EACH8(CLEAR, 8)

four:
	CMP $4, R3
	BLT one
	ADD_ROW(0)
	ADD_ROW(4)
	ADD_ROW(8)
	ADD_ROW(12)
	SUB $4, R3
	B   four

one:
	CBZ R3, done
	ADD_ROW(0)
	SUB $1, R3
	B   one

done:
	EACH4(ADD_CHAIN, 4)
	EACH4(ADD_CHAIN, 8)
	EACH4(ADD_CHAIN, 12)
	EACH4(SCALE, 0)
	VST1 [V0.S4, V1.S4, V2.S4, V3.S4], (R0)
	RET
