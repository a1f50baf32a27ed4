#include "textflag.h"
#include "neon_arm64.h"

// R3 is the tile, R4 the number of features, and R8 and R9 are rows. One feature of the
// tile lies in V16–V23, a row's value in V24, and the rows' sums in V0–V7 and V8–V15.

#define SQUARE(i, s)  FSUB4S(24, 16+i, 28+(i&3)); FMLA4S(28+(i&3), 28+(i&3), s+i)
#define PRODUCT(i, s) FMLA4S(24, 16+i, s+i)

#define NEXT_FEATURE \
	VLD1.P 64(R10), [V16.S4, V17.S4, V18.S4, V19.S4]; \
	VLD1.P 64(R10), [V20.S4, V21.S4, V22.S4, V23.S4]

#define ADD_ROW(TERM, row, s) VLD1R.P 4(row), [V24.S4]; EACH8(TERM, s)

// SUM_ONE and SUM_TWO add up the features in order, and leave R8 and R9 at the ends of their rows.
#define SUM_ONE(TERM) \
	EACH8(CLEAR, 0);       \
	MOVD R3, R10;          \
	MOVD R4, R11;          \
featureOfOne:              \
	NEXT_FEATURE;          \
	ADD_ROW(TERM, R8, 0);  \
	SUBS $1, R11;          \
	BNE  featureOfOne

#define SUM_TWO(TERM) \
	EACH8(CLEAR, 0);       \
	EACH8(CLEAR, 8);       \
	MOVD R3, R10;          \
	MOVD R4, R11;          \
featureOfTwo:              \
	NEXT_FEATURE;          \
	ADD_ROW(TERM, R8, 0);  \
	ADD_ROW(TERM, R9, 8);  \
	SUBS $1, R11;          \
	BNE  featureOfTwo

#define STORE_FIRST \
	ADD    $64, R0, R10;                           \
	VST1   [V4.S4, V5.S4, V6.S4, V7.S4], (R10);    \
	VST1   [V0.S4, V1.S4, V2.S4, V3.S4], (R0);     \
	ADD    R1<<2, R0

#define STORE_SECOND \
	ADD    $64, R0, R10;                            \
	VST1   [V12.S4, V13.S4, V14.S4, V15.S4], (R10); \
	VST1   [V8.S4, V9.S4, V10.S4, V11.S4], (R0);    \
	ADD    R1<<2, R0

#define BLOCK(TERM) \
	MOVD dst+0(FP), R0;       \
	MOVD stride+8(FP), R1;    \
	MOVD tile+16(FP), R3;     \
	MOVD features+24(FP), R4; \
	MOVD rows+32(FP), R8;     \
	MOVD count+40(FP), R7;    \
two:                          \
	CMP  $2, R7;              \
	BLT  one;                 \
	ADD  R4<<2, R8, R9;       \
	SUM_TWO(TERM);            \
	STORE_FIRST;              \
	STORE_SECOND;             \
	MOVD R9, R8;              \
	SUB  $2, R7;              \
	B    two;                 \
one:                          \
	CBZ  R7, done;            \
	SUM_ONE(TERM);            \
	STORE_FIRST;              \
done:                         \
	RET

// Where a sum is below the best (V16–V19), it takes its place, and V24 that of the label (V20–V23).
#define IMPROVE(i, s) FCMGT4S(s+i, 16+i, 28+i); BIT(28+i, s+i, 16+i); BIT(28+i, 24, 20+i)

#define OFFER_HALF(best, labels, s) \
	VLD1 (best), [V16.S4, V17.S4, V18.S4, V19.S4];   \
	VLD1 (labels), [V20.S4, V21.S4, V22.S4, V23.S4]; \
	EACH4(IMPROVE, s);                               \
	VST1 [V16.S4, V17.S4, V18.S4, V19.S4], (best);   \
	VST1 [V20.S4, V21.S4, V22.S4, V23.S4], (labels)

#define HALVE(i, s) FMINNM4S(s+4+i, s+i, 28+i)

// OFFER takes the next candidate (R6), whose sums start at s, and appends their least to R2.
#define OFFER(s) \
	VLD1R.P 4(R6), [V24.S4];   \
	OFFER_HALF(R0, R1, s);     \
	OFFER_HALF(R12, R13, s+4); \
	EACH4(HALVE, s);           \
	FMINNM4S(29, 28, 28);      \
	FMINNM4S(31, 30, 30);      \
	FMINNM4S(30, 28, 28);      \
	FMINNMV4S(28, 28);         \
	FMOVS.P F28, 4(R2)

#define CENTROID(offset, row) MOVW offset(R6), row; MUL R4, row; ADD row<<2, R5, row

TEXT ·distancesNEON(SB), NOSPLIT, $0-48
	BLOCK(SQUARE)

TEXT ·productsNEON(SB), NOSPLIT, $0-48
	BLOCK(PRODUCT)

TEXT ·nearestNEON(SB), NOSPLIT, $0-64
	MOVD best+0(FP), R0
	MOVD labels+8(FP), R1
	MOVD closest+16(FP), R2
	MOVD tile+24(FP), R3
	MOVD features+32(FP), R4
	MOVD centroids+40(FP), R5
	MOVD candidates+48(FP), R6
	MOVD count+56(FP), R7
	ADD  $64, R0, R12
	ADD  $64, R1, R13

two:
	CMP $2, R7
	BLT one
	CENTROID(0, R8)
	CENTROID(4, R9)
	SUM_TWO(SQUARE)
	OFFER(0)
	OFFER(8)
	SUB $2, R7
	B   two

one:
	CBZ R7, done
	CENTROID(0, R8)
	SUM_ONE(SQUARE)
	OFFER(0)

done:
	RET
