set(sources main.c calendar.c complex.c environment.c math.c numbers.c patterns.c precision.c printf.c
    scanf.c streams.c texts.c wide.c zones.c)
chcore_program(answers TEST SOURCES ${sources})
chcore_host_tool(linux-answers SOURCES ${sources} LIBRARIES m)
foreach(program answers linux-answers)
    # The libraries' functions are under test, not what gcc knows about them.
    target_compile_options(${program} PRIVATE -O1 -fno-builtin -frounding-math -Wno-format)
    target_compile_definitions(${program} PRIVATE _GNU_SOURCE)
    target_include_directories(${program} PRIVATE ..)
endforeach()
