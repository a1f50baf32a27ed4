#include "textflag.h"
#include "neon_arm64.h"

// One feature of a group of items lies in V16–V19, a query's value in V20, and the
// sums of up to four queries in V0–V15. V30 is 0 and V31 is 1.

#define SQUARED(i, s)  FSUB2D(20, 16+i, 24+i); FMLA2D(24+i, 24+i, s+i)
#define ABSOLUTE(i, s) FABD2D(20, 16+i, 24+i); FADD2D(24+i, s+i, s+i)
#define LARGEST(i, s)  FABD2D(20, 16+i, 24+i); FMAXNM2D(24+i, s+i, s+i)
#define PRODUCT(i, s)  FMLA2D(20, 16+i, s+i)

// In the next two, FMAXNM turns NaN into 0.

#define RELATIVE(i, s) \
	FABS2D(20, 21);           \
	FABS2D(16+i, 22);         \
	FADD2D(21, 22, 22);       \
	FABD2D(20, 16+i, 24+i);   \
	FDIV2D(22, 24+i, 24+i);   \
	FMAXNM2D(30, 24+i, 24+i); \
	FADD2D(24+i, s+i, s+i)

#define CAPPED(i, s) \
	FABD2D(20, 16+i, 24+i);   \
	FMAXNM2D(30, 24+i, 24+i); \
	FMIN2D(31, 24+i, 24+i);   \
	FADD2D(24+i, s+i, s+i)

// R0 is dst, R1 its stride in bytes, R2 the queries, R3 their count and R4 the number of
// features. Within a pass over the groups, R5 is the items, R6 the groups left and R7 dst.
#define BEGIN_PASS MOVD items+40(FP), R5; MOVD groups+48(FP), R6; MOVD R0, R7

#define NEXT_FEATURE VLD1.P 64(R5), [V16.D2, V17.D2, V18.D2, V19.D2]

#define ADD_QUERY(TERM, query, s) VLD1R.P 8(query), [V20.D2]; EACH4(TERM, s)

#define FOUR_QUERIES(TERM) \
	BEGIN_PASS;                                    \
groupOfFour:                                       \
	EACH8(CLEAR, 0);                               \
	EACH8(CLEAR, 8);                               \
	MOVD R2, R8;                                   \
	ADD  R4<<3, R8, R9;                            \
	ADD  R4<<3, R9, R10;                           \
	ADD  R4<<3, R10, R11;                          \
	MOVD R4, R12;                                  \
featureOfFour:                                     \
	NEXT_FEATURE;                                  \
	ADD_QUERY(TERM, R8, 0);                        \
	ADD_QUERY(TERM, R9, 4);                        \
	ADD_QUERY(TERM, R10, 8);                       \
	ADD_QUERY(TERM, R11, 12);                      \
	SUBS $1, R12;                                  \
	BNE  featureOfFour;                            \
	ADD  R1, R7, R8;                               \
	ADD  R1, R8, R9;                               \
	ADD  R1, R9, R10;                              \
	VST1.P [V0.D2, V1.D2, V2.D2, V3.D2], 64(R7);   \
	VST1 [V4.D2, V5.D2, V6.D2, V7.D2], (R8);       \
	VST1 [V8.D2, V9.D2, V10.D2, V11.D2], (R9);     \
	VST1 [V12.D2, V13.D2, V14.D2, V15.D2], (R10);  \
	SUBS $1, R6;                                   \
	BNE  groupOfFour;                              \
	ADD  R1<<2, R0;                                \
	MOVD R11, R2

#define ONE_QUERY(TERM) \
	BEGIN_PASS;                                  \
groupOfOne:                                      \
	EACH4(CLEAR, 0);                             \
	MOVD R2, R8;                                 \
	MOVD R4, R12;                                \
featureOfOne:                                    \
	NEXT_FEATURE;                                \
	ADD_QUERY(TERM, R8, 0);                      \
	SUBS $1, R12;                                \
	BNE  featureOfOne;                           \
	VST1.P [V0.D2, V1.D2, V2.D2, V3.D2], 64(R7); \
	SUBS $1, R6;                                 \
	BNE  groupOfOne;                             \
	ADD  R1, R0;                                 \
	MOVD R8, R2

#define FOLD(TERM) \
	MOVD dst+0(FP), R0;           \
	MOVD stride+8(FP), R1;        \
	MOVD queries+16(FP), R2;      \
	MOVD count+24(FP), R3;        \
	MOVD features+32(FP), R4;     \
	LSL  $3, R1;                  \
	ZERO(30);                     \
	MOVD $0x3ff0000000000000, R5; \
	VDUP R5, V31.D2;              \
four:                             \
	CMP  $4, R3;                  \
	BLT  one;                     \
	FOUR_QUERIES(TERM);           \
	SUB  $4, R3;                  \
	B    four;                    \
one:                              \
	CBZ  R3, done;                \
	ONE_QUERY(TERM);              \
	SUB  $1, R3;                  \
	B    one;                     \
done:                             \
	RET

TEXT ·foldSquaredNEON(SB), NOSPLIT, $0-56
	FOLD(SQUARED)

TEXT ·foldAbsoluteNEON(SB), NOSPLIT, $0-56
	FOLD(ABSOLUTE)

TEXT ·foldLargestNEON(SB), NOSPLIT, $0-56
	FOLD(LARGEST)

TEXT ·foldRelativeNEON(SB), NOSPLIT, $0-56
	FOLD(RELATIVE)

TEXT ·foldCappedNEON(SB), NOSPLIT, $0-56
	FOLD(CAPPED)

TEXT ·foldProductNEON(SB), NOSPLIT, $0-56
	FOLD(PRODUCT)
