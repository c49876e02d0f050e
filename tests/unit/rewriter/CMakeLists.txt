chcore_host_test(unit_rewriter
    SOURCES equivalence.c forms.c fuzz.c machine.c main.c refusals.c shapes.c toy.c
    LIBRARIES rewriter)
target_compile_definitions(unit_rewriter PRIVATE _GNU_SOURCE)
