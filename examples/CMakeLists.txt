# Each source file is a program. They are built for the tests, and are not in the image.
file(GLOB sources CONFIGURE_DEPENDS */*.c)
foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    chcore_program(${name} SOURCES ${source} TEST)
    chcore_two_xmm(${name})
endforeach()
