// Go's assembler lacks most of NEON's arithmetic, so it is encoded here. Operands are
// numbers of V registers, in Go's order: OP(m, n, d) sets d to n op m.
#define ENCODE(op, m, n, d) WORD $((op) | (m)<<16 | (n)<<5 | (d))

#define ZERO(d)      ENCODE(0x6f00e400, 0, 0, d)
#define BIT(m, n, d) ENCODE(0x6ea01c00, m, n, d) // d takes the bits of n where m is set

// Eight uint16s.
#define CMEQ8H(m, n, d) ENCODE(0x6e608c00, m, n, d)
#define SUB8H(m, n, d)  ENCODE(0x6e608400, m, n, d)

// Four float32s. FMLA adds n·m to d, rounding once. The NM forms pass over a quiet NaN.
#define FADD4S(m, n, d)   ENCODE(0x4e20d400, m, n, d)
#define FSUB4S(m, n, d)   ENCODE(0x4ea0d400, m, n, d)
#define FMUL4S(m, n, d)   ENCODE(0x6e20dc00, m, n, d)
#define FMLA4S(m, n, d)   ENCODE(0x4e20cc00, m, n, d)
#define FCMGE4S(m, n, d)  ENCODE(0x6e20e400, m, n, d)
#define FCMGT4S(m, n, d)  ENCODE(0x6ea0e400, m, n, d)
#define FMINNM4S(m, n, d) ENCODE(0x4ea0c400, m, n, d)
#define FMINNMV4S(n, d)   ENCODE(0x6eb0c800, 0, n, d) // the least lane

// Two float64s. FABD is |n − m|.
#define FADD2D(m, n, d)   ENCODE(0x4e60d400, m, n, d)
#define FSUB2D(m, n, d)   ENCODE(0x4ee0d400, m, n, d)
#define FMUL2D(m, n, d)   ENCODE(0x6e60dc00, m, n, d)
#define FDIV2D(m, n, d)   ENCODE(0x6e60fc00, m, n, d)
#define FMLA2D(m, n, d)   ENCODE(0x4e60cc00, m, n, d)
#define FABD2D(m, n, d)   ENCODE(0x6ee0d400, m, n, d)
#define FCMGT2D(m, n, d)  ENCODE(0x6ee0e400, m, n, d)
#define FMAX2D(m, n, d)   ENCODE(0x4e60f400, m, n, d)
#define FMIN2D(m, n, d)   ENCODE(0x4ee0f400, m, n, d)
#define FMAXNM2D(m, n, d) ENCODE(0x4e60c400, m, n, d)
#define FABS2D(n, d)      ENCODE(0x4ee0f800, 0, n, d)
#define FSQRT2D(n, d)     ENCODE(0x6ee1f800, 0, n, d)
#define FMINP2D(n, d)     ENCODE(0x7ef0f800, 0, n, d) // the lesser lane

// EACH4 and EACH8 repeat STEP(i, s) for the vectors i = 0, 1, … of a set that starts at register s.
#define EACH4(STEP, s) STEP(0, s); STEP(1, s); STEP(2, s); STEP(3, s)
#define EACH8(STEP, s) EACH4(STEP, s); STEP(4, s); STEP(5, s); STEP(6, s); STEP(7, s)

#define CLEAR(i, s) ZERO(s+i)
