#include "textflag.h"
#include "neon_arm64.h"

// A run of 16 float64s fills eight vectors.
#define NEXT_INTO_0(from) \
	VLD1.P 64(from), [V0.D2, V1.D2, V2.D2, V3.D2]; \
	VLD1.P 64(from), [V4.D2, V5.D2, V6.D2, V7.D2]

#define NEXT_INTO_16(from) \
	VLD1.P 64(from), [V16.D2, V17.D2, V18.D2, V19.D2]; \
	VLD1.P 64(from), [V20.D2, V21.D2, V22.D2, V23.D2]

// These change dst, which starts at s, by src in V16–V23 and the scalar in V31.
#define ROOT(i, s)  FSQRT2D(16+i, s+i)
#define RAISE(i, s) FMAX2D(16+i, s+i, s+i); FADD2D(31, s+i, s+i)
#define RELAX(i, s) FADD2D(31, 16+i, 16+i); FMIN2D(16+i, s+i, s+i)
#define BLEND(i, s) FSUB2D(s+i, 16+i, 16+i); FMUL2D(31, 16+i, 16+i); FADD2D(16+i, s+i, s+i)

#define ELEMENTWISE(CHANGE) \
	MOVD   dst+0(FP), R0;                        \
	MOVD   src+8(FP), R1;                        \
	MOVD   runs+16(FP), R2;                      \
	FMOVD  scalar+24(FP), F31;                   \
	VDUP   V31.D[0], V31.D2;                     \
	MOVD   R0, R3;                               \
run:                                             \
	NEXT_INTO_0(R0);                             \
	NEXT_INTO_16(R1);                            \
	EACH8(CHANGE, 0);                            \
	VST1.P [V0.D2, V1.D2, V2.D2, V3.D2], 64(R3); \
	VST1.P [V4.D2, V5.D2, V6.D2, V7.D2], 64(R3); \
	SUBS   $1, R2;                               \
	BNE    run;                                  \
	RET

// LOWER compares and selects, which passes over any NaN; FMINNM would not over a signalling one.
#define LOWER(i, s)    FCMGT2D(16+i, s+i, 24+(i&3)); BIT(24+(i&3), 16+i, s+i)
#define INFINITE(i, s) FABS2D(31, s+i)
#define LEAST(i, s)    FMIN2D(s+i, 31, 31)

// BELOW sets bits of V29 where a value is under V30·limit + V31. The limits are in V16–V23.
#define BELOW(i, s) \
	VMOV V31.B16, V28.B16; \
	FMLA2D(30, 16+i, 28);  \
	FCMGT2D(s+i, 28, 28);  \
	VORR V28.B16, V29.B16, V29.B16

TEXT ·rootsNEON(SB), NOSPLIT, $0-32
	ELEMENTWISE(ROOT)

TEXT ·raiseNEON(SB), NOSPLIT, $0-32
	ELEMENTWISE(RAISE)

TEXT ·relaxNEON(SB), NOSPLIT, $0-32
	ELEMENTWISE(RELAX)

TEXT ·blendNEON(SB), NOSPLIT, $0-32
	ELEMENTWISE(BLEND)

TEXT ·leastNEON(SB), NOSPLIT, $0-24
	MOVD values+0(FP), R0
	MOVD runs+8(FP), R1
	MOVD $0x7ff0000000000000, R2
	VDUP R2, V31.D2
	EACH8(INFINITE, 0)

run:
	NEXT_INTO_16(R0)
	EACH8(LOWER, 0)
	SUBS $1, R1
	BNE  run

	EACH8(LEAST, 0)
	FMINP2D(31, 0)
	FMOVD F0, ret+16(FP)
	RET

TEXT ·belowNEON(SB), NOSPLIT, $0-48
	MOVD  values+0(FP), R0
	MOVD  limits+8(FP), R1
	MOVD  runs+16(FP), R2
	FMOVD scale+24(FP), F30
	FMOVD offset+32(FP), F31
	VDUP  V30.D[0], V30.D2
	VDUP  V31.D[0], V31.D2
	MOVD  ZR, R3

run:
	NEXT_INTO_0(R0)
	NEXT_INTO_16(R1)
	ZERO(29)
	EACH8(BELOW, 0)
	VADDP V29.D2, V29.D2, V29.D2
	FMOVD F29, R4
	CBNZ  R4, done
	ADD   $1, R3
	CMP   R2, R3
	BLT   run

done:
	MOVD R3, ret+40(FP)
	RET
