# The parts of musl that take the place of newlib's. docs/numbers.md says which, and why.

set(musl ${CHCORE_MUSL_SOURCE}/src)
set(glue ${CMAKE_CURRENT_LIST_DIR})

# The preludes give what musl's sources want of these headers, so each is found empty.
set(empty_headers ${CMAKE_CURRENT_BINARY_DIR}/musl-headers)
foreach(name atomic endian features fork_impl libc locale_impl lock)
    file(CONFIGURE OUTPUT ${empty_headers}/${name}.h CONTENT "\n")
endforeach()

# musl_part(NAME SOURCES pattern... [EXCEPT regex] [PRELUDE header] [OPTIONS option...]
#     [ALL_XMM])
function(musl_part name)
    cmake_parse_arguments(arg "ALL_XMM" "EXCEPT;PRELUDE" "SOURCES;OPTIONS" ${ARGN})
    list(TRANSFORM arg_SOURCES PREPEND ${musl}/)
    file(GLOB sources ${arg_SOURCES})
    if(arg_EXCEPT)
        list(FILTER sources EXCLUDE REGEX "/(${arg_EXCEPT})\\.[cs]$")
    endif()
    foreach(source IN LISTS sources)
        # As in musl's own build, a file for the processor replaces the general one of its name.
        if(source MATCHES "^(.*)/x86_64/([^/]*)\\.[cs]$")
            list(REMOVE_ITEM sources ${CMAKE_MATCH_1}/${CMAKE_MATCH_2}.c)
        endif()
        # Assembly needs the preprocessor for its new names, which would trip over its comments.
        if(source MATCHES "/([^/]*)\\.s$")
            set(copy ${CMAKE_CURRENT_BINARY_DIR}/musl-assembly/${CMAKE_MATCH_1}.S)
            file(READ ${source} text)
            string(REGEX REPLACE "#[^\n]*" "" text "${text}")
            file(CONFIGURE OUTPUT ${copy} CONTENT "${text}" @ONLY)
            list(REMOVE_ITEM sources ${source})
            list(APPEND sources ${copy})
        endif()
    endforeach()

    add_library(musl_${name} OBJECT ${sources})
    _chcore_user_code(musl_${name})
    if(NOT arg_ALL_XMM)
        chcore_two_xmm(musl_${name})
    endif()
    target_include_directories(musl_${name} PRIVATE
        ${empty_headers} ${musl}/internal ${CHCORE_MUSL_SOURCE}/arch/generic)
    target_compile_options(musl_${name} PRIVATE
        -w -ffreestanding -fno-strict-aliasing -frounding-math -fexcess-precision=standard
        -D_GNU_SOURCE= $<$<COMPILE_LANGUAGE:ASM>:-Wa,--noexecstack>
        ${arg_OPTIONS})
    foreach(header prelude.h ${arg_PRELUDE})
        target_compile_options(musl_${name} PRIVATE
            "$<$<COMPILE_LANGUAGE:C>:SHELL:-include \"${glue}/${header}\">")
    endforeach()
    target_sources(chcore_libc PRIVATE $<TARGET_OBJECTS:musl_${name}>)
endfunction()

# math/errors.c defines these names, and calls musl's functions as __musl_NAME.
set(renames -Dlgamma_r=__musl_lgamma_r -Dlgammaf_r=__musl_lgammaf_r -Dlgammal_r=__musl_lgammal_r)
foreach(name acos acosh asin asinh atan2 atanh cos cosh drem erfc exp exp10 exp2 expm1 fdim fmod
        hypot ilogb j0 j1 jn ldexp lgamma log log10 log1p log2 nextafter nexttoward pow pow10
        remainder remquo scalbln scalbn sin sincos sinh sqrt tan tanh tgamma y0 y1 yn)
    foreach(variant ${name}f ${name} ${name}l)
        list(APPEND renames -D${variant}=__musl_${variant})
    endforeach()
endforeach()

# The general versions of these are more exact than the ones for the x87, or raise no false alarm.
set(worse "x86_64/(__invtrigl|acosl|asinl|exp2l|expm1l|remquol|fmaf?)")
musl_part(math ALL_XMM SOURCES math/*.c math/x86_64/*.[cs] PRELUDE math_prelude.h
    EXCEPT "__signbit.?|__fpclassify.?|lgammaf?|scalbf?|significandf?|${worse}"
    OPTIONS ${renames})
# math/powl.c takes this one's place, but for special values.
set_source_files_properties(${musl}/math/powl.c PROPERTIES
    COMPILE_DEFINITIONS __musl_powl=__musl_rough_powl)
# math/complex.c has the rest. musl's creal and cimag only call the compiler's.
set(complex cabs carg ccos cimag conj cproj creal csin ctan)
list(TRANSFORM complex REPLACE ".+" "complex/\\0.c;complex/\\0[fl].c")
musl_part(complex ALL_XMM SOURCES ${complex} complex/cpowl.c PRELUDE math_prelude.h
    OPTIONS -fbuiltin)

musl_part(fenv SOURCES fenv/*.c fenv/x86_64/*.s EXCEPT "__flt_rounds|feholdexcept")

# Not inlined into printf, the 7 KiB that a floating-point number needs are used only for one.
musl_part(engines
    SOURCES stdio/vfprintf.c stdio/vfwprintf.c stdio/vfscanf.c stdio/vfwscanf.c
        internal/floatscan.c internal/intscan.c internal/shgetc.c
    PRELUDE stream_prelude.h OPTIONS -fno-inline-functions-called-once -fbuiltin)

musl_part(calendar SOURCES time/__*_to_*.c time/gmtime_r.c time/timegm.c time/localtime_r.c
    time/mktime.c PRELUDE zone_prelude.h OPTIONS -D__utc=__gmt)
musl_part(zones SOURCES time/__tz.c
    PRELUDE zone_prelude.h OPTIONS -D__secs_to_zone=__musl_secs_to_zone
    -D__month_to_secs=__rule_month_to_secs)

musl_part(crypt SOURCES crypt/crypt*.c PRELUDE crypt_prelude.h)

musl_part(regex SOURCES regex/regcomp.c regex/regexec.c regex/tre-mem.c PRELUDE regex_prelude.h)

musl_part(others SOURCES prng/*48*.c regex/fnmatch.c misc/lockf.c misc/mntent.c
    dirent/alphasort.c dirent/scandir.c dirent/versionsort.c)
musl_part(addresses SOURCES network/inet_ntop.c network/inet_pton.c)
