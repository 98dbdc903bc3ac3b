#include "go_asm.h"
#include "textflag.h"

#define ENCODER DI
#define WINDOW  SI
#define AT      AX
#define OFFSET  R13

// LIST_EIGHT lists the anchors among eight positions from X1 on, whose bits are the lowest of AX.
#define LIST_EIGHT \
	MOVBLZX   AX, CX; \
	SHRL      $8, AX; \
	VPMOVZXBW (R8)(CX*8), X3; \
	VPADDW    X1, X3, X3; \
	VPADDW    X2, X1, X1; \
	VMOVDQU   X3, anchorEncoder_anchors(ENCODER)(BX*2); \
	POPCNTL   CX, CX; \
	ADDQ      CX, BX

// func findAnchors(e *anchorEncoder, window *byte, size int) (anchors int)
TEXT ·findAnchors(SB), NOSPLIT, $0-32
	MOVQ         e+0(FP), ENCODER
	MOVQ         window+8(FP), WINDOW
	MOVQ         size+16(FP), DX
	ADDQ         WINDOW, DX
	VPXOR        X1, X1, X1
	MOVL         $8, AX
	VMOVD        AX, X2
	VPBROADCASTW X2, X2
	LEAQ         ·setBits(SB), R8
	XORL         BX, BX

step:
	VMOVDQU   (WINDOW), Y0
	VPMINUB   1(WINDOW), Y0, Y3
	VPMINUB   2(WINDOW), Y3, Y3
	VPMINUB   3(WINDOW), Y3, Y3
	VPMINUB   4(WINDOW), Y3, Y3
	VPMINUB   (const_hashedBytes-1)(WINDOW), Y3, Y3
	VPCMPEQB  Y0, Y3, Y3
	VPMOVMSKB Y3, AX
	LIST_EIGHT
	LIST_EIGHT
	LIST_EIGHT
	LIST_EIGHT
	ADDQ      $const_stepBytes, WINDOW
	CMPQ      WINDOW, DX
	JB        step

	MOVQ BX, anchors+24(FP)
	VZEROUPPER
	RET

// func lookUp(e *anchorEncoder, window *byte, base, anchors int)
TEXT ·lookUp(SB), NOSPLIT, $0-32
	MOVQ e+0(FP), ENCODER
	MOVQ window+8(FP), WINDOW
	MOVQ base+16(FP), R9
	MOVQ anchors+24(FP), R8
	XORL BX, BX

	// The shift makes the product ignore the bytes after those that are hashed.
	MOVQ $0x9e3779b185ebca87, R10
	SHLQ $(64-8*const_hashedBytes), R10
	JMP  test

anchor:
	MOVWLZX anchorEncoder_anchors(ENCODER)(BX*2), AT
	MOVQ    R10, DX
	IMULQ   (WINDOW)(AT*1), DX
	RORXQ   $(32-const_tableBits), DX, OFFSET
	SHRQ    $(64-const_tableBits), DX
	ADDL    R9, AT
	ADDL    AT, OFFSET
	MOVL    anchorEncoder_table(ENCODER)(DX*4), CX
	MOVL    OFFSET, anchorEncoder_table(ENCODER)(DX*4)
	SUBL    CX, OFFSET
	MOVL    OFFSET, anchorEncoder_offsets(ENCODER)(BX*4)
	INCQ    BX

test:
	CMPQ BX, R8
	JB   anchor

	// keepHits reads whole vectors, and an offset of zero is never a hit.
	VPXOR   X0, X0, X0
	VMOVDQU X0, anchorEncoder_offsets(ENCODER)(BX*4)
	VMOVDQU X0, (anchorEncoder_offsets+16)(ENCODER)(BX*4)
	RET

#define BROADCAST(from, x, y) \
	VMOVD        from, x; \
	VPBROADCASTD x, y

// func keepHits(e *anchorEncoder, base, anchors int) (hits int)
TEXT ·keepHits(SB), NOSPLIT, $0-32
	MOVQ e+0(FP), ENCODER
	MOVQ base+8(FP), AX
	SUBL $const_lookBack, AX
	BROADCAST(AX, X4, Y4)
	MOVL $const_maxOffset, AX
	BROADCAST(AX, X5, Y5)
	VPXOR X6, X6, X6
	MOVQ anchors+16(FP), R9
	LEAQ ·setBits(SB), R8
	XORL BX, BX
	XORL DX, DX

eight:
	VPMOVZXWD anchorEncoder_anchors(ENCODER)(DX*2), Y0
	VMOVDQU   anchorEncoder_offsets(ENCODER)(DX*4), Y1

	// An offset must be above zero, and not above the limit in Y2.
	VPADDD    Y4, Y0, Y2
	VPMINUD   Y5, Y2, Y2
	VPCMPGTD  Y2, Y1, Y2
	VPCMPGTD  Y6, Y1, Y3
	VPANDN    Y3, Y2, Y2
	VMOVMSKPS Y2, CX

	VPSLLD    $16, Y1, Y1
	VPOR      Y1, Y0, Y0
	VPMOVZXBD (R8)(CX*8), Y3
	VPERMD    Y0, Y3, Y0
	VMOVDQU   Y0, anchorEncoder_hits(ENCODER)(BX*4)
	POPCNTL   CX, CX
	ADDQ      CX, BX
	ADDQ      $8, DX
	CMPQ      DX, R9
	JB        eight

	MOVQ BX, hits+24(FP)
	VZEROUPPER
	RET

#define LOAD_HIT(index) \
	MOVWLZX (anchorEncoder_hits+hit_at)(ENCODER)(index*4), AT; \
	MOVWLZX (anchorEncoder_hits+hit_offset)(ENCODER)(index*4), OFFSET

// func compareHits(e *anchorEncoder, window *byte, hits int)
TEXT ·compareHits(SB), NOSPLIT, $0-24
	MOVQ e+0(FP), ENCODER
	MOVQ window+8(FP), WINDOW
	MOVQ hits+16(FP), R8
	XORL BX, BX
	JMP  test

hit:
	LOAD_HIT(BX)
	VMOVDQU   -const_lookBack(WINDOW)(AT*1), Y0
	SUBQ      OFFSET, AT
	VPCMPEQB  -const_lookBack(WINDOW)(AT*1), Y0, Y0
	VPMOVMSKB Y0, DX
	NOTL      DX
	MOVL      DX, anchorEncoder_differences(ENCODER)(BX*4)
	INCQ      BX

test:
	CMPQ BX, R8
	JB   hit
	VZEROUPPER
	RET

#define NEXT    R8
#define OUT     R9
#define DONE    R10
#define START   R11
#define END     R12
#define NEW_OUT R14
#define LENGTH  R15

// func writeShortMatches(e *anchorEncoder, window, out *byte, next, hits, done int) (written, newNext, newDone int)
TEXT ·writeShortMatches(SB), NOSPLIT, $0-72
	MOVQ e+0(FP), ENCODER
	MOVQ window+8(FP), WINDOW
	MOVQ out+16(FP), OUT
	MOVQ next+24(FP), NEXT
	MOVQ done+40(FP), DONE

match:
	// The match lies between the differences that are nearest to its anchor.
	LOAD_HIT(NEXT)
	MOVL    anchorEncoder_differences(ENCODER)(NEXT*4), BX
	MOVBLZX BX, DX
	SHRL    $const_lookBack, BX
	JZ      end
	TZCNTL  BX, END
	ADDQ    AT, END
	LZCNTL  DX, DX
	LEAQ    (32-const_lookBack)(AT), START
	SUBQ    DX, START
	CMPQ    START, DONE
	CMOVQLT DONE, START

	MOVQ START, DX
	SUBQ DONE, DX
	CMPQ DX, $const_stepBytes
	JA   longerLiteral

literal:
	// The tag is (length-1)<<2. SBB adds its byte to the length, unless the literal is empty.
	LEAL    -4(DX*4), BX
	MOVB    BX, (OUT)
	VMOVDQU (WINDOW)(DONE*1), Y0
	VMOVDQU Y0, 1(OUT)
	CMPL    DX, $1
	SBBQ    $-1, DX
	LEAQ    (OUT)(DX*1), NEW_OUT

	// AX is the copy in three bytes:  offset<<8 | (length-1)<<2 | 2.
	// CX is the copy in two:          offset<<8 | offset>>8<<5 | (length-4)<<2 | 1.
	MOVQ    END, LENGTH
	SUBQ    START, LENGTH
	RORXL   $24, OFFSET, AX
	LEAL    -2(AX)(LENGTH*4), AX
	RORXL   $3, OFFSET, CX
	ANDL    $0xe0, CX
	LEAL    -13(AX)(CX*1), CX

	// Two bytes are enough if offset>>7 and length+4 are both below 16. The carry then picks CX, and takes one from the 3.
	SHRL    $7, OFFSET
	LEAL    (15-const_maxNearCopy)(LENGTH), BX
	ORL     OFFSET, BX
	CMPL    BX, $16
	CMOVLCS CX, AX
	MOVL    AX, (NEW_OUT)
	SBBQ    $-3, NEW_OUT

	// What the match before has left of this one may be too short to keep.
	CMPQ    LENGTH, $const_minCopy
	CMOVQGE NEW_OUT, OUT
	CMOVQGE END, DONE
	INCQ    NEXT
	CMPQ    NEXT, hits+32(FP)
	JB      match

end:
	SUBQ out+16(FP), OUT
	MOVQ OUT, written+48(FP)
	MOVQ NEXT, newNext+56(FP)
	MOVQ DONE, newDone+64(FP)
	VZEROUPPER
	RET

longerLiteral:
	CMPQ    DX, $const_maxTagLiteral
	JA      end
	VMOVDQU const_stepBytes(WINDOW)(DONE*1), Y0
	VMOVDQU Y0, (1+const_stepBytes)(OUT)
	JMP     literal
