# Zydis needs no C library's headers, so one build of it serves the guest, the host and the tests.
set(zydis_sources Decoder DecoderData Encoder EncoderData Register SharedData Utils
    Formatter FormatterATT FormatterBase FormatterBuffer FormatterIntel Mnemonic String)
list(TRANSFORM zydis_sources REPLACE ".+" ${CHCORE_ZYDIS_SOURCE}/src/\\0.c)
add_library(zydis STATIC ${zydis_sources})
target_compile_options(zydis PRIVATE ${CHCORE_ABI_FLAGS} -O2 -ffreestanding -w)
# Its own memset goes byte by byte, which would be most of the cost of decoding.
target_compile_definitions(zydis PRIVATE ZYAN_CUSTOM_LIBC ZYAN_MEMSET=__builtin_memset
    ZYAN_MEMCPY=__builtin_memcpy ZYAN_STRLEN=__builtin_strlen)
target_compile_definitions(zydis PUBLIC ZYAN_NO_LIBC ZYDIS_STATIC_BUILD ZYCORE_STATIC_BUILD)
target_include_directories(zydis PRIVATE ${CHCORE_ZYDIS_SOURCE}/src)
target_include_directories(zydis SYSTEM PUBLIC
    ${CHCORE_ZYDIS_SOURCE}/include ${CHCORE_ZYCORE_SOURCE}/include)

# Whatever links `rewriter` compiles these with its own flags: ChCore's, the host's, or sanitizers.
add_library(rewriter INTERFACE)
target_sources(rewriter INTERFACE
    ../elf/binary.c code.c emit.c flow.c go_table.c instruction.c output.c patch.c relocate.c
    rewrite.c scan.c shape.c substitute.c suspicion.c unwind.c)
target_link_libraries(rewriter INTERFACE zydis)
