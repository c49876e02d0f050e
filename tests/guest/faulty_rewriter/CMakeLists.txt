chcore_program(faulty_rewriter TEST SOURCES main.c ../../../servers/rewriter/answer.c
    LIBRARIES rewriter rewriter-arena)
